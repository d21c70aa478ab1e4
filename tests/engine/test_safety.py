"""What tfwatch must never do to someone's state, and never leave behind."""

import json

import pytest

from tests.engine.helpers import CANARY, actions, contents, failure, files_holding, leftovers, plan, script
from tests.support.stacks import CLEAN, PHANTOM, write
from tfwatch.config.errors import Stopped
from tfwatch.engine.failures import FailureKind, RunFailed

LOCAL_BACKEND = 'terraform {\n  backend "local" {}\n}\n'


def test_an_apply_succeeds_while_tfwatch_is_planning(planner, either, gate, pool):
    either.write(gate.source + PHANTOM).apply()
    planning = pool.submit(plan, planner, either)
    gate.await_plan(planning)

    either.run("apply", "-auto-approve")
    applied = contents(either.path)
    gate.open()

    assert actions(planning.result()) == {"terraform_data.stamp": "replace"}
    assert contents(either.path) == applied


def test_stopping_leaves_no_process_or_plan_file(planner, either, gate, pool, stop, home):
    planning = pool.submit(plan, planner, either.write(gate.source), vars={"password": CANARY})
    gate.await_plan(planning)
    planner.clear_leftovers()
    planner.sweep(keep=[])
    assert not planning.done()
    assert list(home.root.glob("workspaces/*/data/providers"))

    stop.set()

    with pytest.raises(Stopped):
        planning.result()
    assert leftovers(home) == []
    assert files_holding(CANARY, home.root) == []


def test_a_timeout_leaves_no_process_or_plan_file(planner, stack, gate, home):
    assert failure(planner, stack.write(gate.source), timeout="4s").kind is FailureKind.TIMEOUT
    assert leftovers(home) == []


def test_workspaces_that_share_a_directory_plan_one_at_a_time(planner, stack, pool, tmp_path):
    body = f'mkdir {tmp_path}/busy || exit 1; {stack.engine} "$@"; code=$?; rmdir {tmp_path}/busy; exit $code'
    engine = str(script(tmp_path / "alone", body))
    stack.write(CLEAN)
    captures = pool.map(lambda name: plan(planner, stack, name=name, engine=engine), "abc")
    assert [len(capture.plan.changes) for capture in captures] == [1, 1, 1]


@pytest.mark.parametrize("backend", ["", LOCAL_BACKEND], ids=["implied", "declared"])
def test_a_named_local_workspace_is_planned_and_a_misspelt_one_is_not_created(planner, either, backend):
    either.write(backend + CLEAN).run("init")
    either.run("workspace", "new", "prod")
    either.apply()
    before = contents(either.path)

    assert actions(plan(planner, either, terraform_workspace="prod")) == {}
    for name in ("prdo", "../.."):
        assert failure(planner, either, terraform_workspace=name).kind is FailureKind.MISSING_STATE
    assert contents(either.path) == before


def test_planning_the_default_workspace_where_another_is_selected_is_pointed_out(planner, stack):
    stack.write(CLEAN).run("workspace", "new", "prod")
    assert "'prod'" in plan(planner, stack).warnings[0]


@pytest.mark.parametrize("kept", [0, 200], ids=["empty", "cut short"])
def test_half_written_state_is_a_transient_failure(planner, either, kept):
    state = either.write(CLEAN).apply().path / "terraform.tfstate"
    state.write_bytes(state.read_bytes()[:kept])
    found = failure(planner, either)
    assert (found.kind, found.transient) == (FailureKind.MISSING_STATE, True)


def test_state_that_was_empty_only_while_it_was_read_is_a_transient_failure(planner, stack, gate, pool):
    state = stack.write(gate.source + CLEAN).apply().path / "terraform.tfstate"
    whole = state.read_bytes()
    state.write_bytes(b"")
    planning = pool.submit(plan, planner, stack)
    gate.await_plan(planning)
    state.write_bytes(whole)
    gate.open()
    with pytest.raises(RunFailed) as raised:
        planning.result()
    assert raised.value.failure.transient


def test_changed_backend_settings_are_adopted_and_no_state_is_copied(planner, either):
    either.write(LOCAL_BACKEND + CLEAN).apply()
    write(either.path, {"other.hcl": 'path = "terraform.tfstate"\n'})
    before = contents(either.path)

    assert plan(planner, either, backend_config=["other.hcl"]).serial > 0
    assert plan(planner, either, backend_config={"path": "elsewhere.tfstate"}).serial == 0
    assert plan(planner, either, backend_config=["path=terraform.tfstate"]).serial > 0
    assert contents(either.path) == before

    either.write(CLEAN + 'terraform {\n  backend "local" { path = "moved.tfstate" }\n}\n')
    assert plan(planner, either).serial == 0
    either.write(CLEAN)
    assert plan(planner, either).serial > 0


def test_a_secret_in_source_and_state_reaches_no_file_in_the_home(planner, either, home):
    source = f'resource "terraform_data" "x" {{\n  input = "{CANARY}"\n  triggers_replace = timestamp()\n}}\n'
    either.write(LOCAL_BACKEND + source).apply()
    assert CANARY in json.dumps(plan(planner, either).plan.changes[0].before)
    assert files_holding(CANARY, home.root) == []
