"""JSON that 0.1.0 stored still means what it meant. tests/storage/test_released.py covers the history."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from procrastinate import jobs

from tests.alerts.helpers import deliver, webhook
from tests.storage.released.make import HERE, KEY, LATER, PLANNED
from tests.storage.test_released import within
from tests.support.plans import Recorder
from tests.support.receivers import receiver
from tfwatch.daemon.workers.queue import Claim
from tfwatch.storage import workspaces
from tfwatch.storage.database import Database

PUSHED_ALERT = {
    "labels": {
        "severity": "warning",
        "workspace": "prod",
        "alertname": "TfwatchFinding",
        "address": "x.gone",
    },
    "annotations": {"summary": "x.gone is a phantom in prod"},
    "since": "2026-03-02T02:00:00Z",
    "url": "https://tfwatch.example.com/findings/99",
    "finding": 99,
}


@pytest.fixture
def released(home, monkeypatch):
    """The released database, which no later code has opened yet. Its one receiver has taken nothing."""
    monkeypatch.setenv("TFWATCH_KEY", KEY)
    shutil.copyfile(HERE / "0002.db", home.folder() / home.database.name)
    with closing(sqlite3.connect(home.database, isolation_level=None)) as connection:
        yield connection


@pytest.fixture
def upgrade(released, home):
    opened = []

    def upgrade(**settings):
        opened.append(Database.open(None, home))
        recorder = Recorder(home, opened[-1], LATER)
        recorder.configure(**settings)
        return recorder

    yield upgrade
    for database in opened:
        database.close()


@pytest.fixture
def hook():
    with receiver() as listening:
        yield listening


def test_waiting_messages_arrive_as_they_were_written(released, upgrade, hook):
    waiting = [json.loads(text) for (text,) in released.execute("SELECT message FROM outbox ORDER BY id")]
    deliver(upgrade(notify=[webhook(hook)]))
    assert len(waiting) == 5
    assert within(hook.messages, waiting) == waiting


def test_what_was_announced_is_not_news_again_and_its_end_is(released, upgrade, hook):
    released.execute("DELETE FROM outbox")
    recorder = upgrade(notify=[webhook(hook, verdicts=["phantom"])])
    recorder.plan(*PLANNED, serial=2)
    recorder.fail(workspace="broken")
    deliver(recorder)
    assert hook.messages == []

    recorder.plan(serial=3)
    recorder.plan(workspace="broken")
    deliver(recorder)
    resolved, recovered = hook.messages
    assert (resolved["event"], recovered["event"]) == ("resolved", "recovered")
    assert {finding["address"] for finding in resolved["findings"]} == {"thing.stamp", "thing.capped"}
    assert recovered["failure"]["error"] == "main.tf:1: Unclosed configuration block"


def test_an_alert_that_was_pushed_is_resolved(released, upgrade, hook):
    row = ["alertmanager", json.dumps([PUSHED_ALERT])]
    released.execute("INSERT INTO receiver (name, failures, pushed) VALUES (?, 0, ?)", row)
    deliver(upgrade(notify=[{"type": "alertmanager", "urls": [hook.url]}]))
    (alert,) = (each for each in hook.messages[0] if each["labels"] == PUSHED_ALERT["labels"])
    assert datetime.fromisoformat(alert["endsAt"]) == LATER


@pytest.mark.parametrize("passing", [True, False])
def test_a_failure_is_as_transient_as_it_was(released, upgrade, passing):
    failure = {"kind": "backend", "message": "Timed out", "advice": "Wait.", "passing": passing}
    released.execute("UPDATE workspace SET failure = ? WHERE name = 'broken'", [json.dumps(failure)])
    with upgrade().database.reading() as session:
        loaded = workspaces.named(session, "broken").failure
    assert (loaded.kind, loaded.message, loaded.advice, loaded.transient) == tuple(failure.values())


def test_a_queued_job_keeps_its_arguments():
    arguments = {"workspace": "prod", "due": "2026-03-02T02:00:00Z", "after_apply": True, "requested": True}
    queued = jobs.Job(id=1, task_name="plan", task_kwargs=arguments, queue="q", lock=None, queueing_lock=None)
    job = Claim.of(queued).job
    assert (job.workspace, job.due) == ("prod", datetime(2026, 3, 2, 2, tzinfo=UTC))
    assert job.after_apply
    assert job.requested
