"""What Slack gets when much happens at once."""

import random
import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.alerts.helpers import attempt, deliver, notifier, slack, take, webhook
from tests.support.plans import STAMP, Recorder, change
from tfwatch.alerts import batches, rendering
from tfwatch.alerts.messages import Event, Item, Message, Outage, summed_up
from tfwatch.alerts.notifiers import MAX_REFUSALS
from tfwatch.alerts.receivers.slack import Mrkdwn
from tfwatch.alerts.transitions import queue
from tfwatch.diagnosis.model import Cause, Verdict
from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.findings.failures import failure_group
from tfwatch.storage import outbox
from tfwatch.storage.database import Database
from tfwatch.storage.tables import OutboxRow

SECOND, MINUTE, HOUR = timedelta(seconds=1), timedelta(minutes=1), timedelta(hours=1)
INTERVAL = 15 * MINUTE
BUMP = Item(
    id=0,
    address="module.service.thing.stamp",
    deposed=None,
    action="replace",
    verdict=Verdict.PHANTOM,
    cause=Cause.VOLATILE_VALUE,
    attributes=("size",),
    hazards=(),
    why="timestamp() gives it a new value on every run",
    location=None,
    first_seen=Recorder.now,
    cascade=(),
    command="tfwatch explain module.service.thing.stamp",
    url=None,
    group="9f2c41d07b3e",
    module_source="acme/service/aws",
    module_version="2.1.0",
)
OTHER = replace(BUMP, address="thing.other", group="0000aaaa1111")
DELETE = replace(BUMP, address="thing.db", action="delete", verdict=Verdict.PENDING, group="dddd0000dddd")


class Channel:
    """Queues events as a run would, and delivers as a daemon that has just been restarted."""

    def __init__(self, recorder, hook):
        recorder.configure(notify=[slack(hook)])
        self.recorder, self.hook, self._ids = recorder, hook, {}

    def message(self, event, workspace, *items, error=None, kind=FailureKind.CREDENTIALS):
        ids = (self._ids.setdefault((workspace, item.address), len(self._ids)) for item in items)
        findings = tuple(replace(item, id=id_) for item, id_ in zip(items, ids, strict=True))
        now, group = self.recorder.now, error and failure_group(Failure(kind, error, ""), workspace)
        failure = error and Outage(kind=kind, error=error, advice="", since=now, command="", group=group)
        return Message(event=Event(event), at=now, workspace=workspace, findings=findings, failure=failure)

    def queue(self, *messages):
        with self.recorder.database.writing() as session:
            for message in messages:
                queue(session, "slack", message, self.recorder.now)

    def happens(self, *args, **keys):
        self.queue(self.message(*args, **keys))
        return self.after(SECOND)

    def after(self, time):
        """The texts that are sent once that much time has passed."""
        self.recorder.now += time
        before, sender = len(self.texts), notifier(self.recorder)
        while attempt(sender) == "SENT":
            self.recorder.now += SECOND
        return self.texts[before:]

    @property
    def texts(self):
        return [message["text"] for message in self.hook.messages]


@pytest.fixture
def channel(recorder, hook):
    return Channel(recorder, hook)


def titles(texts):
    return [text.partition("\n")[0].replace("`", "").strip("*") for text in texts]


@pytest.mark.both_databases
def test_the_first_of_a_group_goes_at_once_and_the_rest_as_one_summary(channel):
    (first,) = channel.happens("new", "a", BUMP)
    assert "It is in the module `acme/service/aws`, version `2.1.0`." in first
    for name in "bcdef":
        assert channel.happens("new", name, BUMP) == []
    assert titles(channel.happens("new", "z", OTHER)) == ["z: 1 new finding"]
    assert channel.after(INTERVAL - MINUTE) == []
    assert channel.after(MINUTE) == [
        "*5 workspaces: 5 new findings*\n"
        "Phantom, applying will not settle it: `module.service.thing.stamp` "
        "in 5 workspaces: `b`, `c`, `d` and 2 more\n"
        "Plans replace it for `size`: timestamp() gives it a new value on every run. "
        "It is in the module `acme/service/aws`, version `2.1.0`. Since 2026-03-02 00:00 UTC.\n"
        "```tfwatch explain module.service.thing.stamp```\n"
        "```tfwatch silence add --group 9f2c41d07b3e --for 7d```"
    ]
    assert channel.after(10 * INTERVAL) == []


def test_two_groups_make_one_summary_in_an_interval(channel):
    channel.happens("new", "a", BUMP)
    channel.happens("new", "b", BUMP)
    channel.after(INTERVAL - MINUTE)
    channel.happens("new", "c", OTHER)
    assert len(channel.after(MINUTE)) == 1
    assert channel.happens("new", "d", OTHER) == channel.after(INTERVAL - 10 * SECOND) == []
    assert titles(channel.after(10 * SECOND)) == ["d: 1 new finding"]


