"""The commit that was applied, on its way from a command to the diagnosis."""

import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import msgspec
import pytest

from tests.daemon.http.harness import served
from tests.engine.git.servers import Upstream
from tests.support.plans import STAMP, plan_json
from tests.support.stacks import Stack
from tfwatch.config.home import Home
from tfwatch.diagnosis.diagnose import diagnose
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.plans.capture import Capture, Commit
from tfwatch.plans.reader import read_plan
from tfwatch.watch.remote import scanning
from tfwatch.watch.remote.connection import Connection
from tfwatch.watch.remote.service import RemoteService
from tfwatch.watch.requests import Applied, Submission
from tfwatch.watch.runs.applied import read_clone
from tfwatch.watch.runs.jobs import Job, run_job

DUE = datetime(2026, 3, 2, tzinfo=UTC)
PLAN = plan_json(STAMP)
CAPTURE = Capture(read_plan(PLAN, "plan"))


@pytest.fixture
def upstream(tmp_path):
    upstream = Upstream(tmp_path / "infra")
    upstream.commit({"main.tf": ""}, "A")
    return upstream


def clone_of(upstream, folder):
    """As a pipeline has it: shallow, and on no branch."""
    upstream.git("clone", "--depth=1", f"file://{upstream.path}", folder)
    upstream.git("-C", folder, "checkout", "--detach")
    return folder


@pytest.fixture
def estate(recorder, upstream, tmp_path, monkeypatch):
    """A caller at commit A, after the watched repository has moved on to B."""
    caller = read_clone(clone_of(upstream, tmp_path / "pipeline"), recorder.home)
    upstream.commit({}, "B")
    other = Upstream(tmp_path / "other")
    other.commit({"main.tf": ""}, "Other")
    workspaces = [
        {"name": "git", "git": {"url": str(upstream.path)}},
        {"name": "folder", "path": clone_of(upstream, tmp_path / "pulled")},
        {"name": "other-git", "git": {"url": str(other.path)}},
        {"name": "other-folder", "path": other.path},
    ]
    recorder.configure(workspaces=workspaces, concurrency=1)
    recorder.config = replace(recorder.config, file=tmp_path / "tfwatch.yaml")
    monkeypatch.setattr("tfwatch.engine.planner.Planner.plan", lambda *_, **__: CAPTURE)
    return Mock(caller=Applied(clone=caller), a=caller.commit)


@pytest.fixture
def diagnosed(monkeypatch):
    """The applied commit of each run so far."""
    spy = Mock(wraps=diagnose)
    monkeypatch.setattr("tfwatch.watch.runs.record.diagnose", spy)
    return lambda: [call.kwargs["applied_commit"] for call in spy.call_args_list]


def test_a_local_scan_takes_the_callers_commit_only_for_its_repository(recorder, estate, diagnosed):
    recorder.service.scan([], True, Mock(), estate.caller)
    assert diagnosed() == [estate.a, estate.a, None, None]


def test_a_daemon_takes_the_callers_commit_only_for_its_repository(recorder, estate, diagnosed):
    stop = threading.Event()
    with served(recorder) as daemon:
        daemon.look_for_workspaces()
        scanning._request(Connection(daemon.url), [], True, estate.caller)
        recorder.now += timedelta(seconds=1)
        scanning._request(Connection(daemon.url), ["other-git"], True, Applied("abcdef1"))
    for queued in daemon.queue.jobs:
        job = msgspec.json.decode(msgspec.json.encode(queued), type=Job)  # As a worker gets it.
        workspace = daemon.live.workspaces[job.workspace]
        run_job(recorder.watcher, workspace, job, Checkouts(recorder.home, stop), stop)
    assert diagnosed() == [estate.a, estate.a, None, None, "abcdef1"]


