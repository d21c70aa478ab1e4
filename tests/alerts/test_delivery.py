import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from tests.alerts.helpers import attempt, deliver, gist, notifier, webhook
from tests.support.plans import STAMP, Recorder
from tests.support.receivers import SECRET_PATH
from tests.support.tools import eventually
from tfwatch.alerts.notifiers import LEASE, MAX_REFUSALS
from tfwatch.alerts.sending import Deadline
from tfwatch.storage import outbox
from tfwatch.storage.database import Database

STORY = [("new", "thing.stamp"), ("failing",), ("recovered",), ("resolved", "thing.stamp")]
SECOND = timedelta(seconds=1)


def tell_story(recorder, *receivers):
    recorder.configure(notify=receivers)
    recorder.plan(STAMP)
    recorder.fail()
    recorder.plan()


def seconds_of_rest(recorder, sender):
    began = recorder.now
    while sender.is_resting:
        recorder.now += SECOND
    return (recorder.now - began) // SECOND


@pytest.mark.both_databases
def test_messages_outlast_a_dead_receiver_and_arrive_in_order(recorder, hook):
    tell_story(recorder, webhook(hook))
    hook.down()
    assert deliver(recorder) == [
        "4 messages are waiting for webhook (it refused the connection). "
        "The next scan or a daemon tries again."
    ]
    hook.up()
    assert deliver(recorder) == deliver(recorder) == []
    assert gist(hook.messages) == STORY


def test_a_retry_is_the_same_message_and_backoff_stops_at_a_minute(recorder, hook):
    tell_story(recorder, webhook(hook))
    hook.status, sender, rests = 503, notifier(recorder), []
    for _ in range(8):
        assert attempt(sender) == "FAILED"
        rests.append(seconds_of_rest(recorder, sender))
    assert rests == [1, 2, 4, 8, 16, 32, 60, 60]
    hook.status = 204
    assert attempt(sender) == "SENT"
    assert not sender.is_resting
    assert len({request.body for request in hook.requests}) == 1


@pytest.mark.both_databases
def test_retry_after_binds_every_process(recorder, hook):
    tell_story(recorder, webhook(hook))
    hook.status, hook.headers = 429, {"Retry-After": "300"}
    assert "429 Too Many Requests" in deliver(recorder)[0]
    hook.status = 200
    recorder.now += 299 * SECOND
    assert attempt(notifier(recorder)) == "DEFERRED"
    recorder.now += SECOND
    assert attempt(notifier(recorder)) == "SENT"


@pytest.mark.parametrize(
    ("header", "least", "most"),
    [("a date", 1000, 1800), ("9e99", 3600, 3600), ("-5", 0, 0), ("nan", 0, 0), ("soon", 0, 0)],
)
def test_retry_after_may_be_a_date_or_nonsense(recorder, hook, header, least, most):
    tell_story(recorder, webhook(hook))
    date = format_datetime(datetime.now(UTC) + timedelta(minutes=30), usegmt=True)
    hook.status, hook.headers = 503, {"Retry-After": header.replace("a date", date)}
    sender = notifier(recorder)
    assert attempt(sender) == "FAILED"
    assert least <= sender.pause_asked_for() <= most


@pytest.mark.parametrize("status", [301, 401, 403, 404, 410, 429, 500])
def test_a_fault_of_the_receiver_holds_every_message(recorder, hook, status):
    tell_story(recorder, webhook(hook))
    hook.status, sender = status, notifier(recorder)
    assert {attempt(sender) for _ in range(MAX_REFUSALS + 1)} == {"FAILED"}
    hook.status = 200
    deliver(recorder)
    assert gist(hook.messages) == STORY


@pytest.mark.both_databases
def test_a_message_that_is_always_refused_is_set_aside_and_not_lost(recorder, hook):
    tell_story(recorder, webhook(hook))
    hook.status, sender = lambda body: 400 if b'"new"' in body else 200, notifier(recorder)
    assert [attempt(sender) for _ in range(MAX_REFUSALS)] == ["FAILED"] * 4 + ["SET_ASIDE"]
    assert deliver(recorder) == ["webhook has refused 1 of its messages. See `tfwatch doctor`."]
    assert gist(hook.messages) == STORY[1:]
    hook.status = 200
    with recorder.database.writing() as session:
        assert outbox.put_back(session) == 1
    assert deliver(recorder) == []
    assert gist(hook.messages[3:]) == STORY[:1]


