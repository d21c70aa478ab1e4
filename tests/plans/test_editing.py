import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.tools import tool
from tfwatch.config.errors import UserError
from tfwatch.plans.editing import Editor, add_ignores, file_to_edit
from tfwatch.plans.model import Body, Change
from tfwatch.plans.nodes import spliced
from tfwatch.plans.patches import unified_diff
from tfwatch.plans.snapshot import Snapshot
from tfwatch.plans.source import Source

HEAD = 'resource "a" "b" {'
NEW = '  lifecycle {\n    ignore_changes = [tags["At"]]\n  }\n'


def block(body):
    return f"{HEAD}\n{body}}}\n"


def lifecycle(body):
    return block(f"  lifecycle {{\n{body}  }}\n")


EDITS = {
    "no lifecycle": (block("  x = 1 # why\n"), block(f"  x = 1 # why\n\n{NEW}")),
    "a blank last line": (block("  x = 1\n\n"), block(f"  x = 1\n\n{NEW}")),
    "a comment last": (block("  x = 1\n  # y = 2\n"), block(f"  x = 1\n  # y = 2\n\n{NEW}")),
    "a heredoc last": (block("  x = <<E\n}\nE\n"), block(f"  x = <<E\n}}\nE\n\n{NEW}")),
    "an empty block": (f"{HEAD}}}\n", block(NEW)),
    "one line": (f"{HEAD} x = 1 }} # why\n", f"{HEAD}\n  x = 1\n\n{NEW}}} # why\n"),
    "a namesake": (
        'data "a" "b" {}\n' + block("") + 'resource "a" "c" {}\n',
        'data "a" "b" {}\n' + block(NEW) + 'resource "a" "c" {}\n',
    ),
    "a lifecycle": (
        lifecycle("    # why\n"),
        lifecycle('    # why\n    ignore_changes = [tags["At"]]\n'),
    ),
    "an empty list": (lifecycle("    ignore_changes = []\n"), block(NEW)),
    "a list": (
        lifecycle("    ignore_changes = [x] # why\n"),
        lifecycle('    ignore_changes = [x, tags["At"]] # why\n'),
    ),
    "a list within one line": (
        block("  lifecycle { ignore_changes = [x] }\n"),
        block('  lifecycle { ignore_changes = [x, tags["At"]] }\n'),
    ),
    "a tall list": (
        lifecycle("    ignore_changes = [\n      x,\n      # why\n    ]\n"),
        lifecycle('    ignore_changes = [\n      x,\n      # why\n      tags["At"],\n    ]\n'),
    ),
    "a tall list with no last comma": (
        lifecycle("    ignore_changes = [\n      x # why\n    ]\n"),
        lifecycle('    ignore_changes = [\n      x, # why\n      tags["At"],\n    ]\n'),
    ),
}
SAVED = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: f"# café\n{text}".encode("latin-1"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}


def edited(source, path="main.tf"):
    return add_ignores(path, source, ("a", "b"), ['tags["At"]'])


def diff(old, new, path="main.tf"):
    return unified_diff(path, old, new, HEAD, lambda line: "password" in line)


def applied(folder, path, old, new, on_disk=None):
    (folder / path).parent.mkdir(exist_ok=True)
    (folder / path).write_bytes(on_disk or old)
    subprocess.run(["git", "apply"], cwd=folder, input=diff(old, new, path), check=True)
    return (folder / path).read_bytes()


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(("old", "new"), EDITS.values(), ids=EDITS)
def test_an_entry_is_added_and_git_applies_it_byte_for_byte(tmp_path, old, new, save):
    assert edited(save(old)) == save(new)
    assert applied(tmp_path, "main.tf", save(old), save(new)) == save(new)


def test_the_edits_are_laid_out_as_the_engine_would(tmp_path):
    for number, (old, _) in enumerate(EDITS.values()):
        (tmp_path / f"{number}.tf").write_bytes(edited(old.encode()))
    subprocess.run([tool("terraform"), "fmt", "-check", "-diff", tmp_path], check=True)


