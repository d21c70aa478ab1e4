"""Consul takes the lock to read a named workspace, unless it is told not to."""

import json
import subprocess
from contextlib import suppress
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.engine.helpers import actions, failure, plan, workspace_for
from tests.support.stacks import PHANTOM
from tests.support.tools import eventually, free_port, tool
from tfwatch.engine.trial.planning import trial


def ask(address, path, body=None):
    request = Request(f"http://{address}/v1/{path}", body, method="GET" if body is None else "PUT")
    with build_opener(ProxyHandler({})).open(request) as response:
        return json.load(response)


@pytest.fixture(scope="module")
def consul():
    ports = {name: free_port() for name in ("http", "server", "serf_lan")} | {"serf_wan": -1, "grpc": -1}
    settings = ["disable_update_check = true", *(f"ports {{ {name} = {n} }}" for name, n in ports.items())]
    command = [tool("consul"), "agent", "-dev", "-bind=127.0.0.1", "-dns-port=-1"]
    address = f"127.0.0.1:{ports['http']}"

    def is_ready():
        with suppress(OSError):
            return ask(address, "health/state/passing")

    with subprocess.Popen([*command, *(f"-hcl={s}" for s in settings)], stdout=subprocess.DEVNULL) as agent:
        try:
            eventually(is_ready)
            yield address
        finally:
            agent.kill()


def locked_by_an_apply(stack, consul, path):
    """Make the workspace "prod" and hold its lock. Returns a function that reads all that is stored."""
    backend = f'backend "consul" {{\naddress = "{consul}"\npath = "{path}"\nlock = true\n}}'
    stack.write(f"terraform {{\n{backend}\n}}\n{PHANTOM}").run("init")
    stack.run("workspace", "new", "prod")
    stack.run("apply", "-auto-approve")
    session = ask(consul, "session/create", b'{"LockDelay": "0s"}')["ID"]
    assert ask(consul, f"kv/{path}-env:prod/.lock?acquire={session}&flags=3304740253564472344", b"")
    return lambda: (ask(consul, f"kv/{path}?recurse"), ask(consul, "session/list"))


def test_a_named_workspace_is_planned_and_tried_while_an_apply_holds_its_lock(planner, either, consul):
    stored = locked_by_an_apply(either, consul, either.engine.name)
    before = stored()

    for _ in range(2):
        capture = plan(planner, either, terraform_workspace="prod")
        assert actions(capture) == {"terraform_data.stamp": "replace"}
    with (
        planner.job(workspace_for(either, terraform_workspace="prod"), either.path) as job,
        trial(job) as copy,
    ):
        assert actions(copy.plan()) == actions(capture)
    assert failure(planner, either, terraform_workspace="prdo").kind == "missing_state"
    assert stored() == before


def test_a_setup_that_was_kept_with_locking_on_is_made_again(planner, stack, consul, home):
    locked_by_an_apply(stack, consul, "kept")
    plan(planner, stack, terraform_workspace="prod")
    (setup,) = home.root.glob("workspaces/*/setup.json")
    before, _, after = setup.read_text().partition(r"\"lock\": false")
    assert after
    setup.write_text(before + r"\"lock\": true" + after)
    assert plan(planner, stack, terraform_workspace="prod").serial > 0


def test_a_terragrunt_unit_takes_no_lock_either(planner, stack, consul):
    stored = locked_by_an_apply(stack, consul, "unit")
    before = stored()
    (stack.path / "terragrunt.hcl").touch()
    options = {"engine": str(tool("terragrunt")), "env": {"TG_TF_PATH": str(stack.engine)}}
    capture = plan(planner, stack, terraform_workspace="prod", **options)
    assert (actions(capture), stored()) == ({"terraform_data.stamp": "replace"}, before)
