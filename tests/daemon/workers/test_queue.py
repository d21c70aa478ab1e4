import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.statements import traffic
from tfwatch.config.home import slug
from tfwatch.config.schedules import Interval
from tfwatch.daemon.workers.leader import Leader
from tfwatch.daemon.workers.queue import JOBS_AT_ONCE, LOOK_AHEAD, SharedQueue
from tfwatch.storage.database import StorageError
from tfwatch.watch.requests import Applied, Clone
from tfwatch.watch.runs.attempt import FromJob
from tfwatch.watch.runs.jobs import Job
from tfwatch.watch.workspaces.rename import rename
from tfwatch.watch.workspaces.retirement import retire

DUE = datetime(2020, 3, 2, tzinfo=UTC)
LATER = DUE + timedelta(hours=1)
ALL = ["prod", "test"]


@pytest.fixture
def queue(database):
    return SharedQueue(database)


@pytest.fixture
def worker(queue):
    return queue.report_in(None)


def test_scheduled_jobs_never_pile_up(queue, worker):
    with ThreadPoolExecutor(4) as replicas:
        list(replicas.map(queue.put, [Job("prod", DUE)] * 8))
    queue.put(Job("prod", LATER))
    assert queue.backlog() == (1, DUE)

    assert queue.take(worker, ALL).job == Job("prod", DUE)
    queue.put(Job("prod", LATER))
    assert queue.backlog() == (0, None)


def test_a_request_goes_first_and_keeps_the_news_of_an_apply(queue, worker):
    queue.put(Job("test", DUE))
    queue.put(Job("prod", DUE))
    applied = Applied(clone=Clone("a" * 40, ("b" * 32,)))
    queue.put(Job("prod", DUE, after_apply=True, requested=True, applied=applied))
    queue.put(Job("prod", LATER, requested=True))
    queue.put(Job("prod", LATER))

    assert queue.take(worker, ALL).job == Job("prod", LATER, True, True, applied)
    assert queue.take(worker, ALL).job == Job("test", DUE)
    assert queue.backlog().depth == 0


def test_a_request_waits_for_the_job_that_is_running(queue, worker, recorder):
    queue.put(Job("prod", DUE))
    running = queue.take(worker, ALL)
    queue.put(request := Job("prod", LATER, requested=True))
    assert queue.take(worker, ALL) is None

    recorder.fail()
    assert not queue.settle(running, retry_at=None, not_before=DUE)
    assert queue.take(worker, ALL).job == request


def test_a_job_waits_for_a_worker_that_knows_its_workspace(queue, worker):
    name = "a'%s " + "ü" * 195
    queue.put(Job(name, DUE))
    assert queue.take(worker, []) is None
    assert queue.take(worker, ALL) is None
    assert queue.take(worker, [name]).job.workspace == name


@pytest.mark.parametrize("ending", ["x" * 27, "live/prod/us-east-1/networking", "x" * 199, "網🌍é-a" * 39])
def test_long_names_that_end_alike_have_queues_of_their_own(queue, worker, ending):
    for name in (f"a{ending}", f"b{ending}"):
        queue.put(Job(name, DUE))
    assert queue.take(worker, [f"b{ending}"]).job.workspace == f"b{ending}"
    assert queue.take(worker, [f"b{ending}"]) is None


def test_the_longest_name_that_earlier_releases_could_queue_keeps_its_queue(queue, fleet):
    queue.put(Job(name := "live/prod/us-east-1/network", DUE))
    assert fleet.sql("SELECT queue_name FROM procrastinate_jobs") == [(slug(name),)]


def test_a_job_from_a_fast_clock_waits_for_the_databases(queue, worker, database):
    queue.put(Job("prod", database.now() + timedelta(hours=1)))
    assert queue.take(worker, ALL) is None
    assert queue.backlog() == (0, None)


def test_a_job_that_is_served_leaves_nothing_behind(queue, worker, recorder, fleet):
    queue.put(job := Job("prod", DUE, after_apply=True, requested=True))
    claim = queue.take(worker, ALL)
    recorder.fail(origin=FromJob(job.stamp, Interval(timedelta(hours=1))))
    queue.settle(claim, retry_at=None, not_before=DUE)

    assert fleet.jobs() == []
    assert fleet.sql("SELECT * FROM procrastinate_events") == []


