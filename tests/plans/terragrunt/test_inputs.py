"""What a unit's inputs prove, and what stops them proving it."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from msgspec import json

from tests.plans.support import entry, plan
from tests.plans.terragrunt.support import APP, INCLUDE, MODULE, ROOT, SOURCE, UNIT, snapshot
from tests.support.stacks import write
from tfwatch.diagnosis.diagnose import Memory, diagnose
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.engine.terragrunt.includes import Invocation, with_unit
from tfwatch.plans.capture import Capture
from tfwatch.plans.feeds import BlockInstance, Feeds
from tfwatch.plans.links import Checkout, Site
from tfwatch.plans.snapshot import Snapshot
from tfwatch.plans.source import Source

CODE = 'variable "build" {}\nresource "thing" "app" {\n  build = var.build\n}\n'
STAMPED = "locals {\n  stamp = timestamp()\n}\ninputs = {\n  build = local.stamp\n}\n"
FILES = {MODULE: CODE, ROOT: STAMPED, UNIT: INCLUDE + SOURCE}
NOON = datetime(2026, 3, 4, 12, tzinfo=UTC)
CHECKOUT = Checkout(APP, "c0ffee", Site.of("https://github.com/acme/infra"))


def outcome(source, planned="new", address="thing.app", **options):
    change = entry(address, "update", {"build": "old"}, {"build": planned})
    made = replace(plan(change, variables={"build": planned}), timestamp=NOON)
    capture = Capture(made, source, checkout=CHECKOUT)
    report = diagnose(capture, Memory(), at=datetime.now(UTC), fingerprinter=Fingerprinter(b""), **options)
    (found,) = report.findings.values()
    return found


def chain(diagnosis):
    return [f"{line.path}:{line.line}" for line in diagnosis.trail]


def with_settings(text):
    return {UNIT: INCLUDE + SOURCE.replace("}", f"{text}\n}}")}


def extra(argument):
    return with_settings(f'extra_arguments "more" {{\n  commands = ["plan"]\n  {argument}\n}}')


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_volatile_local_of_an_included_file_is_proven_with_its_chain(tmp_path, saved):
    found = outcome(snapshot(tmp_path, {name: saved(text) for name, text in FILES.items()})).diagnosis
    assert (found.verdict, found.summary) == ("phantom", "timestamp() at live/root.hcl:2")
    assert chain(found) == ["live/root.hcl:2", "live/root.hcl:5", "modules/app/main.tf:3"]
    assert [line.code for line in found.trail[:2]] == ["stamp = timestamp()", "build = local.stamp"]
    assert [line.file for line in found.trail] == ["../../root.hcl", "../../root.hcl", "main.tf"]
    assert found.trail[-1].url == "https://github.com/acme/infra/blob/c0ffee/modules/app/main.tf#L3"


HOOKS = "\n".join(f'{when}_hook "a" {{ execute = ["./vars.sh"] }}' for when in ("before", "after"))
BEATEN = {
    "the environment": {"env": {"TF_VAR_build": "new"}},
    "a var file": {"files": {"modules/app/my.json": '{"build": "new"}'}, "var_files": ["my.json"]},
    "an automatic var file": {"files": {"modules/app/a.auto.tfvars": 'build = "new"'}},
    "a var file that is not understood": {"files": {"modules/app/a.auto.tfvars": "= ="}},
    "-var": {"files": extra('arguments = ["-var", "build=new"]')},
    "-var=": {"files": extra('arguments = ["-var=build=new"]')},
    "an argument from outside": {"files": extra('arguments = [get_env("MORE")]')},
    "env_vars": {"files": extra('env_vars = { TF_VAR_build = "new" }')},
    "TF_CLI_ARGS": {"files": extra('env_vars = { TF_CLI_ARGS_plan = "-var build=new" }')},
    "optional_var_files": {
        "files": extra('optional_var_files = [find_in_parent_folders("a.tfvars")]')
        | {"live/a.tfvars": 'build = "new"'}
    },
    "hooks": {"files": with_settings(HOOKS)},
    "the child": {"files": {UNIT: INCLUDE + SOURCE + 'inputs = { build = get_env("BUILD") }'}},
    "the child's unknown map": {"files": {UNIT: INCLUDE + SOURCE + 'inputs = yamldecode(file("a.yaml"))'}},
    "a later include": {"files": {UNIT: INCLUDE + SOURCE + 'include "b" { path = get_env("MORE") }'}},
    "no_merge": {"files": {UNIT: INCLUDE.replace("}", 'merge_strategy = "no_merge"\n}') + SOURCE}},
    "whatever made a supplied plan": {"supplied": True},
    "the calendar": {"files": {ROOT: STAMPED.replace("timestamp()", 'formatdate("YYYY", timestamp())')}},
    "the module's calendar": {"files": {MODULE: CODE.replace("= var.build", "= substr(var.build, 0, 4)")}},
    "a cycle": {"files": {ROOT: STAMPED.replace("timestamp()", "local.stamp")}},
    "a syntax error": {"files": {ROOT: STAMPED + "}"}},
}


@pytest.mark.parametrize("way", BEATEN)
def test_nothing_is_proven_of_an_input_that_may_be_beaten_by(tmp_path, way):
    options = dict(BEATEN[way])
    source = snapshot(tmp_path, FILES | options.pop("files", {}), **options)
    assert outcome(source).diagnosis.verdict == "pending"


@pytest.mark.parametrize(
    ("planned", "verdict"), [("2026-03-04T11:59:20Z", "suspected"), ("2026-03-04T09:00:00Z", "pending")]
)
def test_in_a_supplied_plan_a_time_just_past_is_only_a_sign(tmp_path, planned, verdict):
    found = outcome(snapshot(tmp_path, FILES, supplied=True), planned).diagnosis
    assert found.verdict == verdict
    assert ("timestamp() at live/root.hcl:2" in found.evidence[0]) == (verdict == "suspected")


def test_a_unit_survives_the_way_to_a_server(tmp_path):
    source = snapshot(tmp_path, FILES)
    assert outcome(json.decode(json.encode(source), type=Snapshot)).diagnosis == outcome(source).diagnosis


def test_inputs_that_double_at_every_step_are_not_unfolded(tmp_path):
    steps = "".join(f"  n{n + 1} = {{ a = local.n{n}, b = local.n{n} }}\n" for n in range(200))
    doubling = f"locals {{\n  n0 = 1\n{steps}}}\ninputs = {{ build = local.n200 }}\n"
    unit = INCLUDE.replace("}", 'merge_strategy = "deep"\n}') + SOURCE + doubling
    source = snapshot(tmp_path, FILES | {ROOT: doubling, UNIT: unit}, supplied=True)
    assert outcome(source).diagnosis.verdict == "pending"


def test_what_sets_other_variables_leaves_the_proof(tmp_path):
    files = extra('arguments = ["-lock-timeout=1m", "-var", "a=1"]\n  optional_var_files = ["none.tfvars"]')
    source = snapshot(tmp_path, FILES | files | {"modules/app/terraform.tfvars": "b = 1"}, {"TF_VAR_c": "1"})
    assert source.unit.overridden == ["a", "b", "c"]
    assert outcome(source).diagnosis.verdict == "phantom"


@pytest.mark.parametrize("supplied", [False, True])
def test_a_literal_is_named_only_if_it_is_what_was_planned(tmp_path, supplied):
    source = snapshot(
        tmp_path, FILES | {UNIT: FILES[UNIT] + 'inputs = {\n  build = "v2"\n}'}, supplied=supplied
    )
    assert chain(outcome(source, "v2").diagnosis) == [f"{UNIT}:8", f"{MODULE}:3"]
    assert chain(outcome(source, "v3").diagnosis) == [f"{MODULE}:3"]


@pytest.mark.parametrize(
    ("asked", "shown"),
    [
        ('"plain"', True),
        ('get_env("A")', False),
        ('"x${run_cmd("a")}"', False),
        ("dependency.db.outputs.a", False),
        ('yamldecode(sops_decrypt_file("a.yaml")).a', False),
    ],
)
def test_a_string_that_terragrunt_fetches_is_never_shown(tmp_path, asked, shown):
    source = snapshot(tmp_path, FILES | {ROOT: f"inputs = {{ build = {asked} }}"})
    assert ("plain" in repr(outcome(source, "plain", show_values=True))) == shown


def test_one_line_of_an_included_file_is_one_group_in_any_module(tmp_path):
    def group(root, name):
        source = snapshot(tmp_path, FILES | {ROOT: root, MODULE: CODE.replace('"app"', f'"{name}"')})
        return outcome(source, address=f"thing.{name}").group

    assert (
        group(STAMPED, "app")
        == group("\n" + STAMPED, "job")
        != group(STAMPED.replace(".stamp", ".b").replace("stamp =", "b ="), "app")
    )


def test_the_literal_behind_an_input_feeds_the_value(tmp_path):
    root = 'locals {\n  all = {\n    id = "V1"\n  }\n}\ninputs = { build = local.all.id }\n'
    source = Source(snapshot(tmp_path, FILES | {ROOT: root}))
    block = source.module("").blocks["resource", "thing", "app"]
    feeds = Feeds(source, {}).of(BlockInstance((), block), ("build",))
    found = [(feed.file, root[slice(*feed.span)][:5], feed.keys) for feed in feeds if feed.name == "all"]
    assert ("../../root.hcl", "all =", ("id",)) in found


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ('build = "at ${local.stamp}"', "phantom"),
        ('build = "${formatdate("YYYY", local.stamp)}"', "pending"),
        ('other = "${local.stamp}"', "pending"),
        ('build = "new" # "${local.stamp}"', "pending"),
        ('build = "new", other = "${local.stamp}"', "pending"),
    ],
)
def test_what_a_generate_block_interpolates_is_traced(tmp_path, line, verdict):
    contents = 'resource "thing" "app" {\n  %s\n}\n'
    root = 'generate "a" {\n  path = "a.tf"\n  if_exists = "overwrite"\n'
    root += f"  contents = <<EOF\n{contents % line}EOF\n}}\n"
    folder = write(tmp_path, {ROOT: root + STAMPED, UNIT: INCLUDE}) / APP
    generated = Snapshot({"a.tf": contents % 'build = "new"'}, {"": "."})
    source = with_unit(Capture(plan(), generated), folder, Invocation(folder, {})).snapshot
    found = outcome(source).diagnosis
    assert (found.verdict, chain(found)[-1], found.trail[-1].file) == (verdict, f"{ROOT}:6", "../../root.hcl")