@pytest.mark.parametrize(
    ("hours", "until_phantom", "alike"),
    [(1, 0, True), (6, 1, True), (6, 0, False)],
    ids=["short", "long", "all differ"],
)
def test_an_outage_of_a_thousand_hourly_workspaces_is_at_most_ten_messages(
    channel, hours, until_phantom, alike
):
    """Each fails in its slot of one hour, and recovers in that of a later one. Then it shows a phantom."""
    seeded, events = random.Random(1), {}
    for number in range(1000):
        name, minute = f"stack-{number}", seeded.randrange(60)
        error = f"{name} was refused in request {uuid.UUID(int=seeded.getrandbits(128))}"
        error = error if alike else "reading " + "".join(seeded.choices("abcdefgh", k=6))
        phantom = BUMP if alike else replace(BUMP, group=name)
        events.setdefault(minute, []).append((("failing", name), {"error": error}))
        recovery = hours * 60 + minute
        events.setdefault(recovery, []).append((("recovered", name), {"error": error}))
        events.setdefault(recovery + until_phantom * 60, []).append((("new", name, phantom), {}))
    began, news = channel.recorder.now, []
    for minute in range(max(events) + 90):
        if minute not in events and minute % 15:
            continue
        channel.recorder.now = began + minute * MINUTE
        messages = [channel.message(*args, **keys) for args, keys in events.get(minute, [])]
        singly = 6 if minute % 60 == 0 else 0  # One run after another, where it could make a difference.
        for some in [*([each] for each in messages[:singly]), messages[singly:]]:
            channel.queue(*some)
            channel.after(SECOND)
        if minute == 30:
            news += channel.happens("new", "shop", OTHER)
            news += channel.happens("failing", "blog", error="Unclosed block", kind=FailureKind.SYNTAX)
    assert titles(news) == ["shop: 1 new finding", "blog: plans are failing"]
    outage = titles(text for text in channel.texts if text not in news)
    assert len(outage) <= 10, outage

    told = " ".join(outage).replace(",", "").replace("plans have", "1")
    for words in ("recovered", "new finding"):
        assert sum(map(int, re.findall(rf"(\d+) {words}", told))) == 1000


def test_a_workspace_that_flaps_is_summed_up_as_it_now_stands(channel):
    assert titles(channel.happens("failing", "a", error="Expired")) == ["a: plans are failing"]
    for event in ("recovered", "failing", "recovered"):
        assert channel.happens(event, "a", error="Expired") == []
    assert channel.after(INTERVAL) == [
        "*`a`: 1 recovered*\nPlans failed, and have recovered, in `a`\n`Expired`"
    ]


def test_what_was_held_about_a_workspace_never_comes_after_newer_news(channel):
    channel.happens("new", "a", BUMP)
    channel.happens("new", "b", BUMP)
    (text,) = channel.happens("resolved", "b", BUMP)
    assert "Came and went: `module.service.thing.stamp` in `b`" in text
    assert channel.after(INTERVAL) == []


def test_a_retirement_does_not_pass_for_an_applied_delete(channel):
    (alone,) = channel.happens("retired", "a", DELETE)
    for name in "bc":
        assert channel.happens("retired", name, DELETE) == []
    assert "applied" not in alone
    assert channel.after(INTERVAL) == ["*2 workspaces: 2 no longer watched*\nNo longer watched: `b`, `c`"]


def test_a_delete_waits_for_nothing_but_the_same_delete(channel):
    channel.queue(*(channel.message("new", f"w{number}", BUMP) for number in range(20)))
    channel.after(SECOND)
    assert channel.happens("new", "held", BUMP) == []
    follower = replace(DELETE, group=BUMP.group)
    channel.queue(*(channel.message("new", f"w{number}", BUMP, follower) for number in range(20)))
    (text,) = channel.after(SECOND)
    assert text.startswith(
        "*DESTROY planned for 20 resources in 20 workspaces. Also, in 20 workspaces: 20 new"
    )
    assert text.splitlines()[1].startswith("DESTROY, at the next apply: `thing.db` in 20 workspaces")
    assert text.count("silence add") == 1
    assert channel.happens("new", "late", follower) == []
    assert titles(channel.after(INTERVAL))[0].startswith("DESTROY planned for 1 resource in late")


def test_ingest_holds_all_but_a_delete_and_a_scan_holds_nothing(channel, recorder):
    def command(*args, **options):
        channel.queue(channel.message("new", *args))
        recorder.now += SECOND
        return deliver(recorder, **options)

    assert command("a", BUMP) == command("staging", DELETE) == command("prod", DELETE) == []
    assert command("b", BUMP) == [
        "1 message is held for a summary to slack at 00:15:01 UTC. "
        "Without a daemon, the next scan sends it, or the first ingest after that time."
    ]
    assert command("c", BUMP, after_scan=True) == []
    assert titles(channel.texts[1:]) == [
        "DESTROY planned for 1 resource in staging",
        "DESTROY planned for 1 resource in prod",
        "2 workspaces: 2 new findings",
    ]