@pytest.mark.parametrize("trickle", [False, True])
def test_a_slow_receiver_is_given_up_on_and_holds_up_no_other(recorder, hook, other_hook, trickle):
    tell_story(recorder, webhook(hook), webhook(other_hook))
    hook.slow(trickle=trickle)
    assert notifier(recorder).attempt(Deadline(0.3)).error == "it did not answer in time"
    with ThreadPoolExecutor() as pool:
        flushed = pool.submit(deliver, recorder)
        assert gist(other_hook.wait_for(4)) == STORY
        hook.down()
        assert flushed.result()[0].startswith("4 messages are waiting for webhook (")


def test_a_trickling_answer_is_hung_up_on(recorder, hook):
    tell_story(recorder, webhook(hook))
    hook.slow(trickle=True)
    before = set(threading.enumerate())
    notifier(recorder).attempt(Deadline(0.3))
    eventually(lambda: set(threading.enumerate()) <= before)


@pytest.mark.both_databases
def test_processes_that_deliver_at_once_send_each_message_once_and_in_order(recorder, hook, database_url):
    for _ in range(5):
        tell_story(recorder, webhook(hook))

    def replica(_):
        with closing(Database.open(database_url, recorder.home)) as own:
            return deliver(Recorder(recorder.home, own, recorder.now, recorder.config))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(replica, range(4))) == [[]] * 4
    assert gist(hook.messages) == STORY * 5


def test_a_scan_does_not_wait_for_ever_on_another_process(recorder, hook):
    tell_story(recorder, webhook(hook))
    with recorder.database.writing() as session:
        outbox.lease(outbox.lock_receiver(session, "webhook"), "a daemon", recorder.now, LEASE)
    assert deliver(recorder, seconds=0.3)[0].startswith("4 messages are waiting for webhook.")
    assert hook.requests == []


@pytest.mark.both_databases
@pytest.mark.parametrize("wait", [LEASE, -timedelta(days=1)], ids=["it runs out", "the clock is set back"])
def test_the_lease_of_a_killed_process_is_soon_lost(recorder, hook, wait):
    tell_story(recorder, webhook(hook))
    with recorder.database.writing() as session:
        assert outbox.lease(outbox.lock_receiver(session, "webhook"), "killed", recorder.now, LEASE)
    assert attempt(notifier(recorder)) == "DEFERRED"
    recorder.now += wait
    assert attempt(notifier(recorder)) == "SENT"


@pytest.mark.parametrize(
    "url",
    ["https://127.0.0.1:{port}{path}", "http://127.0.0.1:x{path}", "http://127.0.0.1:{port}{path}\t!"],
    ids=["not TLS", "no port", "a tab"],
)
def test_a_url_that_cannot_work_is_reported_without_being_shown(recorder, hook, url):
    tell_story(recorder, {"type": "webhook", "url": url.format(port=hook.port, path=SECRET_PATH)})
    outcome, error = notifier(recorder).attempt(Deadline(1))
    assert outcome.name == "FAILED"
    assert "s3cr3t" not in error
    assert not any(b"s3cr3t" in file.read_bytes() for file in recorder.home.root.glob("tfwatch.db*"))


@pytest.mark.both_databases
def test_messages_for_a_receiver_that_has_gone_are_dropped_in_time(recorder, hook):
    recorder.configure(notify=[webhook(hook, name="gone"), webhook(hook, name="kept")])
    recorder.plan(STAMP)
    with recorder.database.writing() as session:
        assert outbox.drop_undeliverable(session, ["kept"], recorder.now) == 0
        assert outbox.drop_undeliverable(session, ["kept"], recorder.now + SECOND) == 1
        assert list(outbox.piles(session)) == ["kept"]
    recorder.plan(STAMP)  # It is back, and was never notified of this.
    deliver(recorder)
    assert gist(hook.messages) == [("new", "thing.stamp")] * 2
