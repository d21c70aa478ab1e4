from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.tools import eventually
from tfwatch.config.errors import UserError
from tfwatch.config.schedules import Interval
from tfwatch.config.workspaces import Workspace
from tfwatch.daemon.scheduler import Scheduler
from tfwatch.daemon.upkeep import Upkeep
from tfwatch.daemon.workers.leader import Leader
from tfwatch.daemon.workers.queue import SharedQueue
from tfwatch.daemon.workers.slots import Slots
from tfwatch.watch.runs.jobs import Job


def replica(fleet, stack, machine):
    """Returns its lead, and a function that does one round of its work."""
    live = fleet.live(machine)
    queue = SharedQueue(live.watcher.database)
    lead = Leader(queue)
    scheduler = stack.enter_context(closing(Scheduler(queue.put, live.watcher.now)))
    upkeep = Upkeep(live, scheduler, queue, lambda: lead.is_ours)
    return lead, lambda: (lead.tick(), upkeep.tick())


@pytest.mark.parametrize("ending", ["stopped", "killed"])
def test_replicas_with_different_configs_follow_the_leads_until_it_has_gone(fleet, ending):
    def watched():
        return {name for (name,) in fleet.sql("SELECT name FROM workspace WHERE NOT retired")}

    with ExitStack() as stack:
        fleet.configure(workspaces=[fleet.workspace("kept"), fleet.workspace("old")])
        old_lead, old_round = replica(fleet, stack, "old-serve")
        old_round()
        fleet.configure(workspaces=[fleet.workspace("kept"), fleet.workspace("new")])
        _, new_round = replica(fleet, stack, "new-serve")
        new_round()
        assert watched() == {"kept", "old"}

        old_lead.close() if ending == "stopped" else fleet.pass_seconds(60)
        new_round()
        assert watched() == {"kept", "new"}
        eventually(lambda: new_round() and sorted(fleet.jobs()) == [("kept", "todo"), ("new", "todo")])


@pytest.mark.parametrize("hours", [-3, 3])
def test_a_replica_keeps_the_schedule_by_the_databases_clock(tmp_path, hours):
    def now():
        return datetime.now(UTC) + timedelta(hours=hours)

    fired = []
    workspace = Workspace(name="prod", path=tmp_path, schedule="1s")
    with closing(Scheduler(lambda job: fired.append((job.due, now())), now)) as scheduler:
        scheduler.schedule([(workspace, Interval(timedelta(seconds=1)).next_after(now(), "prod"))])
        eventually(lambda: len(fired) >= 2)
    assert all(due <= at for due, at in fired)
    assert fired[0][0] < fired[1][0]


def adopt_key(watcher):
    with watcher.database.writing() as session:
        watcher.adopt_key(session)


def test_after_a_change_of_key_only_workers_with_the_new_one_take_jobs(fleet, monkeypatch):
    fleet.configure(workspaces=[fleet.workspace("prod")])
    queue, old = fleet.enrol(), fleet.live("old", {})
    adopt_key(old.watcher)
    monkeypatch.setenv("TFWATCH_KEY", "n" * 32)
    for command in (["worker"], ["serve", "--listen=127.0.0.1:0"]):
        assert "tfwatch db rekey" in fleet.cli("new")(*command, code=1).stderr

    fleet.cli("new")("db", "rekey")
    adopt_key(fleet.watcher("new"))
    queue.put(Job("prod", old.watcher.now() - timedelta(minutes=1)))
    with pytest.raises(UserError, match="fingerprint key"):
        Slots(old, queue).tick()
    assert fleet.jobs() == [("prod", "todo")]
