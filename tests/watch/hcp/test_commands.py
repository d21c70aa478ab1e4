"""Through the installed command, with plans that the real engine made."""

import re
import shutil
import subprocess
from dataclasses import dataclass

import httpx
import pytest

from tests.cli.test_fix_pr import git, push
from tests.support.forges.pulls import GiteaPullRepository
from tests.support.hcp.records import version
from tests.support.hcp.stand_in import TOKEN
from tests.support.receivers import receiver
from tests.support.stacks import Stack, write
from tests.support.tools import eventually
from tests.support.units import SHARED_STATE, Live, unit

FILES = {
    "envs/prod/main.tf": """\
variable "password" {
  sensitive = true
}

module "build" {
  source = "../../modules/build"
}

resource "terraform_data" "login" {
  input = var.password
}
""",
    "modules/build/main.tf": """\
resource "terraform_data" "stamp" {
  triggers_replace = timestamp()
}
""",
}
# The host is the stand-in's only by name: nothing listens on that port, and the trial must not try it.
CLOUD = 'terraform {\n  cloud {\n    hostname     = "localhost:1"\n    organization = "acme"\n  }\n}\n'
PASSWORD = "hunter2-hunter2"
ADDRESS = "module.build.terraform_data.stamp"
COMMIT = "9c1e7aa" + "0" * 33
SECRETS = re.compile("|".join(map(re.escape, (TOKEN, PASSWORD, "s1gned", "cl0ne-pass"))).encode())


@dataclass
class Made:
    repository: object
    creation: bytes
    again: bytes
    state: bytes


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    repository = write(tmp_path_factory.mktemp("infra"), FILES)
    subprocess.run(["git", "init", "-q", repository], check=True)
    stack = Stack(repository / "envs/prod", env={"TF_VAR_password": PASSWORD})
    stack.run("init")
    stack.run("plan", "-out=tfplan")
    creation = stack.run("show", "-json", "tfplan")
    stack.run("apply", "tfplan")
    stack.run("plan", "-out=tfplan")
    again = stack.run("show", "-json", "tfplan")
    return Made(
        repository, creation.encode(), again.encode(), (stack.path / "terraform.tfstate").read_bytes()
    )


@pytest.fixture
def prod(hcp, made, cli):
    workspace = hcp.add("prod", working_directory="/envs/prod/")
    workspace.source = version(FILES | {"envs/prod/zz_override.tf": CLOUD}, COMMIT, "Stamp builds")
    workspace.apply(workspace.plan(made.creation, workspace.source))
    workspace.plan(made.again, workspace.source)
    workspace.store(made.state)
    workspace.variables = ["password"]
    cli.env["TFE_TOKEN"] = TOKEN
    cli.configure(hcp=[hcp.entry(token="${TFE_TOKEN}")])
    return workspace


def leaks(*folders):
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return [file for file in files if SECRETS.search(file.read_bytes())]


def test_a_phantom_gets_the_same_verdict_line_and_patch_under_terraform_terragrunt_and_hcp(
    cli, hcp, prod, made, tmp_path
):
    shutil.copytree(made.repository, tmp_path / "clone", symlinks=True)
    plain = {"name": "plain", "path": "clone/envs/prod", "vars": {"password": PASSWORD}}
    inputs = f'inputs = {{ password = "{PASSWORD}" }}\n'
    files = {"root.hcl": SHARED_STATE, "live/terragrunt.hcl": unit("${get_repo_root()}//envs/prod", inputs)}
    live = Live(cli, FILES | files).apply("live")
    cli.configure(
        hcp=[hcp.entry(token="${TFE_TOKEN}")],
        workspaces=[plain, {"name": "unit", "path": live.path / "live"}],
    )
    found = {each["workspace"]: each for each in cli.json("scan")["findings"]}
    for name in ("plain", "unit", "prod"):
        finding, location = found[name], found[name]["location"]
        assert (finding["address"], finding["verdict"], finding["cause"]) == (
            ADDRESS,
            "phantom",
            "volatile_value",
        )
        assert (location["file"], location["line"]) == ("../../modules/build/main.tf", 2), name
    link = found["prod"]["location"]["url"]
    assert link == f"https://github.com/acme/infra/blob/{COMMIT}/modules/build/main.tf#L2"

    fixed = cli("fix", ADDRESS, "-w", "prod")
    assert "+    ignore_changes = [triggers_replace]" in fixed.stdout
    assert [cli("fix", ADDRESS, "-w", name).stdout for name in ("plain", "unit")] == [fixed.stdout] * 2
    assert "on a copy of the state" in fixed.stderr
    assert "in a clone that is on 9c1e7aa" in fixed.stderr
    assert leaks(cli.home) == []


def test_what_the_other_commands_say(cli, hcp, prod):
    hcp.add("new")
    assert "new: no plan on HCP Terraform yet" in cli("scan").stderr
    link = f"https://{hcp.hostname}/app/acme/workspaces/prod/runs/{prod.runs[-1].id}"
    assert cli.json("explain", "stamp")["run_url"] == link
    assert all(
        link in cli(*words).stdout for words in (["explain", "stamp"], ["runs"], ["runs", "show", "2"])
    )
    assert [run["subject"] for run in cli.json("runs")["runs"]] == ["Stamp builds"] * 2

    shown = cli("diff", "prod")
    assert ADDRESS in shown.stdout
    assert "no fresh plan" in shown.stdout + shown.stderr
    assert "Drop --source" in cli("fix", "stamp", "--source", ".", code=1).stderr

    checks = [
        (each["status"], each["detail"]) for each in cli.json("doctor")["checks"] if each["name"] == "hcp"
    ]
    assert checks == [("ok", f"acme on {hcp.hostname}: 2 workspaces to poll; read a plan of prod")]
    hcp.is_admin = False
    assert "admin permission" in " ".join(cli("doctor", code=1).stdout.split())


