import os
import shutil

import pytest

from tests.engine.helpers import (
    CANARY,
    Spy,
    actions,
    contents,
    failure,
    files_holding,
    plan,
    requires,
    script,
)
from tests.support.stacks import CLEAN, PHANTOM, write
from tests.support.tools import tool
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.failures import FailureKind, RunFailed
from tfwatch.engine.planner import Planner

PET = requires("random") + 'resource "random_pet" "name" {}\n'


def test_a_plan_reports_changes_with_their_source_and_leaves_the_checkout_alone(planner, either):
    write(either.path.parent, {"common/main.tf": PHANTOM + 'output "at" { value = path.module }\n'})
    call = 'module "m" { source = "../common" }\nresource "terraform_data" "at" { input = module.m.at }\n'
    either.write(PET + call).apply()
    before = contents(either.path.parent)

    capture = plan(planner, either)

    assert actions(capture) == {"module.m.terraform_data.stamp": "replace"}
    assert capture.serial > 0
    assert "timestamp()" in capture.snapshot.files["../common/main.tf"]
    assert capture.snapshot.providers == {"registry.terraform.io/hashicorp/random": "3.9.0"}
    assert capture.warnings == ()
    assert contents(either.path.parent) == before


def test_a_clean_workspace_costs_one_process_once_it_is_set_up(planner, either, tmp_path):
    either.write(PET + 'variable "size" {}\nterraform {\n  backend "local" {}\n}\n').apply("-var=size=3")
    spy = Spy(either.engine, tmp_path)
    options = {"engine": spy.path, "vars": {"size": "3"}}
    plan(planner, either, **options)
    assert "init" in spy.take()

    capture = plan(planner, either, **options)
    assert spy.take() == ["plan"]
    assert not capture.plan.has_changes
    assert capture.plan.variables == {"size": "3"}

    whole = plan(planner, either, needs_state=True, **options)
    assert spy.take() == ["plan", "show"]
    assert list(whole.plan.state) == ["random_pet.name"]
    assert whole.plan.engine_version == capture.plan.engine_version


def test_a_new_module_or_provider_is_installed_when_the_engine_asks(planner, stack):
    stack.write(CLEAN + 'module "a" { source = "./m" }\n', **{"m/main.tf": ""})
    plan(planner, stack)
    stack.write(PET + 'module "b" { source = "./m" }\n')
    assert actions(plan(planner, stack)) == {"random_pet.name": "create"}


@pytest.mark.parametrize("version", ["0.12", "0.13", "1.5"])
def test_old_engines_plan_and_explain_their_errors(planner, stack, version):
    stack.engine = tool(f"terraform-{version}", "terraform")
    source = 'variable "n" {}\nresource "null_resource" "stamp" {\n  triggers = { at = timestamp() }\n}\n'
    stack.write(source)
    mirror = tool("terraform").parents[2] / "providers/plugins/registry.terraform.io/hashicorp/null/3.3.0"
    if version == "0.12":  # It knows no mirrors.
        (stack.path / "terraform.d").mkdir()
        (stack.path / "terraform.d/plugins").symlink_to(mirror)
    stack.apply("-var=n=1")
    before = contents(stack.path)

    capture = plan(planner, stack, vars={"n": 1})
    assert actions(capture) == {"null_resource.stamp": "replace"}
    assert capture.serial > 0
    assert contents(stack.path) == before
    assert failure(planner, stack).kind is FailureKind.VARIABLE


def test_vars_beat_var_files_which_beat_the_environment_and_none_is_an_argument(
    planner, stack, home, tmp_path
):
    declared = "".join(f'variable "{name}" {{}}\n' for name in "abcd")
    stack.write(declared + PHANTOM, **{"envs/prod.tfvars": 'a = "file"\nb = "file"\n'})
    write(tmp_path, {"plan.env": "TF_VAR_c=env_file\nTF_VAR_d=env_file\n"})
    spy = Spy(stack.engine, tmp_path)
    capture = plan(
        planner,
        stack,
        engine=spy.path,
        vars={"a": [CANARY, "${not.a.template}"]},
        var_files=["envs/prod.tfvars"],
        env={"TF_VAR_b": "env", "TF_VAR_c": "env"},
        env_file=tmp_path / "plan.env",
    )
    assert capture.plan.variables == {
        "a": [CANARY, "${not.a.template}"],
        "b": "file",
        "c": "env",
        "d": "env_file",
    }
    assert CANARY not in spy.log.read_text()
    assert files_holding(CANARY, home.root) == []


