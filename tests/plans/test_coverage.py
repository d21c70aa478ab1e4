"""What a plan's flags do to it, as the real engines write it."""

import pytest

from tests.engine.helpers import CANARY, requires
from tests.plans.support import entry, plan
from tests.support.stacks import Stack, provider_mirror, write
from tests.support.tools import tool
from tfwatch.plans.model import Partial
from tfwatch.plans.reader import read_plan
from tfwatch.plans.saved import read_saved

SOURCE = """
variable "copies" { default = 2 }
resource "null_resource" "a" { count = var.copies }
module "outer" {
  source = "./outer"
  count  = var.copies
}
"""
MODULES = {
    "outer/main.tf": 'module "in" { source = "./in" }',
    "outer/in/main.tf": requires("null") + 'resource "null_resource" "b" {}',
}
FLAGS = {
    "-lock=false": None,
    "-var=copies=0": None,  # It deletes everything, and is no destroy plan.
    "-destroy": Partial.DESTROY,
    "-refresh-only": Partial.REFRESH_ONLY,
    "-target=null_resource.a[1]": Partial.TARGETED,
    "-exclude=module.outer": Partial.TARGETED,
}


def stack_for(tmp_path, *engine):
    return Stack(tmp_path / "stack", tool(*engine), provider_mirror(tmp_path))


def planned(stack, *flags):
    stack.run("plan", "-out=saved", *flags)
    return read_plan(stack.run("show", "-json", "saved").encode(), "plan")


@pytest.mark.parametrize("engine", ["terraform", "tofu"])
def test_both_the_json_and_the_saved_file_give_away_a_partial_plan(tmp_path, engine):
    stack = stack_for(tmp_path, engine).write(requires("null") + SOURCE, **MODULES).apply()
    for flag, expected in FLAGS.items():
        if engine == "tofu" or not flag.startswith("-exclude"):
            read, saved = planned(stack, flag), read_saved(stack.path / "saved", None)
            assert (read.partial, saved.partial) == (expected, expected), flag
            assert len(read.warnings) == bool(expected)


def test_an_engine_that_gives_no_reasons_still_shows_a_destroy(tmp_path):
    block = 'resource "null_resource" "a" {%s}'
    stack = stack_for(tmp_path, "terraform-0.13", "terraform").write(block % "").apply()
    destroy = planned(stack, "-destroy")
    assert (destroy.partial, destroy.changes, destroy.counts()) == (Partial.DESTROY, (), {"delete": 1})
    for source in (block % "count = 0", block % "count = 1", "locals {}"):
        assert planned(stack.write(source)).complete, source


def test_a_key_that_the_state_spells_otherwise_is_not_left_out():
    state = {"root_module": {"resources": [{"address": "thing.a", "index": "no\xa0break"}]}}
    listed = entry('thing.a["no\\u00a0break"]', "no-op", {"id": "1"})
    assert plan(listed, prior_state={"values": state}, terraform_version="0.12.31").complete


def test_only_the_saved_file_knows_of_a_target_that_skips_nothing_but_a_create(tmp_path):
    stack = stack_for(tmp_path, "tofu")
    write(stack.path, {"main.tf": 'resource "terraform_data" "a" {}\nresource "terraform_data" "b" {}'})
    assert planned(stack, "-target=terraform_data.a").complete
    assert read_saved(stack.path / "saved", None).partial is Partial.TARGETED


def test_an_ephemeral_resource_is_no_change(tmp_path):
    source = 'ephemeral "random_password" "a" { length = 8 }\nresource "terraform_data" "b" {}\n'
    stack = stack_for(tmp_path, "tofu").write(requires("random") + source).apply()
    read = planned(stack)
    assert '"mode":"ephemeral"' in stack.run("show", "-json", "saved")
    assert [resource.address for resource in read.resources] == list(read.state) == ["terraform_data.b"]
    assert (read.has_changes, read.warnings) == (False, ())


def test_actions_and_failed_checks_are_named_without_their_values():
    def check(name, status):
        instances = [{"status": status, "problems": [{"message": CANARY}]}]
        return {"address": {"to_display": name}, "status": status, "instances": instances}

    invoked = [{"address": f'action.mail.a["{CANARY}{n}"]', "config_values": {"to": CANARY}} for n in (1, 2)]
    checks = [check("check.up", "fail"), check("check.ok", "pass"), check("check.later", "unknown")]
    read = plan(entry("thing.a", "no-op", {"id": "1"}), action_invocations=invoked, checks=checks)
    assert read.has_changes
    assert read.warnings == (
        "An apply would invoke action.mail.a.",
        "Checks fail in check.up. Plan by hand to see why.",
    )