def test_a_transient_failure_is_queued_for_its_retry(queue, worker, recorder):
    queue.put(Job("prod", DUE))
    claim = queue.take(worker, ALL)
    recorder.fail()
    queue.settle(claim, retry_at=LATER, not_before=DUE)
    assert queue.take(worker, ALL).job == Job("prod", LATER)


def test_a_request_that_is_handed_back_joins_the_one_behind_it(queue, worker, recorder):
    queue.put(Job("prod", DUE, after_apply=True, requested=True))
    interrupted = queue.take(worker, ALL)
    queue.put(Job("prod", LATER, requested=True))
    recorder.fail()  # Someone else's run is no answer to a request.

    assert queue.settle(interrupted, retry_at=None, not_before=DUE)
    assert queue.take(worker, ALL).job == Job("prod", LATER, after_apply=True, requested=True)
    assert not queue.settle(interrupted, retry_at=None, not_before=DUE)
    assert queue.backlog().depth == 0


def test_only_a_silent_workers_jobs_are_recovered(queue, worker, fleet, recorder):
    living = queue.report_in(None)
    for name, taker in zip(ALL, (worker, living), strict=True):
        recorder.fail(workspace=name, at=DUE - timedelta(hours=1))
        queue.put(Job(name, DUE))
        queue.take(taker, ALL)
    fleet.pass_seconds(60)
    assert queue.report_in(living) == living

    lead = Leader(queue)
    lead.tick()
    assert fleet.jobs() == [("prod", "doing"), ("test", "doing")], (
        "it may have been the database that was away"
    )
    lead.tick()
    assert fleet.jobs() == [("test", "doing"), ("prod", "todo")]

    returned = queue.report_in(worker)
    assert returned != worker
    assert queue.take(returned, ALL).job == Job("prod", DUE)


def test_a_retired_workspaces_job_is_dropped(queue, recorder, fleet):
    for name in ALL:
        recorder.fail(workspace=name)
        queue.put(Job(name, DUE))
    retire(recorder.watcher, "test")
    queue.drop_retired()
    assert fleet.jobs() == [("prod", "todo")]
    rename(recorder.watcher, "prod", "live")
    queue.drop_retired()
    assert fleet.jobs() == []


def test_the_queue_says_so_while_the_database_is_away(own_server, queue):
    queue.put(Job("prod", DUE))
    own_server.stop()
    with pytest.raises(StorageError, match="server is up"):
        queue.backlog()
    with pytest.raises(StorageError, match="server is up"):
        queue.put(Job("test", DUE))
    own_server.start()
    assert queue.backlog() == (1, DUE)


def many(count):
    return [Job(f"stack-{number}", DUE) for number in range(count)]


def test_many_jobs_are_queued_in_a_few_transactions_and_offered_again_in_one_read(queue, database):
    jobs = many(2 * JOBS_AT_ONCE)
    with traffic(database) as first:
        queue.put(*jobs)
    with traffic(database) as again:
        queue.put(*jobs)
    assert queue.backlog() == (len(jobs), DUE)
    assert (first.transactions, again.transactions, len(again.statements)) == (3, 1, 1)


def test_replicas_that_queue_the_same_jobs_in_any_order_leave_one_each(queue):
    jobs = many(JOBS_AT_ONCE + 9)
    orders = [random.Random(seed).sample(jobs, len(jobs)) for seed in range(4)]
    with ThreadPoolExecutor(4) as replicas:
        list(replicas.map(lambda order: queue.put(*order), orders))
    assert queue.backlog().depth == len(jobs)


def test_a_worker_does_not_list_all_its_workspaces_to_take_a_job(queue, worker, database):
    jobs = many(10 * LOOK_AHEAD)
    queue.put(*jobs)
    with traffic(database) as seen:
        assert queue.take(worker, {job.workspace for job in jobs}).job == jobs[0]
    assert str(seen.parameters).count("stack-") <= LOOK_AHEAD


def test_a_worker_finds_its_job_behind_many_that_are_not_its_own(queue, worker):
    queue.put(*many(LOOK_AHEAD + 1), Job("prod", DUE))
    assert queue.take(worker, ALL).job == Job("prod", DUE)
