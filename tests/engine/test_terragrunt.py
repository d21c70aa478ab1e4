import json

import psycopg
import pytest

from tests.engine.helpers import (
    CANARY,
    actions,
    contents,
    failure,
    files_holding,
    leftovers,
    plan,
    workspace_for,
)
from tests.support.postgres import postgres
from tests.support.stacks import CLEAN, PHANTOM, Stack, provider_mirror, write
from tests.support.tools import tool
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.failures import FailureKind
from tfwatch.engine.terragrunt.wrapper import Wrapper

MODULE = """
variable "prefix" {}
resource "random_pet" "name" { prefix = var.prefix }
output "name" { value = random_pet.name.id }
"""
NETWORK = f"""
include "root" {{ path = find_in_parent_folders("root.hcl") }}
terraform {{ source = "../../module" }}
inputs = {{ prefix = "{CANARY}" }}
"""
APP = """
include "root" { path = find_in_parent_folders("root.hcl") }
terraform {
  source = "../../module"
  before_hook "chatter" {
    commands = ["plan", "show"]
    execute  = ["echo", "hello"]
  }
}
dependency "network" {
  config_path  = "../network"
  mock_outputs = { name = "mock" }
}
inputs = { prefix = dependency.network.outputs.name }
"""
REMOTE_STATE = """
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_parent_terragrunt_dir()}/states/${path_relative_to_include()}.tfstate" }
}
"""


@pytest.fixture
def tree(tmp_path):
    files = {"module/main.tf": MODULE, "live/network/terragrunt.hcl": NETWORK, "live/app/terragrunt.hcl": APP}
    return write(tmp_path / "repo", files)


def units(tree, root=""):
    write(tree, {"live/root.hcl": f'terraform_binary = "{tool("terraform")}"\n{root}'})
    env = provider_mirror(tree.parent)
    return [Stack(tree / "live" / name, tool("terragrunt"), env) for name in ("network", "app")]


def apply(*stacks):
    for stack in stacks:
        stack.run("run", "--non-interactive", "--", "apply", "-auto-approve")


@pytest.mark.parametrize("root", ["", REMOTE_STATE], ids=["state in the cache", "remote_state"])
def test_a_unit_is_planned_on_its_dependencys_real_outputs_and_the_tree_is_left_alone(
    planner, home, tree, root
):
    network, app = units(tree, root)
    apply(network, app)
    (network.path / ".terraform.lock.hcl").unlink()
    with (app.path / ".terraform.lock.hcl").open("a") as lock:
        lock.write('provider "registry.terraform.io/hashicorp/null" {\n  version = "3.3.0"\n}\n')
    write(tree, {"module/stamp.tf": PHANTOM})
    before = contents(tree)

    capture = plan(planner, app)

    assert actions(capture) == {"terraform_data.stamp": "create"}
    assert capture.serial > 0
    assert "stamp.tf" in capture.snapshot.files
    assert contents(tree) == before
    assert files_holding(CANARY, home.root) == []
    assert leftovers(home) == []


def test_a_plan_on_mock_outputs_is_a_failure(planner, tree):
    _, app = units(tree)
    found = failure(planner, app)
    assert found.kind is FailureKind.MISSING_STATE
    assert found.message.startswith("Dependency network has no outputs")


def test_a_folder_with_terragrunt_hcl_needs_no_engine_named(planner, tree):
    unit = write(tree / "plain", {"terragrunt.hcl": "", "main.tf": PHANTOM})
    path = f"{tool('terragrunt').parent}:{tool('tofu').parent}:/usr/bin:/bin"
    capture = planner.plan(Workspace(name="unit", path=unit, env={"PATH": path}), unit, needs_state=False)
    assert (actions(capture), capture.plan.engine_version) == ({"terraform_data.stamp": "create"}, "1.11.5")


@pytest.mark.parametrize(
    ("files", "options", "kind", "message"),
    [
        ({"module/main.tf": "locals {\n"}, {}, "syntax", "main.tf:1: Unclosed configuration block"),
        (
            {"module/more.tf": 'variable "size" {}'},
            {},
            "variable",
            'more.tf:1: No value for required variable "size"',
        ),
        ({"live/network/terragrunt.hcl": "inputs = {\n"}, {}, "syntax", "terragrunt.hcl:"),
        ({}, {"terraform_workspace": "prdo"}, "missing_state", "Currently selected workspace prdo"),
    ],
)
def test_failures_below_terragrunt_are_explained(planner, tree, files, options, kind, message):
    network, _ = units(tree)
    write(tree, files)
    before = contents(tree)
    found = failure(planner, network, **options)
    assert contents(tree) == before
    assert found.kind == kind
    assert found.message.startswith(message)


