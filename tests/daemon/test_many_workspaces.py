"""The daemon's chores ask no more of the database for many workspaces than for a few."""

import socket
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from tests.support.statements import traffic
from tfwatch.config.loader import Config
from tfwatch.config.settings import Settings
from tfwatch.daemon.live import Live
from tfwatch.daemon.queues import ThreadQueue
from tfwatch.daemon.scheduler import Scheduler
from tfwatch.daemon.serve import running
from tfwatch.daemon.upkeep import Upkeep
from tfwatch.storage import workspaces

pytestmark = pytest.mark.both_databases


def start(watcher, names):
    """What a start asked of the database, and how many jobs it queued."""
    listed = [{"name": name, "labels": {"team": name}} for name in names]
    config = Config(Settings.model_validate({"workspaces": listed}))
    live = Live(replace(watcher, config=config), threading.Event())
    queue = ThreadQueue(print, concurrency=lambda: 0)
    with closing(Scheduler(queue.put, watcher.now)) as scheduler, traffic(watcher.database) as seen:
        Upkeep(live, scheduler, queue).tick()
    return seen, queue.backlog().depth


def test_new_workspaces_are_added_and_queued_together(recorder, database):
    names = [f"stack-{number}" for number in range(300)]
    watcher = replace(recorder.watcher, now=database.now)
    few, _ = start(watcher, names[:3])
    many, queued = start(watcher, names)

    assert queued == len(names)
    assert (many.transactions, len(many.statements)) == (few.transactions, len(few.statements))
    with database.reading() as session:
        assert {row.name: row.labels["team"] for row in workspaces.every(session)} == {n: n for n in names}


def test_a_start_with_the_same_config_rewrites_no_workspace(recorder, database):
    watcher = replace(recorder.watcher, now=database.now)
    start(watcher, "abc")
    again, queued = start(watcher, "abc")
    assert queued == 3
    assert not [each for each in again.statements if each.startswith(("INSERT", "UPDATE"))]


def test_a_shutdown_starts_none_of_the_jobs_that_are_waiting(recorder, monkeypatch):
    stop, started, is_busy = threading.Event(), [], threading.Event()

    def execute(_live, job):
        started.append(threading.current_thread())
        is_busy.set()
        stop.wait()

    monkeypatch.setattr(Live, "execute", execute)
    recorder.configure(concurrency=1, workspaces=[{"name": name} for name in "abc"])
    watcher = replace(recorder.watcher, now=recorder.database.now)
    with running(watcher, socket.create_server(("127.0.0.1", 0)), stop):
        is_busy.wait()
        stop.set()
        started[0].join()
    assert len(started) == 1
