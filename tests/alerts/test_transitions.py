import json
import re
import shlex

import pytest

from tests.alerts.helpers import gist, silence, take
from tests.support.plans import FOLLOWER, STAMP, change
from tfwatch.alerts import transitions
from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.findings.failures import failure_group
from tfwatch.storage import outbox, workspaces

HOOK = {"type": "webhook", "url": "http://127.0.0.1/never-called"}
EVERYTHING = HOOK | {"verdicts": ["phantom", "suspected", "pending", "drift"]}
THROTTLED = Failure(FailureKind.OTHER, "Rate exceeded", "Wait.", transient=True)
RESIZE = change("thing.db")
RETAG = change("thing.db", "update")
# `thing.stamp` with a constant for its size: a real change.
SETTLED = change("thing.stamp")


@pytest.fixture(autouse=True)
def configured(recorder):
    recorder.configure(notify=[HOOK])


def news(recorder, receiver="webhook"):
    return gist(take(recorder, receiver))


@pytest.mark.both_databases
def test_a_phantom_is_announced_once_with_its_cascade_and_then_resolved(recorder):
    recorder.plan(STAMP, FOLLOWER, times=5)
    (new,) = take(recorder)
    assert gist([new]) == [("new", "thing.stamp")]
    assert new["findings"][0]["cascade"] == ["thing.follower"]
    recorder.plan(times=2)
    (resolved,) = take(recorder)
    assert gist([resolved]) == [("resolved", "thing.stamp")]
    assert resolved["findings"][0]["id"] == new["findings"][0]["id"]
    assert resolved["id"] != new["id"]


def test_a_message_says_what_where_why_since_when_and_what_next(recorder):
    recorder.configure(notify=[HOOK], external_url="https://tfwatch.example.com/")
    recorder.plan(STAMP, workspace="team's/prod 1")
    (message,) = take(recorder)
    (item,) = message["findings"]
    assert message["url"] == "https://tfwatch.example.com/workspaces/team%27s%2Fprod%201"
    assert shlex.split(item.pop("command")) == ["tfwatch", "explain", "thing.stamp", "-w", "team's/prod 1"]
    assert re.fullmatch("[0-9a-f]{12}", item.pop("group"))
    assert item == {
        "id": 1,
        "address": "thing.stamp",
        "deposed": None,
        "action": "replace",
        "verdict": "phantom",
        "cause": "volatile_value",
        "attributes": ["size"],
        "hazards": [],
        "why": "timestamp() gives it a new value on every run",
        "location": {"file": "main.tf", "line": 1, "path": "main.tf", "url": None},
        "first_seen": "2026-03-02T01:00:00Z",
        "cascade": [],
        "url": "https://tfwatch.example.com/findings/1",
        "drifted": False,
        "real_changes": [],
        "supersedes": None,
        "superseded_by": None,
        "reset": False,
        "commit": None,
        "began_with_commit": False,
        "module_source": None,
        "module_version": None,
        "came_back": False,
    }


def test_a_message_holds_no_value_even_where_status_shows_them(recorder):
    recorder.configure(notify=[EVERYTHING], values="unmarked")
    recorder.plan(change("thing.db", before={"tier": "bronze"}, after={"tier": "platinum"}), times=2)
    assert "platinum" in recorder.findings()["thing.db"].summary
    text = json.dumps(take(recorder))
    assert "tier" in text
    assert "platinum" not in text


def test_a_change_seen_in_one_plan_says_nothing_coming_or_going(recorder):
    recorder.configure(notify=[EVERYTHING])
    recorder.plan(RESIZE)
    recorder.plan()
    assert news(recorder) == []
    recorder.plan(RESIZE, times=2)
    assert news(recorder) == [("new", "thing.db")]


def test_by_default_a_pending_change_is_sent_only_as_a_recurring_replacement(recorder):
    recorder.plan()  # With no plan from before it began, a change that repeats would be suspected.
    recorder.plan(RETAG, times=5)
    recorder.plan()
    recorder.plan(RESIZE, times=2)
    assert news(recorder) == []
    recorder.plan(RESIZE)
    assert news(recorder) == [("new", "thing.db")]


def test_becoming_a_phantom_is_news_once_and_a_wobble_never(recorder):
    recorder.configure(notify=[EVERYTHING, HOOK | {"name": "pager", "verdicts": "Phantom"}])
    recorder.plan(SETTLED, times=2)
    assert (news(recorder), news(recorder, "pager")) == ([("new", "thing.stamp")], [])
    verdicts = []
    for planned in (STAMP, SETTLED, STAMP, SETTLED):
        recorder.plan(planned)
        verdicts.append(recorder.findings()["thing.stamp"].verdict)
    assert [verdict == "phantom" for verdict in verdicts] == [True, False, True, False]
    assert news(recorder) == [("phantom", "thing.stamp")]
    assert news(recorder, "pager") == [("new", "thing.stamp")]