EXTRA = """
terraform {
  extra_arguments "x" {
    commands  = ["plan"]
    arguments = %s
    env_vars  = %s
  }
}
"""


def test_extra_arguments_cannot_change_the_question_unnoticed(planner, tree):
    source = CLEAN + PHANTOM + 'variable "note" { default = "" }'
    unit = write(tree / "unit", {"terragrunt.hcl": "", "main.tf": source})
    stack = Stack(unit, tool("terragrunt"), {"TG_TF_PATH": str(tool("tofu"))})
    apply(stack)

    def plan_with(*arguments, **env_vars):
        write(unit, {"terragrunt.hcl": EXTRA % (json.dumps(arguments), json.dumps(env_vars))})
        return plan(planner, stack)

    whole = plan_with(
        *("-destroy", "-destroy=true", "--destroy", "--refresh-only=1", "-lock=true"),
        TF_CLI_ARGS="-refresh-only",
        TF_CLI_ARGS_plan="'-destroy' -var 'note=* kept'",
    )
    assert (actions(whole), whole.warnings) == ({"terraform_data.stamp": "replace"}, ())
    assert whole.plan.variables == {"note": "* kept"}
    targeted = plan_with("-target", "terraform_data.steady")
    for narrowed in (targeted, plan_with(TF_CLI_ARGS_plan='-des"troy"')):
        assert (actions(narrowed), narrowed.plan.complete) == ({}, False)
        assert narrowed.warnings[0].startswith("The plan is partial")


@pytest.mark.parametrize(
    ("given", "passed"),
    [
        (
            "init --upgrade -lockfile readonly -reconfigure --force-copy=true",
            "init -reconfigure -input=false",
        ),
        (
            "plan -refresh=false -generate-config-out a.tf -lock-timeout=1s",
            "plan -lock-timeout=1s -lock=false",
        ),
        ("plan -var destroy=-destroy --lock=true", "plan -var destroy=-destroy -lock=false"),
    ],
)
def test_the_wrapper_drops_a_flag_however_it_is_written(tmp_path, given, passed):
    wrapper = Wrapper(tmp_path / "notes")
    wrapper.install("echo", tmp_path.resolve().parent, {}, skip_lock=False)
    assert Stack(tmp_path, wrapper.path).run(*given.split()).strip() == passed


def test_a_plan_that_terragrunt_saved_is_read_in_its_unit(planner, tree):
    network, _ = units(tree)
    network.run("run", "--non-interactive", "--", "plan", f"-out={tree}/saved")
    capture, _ = planner.read_saved(tree / "saved", network.path, workspace_for(network))
    assert actions(capture) == {"random_pet.name": "create"}


def test_the_working_copy_of_a_killed_run_is_cleared(planner, home):
    write(home.root / "workspaces/unit/terragrunt", {"backend.tf": CANARY})
    planner.clear_leftovers()
    assert files_holding(CANARY, home.root) == []


PG_STATE = """
remote_state {
  backend  = "pg"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { conn_str = "%s", schema_name = path_relative_to_include() }
}
"""


def test_a_misspelt_workspace_is_not_created_for_a_dependency_either(planner, tree):
    with postgres() as server, psycopg.connect(server.url(), autocommit=True) as connection:
        network, app = units(tree, PG_STATE % server.url())
        apply(network, app)
        assert failure(planner, app, terraform_workspace="prdo").kind is FailureKind.MISSING_STATE
        names = connection.execute("SELECT name FROM network.states UNION SELECT name FROM app.states")
        assert names.fetchall() == [("default",)]
        assert actions(plan(planner, app)) == {}


def test_a_named_workspace_with_state_in_the_cache_is_planned(planner, tree):
    network, _ = units(tree)
    network.run("run", "--non-interactive", "--", "workspace", "new", "prod")
    apply(network)
    capture = plan(planner, network, terraform_workspace="prod")
    assert (actions(capture), capture.serial > 0) == ({}, True)
