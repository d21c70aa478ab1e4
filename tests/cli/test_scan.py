import signal
import subprocess

import psutil
import pytest

from tests.support.cli import TFWATCH, Cli
from tests.support.engines import hanging_engine
from tests.support.plans import plan_json
from tests.support.stacks import CLEAN, PHANTOM, Stack, write
from tests.support.tools import eventually, tool

CANARY = "canary-7f3a91c2"
SECRETIVE = """\
variable "password" { sensitive = true }
resource "terraform_data" "account" {
  input            = var.password
  triggers_replace = [var.password, timestamp()]
}
resource "terraform_data" "unmarked" { triggers_replace = "${terraform_data.account.output}!" }
output "broken" {
  value     = fileexists("break") ? cidrhost(var.password, 1) : ""
  sensitive = true
}
"""


def results(answer):
    return {workspace["name"]: workspace["result"] for workspace in answer["workspaces"]}


@pytest.mark.parametrize("engine", ["terraform", "tofu"])
def test_a_phantom_is_followed_until_it_is_fixed(cli, tmp_path, engine):
    stack = Stack(tmp_path / "api", tool(engine)).write(PHANTOM).apply()
    cli.configure(workspaces=[{"name": "api", "path": "api", "engine": tool(engine)}])
    assert "[1/1] api: 1 to replace" in cli("scan").stderr
    stack.apply()
    cli("scan", "--after-apply", "--fail-on", "phantom", code=3)
    assert "survived 1 apply" in cli("explain", "stamp").stdout
    stack.write(PHANTOM.replace("timestamp()", '"fixed"')).apply()
    assert cli.json("scan")["findings"] == []
    spans = cli.json("history", "stamp")["spans"]
    assert [(span["action"], span["runs"]) for span in spans] == [("none", 1), ("replace", 2)]


def test_a_directory_needs_no_config_and_keeps_its_name(cli, tmp_path):
    Stack(tmp_path / "envs" / "prod").write(CLEAN).apply()
    assert results(cli.json("scan", "envs/prod")) == {"envs/prod": "clean"}
    inside = Cli(tmp_path / "envs" / "prod", {"TFWATCH_HOME": str(cli.home)})
    assert results(inside.json("scan")) == {"envs/prod": "clean"}
    assert "has no Terraform files" in cli("scan", "envs", code=1).stderr
    assert "Did you mean envs/prod?" in cli("scan", "envs/prd", code=1).stderr


def test_a_failed_plan_stops_no_other_and_beats_a_finding(cli, tmp_path):
    write(tmp_path, {"broken/main.tf": 'resource "a" "b" {', "new/main.tf": CLEAN})
    cli.configure(workspaces=[{"name": name, "path": name} for name in ("broken", "new")])
    answer = cli.json("scan", "--fail-on", "any", code=1)
    assert results(answer) == {"broken": "failed", "new": "changes"}
    assert answer["workspaces"][0]["error"] == "main.tf:1: Unclosed configuration block"


def test_a_workspace_taken_out_of_the_config_is_retired(cli, tmp_path):
    write(tmp_path, {"stack/main.tf": CLEAN})
    for name in ("old", "new"):
        cli.configure(workspaces=[{"name": name, "path": "stack"}])
        cli("scan")
    assert list(results(cli.json("status"))) == ["new"]
    assert len(cli.json("runs", "-w", "old")["runs"]) == 1


def test_two_projects_that_share_a_home_cannot_mix_their_histories(cli, tmp_path):
    projects = [
        Cli(write(tmp_path / name, {"main.tf": CLEAN}), {"TFWATCH_HOME": str(cli.home)}) for name in "ab"
    ]
    for project in projects:
        project.configure(workspaces=[{"name": "network"}])
    first, second = projects
    first("scan")
    assert "already has a workspace network" in second("scan", code=1).stderr
    assert "Take it out there" in first("retire", "network", code=1).stderr
    second("retire", "network")
    second("scan")
    assert len(cli.json("runs")["runs"]) == 2


