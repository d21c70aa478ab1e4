import threading
from contextlib import contextmanager

import httpx
import pytest

from tests.engine.git.servers import Upstream
from tests.support.stacks import CLEAN, write
from tests.support.tools import eventually, tool
from tfwatch.config.home import Home, slug
from tfwatch.daemon.workers.slots import Slots
from tfwatch.daemon.workers.worker import working
from tfwatch.engine.planner import Planner
from tfwatch.watch.local import LocalService
from tfwatch.watch.runs.jobs import RETRY_DELAYS, Job


@contextmanager
def worker(fleet, machine, **labels):
    with working(fleet.watcher(machine), labels, None, threading.Event()) as live:
        yield live


def due_now(fleet, name, **flags):
    return Job(name, fleet.sql("SELECT now()")[0][0], **flags)


def test_a_worker_without_a_queue_says_what_it_needs(cli):
    assert "`workers: true`" in cli("worker", code=1).stderr
    assert "two values" in cli("worker", "--label=team=a", "--label=team=b", code=2).stderr
    assert not cli.home.exists()


def test_a_worker_takes_only_its_own_workspaces_and_follows_a_change_of_labels(fleet):
    red, blue = (fleet.workspace(name, labels={"team": name}) for name in ("red", "blue"))
    fleet.configure(workspaces=[red, blue])
    queue = fleet.enrol()
    queue.put(due_now(fleet, "blue"))
    queue.put(due_now(fleet, "red"))
    left_over = Home(fleet.folder / "one").folder("workspaces", slug("retired"))
    with worker(fleet, "one", team="red"):
        eventually(lambda: fleet.jobs() == [("blue", "todo")])
        assert (fleet.results("red"), fleet.results("blue")) == (["changes"], [])

        fleet.configure(workspaces=[red, blue | {"labels": {"team": "red"}}])
        eventually(lambda: not fleet.jobs())
    assert fleet.results("blue") == ["changes"]
    assert not left_over.exists()


def test_a_worker_takes_only_its_own_environment_of_a_pattern(fleet):
    write(fleet.folder, {"app/main.tf": CLEAN, "app/dev.tfvars": "", "app/prod.tfvars": ""})
    pattern = {"environments": "{env}.tfvars", "var_files": "{match}", "labels": {"env": "{env}"}}
    fleet.configure(discover=[{"path": "app"} | pattern])
    queue = fleet.enrol()
    for name in ("app:dev", "app:prod"):
        queue.put(due_now(fleet, name))
    with worker(fleet, "one", env="prod"):
        eventually(lambda: fleet.jobs() == [("app:dev", "todo")])
    assert (fleet.results("app:prod"), fleet.results("app:dev")) == (["changes"], [])


def test_a_worker_reads_history_in_its_own_checkout(fleet):
    upstream = Upstream(fleet.folder / "infra")
    added = upstream.commit({"main.tf": 'resource "terraform_data" "db" {}\n'}, "Add the db")
    upstream.commit({"README.md": "Infra"}, "Fix a typo")
    source = {"name": "db", "git": {"url": str(upstream.path)}, "engine": str(tool("terraform"))}
    fleet.configure(workspaces=[source])
    fleet.enrol().put(due_now(fleet, "db"))
    with worker(fleet, "one") as live:
        eventually(lambda: fleet.results("db"))
        (finding,) = LocalService(live.watcher).status().findings
    assert finding.commit.id == added


def test_sigterm_hands_a_plan_to_another_worker_with_all_that_it_carried(fleet):
    fleet.configure(workspaces=[fleet.gated_workspace("prod")])
    fleet.enrol().put(due_now(fleet, "prod", requested=True, after_apply=True))
    first = fleet.start("one", "worker")
    interrupted = fleet.gate.arrival(1)
    assert "tfwatch_" not in httpx.get(f"{first.url}/metrics").raise_for_status().text

    assert first.stop() == 0
    assert not interrupted.is_alive
    assert (fleet.jobs(), fleet.runs("prod")) == ([("prod", "todo")], [])

    fleet.gate.open()
    with worker(fleet, "two"):
        eventually(lambda: not fleet.jobs())
    assert [run[1:] for run in fleet.runs("prod")] == [("clean", True)]


