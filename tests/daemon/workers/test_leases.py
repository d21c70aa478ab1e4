"""Machines with different homes neither overlap nor record a run twice."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from unittest.mock import Mock

import pytest

from tests.support.plans import BROKEN
from tests.support.tools import eventually
from tfwatch.config.errors import Stopped
from tfwatch.storage.database import DatabaseAwayError
from tfwatch.watch.runs import lease, lock
from tfwatch.watch.runs.jobs import Job, run_job
from tfwatch.watch.runs.lease import LeaseLostError
from tfwatch.watch.runs.record import Attempt, record


@pytest.fixture
def machines(fleet):
    """Two scanners, and a workspace whose runs fail at once."""
    fleet.configure(workspaces=[{"name": "prod", "path": "nowhere"}])
    fleet.enrol()
    one, two = fleet.live("one"), fleet.live("two")
    return one.scanner, two.scanner, one.workspaces["prod"]


def held_by(scanner, workspace):
    return lock.hold(scanner.watcher, workspace, scanner.stop)


def failure(scanner):
    return Attempt(workspace="prod", at=scanner.watcher.now(), outcome=BROKEN)


def test_a_local_scan_is_kept_out_of_a_workers_turn_even_by_a_restarted_database(own_server, fleet, machines):
    worker, laptop, prod = machines
    with held_by(worker, prod):
        own_server.restart()
        laptop.stop.wait = lambda _: True  # It gives up where it would begin to wait.
        with pytest.raises(Stopped):
            laptop.scan(["prod"], False, Mock())
        assert fleet.runs("prod") == []
    laptop.stop.clear()
    laptop.scan(["prod"], False, Mock())
    assert fleet.results("prod") == ["failed"]


def test_a_machine_whose_turn_was_taken_over_records_nothing(fleet, machines, monkeypatch):
    monkeypatch.setattr(lease, "RENEW_EVERY_SECONDS", 3600)
    frozen, other, prod = machines
    with held_by(frozen, prod) as lapsed:
        fleet.pass_seconds(60)
        with held_by(other, prod) as fresh:
            with pytest.raises(LeaseLostError):
                lapsed.record(failure(frozen))
            fresh.record(failure(other))
        with pytest.raises(LeaseLostError):
            lapsed.record(failure(frozen))
    assert len(fleet.runs("prod")) == 1


def test_a_plan_is_interrupted_before_its_turn_can_lapse(own_server, fleet, monkeypatch):
    fleet.configure(workspaces=[fleet.gated_workspace("prod")])
    fleet.enrol()
    live = fleet.live("one")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run_job, live.scanner, live.workspaces["prod"], Job("prod", live.watcher.now()))
        plan = fleet.gate.arrival(1)
        own_server.stop()
        clock = lease.time.monotonic
        monkeypatch.setattr(lease, "time", Mock(monotonic=lambda: clock() + 30))
        with pytest.raises(LeaseLostError):
            running.result()
    eventually(lambda: not plan.is_alive)


def test_a_commit_whose_answer_was_lost_is_not_made_again(fleet, machines, monkeypatch):
    def record_and_hang_up(*args):
        monkeypatch.setattr("tfwatch.watch.runs.lock.record", record)
        record(*args)
        raise DatabaseAwayError

    scanner, _, prod = machines
    monkeypatch.setattr("tfwatch.watch.runs.lock.record", record_and_hang_up)
    with held_by(scanner, prod) as held:
        assert held.record(failure(scanner)).result == "failed"
    assert len(fleet.runs("prod")) == 1


@pytest.mark.parametrize("requested", [False, True])
@pytest.mark.parametrize("hours", [-3, 3])
def test_a_job_runs_once_whatever_the_machines_clocks_say(fleet, machines, monkeypatch, hours, requested):
    class Wrong(datetime):
        @classmethod
        def now(cls, tz):
            return datetime.now(tz) + timedelta(hours=hours)

    def job_due_now():
        return Job("prod", fleet.sql("SELECT now()")[0][0], requested=requested)

    def on_the_wrong_machine(job):
        with monkeypatch.context() as patched:
            patched.setattr("tfwatch.storage.database.datetime", Wrong)
            return run_job(wrong, prod, job)

    right, wrong, prod = machines
    first = job_due_now()
    assert on_the_wrong_machine(first)
    assert not run_job(right, prod, first)
    second = job_due_now()
    assert run_job(right, prod, second)
    assert not on_the_wrong_machine(second)
    assert len(fleet.runs("prod")) == 2
