"""`check --comment`, against a real Gitea and the stand-ins for GitHub and GitLab."""

import json

import pytest

from tests.cli.test_check import git
from tests.cli.test_check_changed import CHANGED, commit, start
from tests.support.forges import BOT, PERSON
from tests.support.forges.pulls import GiteaPullRepository, pull_stand_in
from tests.support.in_process import run_in_process
from tests.support.plans import change, plan_json
from tests.support.stacks import CLEAN, PHANTOM, write
from tests.support.tools import eventually
from tfwatch.watch.check.pull_request import BRANCHES, NUMBERS, TOKENS

# The tests may themselves run in a pipeline, whose pull request they must leave alone.
NO_PIPELINE = dict.fromkeys(
    [
        *("GITHUB_REPOSITORY", "GITHUB_REF", "GITHUB_EVENT_PATH", "GITHUB_API_URL", "GITEA_ACTIONS"),
        *("CI_SERVER_URL", *NUMBERS, *BRANCHES, *(name for names in TOKENS.values() for name in names)),
    ],
    "",
)
SOURCE = 'resource "thing" "a" {\n  at = timestamp()\n}\nresource "thing" "b" {\n  size = 8642\n}\n'


def variables(forge, number):
    if forge.type == "gitlab":
        job = {"CI_SERVER_URL": forge.root, "CI_MERGE_REQUEST_PROJECT_PATH": forge.path}
        return job | {"CI_MERGE_REQUEST_IID": str(number), "GITLAB_TOKEN": forge.account["token"]}
    job = {"GITHUB_SERVER_URL": forge.root, "GITHUB_REPOSITORY": forge.path}
    return job | {"GITHUB_REF": f"refs/pull/{number}/merge", "GITHUB_TOKEN": forge.account["token"]}


@pytest.fixture
def check(cli):
    def run(env, *changes, options=()):
        write(cli.folder, {"main.tf": SOURCE, "plan.json": plan_json(*changes).decode()})
        command = ["tfwatch", "check", "plan.json", "--source", ".", "--comment", *options]
        environment = {"TFWATCH_HOME": str(cli.home), **env}
        return run_in_process(command, cwd=cli.folder, env=environment, input="")

    return run


@pytest.fixture(params=["github", "gitlab"])
def forge(request):
    with pull_stand_in(request.param) as stand_in:
        stand_in.open_pull("topic")
        yield stand_in


def stamp(key="x"):
    return change(f"thing.a[{json.dumps(key)}]", unknown=["at"])


def test_one_comment_follows_the_branch_and_holds_no_value(check, forge):
    env, resized = variables(forge, 1), change("thing.b", "update", {"size": 7531}, {"size": 8642})
    done = check(env, stamp("@all\n/close"), resized, options=("--fail-on", "pending"))
    assert (done.returncode, "7531" in done.stdout) == (3, True)
    (own,) = forge.comments(1)
    assert "thing.b: update: the configuration has changed (size)" in own.body
    assert not any(text in own.body for text in ("7531", "8642", "\n/"))
    assert "@all" not in "".join(own.body.split("```")[::2])

    copy = forge.comment(1, own.body)
    forge.comments(1).reverse()
    assert check(env).returncode == 0
    assert ("Passed." in own.body, "Failed" in copy.body, len(forge.comments(1))) == (True, True, 2)
    assert check(env, options=("--base", "missing")).returncode == 1
    assert "Could not tell" in own.body

    check(env, *map(stamp, map(str, range(400))), options=("--var-file", "another.tfvars"))
    assert len(forge.comments(1)) == 3
    assert 60_000 < len(forge.comments(1)[-1].body.encode()) <= 65_536


def test_a_job_with_another_config_does_not_overwrite_a_failure(cli, check, forge):
    env = variables(forge, 1)
    write(cli.folder, {"tfwatch.yaml": "{}", "staging/tfwatch.yaml": "{}"})
    check(env, stamp())
    check(env, stamp(), options=("--config", "./tfwatch.yaml"))
    check(env, options=("--config", "staging/tfwatch.yaml"))
    assert ["Passed." in each.body for each in forge.comments(1)] == [False, True]


def test_the_exit_code_is_the_gates_whatever_the_forge_does(check, forge):
    env = variables(forge, 1)
    forge.intercept = lambda call, serve: (500, {}, {})
    failing, passing = check(env, stamp()), check(env)
    assert (failing.returncode, passing.returncode) == (3, 0)
    assert "could not comment" in failing.stderr
    tokenless = check({name: value for name, value in env.items() if "TOKEN" not in name}, stamp())
    assert (tokenless.returncode, f"Set {TOKENS[forge.type][0]}" in tokenless.stderr) == (3, True)


def test_a_pipelines_log_shows_no_string_even_where_the_history_does(cli, check):
    cli.configure(values="unmarked")
    options = ("--fail-on", "pending")
    resized = change("thing.b", "update", {"size": "roomy"}, {"size": "snug"})
    assert "roomy" not in check({}, resized, options=options).stdout
    assert "roomy" not in cli("check", "plan.json", "--source", ".", *options, code=3).stdout


def test_an_event_whose_ref_is_the_base_still_names_its_pull_request(check, tmp_path):
    write(tmp_path, {"event.json": '{"pull_request": {"number": 1}}'})
    with pull_stand_in("github") as forge:
        forge.open_pull("topic")
        event = {"GITHUB_REF": "refs/heads/main", "GITHUB_EVENT_PATH": str(tmp_path / "event.json")}
        check(variables(forge, 1) | event)
        assert len(forge.comments(1)) == 1


def test_a_branch_is_gated_and_mended_on_a_real_gitea(cli, gitea_server):
    repo = start(cli, {"app/main.tf": CLEAN})
    repo.env |= NO_PIPELINE
    forge = GiteaPullRepository.on(gitea_server)
    commit(repo.folder, {"app/stamp.tf": PHANTOM})
    git(repo.folder, "remote", "add", "origin", f"{forge.url}.git")
    git(repo.folder, "push", forge.push_url, "main", "topic")
    eventually(lambda: not forge.call("GET", "")["empty"])
    number = forge.call("POST", "/pulls", head="topic", base="main", title="Stamp")["number"]

    cli.configure(forges=[forge.account])
    repo(*CHANGED, "--comment", "--config", cli.folder / "tfwatch.yaml", code=3)
    (first,) = forge.comments(number)
    assert "app/stamp.tf:2" in first.body
    forge.comment(number, first.body)

    commit(repo.folder, {"app/stamp.tf": ""})
    repo.env |= {
        "GITEA_ACTIONS": "true",
        "GITEA_TOKEN": forge.token,
        "GITHUB_SERVER_URL": gitea_server.url,
        "GITHUB_REPOSITORY": forge.path,
        "GITHUB_REF": f"refs/pull/{number}/head",
    }
    repo(*CHANGED, "--comment")
    seen = [(each.author, "Passed." in each.body) for each in forge.comments(number)]
    assert seen == [(BOT, True), (PERSON, False)]
