import json
import random
from functools import partial

import pytest

from tests.plans.test_editing import SAVED, applied, diff
from tfwatch.plans.editing import Editor
from tfwatch.plans.literals import redirected, reordered, respelt
from tfwatch.plans.nodes import members, narrowed, spliced
from tfwatch.plans.patches import always_quoted


def rewritten(source, rewrite, path="main.tf"):
    file = Editor(path, source)
    return spliced(source, filter(None, (rewrite(file, node) for node in file.expressions(file.root))))


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    ("old", "rewrite", "new"),
    [
        (
            'a = { "Bern" = "Bern" } # "Bern"\nb = "${x}Bern"\n',
            partial(respelt, old="Bern", new='bern "${a}"'),
            'a = { "Bern" = "bern \\"$${a}\\"" } # "Bern"\nb = "${x}Bern"\n',
        ),
        ("a = false\n", partial(respelt, old="false", new="0"), 'a = "0"\n'),
        ("a = {}\nb = { c = 1 }\n", partial(respelt, old={}, new=None), "a = null\nb = { c = 1 }\n"),
        (
            'a = ["B", x.y.id]\nb = ["C", "D"]\n',
            partial(reordered, old=["B", "a"], new=[(1, "a"), (0, "b")]),
            'a = [x.y.id, "b"]\nb = ["C", "D"]\n',
        ),
        (
            'a = [ # All.\n  # Second.\n  "b",\n  "a" # First.\n]\n',
            partial(reordered, old=["b", "a"], new=[(1, "a"), (0, "b")]),
            'a = [ # All.\n  "a", # First.\n  # Second.\n  "b",\n]\n',
        ),
        (
            "a = key.id[0].id\nb = var.key.id\n",
            partial(redirected, attributes={"id": "arn"}),
            "a = key.id[0].arn\nb = var.key.id\n",
        ),
    ],
)
def test_only_the_value_is_rewritten(old, rewrite, new, saved):
    assert rewritten(saved(old), rewrite) == saved(new)


@pytest.mark.parametrize(
    ("rewrite", "name", "value"),
    [
        (partial(respelt, old="A", new="a"), "A", "a"),
        (partial(reordered, old=[2, 1], new=[(1, 1), (0, 2)]), "list", [1, 2]),
        (partial(redirected, attributes={"id": "arn"}), "key", "${key.main.arn}"),
    ],
)
def test_json_is_rewritten_alike(rewrite, name, value):
    document = {"A": "A", "list": [2, 1], "key": "${key.main.id}"}
    new = rewritten(json.dumps(document, indent=1).encode("utf-8-sig"), rewrite, "main.tf.json")
    assert new == json.dumps(document | {name: value}, indent=1).encode("utf-8-sig")


def edit_arguments(file, block):
    yield from (file.rename(each, "digest") for each in file.arguments(block, "etag"))
    yield from map(file.remove, file.arguments(block, "spec.replicas"))
    yield from file.assign(block, {"ttl": 1, "scaling.least": 0})


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_arguments_are_renamed_removed_and_set(saved):
    old = """\
a "b" {
  etag = x
  ttl = var.ttl # Why.
  spec {
    replicas = 2
  }
  spec {
    replicas = 2 # Two.
  }
}
"""
    new = """\
a "b" {
  digest = x
  ttl = 1 # Why.
  spec {
  }
  spec {
    # Two.
  }

  scaling {
    least = 0
  }
}
"""
    file = Editor("main.tf", saved(old))
    assert spliced(file.source, edit_arguments(file, members(file.root)[0])) == saved(new)


def test_arguments_are_edited_in_json():
    specs = [{"replicas": 2, "a": 1}, {"a": 1, "replicas": 2}, {"replicas": 2}]
    file = Editor("main.tf.json", json.dumps({"b": {"etag": "x", "spec": specs}}, indent=2).encode())
    new = json.loads(spliced(file.source, edit_arguments(file, narrowed(file.root, ("b",)))))
    assert new["b"] == {"digest": "x", "spec": [{"a": 1}, {"a": 1}, {}], "ttl": 1, "scaling": {"least": 0}}


def test_the_lines_between_two_edits_are_not_quoted():
    old = b'a = "A"\nb = c\npassword = "canary"\nd = e\nf = "F"\n'
    new = old.replace(b"A", b"a").replace(b"F", b"f")
    assert b"canary" not in diff(old, new, "prod.tfvars")
    assert always_quoted("prod.tfvars", old, new) == ['a = "A"\n', 'f = "F"\n']


@pytest.mark.parametrize("seed", range(15))
def test_git_applies_a_diff_of_several_edits(tmp_path, seed):
    choose = random.Random(seed)
    lines = [choose.choice([f'v{n} = "{n}"\n', f"v{n} = x\n", "\n"]).encode() for n in range(30)]
    edited = [choose.choices([line, b"", line + b"w = 1\n", b"u = 2\n"], [12, 1, 1, 1])[0] for line in lines]
    assert applied(tmp_path, "main.tf", b"".join(lines), b"".join(edited)) == b"".join(edited)