def test_a_plan_that_ends_while_the_database_is_away_is_recorded(own_server, fleet):
    fleet.configure(workspaces=[fleet.gated_workspace("prod")])
    fleet.enrol().put(due_now(fleet, "prod"))
    with worker(fleet, "one"):
        fleet.gate.arrival(1)
        own_server.stop()
        fleet.gate.open()
        eventually(lambda: not any((fleet.folder / "one" / "scratch").iterdir()))
        own_server.start()
        eventually(lambda: not fleet.jobs())
    assert (len(fleet.gate.arrivals), fleet.results("prod")) == (1, ["clean"])


def test_a_failure_that_may_pass_is_retried_before_the_next_slot(fleet, monkeypatch):
    def full_disk(*args, **keys):
        raise OSError("No space left on device")

    monkeypatch.setattr(Planner, "plan", full_disk)
    fleet.configure(workspaces=[fleet.workspace("prod", schedule="36500d")])
    fleet.enrol().put(due_now(fleet, "prod"))
    with worker(fleet, "one"):
        eventually(lambda: fleet.runs("prod") and fleet.jobs() == [("prod", "todo")])
    ((retry_at,),) = fleet.sql("SELECT scheduled_at FROM procrastinate_jobs")
    failed_at, result, _ = fleet.runs("prod")[-1]
    assert result == "failed"
    assert failed_at + RETRY_DELAYS[0] <= retry_at < failed_at + RETRY_DELAYS[-1]


@pytest.fixture
def busy(fleet):
    """A worker with two slots and three jobs, which do nothing until they are released."""
    fleet.configure(concurrency=2, workspaces=[fleet.workspace(name) for name in "abc"])
    queue, live, released = fleet.enrol(), fleet.live("one", {}), threading.Event()
    for name in "abc":
        queue.put(due_now(fleet, name))
    live.execute = lambda job: released.wait() and None
    yield Slots(live, queue), live, queue
    released.set()


def test_a_worker_takes_no_more_jobs_than_it_has_slots(fleet, busy):
    slots, live, _ = busy
    slots.tick()
    slots.tick()
    assert fleet.jobs() == [("a", "doing"), ("b", "doing"), ("c", "todo")]

    fleet.configure(concurrency=3, workspaces=[fleet.workspace(name) for name in "abc"])
    live.reload_wanted = True
    live.refresh()
    slots.tick()
    assert fleet.jobs() == [("a", "doing"), ("b", "doing"), ("c", "doing")]


def test_a_worker_that_is_draining_does_not_look_dead(fleet):
    fleet.configure(workspaces=[fleet.workspace("prod")])
    queue, released, leave = fleet.enrol(), threading.Event(), threading.Event()

    def linger(job):
        leave.set()
        released.wait()

    def work():
        with worker(fleet, "one") as live:
            live.execute = linger
            queue.put(due_now(fleet, "prod"))
            leave.wait()

    thread = threading.Thread(target=work)
    thread.start()
    try:
        eventually(
            lambda: leave.is_set() and not any(each.name == "upkeep" for each in threading.enumerate())
        )
        fleet.pass_seconds(60)
        eventually(
            lambda: fleet.sql(
                "SELECT 1 FROM procrastinate_workers WHERE last_heartbeat > now() - interval '30s'"
            )
        )
        assert queue.abandoned() == []
    finally:
        leave.set()
        released.set()
        thread.join()


def test_a_job_that_was_taken_as_the_connection_broke_is_not_left_stuck(fleet, busy):
    slots, _, queue = busy
    slots.tick()
    ((worker_id,),) = fleet.sql("SELECT id FROM procrastinate_workers")
    assert queue.take(worker_id, ["c"])
    slots.tick()
    assert fleet.jobs() == [("a", "doing"), ("b", "doing"), ("c", "todo")]


def test_a_slot_that_comes_free_is_filled_without_waiting_for_the_next_tick(fleet):
    fleet.configure(concurrency=1, workspaces=[fleet.workspace(name) for name in "ab"])
    queue, live, started = fleet.enrol(), fleet.live("one", {}), []
    queue.put(due_now(fleet, "a"), due_now(fleet, "b"))
    live.execute = lambda job: started.append(job.workspace)
    slots = Slots(live, queue)
    slots.tick()
    slots.pause(threading.TIMEOUT_MAX)
    slots.tick()
    slots.wait()
    assert started == ["a", "b"]