@pytest.mark.parametrize("path", ["my stack/a b.tf", "é/ü.tf", 'a"b\\c.tf', "a\tb\nc.tf", "-a.tf"])
def test_an_odd_file_name_is_written_as_git_reads_it(tmp_path, path):
    old, new = (text.encode() for text in EDITS["a list"])
    assert applied(tmp_path, path, old, new) == new


def test_the_context_quotes_no_literal_and_no_comment():
    old = (block('  name = "canary"\n  x = uuid()\n') + "\n# canary\n").encode()
    assert b"canary" not in diff(old, edited(old))
    assert b"\n   x = uuid()\n+" in diff(old, edited(old))


def test_a_patch_finds_its_own_resource_in_a_file_that_has_moved_on(tmp_path):
    old = ('resource "a" "c" {\n  x = 1\n}\n' + block("  x = 2\n")).encode()
    moved = b"\n\n\n" + old
    assert applied(tmp_path, "main.tf", old, edited(old), on_disk=moved) == edited(moved)


def test_a_secret_is_not_quoted_to_make_the_place_unique():
    old = ('resource "a" "c" {\n}\n' + block('  password = "canary"\n')).encode()
    assert b"canary" not in diff(old, edited(old))


@given(
    body=st.sampled_from([{}, {"x": 1}, {"//": "why", "x": {"lifecycle": {}}}]),
    kept=st.sampled_from(
        [None, {}, {"prevent_destroy": True}, {"ignore_changes": []}, {"ignore_changes": ["x"]}]
    ),
    indent=st.sampled_from([None, 2, "\t"]),
    save=st.sampled_from([SAVED["plain"], SAVED["crlf"], SAVED["bom"]]),
)
def test_json_gains_the_entry_and_nothing_else(body, kept, indent, save):
    def document(own):
        return {"resource": {"a": [{"c": {}}, {"b": body if own is None else body | {"lifecycle": own}}]}}

    new = edited(save(json.dumps(document(kept), indent=indent)), "main.tf.json")
    entries = [*(kept or {}).get("ignore_changes", []), 'tags["At"]']
    assert json.loads(new) == document((kept or {}) | {"ignore_changes": entries})


def test_all_is_no_list_to_add_to():
    with pytest.raises(UserError, match=r"main\.tf:3: ignore_changes is not a plain list"):
        edited(lifecycle("    ignore_changes = all\n").encode())


@pytest.mark.parametrize(
    ("override", "file"),
    [(lifecycle("    ignore_changes = [y]\n"), "override.tf"), (block("  x = 2\n"), "main.tf")],
)
def test_the_list_that_is_in_force_is_the_one_to_edit(override, file):
    files = {"main.tf": lifecycle("    ignore_changes = [x]\n"), "override.tf": override}
    change = Change("a.b", Body(("update",)), type="a", name="b")
    assert file_to_edit(Source(Snapshot(files, {"": "."})).resource(change)) == file


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("locals {}", "locals {}\n\ninputs = {\n  on = false\n}\n"),
        ("inputs = {}\n", "inputs = { on = false }\n"),
        ("inputs = { a = 1 }\n", "inputs = { a = 1, on = false }\n"),
        ("inputs = { on = true } # Why.\n", "inputs = { on = false } # Why.\n"),
        (
            "inputs = {\r\n  a = { on = 1 }\r\n}\r\n",
            "inputs = {\r\n  a = { on = 1 }\r\n  on = false\r\n}\r\n",
        ),
        ("inputs = local.all\n", "inputs = merge(local.all, { on = false })\n"),
    ],
)
def test_a_key_is_set_in_inputs_however_they_are_written(old, new):
    file = Editor("terragrunt.hcl", old.encode())
    assert spliced(file.source, file.assign_keys("inputs", {"on": False})).decode() == new
