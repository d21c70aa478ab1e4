"""The history of a value under Terragrunt."""

import shutil

import pytest

from tests.plans.support import plan
from tests.plans.terragrunt.support import APP, INCLUDE, MODULE, ROOT, SOURCE, UNIT
from tests.support.stacks import write
from tests.watch.history.conftest import block, subject, update
from tfwatch.diagnosis.model import Key
from tfwatch.engine.terragrunt.includes import Invocation, with_unit
from tfwatch.plans.capture import Capture
from tfwatch.plans.history import Lacking
from tfwatch.plans.snapshot import read_directory
from tfwatch.watch.history.reader import read_history

CODE = 'variable "size" { default = "tiny" }\n' + block("size = var.size")
LARGE, SMALL = (f'inputs = {{\n  size = "{size}"\n}}\n' for size in ("large", "small"))
PLAIN = INCLUDE + SOURCE
READ = 'locals { env = read_terragrunt_config(find_in_parent_folders("env.hcl")) }\n'
READ += 'inputs = merge(local.env.locals, { other = get_env("A") })\n'


def ask(repo, unit=APP, *, change=None, path=("size",), copied=None, env=None):
    """`copied` is what Terragrunt downloads or generates."""
    copy = repo.path.parent / "copy"
    shutil.copytree(repo.path / "modules/app", copy, dirs_exist_ok=True)
    planned = Capture(
        plan(change or update(), variables={"size": "small"}), read_directory(write(copy, copied or {}))
    )
    capture = with_unit(planned, repo.path / unit, Invocation(copy, env or {}))
    key = Key("thing.db")
    return read_history(capture, repo.path / unit, {key: [path]}, repo.home)[key][path]


def remote(ref):
    return INCLUDE + f'terraform {{\n  source = "git::https://example.com/modules.git//app?ref={ref}"\n}}\n'


EDITS = {
    "the unit's input": ({UNIT: PLAIN + LARGE}, {UNIT: PLAIN + SMALL}),
    "an included input": ({ROOT: LARGE}, {ROOT: SMALL}),
    "an input that now beats its parent's": ({ROOT: LARGE}, {UNIT: PLAIN + SMALL}),
    "an input in place of the default": ({}, {ROOT: SMALL}),
    "a file that is read": (
        {ROOT: READ, "live/env.hcl": 'locals { size = "large" }'},
        {"live/env.hcl": 'locals { size = "small" }'},
    ),
    "a nearer file": (
        {ROOT: READ, "live/env.hcl": 'locals { size = "large" }'},
        {"live/prod/env.hcl": 'locals { size = "small" }'},
    ),
    "a YAML file": (
        {ROOT: 'inputs = { size = yamldecode(file("a.yaml")).size }', "live/a.yaml": "size: large"},
        {"live/a.yaml": "size: small"},
    ),
    "the module": ({ROOT: SMALL, MODULE: CODE.replace("= var.size", '= "large"')}, {MODULE: CODE}),
    "the choice of module": (
        {ROOT: SMALL, UNIT: PLAIN.replace("//app", "//old"), "modules/old/main.tf": block('size = "large"')},
        {UNIT: PLAIN},
    ),
}


@pytest.fixture
def live(repo):
    def started(files):
        repo.edit("Add the db", {MODULE: CODE, ROOT: "", UNIT: PLAIN} | files)
        return repo

    return started


@pytest.mark.parametrize("what", EDITS)
def test_the_commit_is_named_that_edited(live, what):
    before, after = EDITS[what]
    repo = live(before)
    repo.edit("Shrink the db", after)
    repo.edit(
        "Comment", {file: "# Ours.\n" + (repo.path / file).read_text() for file in (ROOT, UNIT, MODULE)}
    )
    history = ask(repo)
    assert (subject(history), history.lacking, history.since_added) == ("Shrink the db", None, False)


def test_moving_an_input_or_the_unit_is_no_edit_and_nor_is_a_typo(live):
    repo = live({UNIT: PLAIN + LARGE})
    repo.edit("Shrink the db", {UNIT: PLAIN + SMALL})
    repo.edit("Share the size", {UNIT: PLAIN, ROOT: SMALL + "{"})
    repo.edit("Mend it", {ROOT: SMALL})
    (repo.path / APP).rename(repo.path / "live/prod/api")
    repo.edit("Rename the unit")
    assert subject(ask(repo, "live/prod/api")) == "Shrink the db"


@pytest.mark.parametrize(("ref", "lacking"), [("v1.1.0", None), ("main", Lacking.OUTSIDE_INPUT)])
def test_a_ref_is_part_of_every_value(live, ref, lacking):
    repo = live({ROOT: SMALL, UNIT: remote("v1.0.0")})
    repo.edit("Bump the module", {UNIT: remote(ref)})
    history = ask(repo)
    assert (subject(history), history.lacking, history.since_added) == ("Bump the module", lacking, False)


def test_an_input_that_was_never_edited_has_been_asked_for_since_the_unit_was_added(live):
    history = ask(live({ROOT: SMALL}))
    assert (history.since_added, history.lacking) == (True, None)


@pytest.mark.parametrize(
    ("inputs", "options"),
    [
        ('inputs = { size = get_env("SIZE", "small") }', {}),
        ("inputs = { size = lower(dependency.db.outputs.size) }", {}),
        ('inputs = yamldecode(file("a.yaml"))', {}),
        (LARGE, {"env": {"TF_VAR_size": "small"}}),
        ('inputs = { size = file("a.yaml") }', {"env": {"TF_VAR_size": "small"}}),
        (SMALL, {"copied": {"a_override.tf": block('size = "other"')}}),
    ],
)
def test_what_the_files_do_not_decide_allows_no_conclusion(live, inputs, options):
    assert ask(live({ROOT: inputs, "live/a.yaml": ""}), **options).lacking is Lacking.OUTSIDE_INPUT


def test_an_uncommitted_input_is_said_to_be_so(live):
    repo = live({ROOT: LARGE})
    write(repo.path, {ROOT: SMALL})
    assert ask(repo).lacking is Lacking.UNCOMMITTED


def test_a_tag_that_a_generated_provider_has_lost_is_not_taken_for_one_that_was_never_asked_for(live):
    provider = '# Generated by Terragrunt. Sig: x\nprovider "thing" {\n  default_tags { tags = {} }\n}\n'
    untagged = update(before={"tags_all": {"team": "a"}}, after={"tags_all": {}})
    history = ask(live({ROOT: SMALL}), change=untagged, path=("tags_all", "team"), copied={"p.tf": provider})
    assert (history.edit, history.lacking) == (None, Lacking.OUTSIDE_INPUT)