def test_an_ingest_prefers_the_named_commit_then_the_sources_then_the_callers(recorder, estate, diagnosed):
    sourced = replace(CAPTURE, commit=Commit("5" * 40, "Planned"))
    with served(recorder) as daemon:
        for service in (recorder.service, RemoteService(Connection(daemon.url))):
            for name, capture, applied in (
                ("git", sourced, Applied("abcdef1")),
                ("git", sourced, estate.caller),
                ("git", CAPTURE, estate.caller),
                ("other-git", CAPTURE, estate.caller),
                ("pushed", CAPTURE, estate.caller),
            ):
                recorder.fail(workspace=name)  # Moves the clock on.
                report = {"after_apply": True, "applied": applied}
                service.ingest(Submission(workspace=name, capture=capture, json=PLAN, **report))
    assert diagnosed() == ["abcdef1", "5" * 40, estate.a, None, None] * 2


def test_a_caller_without_a_home_or_a_clone_has_no_commit(upstream, tmp_path, home):
    assert read_clone(tmp_path, home) is None
    assert read_clone(upstream.path, Home(upstream.path / "main.tf" / "home")) is None


@pytest.mark.parametrize(
    ("earlier", "later", "vouched"),
    [
        (Applied("aaaaaaa"), None, "aaaaaaa"),
        (None, Applied("bbbbbbb"), "bbbbbbb"),
        (Applied("aaaaaaa"), Applied("bbbbbbb"), "bbbbbbb"),
        (Applied("bbbbbbb"), Applied(), None),
    ],
)
def test_joined_jobs_vouch_only_for_the_last_apply(earlier, later, vouched):
    first, second = (Job("prod", DUE, bool(each), True, each or Applied()) for each in (earlier, later))
    joined = second.joined(first)
    assert (joined.after_apply, joined.applied.commit) == (True, vouched)


@pytest.mark.parametrize("command", [["scan"], ["ingest", "-", "-w", "ci"]])
@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--commit", "9c1e7aa"], "needs --after-apply"),
        (["--after-apply", "--commit", "main"], "7 or more hex digits"),
        (["--after-apply", "--commit", ""], "7 or more hex digits"),
    ],
)
def test_a_commit_is_hex_and_follows_an_apply(cli, command, options, says):
    assert says in cli(*command, *options, code=2).stderr


def test_the_api_refuses_the_same(recorder):
    with served(recorder) as daemon:
        assert "needs `after_apply`" in daemon.post("/scan", commit="9c1e7aa").json()["error"]
        assert "hex digits" in daemon.ingest(PLAN, after_apply=True, commit="main").json()["error"]
        assert daemon.ingest(PLAN, {"Tfwatch-Clone": "9c1e7aa https://example.com/x"}).status_code == 422


def test_a_merged_edit_is_no_phantom_after_the_apply_of_an_earlier_commit(cli, upstream, tmp_path):
    def source(database, web):
        return f"""
            terraform {{
              backend "local" {{ path = "{tmp_path / "state"}" }}
            }}
            resource "terraform_data" "db" {{ triggers_replace = "{database}" }}
            resource "terraform_data" "web" {{ triggers_replace = "{web}" }}
        """

    upstream.commit({"main.tf": source("pg15", "v1")})
    Stack(clone_of(upstream, tmp_path / "first")).apply()
    upstream.commit({"main.tf": source("pg15", "v2")}, "A")
    pipeline = Stack(clone_of(upstream, tmp_path / "pipeline"))
    upstream.commit({"main.tf": source("pg16", "v2")}, "B")
    cli.configure(workspaces=[{"name": "prod", "git": {"url": upstream.path}}])
    cli("scan")

    pipeline.apply()
    there = replace(cli, folder=pipeline.path, env={"TFWATCH_HOME": str(cli.home)})
    (finding,) = there.json("scan", "--after-apply", "--config", tmp_path / "tfwatch.yaml")["findings"]
    assert (finding["address"], finding["verdict"]) == ("terraform_data.db", "pending")
