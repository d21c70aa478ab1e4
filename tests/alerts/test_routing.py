"""Deletes, `actions`, `older_than`, and drift that keeps coming back."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from tests.alerts.helpers import deliver, gist, silence, slack, take, webhook
from tests.support.plans import FOLLOWER, STAMP, change
from tfwatch.alerts.ageing import announce_aged
from tfwatch.alerts.transitions import announce
from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.findings.failures import failure_group
from tfwatch.storage import memories, workspaces

DELETE, UPDATE = change("thing.db", "delete"), change("thing.tags", "update")


@pytest.mark.parametrize(
    ("route", "keys", "sent"),
    [
        (slack, {}, ["thing.db"]),
        (slack, {"verdicts": ["phantom", "suspected", "drift", "hazard", "recurring"]}, []),
        (slack, {"actions": "update"}, []),
        (slack, {"older_than": "1d"}, []),
        (webhook, {}, []),
        (webhook, {"actions": "delete"}, []),
        (webhook, {"verdicts": "pending"}, ["thing.db", "thing.tags"]),
        (webhook, {"verdicts": "pending", "actions": ["Delete", "replace"]}, ["thing.db"]),
    ],
)
def test_every_key_must_hold_and_people_hear_of_a_delete_by_default(recorder, hook, route, keys, sent):
    recorder.configure(notify=[route(hook, name="to", **keys)])
    recorder.plan(DELETE, UPDATE, times=2)
    assert gist(take(recorder, "to")) == ([("new", *sent)] if sent else [])


def test_a_destroy_is_unmistakable_and_so_is_its_end(recorder, hook):
    recorder.configure(notify=[slack(hook)])
    for changes in ([DELETE], [DELETE, STAMP], [STAMP]):
        recorder.plan(*changes)
        deliver(recorder)
    planned, ended = (message["text"].splitlines() for message in hook.messages)
    assert planned[:2] == [
        "*DESTROY planned for 1 resource in `prod`, and 1 other finding*",
        "DESTROY, at the next apply: `thing.db`",
    ]
    assert ended[1].endswith("The delete has been applied, or is no longer planned.")


def test_a_delete_under_a_root_is_told_by_itself(recorder, hook):
    recorder.configure(notify=[slack(hook), webhook(hook)])
    recorder.plan(STAMP, FOLLOWER, times=2)
    take(recorder, "slack"), take(recorder)
    with recorder.database.writing() as session:
        workspace = workspaces.named(session, "prod")
        rows = memories.open_findings(session, workspace.id).values()
        (follower,) = (row for row in rows if row.address == "thing.follower")
        assert follower.diagnosis.root == "thing.stamp"
        follower.diagnosis = replace(follower.diagnosis, action="delete")
        announce(session, workspace, recorder.config.settings, recorder.now)
    assert gist(take(recorder, "slack")) == [("new", "thing.follower")]
    assert take(recorder) == []


@pytest.mark.both_databases
def test_a_finding_comes_of_age_with_no_new_plan(recorder, hook):
    recorder.configure(notify=[webhook(hook, verdicts="pending", older_than="2d")])
    recorder.plan(DELETE, UPDATE, times=2)
    silence(recorder, "thing.tags", hours=1000)
    recorder.now += timedelta(hours=46)
    deliver(recorder)
    assert hook.messages == []
    recorder.now += timedelta(hours=1)
    deliver(recorder)
    announce_aged(recorder.config.settings, recorder.database, recorder.now)
    recorder.plan(DELETE, UPDATE)
    deliver(recorder)
    assert gist(hook.messages) == [("new", "thing.db")]


def test_drift_that_keeps_coming_back_is_announced_from_the_second_time(recorder, hook):
    recorder.configure(notify=[slack(hook)])
    tampered = change("thing.file", "update", before={"size": 9}, after={"size": 1})
    drift = change("thing.file", "update", before={"size": 1}, after={"size": 9})
    counts = []
    for serial in range(1, 6):
        recorder.plan(serial=serial)
        recorder.plan(tampered, serial=serial, keys={"resource_drift": [drift]})
        deliver(recorder)
        counts.append(len(hook.messages))
    assert counts == [0, 1, 2, 3, 4]
    assert "It has drifted before, and keeps coming back." in hook.messages[0]["text"]


@pytest.mark.parametrize(("resources", "told"), [(3, True), (0, False), (None, False)])
def test_a_workspace_that_leaves_resources_behind_is_news(recorder, hook, resources, told):
    recorder.configure(notify=[slack(hook), webhook(hook, match={"team": "other"})])
    recorder.plan(workspace="old db")
    with recorder.database.writing() as session:
        workspaces.named(session, "old db").resources = resources
    recorder.service.retire("old db")
    assert len(hook.messages) == told
    for message in hook.messages:
        assert "Its state still held 3 resources" in message["text"]
        assert "tfwatch rename 'old db' NEW" in message["text"]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("main.tf:4: Cannot read the state of api", "main.tf:19: Cannot read the state of db", True),
        ("Request 7f3a9c21-aa01 was refused", "Request QX81KZ0PM2 was refused", True),
        ("Expired at 2026-03-02T01:00:00Z", "Expired at 2026-03-02T02:10:00Z", True),
        ("reading S3 Bucket", "reading EC2 Bucket", False),
        ("It answered 403", "It answered 500", False),
        ("rapid retries", "rdbd retries", False),
    ],
)
def test_failures_group_less_their_particulars(one, other, same):
    groups = {
        failure_group(Failure(FailureKind.OTHER, message, ""), workspace)
        for message, workspace in ((one, "api"), (other, "db"))
    }
    assert (len(groups) == 1) == same
