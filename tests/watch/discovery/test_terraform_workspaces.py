"""`terraform_workspaces`, as a user meets it: with real backends, a daemon and workers."""

import shutil
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest

from tests.daemon.workers.fleet import KEY, Fleet
from tests.engine.helpers import CANARY, Spy, script
from tests.support.postgres import postgres
from tests.support.stacks import CLEAN, Stack, write
from tests.support.tools import eventually, tool
from tfwatch.config.home import Home
from tfwatch.config.loader import load_config
from tfwatch.daemon.live import Live
from tfwatch.watch.discovery import listed
from tfwatch.watch.discovery.listed import WorkspaceList
from tfwatch.watch.runs.jobs import Job
from tfwatch.watch.watcher import Watcher

PG = 'terraform {\n  backend "pg" {}\n}\n'
LOCAL = 'terraform {\n  backend "local" {}\n}\n'
ENTRY = {"path": "infra", "terraform_workspaces": True}


def on_pg(folder, url, *names):
    stack = Stack(folder / "infra" / "app", env={"PG_CONN_STR": url}).write(PG + CLEAN)
    stack.run("init")
    for name in names:
        stack.run("workspace", "new", name)
    return stack


def on_disk(folder, root, *names, code=CLEAN):
    write(folder / "infra" / root, {"main.tf": code})
    for name in names:
        (folder / "infra" / root / "terraform.tfstate.d" / name).mkdir(parents=True)


def watched(cli):
    return sorted(each["name"] for each in cli.json("status")["workspaces"])


@pytest.fixture
def answered(search, home):
    """Discovers the files as if each backend had given these names."""

    def discover(files, names, **entry):
        for root in search(files, terraform_workspaces=True, **entry).listed:
            listed.save(home, root.key, WorkspaceList(names))
        return search(files, terraform_workspaces=True, **entry)

    return discover


def test_a_search_asks_nothing_and_knows_that_it_lacks_an_answer(search):
    estate = search({"app/main.tf": PG + CLEAN}, terraform_workspaces=True, engine="/missing")
    assert (estate.workspaces, estate.problems, estate.is_whole) == ((), (), False)
    assert [estate.may_lack(name) for name in ("app", "app:prod", "apple")] == [True, True, False]


def test_workspaces_outlast_the_wait_for_a_first_answer_and_others_retire(cli):
    on_disk(cli.folder, "app", "prod")
    on_disk(cli.folder, "old")
    write(cli.folder, {"infra/app/terraform.tfstate.d/prod/terraform.tfstate": ""})
    cli.configure(discover=[{"path": "infra", "engine": "/bin/false"}])
    cli("scan", code=1)
    shutil.rmtree(cli.folder / "infra" / "old")
    on_disk(cli.folder, "new")
    cli.configure(discover=[ENTRY])
    cli("scan", "new")
    assert watched(cli) == ["app:prod", "new"]


def test_each_name_is_a_workspace_with_its_own_var_file_and_the_owner(answered):
    files = {"app/main.tf": PG + CLEAN, "app/prod.tfvars": "", "CODEOWNERS": "* @acme/app"}
    estate = answered(files, ("default", "dev", "pr-7", "prod"), owners=True, exclude=["app:pr-*"])
    found = [(each.name, each.terraform_workspace, [*map(str, each.var_files)]) for each in estate.workspaces]
    assert found == [("app", None, []), ("app:dev", "dev", []), ("app:prod", "prod", ["prod.tfvars"])]
    assert (estate.is_whole, {each.labels["owner"] for each in estate.workspaces}) == (True, {"@acme/app"})


def test_a_backend_is_asked_only_where_environments_matches_nothing(answered):
    files = {"a/main.tf": PG + CLEAN, "a/envs/eu.tfvars": "", "b/main.tf": PG + CLEAN}
    options = {
        "environments": "envs/{env}.tfvars",
        "terraform_workspace": "{env}",
        "labels": {"env": "{env}"},
    }
    estate = answered(files, ("prod",), **options)
    assert {each.name: each.labels for each in estate.workspaces} == {
        "a:eu": {"env": "eu"},
        "b:prod": {"env": "prod"},
    }
    (root,) = estate.listed
    assert (root.may_have({"env": "prod"}), root.may_have({"team": "a"})) == (True, False)


def test_environments_whose_backends_are_not_asked_say_so(answered):
    files = {"a/main.tf": PG + 'output "a" { value = terraform.workspace }', "a/eu.backend": ""}
    estate = answered(files, ("prod",), environments="{env}.backend", backend_config=["{match}"])
    assert [warning.partition(";")[0] for warning in estate.warnings] == [
        "a:eu: only the default Terraform workspace of each environment is planned"
    ]


def test_two_configs_in_one_home_do_not_share_an_answer(answered, estate_of, tmp_path):
    assert answered({"app/main.tf": PG + CLEAN}, ("prod",)).workspaces
    other = write(tmp_path / "other", {"app/main.tf": PG + CLEAN})
    assert estate_of(discover=[{"path": other, "terraform_workspaces": True}]).workspaces == ()


def test_a_damaged_answer_is_no_answer(answered, search, home):
    answered({"app/main.tf": PG + CLEAN}, ("prod",))
    next(home.folder("backends").iterdir()).write_text('{"names": ["pr')
    assert not search({}, terraform_workspaces=True).is_whole


def test_the_last_answer_outlasts_the_backend_and_the_home(cli):
    with postgres() as server:
        stack = on_pg(cli.folder, url := server.new_database(), "dev", "prod")
        cli.configure(discover=[ENTRY | {"env": {"PG_CONN_STR": url}}], database="sqlite:///history.db")
        cli("scan")
        assert watched(cli) == ["app:dev", "app:prod"]

        server.stop()
        shutil.rmtree(cli.home / "backends")
        assert "cannot list the Terraform workspaces of 'app'" in cli("scan", code=1).stderr
        assert watched(cli) == ["app:dev", "app:prod"]
        assert "Failed to get existing workspaces [app:dev, app:prod]" in cli("status").stdout

        server.start()
        stack.run("workspace", "delete", "dev")
        cli("scan")
        assert watched(cli) == ["app:prod"]


