"""Which commit is named for a value."""

import json
import random

import pytest

from tests.plans.support import UNKNOWN, entry
from tests.support.stacks import write
from tests.watch.history.conftest import block, subject, update
from tfwatch.plans.history import Lacking

SMALL = block('size = "small"')
MODULE = 'variable "size" {}\n' + block("size = var.size")


def call(size, source="./db", more=""):
    return f'module "m" {{\n  source = "{source}"\n  size = "{size}"\n  {more}\n}}\n'


def download(repo, module):
    manifest = {"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}
    write(repo.path / ".terraform/modules", {"modules.json": json.dumps(manifest), "m/main.tf": module})
    write(repo.path, {".gitignore": ".terraform"})


def moved(start, end):
    return f"moved {{\n  from = {start}\n  to   = {end}\n}}\n"


def test_the_edit_is_named_and_not_the_typo(shrunk):
    history = shrunk.ask()
    assert (subject(history), history.since_added, history.lacking) == ("Shrink the db", False, None)
    assert history.edit.id == shrunk.git("rev-parse", "HEAD~")
    assert history.edit.at.timestamp() == int(shrunk.git("log", "-1", "--format=%ct", "HEAD~"))


@pytest.mark.parametrize(
    "tidied",
    [
        "# Why\n" + block('size    = "small" # so'),
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        {"main.tf": "", "db.tf": SMALL},
        {"main.tf": "", "db.tf.json": json.dumps({"resource": {"thing": {"db": {"size": "small"}}}})},
        {"main.tf": block('size = "tiny"'), "override.tf": SMALL},
        'locals {\n  sizes = { db = lower("SMALL"), web = uuid() }\n}\n' + block('size = local.sizes["db"]'),
        block('size = "small"', "twin") + block("size = thing.twin.size"),
        block("text = <<EOT\n{\n}\nEOT", "other") + "/*\n" + block("size = 1") * 2 + "*/\n" + SMALL,
    ],
)
def test_a_tidy_up_is_no_edit(shrunk, tidied):
    shrunk.edit("Tidy", tidied)
    history = shrunk.ask()
    assert (subject(history), history.lacking) == ("Shrink the db", None)


@pytest.mark.parametrize(
    ("before", "after", "is_edit"),
    [
        ("jsonencode({ a = 1, b = 2 })", "jsonencode({ b = 2, a = local.one })", False),
        ("jsonencode({ a = 1 })", "jsonencode({ a = 2 })", True),
        ("jsonencode({ a = 1 })", "yamlencode({ a = 1 })", True),
        ("1", "true", True),
        ("data.x.y.a.b", "local.found.a.b", False),
        ("data.x.y.a", "data.x.y.b", True),
        ("data.x.y[*].a", "data.x.y[*].b", True),
        ("[local.found][*].a", "[local.found][*].b", True),
        ('lookup(local.found, "a", 1)', 'lookup(local.found, "b", 1)', True),
        ("try(local.found.a, 1)", "try(local.found.a, 2)", True),
        ("local.found.on ? 1 : 2", "local.found.on ? 1 : 3", True),
        ("true ? 1 : 2", "true ? 1 : 3", False),
        ("merge({ a = 1 }, local.found)", "merge({ a = 2 }, local.found)", True),
        ("toset([1, 2])", "toset([1, 3])", True),
        ("[for a in local.found : a.id]", "[for b in local.found : b.id]", False),
        ("[for a in local.found : a.id]", "[for a in local.found : a.arn]", True),
        ("{ for k, v in local.found : k => v }", "{ for k, v in local.found : v => k }", True),
        ('"%{if local.found.on}a%{endif}"', '"%{if local.found.on}b%{endif}"', True),
        ('bcrypt("a")', 'bcrypt("b")', True),
    ],
)
def test_what_does_not_fold_is_compared_as_expressions(repo, before, after, is_edit):
    names = "locals {\n  one = 1\n  found = data.x.y\n}\n"
    repo.edit("Add", names + block(f"size = {before}"))
    repo.edit("Edit", names + block(f"size = {after}"))
    assert subject(repo.ask()) == ("Edit" if is_edit else "Add")


def test_each_key_and_nested_argument_has_its_own_history(repo):
    for name, a, b, port in (("Add", 1, 1, 1), ("A", 2, 1, 1), ("Port", 2, 1, 2), ("B", 2, 2, 2)):
        repo.edit(name, block(f"tags = {{ a = {a}, b = {b} }}\n  rule {{\n    port = {port}\n  }}"))
    paths = [("tags", "a"), ("tags", "b"), ("tags",), ("rule", 0, "port")]
    assert [subject(repo.ask(path=path)) for path in paths] == ["A", "B", "B", "Port"]


@pytest.mark.parametrize(
    "before", ["{ a = 2 }", "{ b = 1 }", "{ a = true }", "merge({ a = 2 })", "{ a = local.two }"]
)
def test_an_entry_of_a_local_map_has_its_own_history(repo, before):
    for name, sizes in (
        ("Add", before),
        ("Edit", "{ a = 1, b = 1 }"),
        ("Other", "merge({ a = 1 })"),
        ("Last", "{ a = 1 }"),
    ):
        repo.edit(name, f"locals {{\n  two = 2\n  sizes = {sizes}\n}}\n" + block("size = local.sizes.a"))
    assert subject(repo.ask()) == "Edit"


def test_a_providers_default_tags_are_followed(repo):
    for team in ("red", "blue"):
        provider = f'provider "thing" {{\n  default_tags {{\n    tags = {{ team = "{team}" }}\n  }}\n}}\n'
        repo.edit(team, provider + block("tags = { a = 1 }"))
    assert [subject(repo.ask(path=("tags_all", key))) for key in ("team", "a")] == ["blue", "red"]


def test_no_longer_ignoring_a_value_is_an_edit(repo):
    repo.edit("Add", block('size = "small"\n  lifecycle {\n    ignore_changes = [size]\n  }'))
    repo.edit("Manage the size", SMALL)
    assert subject(repo.ask()) == "Manage the size"


def test_a_revert_is_an_edit(shrunk):
    shrunk.git("revert", "--no-edit", "HEAD~")
    history = shrunk.ask()
    assert (subject(history), history.since_added) == ('Revert "Shrink the db"', False)


def test_a_block_that_is_put_back_has_had_another_value(shrunk):
    shrunk.edit("Remove", "")
    shrunk.edit("Put back", SMALL)
    history = shrunk.ask()
    assert (subject(history), history.since_added) == ("Put back", False)


def test_a_commit_that_does_not_parse_is_passed_over(shrunk):
    shrunk.edit("Break", block('size = = "small"'))
    shrunk.edit("Mend", SMALL)
    assert subject(shrunk.ask()) == "Shrink the db"


def test_a_merge_is_when_the_edit_arrived(repo):
    repo.edit("Add", block('size = "large"'))
    repo.git("switch", "-c", "side")
    repo.edit("Shrink", SMALL)
    repo.git("switch", "main")
    repo.edit("Meanwhile", {"other.tf": block(name="other")})
    repo.git("merge", "side", "-m", "Merge side")
    assert subject(repo.ask()) == "Merge side"


def test_folders_and_variable_files_are_followed_through_renames(repo):
    root = 'variable "size" {}\nmodule "m" {\n  source = "%s"\n  size = var.size\n}\n'
    files = {"a [1]/main.tf": root % "../db", "db/main.tf": MODULE, "p.tfvars": 'size = "large"'}
    repo.edit("Add", files | {"a [1]/notes.tf": "# Notes\n" * 9})
    repo.edit("Shrink", {"p.tfvars": 'size = "small"'})
    for start, end in (("a [1]", "envs/prød"), ("db", "modules/db"), ("p.tfvars", "vars/prod.tfvars")):
        (repo.path / end).parent.mkdir()
        repo.git("mv", start, end)
    repo.edit("Rearrange", {"envs/prød/main.tf": root % "../../modules/db"})
    options = {"variables": {"size": "small"}, "var_files": [repo.path / "vars/prod.tfvars"]}
    history = repo.ask(update("module.m.thing.db"), root="envs/prød", **options)
    assert (subject(history), history.lacking) == ("Shrink", None)


def test_a_linked_file_is_followed(repo):
    write(repo.path, {"shared/db.tf": block('size = "large"'), "prod/main.tf": ""})
    (repo.path / "prod/db.tf").symlink_to("../shared/db.tf")
    repo.edit("Add")
    repo.edit("Shrink", {"shared/db.tf": SMALL})
    history = repo.ask(root="prod")
    assert (subject(history), history.lacking) == ("Shrink", None)


def test_moves_are_followed_even_once_their_blocks_are_gone(shrunk):
    shrunk.edit("Rename", block('size = "small"', "main") + moved("thing.db", "thing.main"))
    into_module = call("small", more='for_each = toset(["eu"])') + moved(
        "thing.main", 'module.m["eu"].thing.db'
    )
    shrunk.edit("Make a module", {"main.tf": into_module, "db/main.tf": MODULE})
    shrunk.edit("Drop the move", call("small", more='for_each = toset(["eu"])'))
    assert subject(shrunk.ask(update('module.m["eu"].thing.db'))) == "Shrink the db"


def test_renaming_what_a_value_refers_to_is_no_edit(repo):
    repo.edit("Add", block(name="a") + block("size = thing.a.id"))
    repo.edit("Rename", block(name="b") + block("size = thing.b.id") + moved("thing.a", "thing.b"))
    assert subject(repo.ask()) == "Add"


@pytest.mark.parametrize(
    "function", ['file("${path.module}/x")', 'filemd5("x")', 'templatefile("x", { a = 1 })']
)
def test_files_are_followed(repo, function):
    repo.edit("Add", {"main.tf": block(f"size = {function}"), "x": "large ${a}"})
    repo.edit("Shrink", {"x": "small ${a}"})
    repo.edit("Another file", {"y": ""})
    history = repo.ask()
    assert (subject(history), history.lacking) == ("Shrink", None)
    write(repo.path, {"x": "tiny"})
    assert repo.ask().lacking is Lacking.UNCOMMITTED


@pytest.mark.parametrize(("version", "lacking"), [("2.0.0", None), ("~> 2.0", Lacking.OUTSIDE_INPUT)])
def test_a_modules_version_is_part_of_its_values(repo, version, lacking):
    download(repo, MODULE)
    repo.edit("Add", call("small", "acme/db/aws", 'version = "1.0.0"'))
    repo.edit("Upgrade", call("small", "acme/db/aws", f'version = "{version}"'))
    history = repo.ask(update("module.m.thing.db"))
    assert (subject(history), history.lacking) == ("Upgrade", lacking)


def test_an_older_version_of_a_module_may_have_had_the_resource(repo):
    module = 'variable "size" {}\nvariable "n" {\n  default = 0\n}\n' + block(
        "count = var.n\n  size = var.size"
    )
    download(repo, module)
    repo.edit("Add", call("small", "acme/db/aws", 'version = "1.0.0"'))
    repo.edit("Upgrade", call("small", "acme/db/aws", 'version = "2.0.0"\n  n = 1'))
    history = repo.ask(update("module.m.thing.db[0]"))
    assert (subject(history), history.since_added) == ("Upgrade", False)


def test_the_provider_of_the_time_is_named_if_it_has_changed(repo):
    lock = 'provider "acme/thing" {\n  version = "%s"\n}\n'
    repo.edit("Add", {"main.tf": SMALL, ".terraform.lock.hcl": lock % "1.0.0"})
    assert repo.ask(update(provider_name="acme/thing")).provider_then is None
    repo.edit("Upgrade", {".terraform.lock.hcl": lock % "2.0.0"})
    history = repo.ask(update(provider_name="acme/thing"))
    assert (subject(history), history.provider_then) == ("Add", "1.0.0")


def test_a_create_or_delete_is_traced_to_its_own_key(repo):
    for name, keys in (("Add a", '"a"'), ("Add b", '"a", "b"'), ("Drop a", '"b"'), ("Add c", '"b", "c"')):
        repo.edit(name, block(f"for_each = toset([{keys}])\n  size = {len(keys)}"))
    created = repo.ask(entry('thing.db["b"]', "create", None, {"id": UNKNOWN}), path=())
    deleted = repo.ask(entry('thing.db["a"]', "delete", {"id": "1"}), path=())
    assert (subject(created), created.since_added, subject(deleted)) == ("Add b", False, "Drop a")


def test_a_deleted_module_is_found(repo):
    repo.edit("Add", {"main.tf": call("small"), "db/main.tf": MODULE})
    repo.git("rm", "-r", "db")
    repo.edit("Drop the module", SMALL)
    repo.edit("Later", block("size = 1"))
    assert subject(repo.ask(entry("module.m.thing.db", "delete", {"id": "1"}), path=())) == "Drop the module"


@pytest.mark.parametrize("seed", range(3))
def test_the_last_real_edit_is_named_however_the_source_is_arranged(repo, seed):
    rng, size, expected = random.Random(seed), None, None
    for number in range(12):
        if size is None or rng.random() < 0.2:
            size, expected = f"s{number}", str(number)
        value, declared, given = rng.choice(
            [
                (f'"{size}"', "", ""),
                ("local.a.size", f'locals {{\n  a = {{ size = "{size}", n = {number} }}\n}}\n', ""),
                ("var.size", f'variable "size" {{\n  default = "{size}"\n}}\n', ""),
                ("var.size", f'variable "size" {{\n  default = "d{number}"\n}}\n', f'size = "{size}"'),
            ]
        )
        texts = rng.sample([declared, block(f"size = {value}\n  n = {number}")], 2)
        repo.edit(str(number), {"a.tf": texts[0], "b.tf": texts[1], "x.auto.tfvars": given})
        if number % 4 == 3:
            history = repo.ask(variables={"size": size})
            assert (subject(history), history.since_added, history.lacking) == (
                expected,
                expected == "0",
                None,
            )