def test_outside_git_the_patch_starts_at_the_root_module(cli, prod, made):
    prod.plan(made.again, version(FILES))
    cli("scan")
    fixed = cli("fix", "stamp")
    assert "--- a/../../modules/build/main.tf" in fixed.stdout
    assert "in the root module's folder" in fixed.stderr


def test_a_trial_that_cannot_run_here_says_why(cli, prod):
    cli("scan")
    prod.variables = []
    assert "The trial runs on this machine" in cli("fix", "stamp", code=1).stderr
    assert list((cli.home / "scratch").iterdir()) == []


def test_a_pull_request_goes_to_the_branch_that_the_run_came_from(cli, hcp, made, gitea_server, tmp_path):
    forge = GiteaPullRepository.on(gitea_server)
    (clone := tmp_path / "clone").mkdir()
    git(clone, "init", "-qb", "main")
    git(clone, "remote", "add", "origin", forge.push_url)
    push(clone, FILES)
    eventually(lambda: not forge.call("GET", "")["empty"])
    workspace = hcp.add("prod", working_directory="envs/prod")
    workspace.plan(made.again, version(FILES, git(clone, "rev-parse", "HEAD"), url=f"{forge.url}.git"))
    workspace.store(made.state)
    workspace.variables = ["password"]
    cli.configure(hcp=[hcp.entry()], forges=[forge.account])
    cli("scan")
    cli("fix", "stamp", "--pr")
    (pull,) = forge.call("GET", "/pulls")
    git(clone, "fetch", "-q")
    assert "ignore_changes" in git(clone, "show", f"origin/{pull['head']['ref']}:modules/build/main.tf")
    assert (pull["base"]["ref"], "not on HCP Terraform" in pull["body"]) == ("main", True)


def test_under_serve(cli, hcp, prod, made):
    cli.env |= {"TFWATCH_ADMIN_TOKEN": "a" * 32, "TFWATCH_WRITE_TOKEN": "b" * 32, "TFWATCH_TOKEN": "b" * 32}
    entry = hcp.entry(token="${TFE_TOKEN}", schedule="1s", labels={"team": "build"})
    with receiver() as ours, receiver() as theirs:
        teams = {"build": ours, "other": theirs}
        notify = [{"type": "webhook", "url": to.url, "match": {"team": team}} for team, to in teams.items()]
        cli.configure(hcp=[entry | {"include": "prod"}], notify=notify)
        with cli.start("serve") as daemon:
            (message,) = ours.wait_for(1)
            assert [each["address"] for each in message["findings"]] == [ADDRESS]
            prod.apply(prod.runs[-1])
            prod.plan(made.again, prod.source)
            eventually(lambda: len(daemon.events("run finished")) == 2)

            hcp.add("new")
            cli.configure(hcp=[entry | {"schedule": "1h"}], notify=notify)
            eventually(lambda: daemon.metric("tfwatch_workspace_info", workspace="new"))
            asked = cli("--server", daemon.url, "scan", "--after-apply").stderr
            assert ("prod: 1 to replace" in asked, "new: no plan" in asked) == (True, True)
            assert ADDRESS in cli("--server", daemon.url, "diff", "prod").stdout
            assert "ignore_changes" in cli("--server", daemon.url, "fix", "stamp").stdout

            reader = {"Authorization": f"Bearer {'b' * 32}"}
            asked = f"{daemon.url}/api/v1/scan?workspace=new&since=2000-01-01T00:00:00Z"
            assert [run["id"] for run in httpx.get(asked, headers=reader).json()["runs"]] == [0]
            for url in ("/workspaces/prod", f"/findings/{message['findings'][0]['id']}"):
                page = httpx.get(daemon.url + url, headers=reader).raise_for_status().text
                assert (f'/runs/{prod.runs[-1].id}"' in page, "--after-apply" in page) == (True, False)
    assert [run["after_apply"] for run in cli.json("runs")["runs"]] == [True, True, False]
    assert (theirs.messages, len(ours.messages)) == ([], 1)
    assert leaks(cli.folder) == []


def test_with_workers(cli, hcp, prod, postgresql):
    cli.env["TFWATCH_KEY"] = "k" * 32
    theirs = hcp.entry(token="${NOT_HERE}", include="other", labels={"team": "other"})
    ours = hcp.entry(token="${TFE_TOKEN}", include="prod", schedule="1s", labels={"team": "build"})
    hcp.add("other")
    cli.configure(hcp=[ours, theirs], workers=True, database=postgresql.new_database())
    assert "NOT_HERE" in cli("serve", "--listen", "127.0.0.1:0", code=1).stderr
    with cli.start("worker", "--label", "team=build"), cli.start("worker", "--label", "team=build"):
        cli.env["NOT_HERE"] = TOKEN
        with cli.start("serve"):
            eventually(lambda: hcp.paths.count(f"/api/v2/workspaces/{prod.record.id}") >= 4)
    assert [run["after_apply"] for run in cli.json("runs")["runs"]] == [True, False]
