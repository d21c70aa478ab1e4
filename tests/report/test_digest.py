"""When a digest is queued, and what each kind of receiver gets."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from tests.alerts.helpers import deliver, take
from tests.report.estate import DAY, DROP, HOUR, MONDAY, WEEK, plan, silence, two_weeks
from tests.support.plans import change
from tests.support.receivers import receiver
from tfwatch.alerts import digests
from tfwatch.alerts.digests import MAX_LISTED, queue_digests
from tfwatch.alerts.receivers import slack

WEEKLY = {"type": "webhook", "url": "http://127.0.0.1/never-called", "digest": "0 8 * * 1"}


def tick(recorder, now):
    queue_digests(recorder.config.settings, recorder.database, now)


def periods_at(recorder, now):
    """Of the digests that a tick at this time queues."""
    tick(recorder, now)
    reports = [message["report"] for message in take(recorder)]
    return [tuple(datetime.fromisoformat(each[end]) for end in ("since", "until")) for each in reports]


def delivered(recorder, kind, **keys):
    """The body of Monday's digest."""
    with receiver() as hook:
        target = {"urls": hook.url.replace("http", "json")} if kind == "apprise" else {"url": hook.url}
        recorder.configure(notify=[{"type": kind, "digest": WEEKLY["digest"]} | target | keys])
        tick(recorder, MONDAY - DAY)
        assert deliver(recorder) == []
    (message,) = hook.messages
    return message


@pytest.mark.both_databases
def test_each_tick_queues_one_and_being_configured_queues_none(recorder):
    recorder.configure(notify=[WEEKLY])
    assert periods_at(recorder, MONDAY - DAY) == periods_at(recorder, MONDAY - HOUR) == []
    assert periods_at(recorder, MONDAY) == [(MONDAY - WEEK, MONDAY)]
    assert periods_at(recorder, MONDAY) == periods_at(recorder, MONDAY + 6 * DAY) == []
    assert periods_at(recorder, MONDAY + WEEK) == [(MONDAY, MONDAY + WEEK)]


def test_ticks_that_were_missed_make_one_digest_that_covers_them(recorder):
    recorder.configure(notify=[WEEKLY])
    tick(recorder, MONDAY)
    back = MONDAY + 3 * WEEK + DAY
    assert periods_at(recorder, back) == [(MONDAY, back)]
    assert periods_at(recorder, back + HOUR) == []
    assert periods_at(recorder, MONDAY + 4 * WEEK) == [(MONDAY + 3 * WEEK, MONDAY + 4 * WEEK)]


def test_an_interval_ticks_once_in_each_of_its_lengths(recorder):
    recorder.configure(notify=[WEEKLY | {"digest": "1d"}])
    periods = [each for hours in range(0, 73, 6) for each in periods_at(recorder, MONDAY + hours * HOUR)]
    assert [since - periods[0][0] for since, _ in periods] == [0 * DAY, DAY, 2 * DAY]
    assert all(DAY <= until - since < DAY + 6 * HOUR for since, until in periods)


def test_taking_the_key_out_and_putting_it_back_queues_none(recorder):
    for days, digest in ((1, WEEKLY["digest"]), (2, None), (30, WEEKLY["digest"])):
        recorder.configure(notify=[WEEKLY | {"digest": digest}])
        assert periods_at(recorder, MONDAY + days * DAY) == []


def test_a_clock_that_is_set_back_neither_repeats_a_digest_nor_ends_them(recorder):
    recorder.configure(notify=[WEEKLY])
    times = [-DAY, 0 * DAY, -HOUR, HOUR, 500 * WEEK, DAY, WEEK]
    assert [len(periods_at(recorder, MONDAY + time)) for time in times] == [0, 1, 0, 0, 1, 0, 1]


@pytest.mark.both_databases
def test_replicas_that_all_make_the_report_queue_it_once(recorder, monkeypatch):
    recorder.configure(notify=[WEEKLY])
    tick(recorder, MONDAY - DAY)
    together, read_report = threading.Barrier(3), digests.read_report

    def read_together(*args, **options):
        together.wait(30)
        return read_report(*args, **options)

    monkeypatch.setattr(digests, "read_report", read_together)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda late: tick(recorder, MONDAY + late * HOUR), range(3)))
    assert len(take(recorder)) == 1


def test_fridays_digest_names_the_silences_that_end_before_mondays(recorder):
    plan(recorder, 9, "prod", DROP)
    silence(recorder, "thing.database", "prod", days=6)
    recorder.configure(notify=[WEEKLY | {"digest": "0 8 * * 1-5"}])
    for days in (2, 3, 4):
        tick(recorder, MONDAY + days * DAY)
    assert [len(each["report"]["silences"]["items"]) for each in take(recorder)] == [0, 1]


def test_a_webhook_gets_the_report_of_the_workspaces_that_it_matches(recorder):
    two_weeks(recorder)
    message = delivered(recorder, "webhook", match={"team": "payments"})
    as_command = recorder.service.report(None, {"team": "payments"}).model_dump(mode="json")
    assert (message["event"], message["report"]) == ("digest", as_command["report"])
    assert message["report"]["totals"]["workspaces"] == 2


@pytest.mark.parametrize("kind", ["webhook", "slack", "apprise"])
def test_a_digest_holds_no_value_from_a_plan(recorder, kind):
    values = {"before": {"size": 918273}, "after": {"size": 564738}}
    changes = change("thing.cache", "update", **values), change("thing.db", "delete", **values)
    for name in ("a", "b"):
        plan(recorder, 2, name, *changes)
    assert "918273 -> 564738" in recorder.findings()["thing.cache"].summary
    text = json.dumps(delivered(recorder, kind))
    assert "thing.cache" in text
    assert not re.search("918273|564738", text)


def test_slack_gets_every_section_of_a_large_estate_and_no_mention(recorder):
    hostile = f'thing.db["<!channel> `{"é" * 400}"]'
    for number in range(MAX_LISTED + 5):
        changes = change(hostile, "delete"), change(f'{hostile[:-2]}2"]', "update")
        plan(recorder, 2, f"w{number}", *changes, team=f"<@U{number}>")
    text = delivered(recorder, "slack")["text"]
    assert len(text) <= slack.LIMIT
    assert "<" not in text
    _, deletes, *others = text.split("\n\n")
    heading, *rows, rest = deletes.splitlines()
    assert (heading, rest) == ("Pending deletes: 55", f"• and {55 - len(rows)} more")
    assert rows
    assert others[-1].startswith("Silences")
