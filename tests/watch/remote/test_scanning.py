from contextlib import ExitStack
from dataclasses import dataclass, field

import pytest

from tests.daemon.http.harness import served
from tests.support.plans import STAMP
from tests.support.tools import free_port
from tfwatch.config.errors import UserError
from tfwatch.watch.remote import polling, scanning
from tfwatch.watch.remote.connection import Connection
from tfwatch.watch.remote.service import RemoteService


@dataclass
class Story:
    """The client's clock and its progress. Each time that it sleeps, the next step happens."""

    steps: list = field(default_factory=list)
    now: float = 0
    runs: list = field(default_factory=list)

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        if self.steps:
            self.steps.pop(0)()

    def began(self, total, warnings, problems):
        self.total = total

    def finished(self, run, detail):
        self.runs.append((run.workspace, run.after_apply))


class Restartable(ExitStack):
    def __init__(self, recorder):
        super().__init__()
        self.recorder, self.port = recorder, free_port()
        self.remote = RemoteService(Connection(f"http://127.0.0.1:{self.port}"))

    def start(self):
        self.served = self.enter_context(served(self.recorder, port=self.port))

    def look(self):
        self.served.look_for_workspaces()

    def plans(self, name, **attempt):
        return lambda: self.recorder.plan(STAMP, workspace=name, seconds=1, **attempt)


@pytest.fixture
def story(monkeypatch):
    monkeypatch.setattr(scanning, "time", story := Story())
    monkeypatch.setattr(polling, "time", story)
    return story


@pytest.fixture
def daemon(recorder, tmp_path):
    recorder.configure(workspaces=[{"name": name, "path": tmp_path, "timeout": "30s"} for name in "ab"])
    with Restartable(recorder) as restartable:
        restartable.start()
        yield restartable


def test_a_scan_waits_for_the_daemon_to_start_and_then_for_each_marked_run(daemon, story, recorder):
    story.steps = [
        daemon.look,
        daemon.plans("a"),
        daemon.plans("b", after_apply=True),
        daemon.plans("a", after_apply=True),
    ]
    assert daemon.remote.scan([], True, story) == recorder.service.status()
    assert (story.total, story.runs) == (2, [("b", True), ("a", True)])
    assert len(daemon.served.queue.jobs) == 2


@pytest.mark.parametrize(("after_apply", "asked_again"), [(False, ["b"]), (True, [])])
def test_a_scan_outlasts_a_restart_and_never_reports_an_apply_twice(daemon, story, after_apply, asked_again):
    daemon.look()
    story.steps = [
        daemon.plans("a", after_apply=after_apply),
        daemon.close,
        lambda: (daemon.start(), daemon.look()),
        daemon.plans("b", after_apply=after_apply),
    ]
    daemon.remote.scan(["*"], after_apply, story)
    assert [name for name, _ in story.runs] == ["a", "b"]
    assert [job.workspace for job in daemon.served.queue.jobs] == asked_again


def test_a_scan_gives_up_after_twice_the_timeout_and_a_minute(daemon, story):
    daemon.look()
    story.steps = [daemon.plans("a")]
    with pytest.raises(UserError, match="Gave up on b: no run ended in 2m"):
        daemon.remote.scan([], False, story)
    assert 120 < story.now < 125


def test_a_scan_gives_up_on_a_daemon_that_stays_away(daemon, story):
    daemon.look()
    story.steps = [daemon.close]
    with pytest.raises(UserError, match="Cannot reach"):
        daemon.remote.scan([], False, story)
    assert story.now > polling.OUTAGE_SECONDS