def test_arguments_in_the_environment_cannot_turn_the_plan_into_a_destroy(planner, stack, monkeypatch):
    stack.write(CLEAN).apply()
    monkeypatch.setenv("TF_CLI_ARGS", "-destroy")
    capture = plan(planner, stack, env={"TF_CLI_ARGS_plan": "-destroy"})
    assert actions(capture) == {}
    assert "TF_CLI_ARGS_plan" in capture.warnings[0]


def test_a_plan_sees_no_hidden_variable_unless_its_workspace_passes_it_on(
    home, stop, stack, tmp_path, monkeypatch
):
    for name in ("OTHER_TEAM", "OWN", "TFWATCH_TOKEN", "ORDINARY"):
        monkeypatch.setenv(name, "inherited")
    engine = script(tmp_path / "engine", f'env > {tmp_path}/seen; exec {stack.engine} "$@"')
    planner = Planner(home, stop, hidden={"OTHER_TEAM", "OWN", "HOME"})
    plan(planner, stack.write(CLEAN), engine=str(engine), env={"OWN": "passed"})
    seen = dict(line.partition("=")[::2] for line in (tmp_path / "seen").read_text().splitlines())
    assert not {"OTHER_TEAM", "TFWATCH_TOKEN"} & seen.keys()
    assert (seen["OWN"], seen["ORDINARY"], seen["HOME"]) == ("passed", "inherited", os.environ["HOME"])


def test_with_no_engine_named_tofu_serves_where_terraform_is_missing(planner, stack, tmp_path):
    def plan_with(*folders):
        workspace = Workspace(name="test", path=stack.path, env={"PATH": os.pathsep.join(map(str, folders))})
        return planner.plan(workspace, stack.path, needs_state=False).plan.engine_version

    stack.write(CLEAN)
    assert plan_with(tool("tofu").parent, tool("terraform").parent) == "1.15.5"
    assert plan_with(tool("tofu").parent) == "1.11.5"
    with pytest.raises(RunFailed, match="Neither terraform nor tofu"):
        plan_with(tmp_path)


def test_a_version_managers_shim_picks_the_version_from_a_parent_folder(planner, stack, tmp_path):
    shim = script(tmp_path / "shims/terraform", 'echo "using a shim"; exec "$(cat ../.engine)" "$@"')
    options = {"engine": "terraform", "env": {"PATH": f"{shim.parent}:{os.environ['PATH']}"}}
    stack.write(PET)
    for group, version in [("terraform-1.5", "1.5.7"), ("terraform", "1.15.5")]:
        write(stack.path.parent, {".engine": str(tool(group, "terraform"))})
        assert plan(planner, stack, **options).plan.engine_version == version


ENCRYPTED = """
variable "passphrase" {}
terraform {
  encryption {
    key_provider "pbkdf2" "key" {
      passphrase = var.passphrase
      iterations = 200000
    }
    method "aes_gcm" "all" { keys = key_provider.pbkdf2.key }
    state { method = method.aes_gcm.all }
    plan { method = method.aes_gcm.all }
  }
}
"""


def test_an_encrypted_plan_is_read_and_gets_its_serial_from_the_state(planner, stack, home):
    stack.engine = tool("tofu")
    passphrase = f"{CANARY}-passphrase"
    stack.env["TF_VAR_passphrase"] = passphrase
    stack.write(ENCRYPTED + PHANTOM).apply()
    del stack.env["TF_VAR_passphrase"]

    capture = plan(planner, stack, vars={"passphrase": passphrase})

    assert actions(capture) == {"terraform_data.stamp": "replace"}
    assert capture.serial > 0
    assert "main.tf" in capture.snapshot.files
    assert files_holding(CANARY, home.root) == []
    assert (
        failure(planner, stack, vars={"passphrase": "another-long-passphrase"}).kind
        is FailureKind.CREDENTIALS
    )


def test_a_plan_saved_elsewhere_is_read_by_whichever_engine_made_it(planner, either, monkeypatch):
    either.write(PET + PHANTOM).apply().run("plan", "-out=saved")
    monkeypatch.setenv("PATH", f"{tool('terraform').parent}:{tool('tofu').parent}")
    capture, _ = planner.read_saved(either.path / "saved", either.path, None)
    assert actions(capture) == {"terraform_data.stamp": "replace"}
    assert capture.serial > 0

    shutil.rmtree(either.path / ".terraform")
    with pytest.raises(RunFailed, match=r"Cannot read saved.*--source"):
        planner.read_saved(either.path / "saved", either.path, None)
