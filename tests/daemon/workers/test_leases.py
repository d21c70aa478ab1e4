"""Machines with different homes neither overlap nor record a run twice."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from unittest.mock import Mock

import pytest

from tests.support.plans import BROKEN
from tests.support.tools import eventually
from tfwatch.config.errors import Stopped
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.storage.database import DatabaseAwayError
from tfwatch.watch.runs import lease
from tfwatch.watch.runs.attempt import Attempt
from tfwatch.watch.runs.jobs import Job, run_job
from tfwatch.watch.runs.lease import LeaseLostError
from tfwatch.watch.runs.lock import locked
from tfwatch.watch.runs.record import record, record_locked
from tfwatch.watch.runs.scan import scan


@pytest.fixture
def machines(fleet):
    """Two machines, and a workspace whose runs fail at once."""
    fleet.configure(workspaces=[{"name": "prod", "path": "nowhere"}])
    fleet.enrol()
    one, two = fleet.live("one"), fleet.live("two")
    return one, two, one.workspaces["prod"]


def locked_by(machine, workspace):
    return locked(machine.watcher, workspace.name, machine.stop)


def run_on(machine, workspace, job):
    return run_job(
        machine.watcher, workspace, job, Checkouts(machine.watcher.home, machine.stop), machine.stop
    )


def record_failure(machine, lock):
    attempt = Attempt(workspace="prod", at=machine.watcher.now(), outcome=BROKEN)
    return record_locked(machine.watcher, attempt, lock).run


def test_a_local_scan_is_kept_out_by_a_workers_lease_across_a_database_restart(own_server, fleet, machines):
    worker, laptop, prod = machines
    with locked_by(worker, prod):
        own_server.restart()
        laptop.stop.wait = lambda _: True  # It gives up where it would begin to wait.
        with pytest.raises(Stopped):
            scan(laptop.watcher, ["prod"], Mock(), laptop.stop, after_apply=False)
        assert fleet.runs("prod") == []
    laptop.stop.clear()
    scan(laptop.watcher, ["prod"], Mock(), laptop.stop, after_apply=False)
    assert fleet.results("prod") == ["failed"]


def test_a_machine_whose_lease_was_taken_over_records_nothing(fleet, machines, monkeypatch):
    monkeypatch.setattr(lease, "RENEW_EVERY_SECONDS", 3600)
    frozen, other, prod = machines
    with locked_by(frozen, prod) as lapsed:
        fleet.pass_seconds(60)
        with locked_by(other, prod) as fresh:
            with pytest.raises(LeaseLostError):
                record_failure(frozen, lapsed)
            record_failure(other, fresh)
        with pytest.raises(LeaseLostError):
            record_failure(frozen, lapsed)
    assert len(fleet.runs("prod")) == 1


def test_a_plan_is_interrupted_before_its_lease_can_lapse(own_server, fleet, monkeypatch):
    fleet.configure(workspaces=[fleet.gated_workspace("prod")])
    fleet.enrol()
    live = fleet.live("one")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run_on, live, live.workspaces["prod"], Job("prod", live.watcher.now()))
        plan = fleet.gate.arrival(1)
        own_server.stop()
        clock = lease.time.monotonic
        monkeypatch.setattr(lease, "time", Mock(monotonic=lambda: clock() + 30))
        with pytest.raises(LeaseLostError):
            running.result()
    eventually(lambda: not plan.is_alive)


def test_a_commit_whose_answer_was_lost_is_not_made_again(fleet, machines, monkeypatch):
    def record_and_hang_up(*args):
        monkeypatch.setattr("tfwatch.watch.runs.record.record", record)
        record(*args)
        raise DatabaseAwayError

    machine, _, prod = machines
    monkeypatch.setattr("tfwatch.watch.runs.record.record", record_and_hang_up)
    with locked_by(machine, prod) as lock:
        assert record_failure(machine, lock).result == "failed"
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
            return run_on(wrong, prod, job)

    right, wrong, prod = machines
    first = job_due_now()
    assert on_the_wrong_machine(first)
    assert not run_on(right, prod, first)
    second = job_due_now()
    assert run_on(right, prod, second)
    assert not on_the_wrong_machine(second)
    assert len(fleet.runs("prod")) == 2