def test_the_answer_for_a_root_module_goes_with_it(cli):
    def kept():
        with closing(sqlite3.connect(cli.home / "tfwatch.db")) as database:
            rows = database.execute("SELECT name FROM fact WHERE name LIKE 'terraform_workspaces:%'")
            keys = [*(name for (name,) in rows), *(file.name for file in (cli.home / "backends").iterdir())]
        return sorted(key.split("-")[-2] for key in keys)

    on_disk(cli.folder, "app")
    on_disk(cli.folder, "old")
    cli.configure(discover=[ENTRY])
    cli("scan")
    assert kept() == ["app", "app", "old", "old"]
    shutil.rmtree(cli.folder / "infra" / "old")
    cli("scan")
    assert kept() == ["app", "app"]


def test_a_command_asks_only_the_backends_that_it_needs(cli, tmp_path):
    on_disk(cli.folder, "app", "prod", code=LOCAL + CLEAN)
    on_disk(cli.folder, "net", "prod", code=LOCAL + CLEAN)
    spy = Spy(tool("terraform"), tmp_path)
    cli.configure(discover=[ENTRY | {"engine": spy.path}])
    cli("diff", "app:prod")
    assert [file.name.split("-")[-2] for file in (cli.home / "backends").iterdir()] == ["app"]
    spy.take()
    cli("status")
    assert not spy.log.exists()
    assert "2 workspaces to plan" in cli("doctor").stdout


def test_asking_sees_no_credentials_of_others(cli, tmp_path):
    on_disk(cli.folder, "app", "prod", code=LOCAL + CLEAN)
    engine = script(tmp_path / "engine", f'[ "$1" != init ] || env >> {tmp_path}/seen; exec terraform "$@"')
    other = {"name": "other", "path": ".", "env": {"PASSWORD": "${OTHERS}"}}
    cli.configure(discover=[ENTRY | {"engine": engine, "env": {"OWN": "${MINE}"}}], workspaces=[other])
    cli.env |= {"OTHERS": CANARY, "MINE": "own-secret"}
    cli("doctor")
    seen = (tmp_path / "seen").read_text()
    assert ("OWN=own-secret" in seen, CANARY in seen) == (True, False)


def test_a_check_in_a_fresh_home_asks_for_what_the_branch_touches(cli):
    def git(command):
        identity = ["-c", "user.name=ci-bot", "-c", "user.email=ci@example.com"]
        subprocess.run(["git", *identity, *command.split()], cwd=cli.folder, check=True)

    on_disk(cli.folder, "app", "dev", "prod", code=CLEAN + 'variable "size" { default = 1 }')
    on_disk(cli.folder, "unreachable", code=PG + CLEAN)
    write(cli.folder, {"infra/app/prod.tfvars": "size = 2"})
    cli.configure(discover=[ENTRY | {"env": {"PG_CONN_STR": "not a URL"}}])
    for command in ("init -q -b main", "add .", "commit -qm Start", "checkout -qb edit"):
        git(command)
    write(cli.folder, {"infra/app/prod.tfvars": "size = 3"})
    git("commit -qam Grow")
    checked = cli.json("check", "--changed", "--base", "main")
    assert [each["name"] for each in checked["workspaces"]] == ["app:prod"]
    assert cli.json("check", "-w", "app:dev")["passed"]


def test_a_daemon_follows_workspaces_as_they_come_and_go(cli):
    on_disk(cli.folder, "app", "dev")
    cli.configure(discover=[ENTRY | {"schedule": "3s"}])
    with cli.start("serve") as daemon:
        eventually(lambda: watched(cli) == ["app:dev"])
        states = cli.folder / "infra" / "app" / "terraform.tfstate.d"
        (states / "dev").rename(states / "prod")
        eventually(lambda: watched(cli) == ["app:prod"])
    assert daemon.events("discovery failed") == []


def test_a_workspace_that_is_deleted_between_two_answers_fails_no_run(cli):
    on_disk(cli.folder, "app", "pr-7", "prod")
    cli.configure(discover=[ENTRY | {"engine": tool("terraform")}])
    cli("scan")
    (cli.folder / "infra" / "app" / "terraform.tfstate.d" / "pr-7").rmdir()
    watcher = Watcher.open(load_config(cli.folder / "tfwatch.yaml"), Home(cli.home))
    with closing(watcher.database):
        live = Live(watcher, threading.Event())
        live.refresh()
        live.execute(Job("app:pr-7", watcher.now()))
    assert {each["result"] for each in cli.json("status")["workspaces"]} == {"changes"}
    assert listed.load(watcher.home, live.estate.listed[0].key).names == ("prod",)


def test_a_worker_asks_for_a_serve_that_has_no_credentials(tmp_path, postgresql, monkeypatch):
    monkeypatch.setenv("TFWATCH_KEY", KEY)
    on_pg(tmp_path, url := postgresql.new_database(), "prod")
    with closing(Fleet(tmp_path, postgresql.new_database())) as fleet:
        fleet.configure(discover=[ENTRY | {"env": {"PG_CONN_STR": "${STATE}"}, "labels": {"team": "a"}}])
        with (
            fleet.cli("serve").start("serve") as serve,
            fleet.cli("worker", STATE=url).start("worker", "--label", "team=a"),
        ):
            eventually(lambda: fleet.runs("app:prod"))
    assert serve.events("discovery failed") == []
