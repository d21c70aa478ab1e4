"""`fix --pr`, from a phantom to a merged pull request, on a real Gitea."""

import subprocess

import pytest

from tests.cli.test_fix import CANARY, CASCADE, contents
from tests.support.cli import Cli
from tests.support.forges import BOT
from tests.support.forges.pulls import GiteaPullRepository
from tests.support.stacks import Stack, write
from tests.support.units import SHARED_STATE, Live, unit

ADMIN, WRITER = "a" * 32, "w" * 32
SHARED = {"modules/build/main.tf": CASCADE, ".gitignore": ".terraform*\n"}
ROOT = """\
terraform {{
  backend "local" {{ path = "{state}" }}
}}
module "build" {{ source = "../modules/build" }}
"""


def git(folder, *args):
    return subprocess.run(
        ["git", *args], cwd=folder, text=True, check=True, stdout=subprocess.PIPE
    ).stdout.strip()


def push(clone, files, message="An edit"):
    write(clone, files)
    git(clone, "add", ".")
    git(clone, "commit", "-qm", message)
    git(clone, "push", "-qu", "origin", "HEAD")


@pytest.fixture
def forge(gitea_server):
    return GiteaPullRepository.on(gitea_server)


@pytest.fixture
def clone(tmp_path, forge):
    top = write(tmp_path / "clone", SHARED)
    git(top, "init", "-qb", "main")
    git(top, "remote", "add", "origin", forge.push_url)
    return top


def add_stacks(clone, *names):
    for name in names:
        Stack(clone / name).write(ROOT.format(state=clone.parent / f"{name}.tfstate")).apply()
    push(clone, {}, "Stamp builds, for @ci-bot; fixes #1")


def watched(forge, *names):
    source = {"url": f"{forge.url}.git", "token": forge.token}
    return [{"name": name, "path": name, "git": source} for name in names]


def test_one_pull_request_for_a_group_follows_the_watched_branch_and_ends_the_phantom(
    cli, forge, clone, tmp_path
):
    add_stacks(clone, "api", "web")
    cli.configure(workspaces=watched(forge, "api", "web"), forges=[forge.account])
    cli("scan")
    main = git(clone, "rev-parse", "HEAD")

    done = cli("fix", "stamp", "-w", "api", "--pr")

    (pull,) = forge.pulls
    assert done.stdout == f"{forge.url}/pulls/{pull.number}\n"
    assert (pull.author, pull.base, pull.state) == (BOT, "main", "open")
    assert pull.title == "Silence the phantom replace of module.build.terraform_data.stamp in api"
    for said in (
        "timestamp()",
        "modules/build/main.tf:2",
        "Gone: `replace module.build.terraform_data.smoke`",
    ):
        assert said in pull.body
    git(clone, "fetch", "-q")
    assert git(clone, "rev-parse", "origin/main", f"origin/{pull.branch}^").split() == [main, main]
    assert CANARY not in f"{pull}{git(clone, 'log', f'origin/{pull.branch}')}{done.stderr}"
    assert forge.token not in done.stderr
    assert "git apply" not in done.stderr

    push(clone, {"README.md": "Moved on"})
    caller = Cli(write(tmp_path / "laptop", {"README.md": ""}), {"TFWATCH_ADMIN_TOKEN": ADMIN})
    caller.configure(forges=[forge.account])
    cli.configure(workspaces=watched(forge, "api", "web"))
    cli.env = caller.env
    with cli.start("serve") as daemon:
        assert caller("--server", daemon.url, "fix", "stamp", "-w", "web", "--pr").stdout == done.stdout
    (updated,) = forge.pulls
    assert updated.title.endswith("in web")
    git(clone, "fetch", "-q")
    assert git(clone, "rev-parse", f"origin/{pull.branch}^") == git(clone, "rev-parse", "HEAD")

    forge.merge(pull.number)
    assert cli.json("scan")["findings"] == []
    assert not any((cli.home / "scratch").iterdir())


def test_a_clone_is_only_read_and_its_edits_stay_behind(cli, forge, clone):
    add_stacks(clone, "api")
    cli.configure(workspaces=[{"name": "api", "path": clone / "api"}], forges=[forge.account])
    cli("scan")
    write(clone, {"notes.txt": "Not pushed", "api/more.tf": "# Not pushed\n"})
    git(clone, "add", ".")
    git(clone, "commit", "-qm", "Unpushed")

    refused = cli("fix", "stamp", "--pr", code=1).stderr
    assert "not pushed, to api/more.tf" in refused
    assert "Planning" not in refused

    git(clone, "rm", "-q", "api/more.tf")
    before = contents(clone)
    cli("fix", "stamp", "--pr")
    assert contents(clone) == before
    (pull,) = forge.pulls
    git(clone, "fetch", "-q")
    assert (
        git(clone, "diff", "--name-only", "origin/main", f"origin/{pull.branch}") == "modules/build/main.tf"
    )

    forge.merge(pull.number, "squash", delete_branch=True)
    assert "main.tf has changed on main since" in cli("fix", "stamp", "--pr", code=1).stderr
    assert len(forge.pulls) == 1


def test_a_daemon_makes_the_patch_for_an_admin_and_keeps_none_of_it(cli, tmp_path):
    stack = Stack(tmp_path / "stack").write(CASCADE).apply()
    stack.write(CASCADE + 'resource "terraform_data" "new" {}\n')
    cli.configure(workspaces=[{"name": "api", "path": stack.path}])
    cli("scan")
    cli.env = {"TFWATCH_ADMIN_TOKEN": ADMIN, "TFWATCH_WRITE_TOKEN": WRITER, "TFWATCH_TOKEN": WRITER}
    with cli.start("serve") as daemon:
        fix = ("--server", daemon.url, "fix")
        done = cli(*fix, "smoke")
        assert "+    ignore_changes = [triggers_replace.at]\n" in done.stdout
        assert "follows from terraform_data.stamp" in done.stderr
        assert "No patch: terraform_data.new" in cli(*fix, "new", code=1).stderr
        assert "in no git repository" in cli(*fix, "stamp", "--pr", code=1).stderr
        assert "takes no path" in cli(*fix, "stamp", "--source", stack.path, code=1).stderr
        del cli.env["TFWATCH_ADMIN_TOKEN"]
        assert "TFWATCH_ADMIN_TOKEN" in cli(*fix, "stamp", code=1).stderr
    assert "ignore_changes" not in daemon.log
    assert not any(b"ignore_changes = [" in file.read_bytes() for file in cli.home.glob("tfwatch.db*"))


def test_a_pull_request_for_a_stacks_unit_in_git_patches_the_shared_module(cli, forge, clone, tmp_path):
    files = {
        "root.hcl": SHARED_STATE.replace("${get_repo_root()}", str(tmp_path)),
        "units/build/terragrunt.hcl": unit("${get_repo_root()}/modules//build"),
        "live/terragrunt.stack.hcl": 'unit "api" {\n  source = "../units/build"\n  path   = "api"\n}\n',
    }
    live = Live(cli, SHARED | files)
    live.terragrunt("live", "stack", "generate")
    live.apply("live/.terragrunt-stack/api")
    push(clone, files)
    cli.configure(discover=[{"git": watched(forge, "live")[0]["git"]}], forges=[forge.account])
    cli("scan")

    cli("fix", "stamp", "--pr")

    (pull,) = forge.pulls
    assert pull.title == "Silence the phantom replace of terraform_data.stamp in live/api"
    git(clone, "fetch", "-q", "origin", f"pull/{pull.number}/head")
    assert git(clone, "diff", "--name-only", "HEAD", "FETCH_HEAD") == "modules/build/main.tf"