@pytest.mark.both_databases
@pytest.mark.parametrize("killed", [False, True])
def test_a_daemon_keeps_a_scans_news_until_it_ends(channel, recorder, killed):
    recorder.configure(notify=[slack(channel.hook, group_interval="1d")])
    with recorder.database.writing() as session:
        batches.expect_scan(session, recorder.config.settings, ["a", "b", "clean"], recorder.now)
    for name in "ab":
        recorder.plan(STAMP, workspace=name)
        assert channel.after(SECOND) == []
    assert (
        len(channel.happens("new", "elsewhere", OTHER)) == len(channel.happens("new", "clean", DELETE)) == 1
    )
    if killed:
        recorder.now += 22 * HOUR
    else:
        recorder.plan(workspace="clean")
    assert titles(channel.after(SECOND)) == ["2 workspaces: 2 new findings"]


@pytest.mark.both_databases
def test_slack_gets_one_message_a_second_whoever_sends_it(channel, recorder):
    channel.queue(*[Message(event=Event.TEST, at=recorder.now)] * 2)
    assert [attempt(notifier(recorder)) for _ in range(2)] == ["SENT", "DEFERRED"]
    recorder.now += SECOND
    assert attempt(notifier(recorder)) == "SENT"


@pytest.mark.both_databases
def test_replicas_send_a_summary_once_and_a_dead_receiver_loses_none(channel, recorder, hook, database_url):
    for name in "abc":
        channel.happens("new", name, BUMP)
    hook.down()
    assert channel.after(INTERVAL) == []
    hook.up()

    def replica(_):
        with closing(Database.open(database_url, recorder.home)) as own:
            return deliver(Recorder(recorder.home, own, recorder.now, recorder.config))

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(replica, range(3))) == [[]] * 3
    assert titles(channel.texts) == ["a: 1 new finding", "2 workspaces: 2 new findings"]


def test_a_summary_that_is_refused_is_set_aside_whole_and_can_be_resent(channel, recorder, hook):
    channel.queue(*(channel.message("new", name, BUMP) for name in "ab"))
    hook.status = 400
    assert [attempt(notifier(recorder)) for _ in range(MAX_REFUSALS)][-1] == "SET_ASIDE"
    hook.status = 200
    with recorder.database.writing() as session:
        assert outbox.put_back(session) == 2
    assert titles(channel.after(SECOND)) == ["2 workspaces: 2 new findings"]


def test_a_clock_that_is_set_back_holds_nothing_for_long(channel):
    for name in "ab":
        channel.happens("new", name, BUMP)
    assert titles(channel.after(-24 * HOUR)) == ["b: 1 new finding"]


def test_what_a_release_left_waiting_is_sent_as_one_summary(channel, recorder):
    with recorder.database.writing() as session:
        for name in "abc":
            stored = msgspec.to_builtins(channel.message("new", name, BUMP))
            for key in ("group", "module_source", "module_version", "came_back"):
                del stored["findings"][0][key]
            text = msgspec.json.encode(stored).decode()
            outbox.add(session, OutboxRow(receiver="slack", created_at=recorder.now, message=text))
    (text,) = channel.after(SECOND)
    assert "`module.service.thing.stamp` in `a`, `b`, `c`\n" in text
    assert "silence" not in text


def test_a_held_message_is_not_read_again_and_is_not_late(channel, recorder, monkeypatch):
    channel.happens("new", "first", BUMP)
    channel.queue(*(channel.message("new", f"w{number}", BUMP) for number in range(1100)))
    channel.after(SECOND)
    read, decoded = [], batches._decoded
    monkeypatch.setattr(batches, "_decoded", lambda row: read.append(row.workspace) or decoded(row))
    channel.happens("new", "shop", OTHER)
    assert set(read) == {"shop"}
    with recorder.database.reading() as session:
        assert outbox.piles(session)["slack"].oldest > recorder.now
    assert titles(channel.after(INTERVAL)) == ["1,100 workspaces: 1,100 new findings"]
    assert take(recorder, "slack") == []


def test_a_webhook_still_gets_each_event(recorder, hook):
    recorder.configure(notify=[webhook(hook)])
    for name in "abcde":
        recorder.plan(change("thing.db"), times=3, workspace=name)
    deliver(recorder)
    assert [message["workspace"] for message in hook.messages] == list("abcde")


NAMES = st.builds(str.__mul__, st.sampled_from(["a", "é", "<!here>", "&", "`", "\n"]), st.integers(1, 200))
EVENTS = st.sampled_from([Event.NEW, Event.PHANTOM, Event.DRIFT, Event.RESOLVED, Event.RETIRED])


@settings(max_examples=60)
@given(st.lists(st.tuples(EVENTS, NAMES, NAMES, st.sampled_from([BUMP, DELETE])), min_size=2, max_size=40))
def test_a_summary_fits_and_users_text_stays_text(parts):
    messages = [
        Message(
            event=event,
            at=Recorder.now,
            workspace=workspace,
            findings=(replace(item, id=number, address=address, group=str(number)),),
        )
        for number, (event, workspace, address, item) in enumerate(parts)
    ]
    summary = summed_up(messages)
    title = rendering.title(summary, Mrkdwn())
    body = rendering.body(summary, Mrkdwn(), 3900 - len(title))
    assert 0 < len(body) <= 3900 - len(title)
    assert "<" not in title + body
    assert body.count("`") % 2 == 0
    assert title.startswith("DESTROY") == any(message.deletes for message in messages)