def test_a_config_that_is_not_being_read_is_pointed_out(cli, tmp_path):
    write(tmp_path, {"tfwatch.yaml": "", "stack/main.tf": CLEAN, "other/tfwatch.yml": ""})
    assert "--config ../tfwatch.yaml" in Cli(tmp_path / "stack")("scan").stderr
    assert "Rename it" in Cli(tmp_path / "other")("status", code=1).stderr


def test_outside_its_folder_a_config_s_workspace_gets_no_second_history(cli, tmp_path):
    write(
        tmp_path, {"stacks/api/main.tf": CLEAN, "stacks/api/v.tf": 'variable "size" {}', "own/main.tf": CLEAN}
    )
    cli.configure(workspaces=[{"name": "api", "path": "stacks/api", "vars": {"size": 1}}])
    cli("scan")

    for folder, words in (("stacks", ["api"]), ("stacks/api", []), ("own", ["api"])):
        outside = Cli(tmp_path / folder, {"TFWATCH_HOME": str(cli.home)})
        assert "tfwatch.yaml" in outside("scan", *words).stderr

    assert [run["workspace"] for run in cli.json("runs")["runs"]] == ["api"] * 4
    assert "Scan it by itself" in outside("scan", "api", ".", code=1).stderr
    write(tmp_path, {"clone/api/main.tf": CLEAN, "own/tfwatch.yaml": "{}"})
    clone = Cli(tmp_path / "clone", {"TFWATCH_HOME": str(cli.home)})
    assert "write ./api" in clone("scan", "api", code=1).stderr
    assert f"Pass --config {tmp_path}/tfwatch.yaml" in outside("scan", "api", code=1).stderr


def test_a_workspace_whose_plans_are_sent_is_not_offered_as_its_own_near_miss(cli, tmp_path):
    (tmp_path / "plan.json").write_bytes(plan_json())
    cli("ingest", "plan.json", "-w", "ci/flaky")

    cli.configure()
    with cli.start("serve") as daemon:
        refusals = [cli(*server, "scan", "ci/flaky", code=1) for server in ([], ["--server", daemon.url])]

    for refusal in refusals:
        assert "`tfwatch ingest PLAN --workspace ci/flaky`" in refusal.stderr


def test_state_that_vanishes_is_a_failed_run(cli, tmp_path):
    Stack(tmp_path / "stack").write(CLEAN).apply()
    cli("scan", "stack")
    (tmp_path / "stack" / "terraform.tfstate").unlink()
    answer = cli.json("scan", "stack", code=1)
    assert (answer["workspaces"][0]["error_kind"], answer["findings"]) == ("missing_state", [])


@pytest.mark.parametrize("values", ["hidden", "unmarked"])
def test_a_secret_reaches_no_file_log_or_output(cli, tmp_path, values):
    stack = Stack(tmp_path / "stack").write(SECRETIVE).apply(f"-var=password={CANARY}-old")
    cli.env["PASSWORD"] = CANARY
    cli.configure(
        values=values, workspaces=[{"name": "w", "path": "stack", "vars": {"password": "${PASSWORD}"}}]
    )
    with cli.start("serve") as daemon:
        eventually(lambda: daemon.events("run finished"))
    commands = ["scan", "status --json", "explain account", "explain unmarked --json", "history account"]
    said = [cli(*command.split()) for command in commands]
    write(stack.path, {"break": ""})
    said += [cli("scan", code=1), cli("runs", "--json")]

    kept = b"".join(file.read_bytes() for file in cli.home.rglob("*") if file.is_file())
    assert CANARY.encode() not in kept
    assert CANARY not in daemon.log + "".join(done.stdout + done.stderr for done in said)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_scan_leaves_no_process_and_records_nothing(cli, tmp_path, number):
    write(tmp_path, {"stack/main.tf": CLEAN})
    engine = hanging_engine(tmp_path)
    cli.configure(workspaces=[{"name": "w", "path": "stack", "engine": engine.path}])
    with subprocess.Popen(
        [TFWATCH, "scan"], cwd=tmp_path, env=cli.environment, stderr=subprocess.PIPE
    ) as scan:
        (pid,) = eventually(engine.started)
        scan.send_signal(number)
        assert b"Traceback" not in scan.communicate()[1]
    assert scan.returncode == 130
    assert not psutil.pid_exists(pid)
    assert cli.json("runs")["runs"] == []