def test_a_hazard_is_sent_whatever_the_verdict_and_again_only_when_it_is_new(recorder):
    recorder.configure(notify=[EVERYTHING, HOOK | {"name": "hazards", "verdicts": "hazard"}])
    hidden = change("thing.db")
    hidden["change"] |= {"before_sensitive": {"size": True}, "after_sensitive": {"size": True}}
    recorder.plan(RESIZE, times=2)
    for planned in (hidden, RESIZE, hidden):
        recorder.plan(planned)
    assert news(recorder) == [("new", "thing.db"), ("hazard", "thing.db")]
    (message,) = take(recorder, "hazards")
    assert message["findings"][0]["hazards"] == ["sensitive_trigger"]


def test_only_receivers_that_were_notified_of_a_finding_get_its_end(recorder):
    recorder.plan(STAMP)
    recorder.configure(notify=[HOOK | {"match": {"team": "elsewhere"}}, HOOK | {"name": "late"}])
    recorder.plan()
    assert news(recorder) == [("new", "thing.stamp"), ("resolved", "thing.stamp")]
    assert news(recorder, "late") == []


def test_workspace_labels_choose_the_receiver(recorder):
    recorder.configure(notify=[HOOK | {"name": team, "match": {"team": [team, "all"]}} for team in "ab"])
    recorder.plan()
    with recorder.database.writing() as session:
        workspaces.named(session, "prod").labels = {"team": "b"}
    recorder.plan(STAMP)
    recorder.fail()
    assert news(recorder, "a") == []
    assert news(recorder, "b") == [("new", "thing.stamp"), ("failing",)]


def test_a_silenced_finding_waits_for_its_silence_to_end(recorder):
    recorder.plan(RESIZE)
    silence(recorder, "thing.db", hours=6)
    recorder.plan(RESIZE, times=5)
    assert news(recorder) == []
    recorder.plan(RESIZE, times=2)
    assert news(recorder) == [("new", "thing.db")]


def test_silencing_is_no_resolution_and_its_end_is_a_reminder(recorder):
    recorder.plan(STAMP, FOLLOWER)
    silence(recorder, "thing.stamp", hours=3)
    recorder.plan(STAMP, FOLLOWER, times=2)
    assert news(recorder) == [("new", "thing.stamp")]
    recorder.plan(STAMP, FOLLOWER, times=2)
    assert news(recorder) == [("unsilenced", "thing.stamp")]


def test_an_ignored_finding_is_never_mentioned(recorder):
    recorder.configure(notify=[HOOK], ignore=[{"address": "thing.stamp"}])
    recorder.plan(STAMP, FOLLOWER, times=4)
    recorder.plan()
    assert news(recorder) == []


def test_failed_and_partial_plans_resolve_nothing(recorder):
    recorder.plan(STAMP)
    recorder.fail(times=3)
    recorder.plan(partial=True)
    recorder.plan(STAMP)
    assert news(recorder) == [("new", "thing.stamp"), ("failing",), ("recovered",)]


def test_a_transient_failure_is_announced_only_if_the_retry_fails_too(recorder):
    recorder.fail(THROTTLED)
    recorder.plan()
    recorder.fail(THROTTLED)
    assert news(recorder) == []
    recorder.fail(THROTTLED)
    (message,) = take(recorder)
    assert message["failure"] == {
        "kind": "other",
        "error": "Rate exceeded",
        "advice": "Wait.",
        "since": "2026-03-02T03:00:00Z",
        "command": "tfwatch runs -w prod",
        "group": failure_group(THROTTLED, "prod"),
    }


def test_a_receiver_can_decline_failures(recorder):
    recorder.configure(notify=[HOOK | {"failures": False}])
    recorder.fail()
    recorder.plan(STAMP)
    assert news(recorder) == [("new", "thing.stamp")]


@pytest.mark.both_databases
def test_retiring_a_workspace_ends_its_alerts_once(recorder, monkeypatch):
    monkeypatch.setattr("tfwatch.alerts.flushing.flush", lambda *_, **__: [])
    recorder.plan(STAMP)
    take(recorder)
    recorder.service.retire("prod")
    recorder.service.retire("prod")
    recorder.plan(STAMP)  # It was under way at the time.
    assert news(recorder) == [("retired", "thing.stamp")]


def test_a_webhook_gets_every_finding_and_a_person_one_message(recorder):
    recorder.configure(notify=[EVERYTHING, EVERYTHING | {"type": "slack"}])
    recorder.plan(*(change(f"thing.many[{index}]") for index in range(450)), times=2)
    assert [len(message["findings"]) for message in take(recorder)] == [200, 200, 50]
    assert [len(message["findings"]) for message in take(recorder, "slack")] == [450]


@pytest.mark.both_databases
def test_a_run_and_its_messages_are_kept_together_or_not_at_all(recorder, monkeypatch):
    def announce_then_die(*args):
        transitions.announce(*args)
        raise OSError

    with monkeypatch.context() as patch:
        patch.setattr("tfwatch.watch.runs.record.announce", announce_then_die)
        with pytest.raises(OSError):  # noqa: PT011
            recorder.plan(STAMP)
    with recorder.database.reading() as session:
        assert outbox.piles(session) == {}
    recorder.plan(STAMP)
    assert news(recorder) == [("new", "thing.stamp")]
