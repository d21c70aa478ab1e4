import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.alerts.helpers import attempt, deliver, notifier, silence
from tests.support.plans import FOLLOWER, STAMP, change
from tests.support.prometheus import alertmanager
from tfwatch.storage import outbox, workspaces

QUIET = {"route": {"receiver": "nobody"}, "receivers": [{"name": "nobody"}]}
STAMP_LABELS = {
    "alertname": "TfwatchFinding",
    "severity": "warning",
    "workspace": "prod",
    "address": "thing.stamp",
}


def push_to(recorder, *peers, **keys):
    recorder.configure(notify=[{"type": "alertmanager", "urls": [peer.url for peer in peers], **keys}])


def relabel(recorder, **labels):
    with recorder.database.writing() as session:
        workspaces.named(session, "prod").labels = labels


def last_push(recorder, peer):
    """Whether each alert fires, by address or name."""
    return {
        alert["labels"].get("address", alert["labels"]["alertname"]): datetime.fromisoformat(alert["endsAt"])
        > recorder.now
        for alert in peer.messages[-1]
    }


def test_a_real_alertmanager_holds_one_alert_through_a_changed_verdict_until_it_is_resolved(
    recorder, tmp_path
):
    def record(*changes):
        recorder.now = datetime.now(UTC) - timedelta(hours=1)  # Recording moves it on to the present.
        recorder.plan(*changes)
        assert deliver(recorder) == []
        return peer.alerts()

    with alertmanager(tmp_path / "alertmanager", QUIET) as peer:
        push_to(recorder, peer)
        record()
        relabel(recorder, team="platform", owner="")
        (first,) = record(STAMP, FOLLOWER)
        group = first["annotations"]["group"]
        assert first["labels"] == STAMP_LABELS | {"team": "platform", "group": group}
        assert first["annotations"]["verdict"] == "phantom"
        assert first["annotations"]["command"] == "tfwatch explain thing.stamp -w prod"
        assert "thing.follower" in first["annotations"]["description"]
        assert datetime.fromisoformat(first["endsAt"]) > recorder.now + timedelta(days=7)
        (second,) = record(change("thing.stamp", "update"))
        assert (second["fingerprint"], second["annotations"]["verdict"]) == (first["fingerprint"], "pending")
        assert second["annotations"]["group"] != group
        assert record() == []


def test_it_is_pushed_again_on_its_own_clock_and_at_once_after_a_change(recorder, hook):
    push_to(recorder, hook)
    recorder.plan(STAMP)
    sender = notifier(recorder)
    assert (attempt(sender), attempt(sender)) == ("DONE", "DEFERRED")
    recorder.now += timedelta(minutes=1)
    assert not sender.is_resting
    attempt(sender)
    assert [request.path[-14:] for request in hook.requests] == ["/api/v2/alerts"] * 2
    silence(recorder, "thing.stamp", hours=1)
    attempt(sender)
    assert last_push(recorder, hook) == {"thing.stamp": False}


@pytest.mark.both_databases
def test_a_peer_that_was_away_still_hears_the_end_from_another_process(recorder, hook, other_hook):
    push_to(recorder, hook, other_hook)
    recorder.plan(STAMP)
    deliver(recorder)
    hook.down()
    recorder.plan()
    (sentence,) = deliver(recorder)
    assert "alertmanager (URL 1 of 2: it refused the connection)" in sentence
    assert last_push(recorder, other_hook) == {"thing.stamp": False}
    hook.up()
    assert deliver(recorder) == deliver(recorder) == []
    assert last_push(recorder, hook) == {"thing.stamp": False}
    assert len(hook.requests) == 2


def test_a_changed_label_ends_the_alert_under_the_old_one(recorder, hook):
    push_to(recorder, hook)
    recorder.plan(STAMP)
    for team in "ab":
        relabel(recorder, team=team)
        deliver(recorder)
    ends = {alert["labels"]["team"]: datetime.fromisoformat(alert["endsAt"]) for alert in hook.messages[-1]}
    assert ends["a"] == recorder.now < ends["b"]


def test_an_alert_that_fired_before_there_were_groups_keeps_its_labels(recorder, hook):
    push_to(recorder, hook)
    recorder.plan(STAMP)
    released = {"labels": STAMP_LABELS, "annotations": {}, "since": recorder.now.isoformat(), "finding": 1}
    with recorder.database.writing() as session:
        outbox.lock_receiver(session, "alertmanager").pushed = json.dumps([released])
    for _ in range(2):
        deliver(recorder)
        (alert,) = hook.messages[-1]
        assert alert["labels"] == STAMP_LABELS
        assert alert["annotations"]["group"]


def test_a_workspace_keeps_its_own_label_called_group(recorder, hook):
    push_to(recorder, hook)
    recorder.plan(STAMP)
    relabel(recorder, group="payments")
    deliver(recorder)
    assert [alert["labels"] for alert in hook.messages[-1]] == [STAMP_LABELS | {"group": "payments"}]


def test_actions_and_age_narrow_what_fires(recorder, hook):
    push_to(recorder, hook, verdicts="pending", actions="delete", older_than="2d")
    recorder.plan(change("thing.database", "delete"), change("thing.disk", "update"), times=2)
    assert deliver(recorder) == hook.requests == []
    recorder.now += timedelta(days=2)
    deliver(recorder)
    assert last_push(recorder, hook) == {"thing.database": True}


def test_a_failing_plan_alerts_beside_its_findings_until_the_workspace_is_retired(recorder, hook):
    push_to(recorder, hook)
    recorder.plan(STAMP)
    recorder.fail()
    deliver(recorder)
    assert last_push(recorder, hook) == {"thing.stamp": True, "TfwatchPlanFailing": True}
    recorder.service.retire("prod")
    assert last_push(recorder, hook) == {"thing.stamp": False, "TfwatchPlanFailing": False}


def test_nothing_is_pushed_where_nothing_is_routed(recorder, hook):
    push_to(recorder, hook, match={"team": "elsewhere"})
    recorder.plan(STAMP)
    recorder.fail()
    assert deliver(recorder) == hook.requests == []
