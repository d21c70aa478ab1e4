"""Through the installed command."""

import shutil
import subprocess

import pytest

from tests.alerts.issues.helpers import settings, states
from tests.support.forges import BOT
from tests.support.stacks import PHANTOM, Stack, write
from tests.support.tools import eventually
from tfwatch.config.errors import UserError
from tfwatch.config.loader import load_config
from tfwatch.watch.workspaces.credentials import credentials_of_others

STEADY = PHANTOM.replace("timestamp()", '"a-value-from-the-plan"')
GITHUB = {"type": "github", "url": "https://github.com", "token": "t"}


def with_token_in_the_environment(cli, forge, **more):
    cli.env["FORGE_TOKEN"] = forge.account["token"]
    cli.configure(**settings(forge) | {"forges": [forge.account | {"token": "${FORGE_TOKEN}"}]} | more)


def receiver_check(cli, *args, code):
    return next(
        check for check in cli.json("doctor", *args, code=code)["checks"] if check["name"] == "receiver"
    )


def test_a_module_bump_in_twelve_workspaces_is_one_issue(cli, gitea, tmp_path):
    def release(tag, source):
        write(module, {"main.tf": source})
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", tag], ["tag", tag]):
            subprocess.run(["git", *command], cwd=module, check=True)

    def use(tag):
        for stack in stacks:
            write(stack, {"main.tf": f'module "app" {{ source = "git::file://{module}?ref={tag}" }}\n'})

    module, stacks = tmp_path / "module", [tmp_path / "stacks" / f"s{number:02}" for number in range(12)]
    release("v1", STEADY)
    release("v2", PHANTOM)
    use("v1")
    Stack(stacks[0]).apply()
    for stack in stacks[1:]:
        shutil.copy(stacks[0] / "terraform.tfstate", stack)
    shutil.rmtree(stacks[0] / ".terraform")
    with_token_in_the_environment(cli, gitea, discover=[{"path": "stacks"}], values="unmarked")

    use("v2")
    scanned = cli("scan")
    (issue,) = gitea.issues
    assert issue.title == "Phantom in 12 workspaces: replace module.app.terraform_data.stamp"
    assert "?ref=v2" in issue.body
    assert "a-value-from-the-plan" not in issue.body
    assert cli.env["FORGE_TOKEN"] not in scanned.stdout + scanned.stderr
    assert cli.env["FORGE_TOKEN"].encode() not in (cli.home / "tfwatch.db").read_bytes()

    use("v1")
    shutil.rmtree(cli.home)
    cli("scan", "s00")
    assert gitea.issues == [issue]  # The new database has no news of the other eleven.

    with cli.start("serve") as daemon:
        eventually(lambda: states(gitea) == [False])
    assert cli.env["FORGE_TOKEN"] not in daemon.log


def test_doctor_checks_access_and_leaves_nothing(cli, forge):
    with_token_in_the_environment(cli, forge)
    check = receiver_check(cli, "--notify", code=0)
    assert (check["detail"], forge.issues) == (f"issues: {BOT} may keep issues in {forge.url}", [])


def test_doctor_finds_a_token_that_can_only_read(cli, gitea):
    with_token_in_the_environment(cli, gitea)
    cli.env["FORGE_TOKEN"] = gitea.server.new_token(BOT, "read:issue", "read:user")
    assert "403 Forbidden; the `token` may not do that" in receiver_check(cli, code=1)["detail"]


def test_a_token_is_kept_from_plans(cli, github, home):
    with_token_in_the_environment(cli, github)
    file = cli.folder / "tfwatch.yaml"
    assert load_config(file, cli.env).credentials == {"FORGE_TOKEN"}
    assert credentials_of_others(file, "prod", cli.folder, home) == {"FORGE_TOKEN"}


def test_a_query_needs_no_token(cli, github, recorder):
    with_token_in_the_environment(cli, github)
    del cli.env["FORGE_TOKEN"]
    recorder.plan()
    assert "prod" in cli("runs").stdout
    assert "FORGE_TOKEN is not set" in cli("retire", "prod", code=1).stderr


@pytest.mark.parametrize(
    ("repositories", "account", "words"),
    [
        (["https://gitlab.com/a/b"], {}, "it is on none of the `forges`; add gitlab.com there"),
        (["https://github.com.example.com/a/b"], {}, "none of the `forges`"),
        (["http://github.com/a/b"], {}, "none of the `forges`"),
        (["https://github.com/a"], {}, "as in https://github.com/acme/infra"),
        (["https://github.com/a/b/issues"], {}, "a repository's own page"),
        (["https://github.com/../b"], {}, "a repository's own page"),
        (["https://github.com/a/b/-/issues"], {"type": "gitlab"}, "a repository's own page"),
        (["https://x:s3cr3t@github.com/a/b"], {}, "no login"),
        (["git@github.com:a/b.git"], {}, "starts with http"),
        (["https://github.com:port/a/b"], {}, "Port"),
        (["https://github.com/a/b", "https://GitHub.com:443/A/b.git/"], {}, r"notify\[0\] already keeps"),
        ([], {"token": "s3cr3t\nand more"}, "one word"),
        ([], {"type": "bitbucket"}, "'github', 'gitlab' or 'gitea'"),
    ],
)
def test_a_config_that_cannot_work_is_refused(cli, repositories, account, words):
    notify = [{"type": "issues", "repository": url} for url in repositories]
    cli.configure(forges=[GITHUB | account], notify=notify)
    with pytest.raises(UserError, match=words) as refusal:
        load_config(cli.folder / "tfwatch.yaml")
    assert "s3cr3t" not in str(refusal.value)
