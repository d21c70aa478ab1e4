"""A full disk, a locked database and a clock that jumps: a clear error, no loss, and recovery."""

import resource
import socket
import sqlite3
import sys
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psutil
import pytest
import time_machine

from tests.support.plans import Recorder, change
from tests.support.stacks import PHANTOM, Stack
from tests.support.tools import eventually, tool
from tfwatch.config.loader import load_config
from tfwatch.daemon.serve import running
from tfwatch.storage.database import Database, StorageError
from tfwatch.watch.local import LocalService
from tfwatch.watch.watcher import Watcher


@pytest.fixture
def every_second(cli, tmp_path):
    Stack(tmp_path / "stack").write(PHANTOM).apply()
    cli.configure(workspaces=[{"name": "w", "path": "stack", "schedule": "1s", "engine": tool("terraform")}])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit a running process")
def test_the_daemon_rides_out_a_disk_that_takes_no_more(cli, every_second):
    with cli.start("serve") as daemon:
        process = psutil.Process(daemon.popen.pid)
        eventually(lambda: daemon.events("run finished"))
        # Room for the log and for a plan, and none at the end of the database's files.
        process.rlimit(resource.RLIMIT_FSIZE, (40_000, resource.RLIM_INFINITY))
        assert "space" in eventually(lambda: daemon.events("run not recorded"))[0]["error"]
        streak = daemon.metric("tfwatch_replacement_streak_runs")
        process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        eventually(lambda: daemon.metric("tfwatch_replacement_streak_runs") > streak)
    (span,) = cli.json("history", "stamp")["spans"]
    assert span["runs"] == len(daemon.events("run finished"))


def test_a_locked_database_can_be_read_says_why_it_cannot_be_written_and_recovers(home):
    with closing(Database.open(None, home, lock_wait=0.1)) as database:
        recorder = Recorder(home, database)
        recorder.plan(change("thing.a"))
        with closing(sqlite3.connect(database.file)) as other:
            other.execute("BEGIN EXCLUSIVE")
            with pytest.raises(StorageError, match=r"locked.*Another process is holding it"):
                recorder.plan()
            assert recorder.findings()["thing.a"].streak == 1
        recorder.plan(change("thing.a"))
        assert recorder.findings()["thing.a"].streak == 2


def test_a_clock_that_leaps_ahead_and_back_stops_no_plan_and_prunes_no_history(
    home, tmp_path, every_second, monkeypatch
):
    monkeypatch.setattr("tfwatch.daemon.upkeep.PRUNE_EVERY", timedelta(0))
    watcher = Watcher.open(load_config(tmp_path / "tfwatch.yaml"), home)
    today = datetime.now(UTC)

    def years():
        return [run.at.year - today.year >= 9 for run in LocalService(watcher).runs("w", 1000, None).runs]

    with closing(watcher.database), socket.create_server(("127.0.0.1", 0)) as listener:
        with running(watcher, listener, threading.Event()):
            eventually(lambda: LocalService(watcher).status().findings)
            with time_machine.travel(today + timedelta(days=3653)):
                eventually(lambda: years()[:2] == [True, True])
            eventually(lambda: years()[:2] == [False, False])
        (finding,) = LocalService(watcher).status().findings
        assert (finding.streak, years()[-1]) == (len(years()), False)
