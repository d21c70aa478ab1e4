from contextlib import closing
from datetime import UTC, datetime, timedelta
from queue import SimpleQueue

import pytest

from tfwatch.config.workspaces import Workspace
from tfwatch.daemon.scheduler import Scheduler
from tfwatch.storage.database import StorageError


def now():
    return datetime.now(UTC)


def workspace(name, schedule):
    return Workspace(name=name, schedule=schedule)


@pytest.fixture
def batches():
    return SimpleQueue()


@pytest.fixture
def scheduler(batches):
    with closing(Scheduler(lambda *jobs: batches.put([job.workspace for job in jobs]), now)) as running:
        yield running


def test_workspaces_that_fall_due_at_one_moment_are_queued_together(scheduler, batches):
    names, soon = [f"w{number:03}" for number in range(500)], now() + timedelta(seconds=0.3)
    scheduler.schedule([(workspace(name, "@yearly"), soon) for name in names])
    assert batches.get() == names


def test_an_earlier_run_does_not_wait_for_the_timer_of_a_later_one(scheduler, batches):
    scheduler.schedule([(workspace("late", "1d"), now() + timedelta(days=1))])
    scheduler.schedule([(workspace("soon", "1d"), now() + timedelta(seconds=0.1))])
    assert batches.get() == ["soon"]


def test_a_schedule_that_was_changed_or_dropped_queues_nothing_more(scheduler, batches):
    soon = now() + timedelta(seconds=2)
    scheduler.schedule([(workspace(name, "1s"), soon) for name in ("changed", "dropped", "kept")])
    scheduler.schedule([(workspace("changed", "1d"), soon + timedelta(days=1))])
    scheduler.keep_only({"changed", "kept"})
    assert [batches.get(), batches.get()] == [["kept"], ["kept"]]


def test_the_schedule_goes_on_after_a_run_that_could_not_be_queued(batches):
    def refuse(job):
        batches.put(job.due)
        raise StorageError("The database is away.")

    with closing(Scheduler(refuse, now)) as scheduler:
        scheduler.schedule([(workspace("prod", "1s"), now())])
        assert batches.get() < batches.get() < batches.get()
