"""While nothing can be recorded, everyone who asks is told, and so are the receivers."""

import threading
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import event

from tests.daemon.http.harness import served
from tests.support.receivers import receiver
from tfwatch.config.loader import Config
from tfwatch.config.settings import Settings
from tfwatch.daemon import recording
from tfwatch.daemon.alarm import Alarm
from tfwatch.daemon.live import Live
from tfwatch.daemon.recording import RecordingHealth
from tfwatch.storage.database import DatabaseAwayError, StorageError
from tfwatch.watch.runs.jobs import Job


@pytest.fixture
def read_only(database):
    """While it is set, the database itself refuses every write."""
    switch = threading.Event()

    @event.listens_for(database.engine, "checkout")
    def restrict(connection, *_):
        if database.file:
            connection.execute(f"PRAGMA query_only = {switch.is_set()}")
        else:
            connection.read_only = switch.is_set()

    return switch


def live_with(recorder, **settings):
    config = Config(Settings.model_validate(settings))
    return Live(replace(recorder.watcher, config=config), threading.Event())


def health(daemon):
    lines = daemon.http.get("/metrics").text.splitlines()
    (gauge,) = (float(line.split()[1]) for line in lines if line.startswith("tfwatch_recording_up "))
    return daemon.http.get("/healthz").status_code, daemon.http.get("/readyz").status_code, gauge


@pytest.mark.both_databases
def test_the_probes_and_the_metrics_say_so_though_no_run_is_due(recorder, read_only):
    with served(recorder) as daemon:
        read_only.set()
        with pytest.raises(StorageError):
            daemon.live.recording.tick()
        assert health(daemon) == (200, 503, 0)
        read_only.clear()
        daemon.live.recording.tick()
        assert health(daemon) == (200, 200, 1)


def test_a_lost_run_counts_until_one_is_recorded_though_a_small_write_fits(recorder, read_only, tmp_path):
    recorder.plan(workspace="prod")
    live = live_with(recorder, workspaces=[{"name": "prod", "path": tmp_path}])
    live.refresh()
    job = Job("prod", live.watcher.now(), requested=True)
    read_only.set()
    live.execute(job)
    read_only.clear()
    live.recording.tick()
    assert not live.recording.is_up
    live.execute(job)
    assert live.recording.is_up


def test_a_lost_run_does_not_count_for_ever_nor_after_an_outage(database, monkeypatch):
    state = RecordingHealth(database)
    state.run_lost(DatabaseAwayError())
    assert state.is_up
    monkeypatch.setattr(recording, "LOST_RUN_COUNTS_FOR", timedelta())
    state.run_lost(OSError())
    assert state.is_up


def test_receivers_hear_of_a_fault_that_lasts_and_of_its_end(recorder):
    with receiver() as hook, receiver() as alertmanager, receiver() as uninterested:
        notify = [
            {"type": "webhook", "url": hook.url},
            {"type": "alertmanager", "urls": alertmanager.url},
            {"type": "slack", "url": uninterested.url, "failures": False},
        ]
        live = live_with(recorder, notify=notify)
        alarm = Alarm(live)
        live.recording.run_lost(OSError())
        alarm.check()
        assert hook.requests == alertmanager.requests == []

        for hook.status in (500, 200, 200):
            alarm.check()
        live.recording.run_recorded()
        alarm.check()
        alarm.check()
    assert [message["event"] for message in hook.messages] == ["not_recording", "recording"]
    alerts = [alert for (alert,) in alertmanager.messages]
    assert {alert["labels"]["alertname"] for alert in alerts} == {"TfwatchNotRecording"}
    assert [alert["endsAt"] > alert["startsAt"] for alert in alerts] == [True, True, True, False]
    assert uninterested.requests == []
