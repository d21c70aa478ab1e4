"""A plan is taken for clean, and its JSON skipped, only when the engine has said so in words."""

import pytest

from tests.engine import setup_action
from tests.engine.helpers import CANARY, Spy, actions, failure, plan, script, workspace_for
from tests.support.stacks import CLEAN, PHANTOM
from tfwatch.config.errors import UserError
from tfwatch.engine.failures import RunFailed
from tfwatch.plans.reader import read_plan

MOVED = CLEAN.replace("steady", "new") + "moved {\n from = terraform_data.steady\n to = terraform_data.new\n}"
FAILING_CHECK = f"""
check "up" {{
  assert {{
    condition     = terraform_data.steady.input == "other"
    error_message = "{CANARY}"
  }}
}}
"""


@pytest.fixture
def outputs(tmp_path, monkeypatch):
    file = tmp_path / "github_output"
    file.touch()
    monkeypatch.setenv("GITHUB_OUTPUT", str(file))
    return file


@pytest.fixture
def wrapped(either, tmp_path, outputs):
    either.write(CLEAN).apply()
    either.engine = setup_action.install(either.engine, tmp_path / "action")
    return either


def test_a_wrapper_that_hides_the_exit_code_hides_no_change_and_gets_no_output(planner, wrapped, outputs):
    spy = Spy(wrapped.engine, outputs.parent)
    assert not plan(planner, wrapped, engine=spy.path).plan.has_changes
    assert spy.take() == ["plan"]
    assert actions(plan(planner, wrapped.write(CLEAN + PHANTOM))) == {"terraform_data.stamp": "create"}
    assert plan(planner, wrapped.write(MOVED)).plan.counts() == {"move": 1}
    assert plan(planner, wrapped.write(CLEAN + 'output "a" { value = 1 }')).plan.outputs_change
    assert outputs.read_text() == ""


def test_a_failure_below_a_wrapper_repeats_none_of_its_commands(planner, wrapped):
    with pytest.raises(RunFailed) as raised:
        plan(planner, wrapped.write('module "a" { source = "./gone" }'))
    assert raised.value.failure.kind == "source"
    assert "::" not in raised.value.detail


def test_a_wrappers_saved_plan_is_read_and_its_lines_around_json_are_named(planner, wrapped, outputs):
    wrapped.write(CLEAN + PHANTOM).run("plan", "-out=saved")
    printed = wrapped.run("show", "-json", "saved").encode()
    assert "terraform_data.stamp" in outputs.read_text()
    outputs.write_text("")
    capture, _ = planner.read_saved(wrapped.path / "saved", wrapped.path, workspace_for(wrapped))
    assert (actions(capture), outputs.read_text()) == ({"terraform_data.stamp": "create"}, "")
    if wrapped.engine.name == "tofu":
        with pytest.raises(UserError, match=r"setup-opentofu.*`tofu_wrapper: false`"):
            read_plan(printed, "plan.json")
    else:
        assert read_plan(printed, "plan.json").counts() == {"create": 1}


def test_success_without_a_plan_is_a_failure(planner, stack, tmp_path):
    found = failure(planner, stack.write(CLEAN), engine=str(script(tmp_path / "mute", "exit 0")))
    assert found.message == "mute plan saved no plan, and reported no error"


def test_a_failing_check_is_told_though_nothing_changes(planner, either):
    capture = plan(planner, either.write(CLEAN + FAILING_CHECK).apply())
    assert not capture.plan.has_changes
    assert capture.warnings == ("Checks fail in check.up. Plan by hand to see why.",)
