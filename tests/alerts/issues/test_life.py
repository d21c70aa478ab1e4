"""When an issue is opened, edited, closed and reopened."""

from datetime import timedelta

import pytest

from tests.alerts.helpers import deliver
from tests.alerts.issues.helpers import file_on, plan, push, states
from tests.support.forges import BOT
from tests.support.plans import BROKEN, FOLLOWER, STAMP, change
from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.plans.links import Checkout, Site
from tfwatch.storage import findings, workspaces
from tfwatch.watch.requests import SilenceRequest

RESIZED = change("thing.disk", "update")


def silence(recorder, workspace):
    request = SilenceRequest(
        resource="thing.stamp", workspace=workspace, seconds=86400, reason="-", author="-"
    )
    recorder.service.add_silence(request)


def test_one_issue_follows_its_group_from_the_first_workspace_to_the_last(recorder, forge):
    file_on(forge, recorder, labels=["tfwatch", "área: infra"])
    plan(recorder, "a", STAMP, FOLLOWER)
    assert deliver(recorder) == []
    (issue,) = forge.issues
    assert (issue.title, issue.author) == ("Phantom in a: replace thing.stamp", BOT)
    assert sorted(issue.labels) == ["tfwatch", "área: infra"]

    plan(recorder, "bc", STAMP, FOLLOWER)
    push(recorder)
    assert [issue.title for issue in forge.issues] == ["Phantom in 3 workspaces: replace thing.stamp"]

    plan(recorder, "ab")
    push(recorder)
    assert [(issue.title, issue.is_open) for issue in forge.issues] == [
        ("Phantom in c: replace thing.stamp", True)
    ]

    plan(recorder, "c")
    push(recorder)
    (issue,) = forge.issues
    assert not issue.is_open
    assert "**Ended:**" in issue.body
    assert "timestamp() gives it a new value on every run" in issue.body

    plan(recorder, "c", STAMP)
    push(recorder)
    assert states(forge) == [True]
    assert "**Ended:**" not in forge.issues[0].body


def test_a_closed_issue_stays_closed_until_a_workspace_joins(recorder, forge):
    file_on(forge, recorder)
    plan(recorder, "ab", STAMP)
    push(recorder)
    forge.change(1, is_open=False)
    for workspace, changes in [("a", [STAMP, FOLLOWER]), ("b", []), ("b", [STAMP])]:
        plan(recorder, workspace, *changes)
        push(recorder)
        assert states(forge) == [False]
    plan(recorder, "c", STAMP)
    push(recorder)
    assert states(forge) == [True]


def test_a_closed_issue_opens_if_its_group_ends_and_comes_back(recorder, github):
    file_on(github, recorder)
    plan(recorder, "a", STAMP)
    push(recorder)
    github.change(1, is_open=False)
    for changes, is_open in [([], False), ([STAMP], True)]:
        plan(recorder, "a", *changes)
        push(recorder)
        assert states(github) == [is_open]


def test_a_closed_issue_opens_if_drift_joins_its_phantom(recorder, github):
    file_on(github, recorder)
    plan(recorder, "a", STAMP, change("thing.follower", "update", unknown=["size"]))
    push(recorder)
    github.change(1, is_open=False)
    drifted = change("thing.follower", "update", {"size": 1, "tier": "x"}, {"tier": "y"}, unknown=["size"])
    drift = change("thing.follower", "update", {"size": 1, "tier": "y"}, {"size": 1, "tier": "x"})
    plan(recorder, "a", STAMP, drifted, keys={"resource_drift": [drift]}, times=2)
    push(recorder)
    assert states(github) == [True]
    assert "Also changed outside Terraform" in github.issues[0].body


def test_a_renamed_workspace_has_not_joined(recorder, github):
    file_on(github, recorder)
    plan(recorder, "a", STAMP)
    push(recorder)
    github.change(1, is_open=False)
    with recorder.database.writing() as session:
        workspaces.named(session, "a").name = "b"
    for _ in range(2):
        plan(recorder, "b", STAMP)
        push(recorder)
    assert states(github) == [False]


def test_an_issue_that_a_person_reopened_is_left_open(recorder, github):
    file_on(github, recorder)
    for changes in ([STAMP], []):
        plan(recorder, "a", *changes)
        push(recorder)
    github.change(1, is_open=True)
    plan(recorder, "a")
    push(recorder)
    assert states(github) == [True]


@pytest.mark.both_databases
def test_nothing_is_written_until_the_text_changes(recorder, github):
    file_on(github, recorder)
    for commit in "ab":
        checkout = Checkout("app", commit * 40, Site.of("https://github.com/acme/infra"))
        plan(recorder, "a", STAMP, checkout=checkout, times=2)
        assert push(recorder) == "DONE"
    assert len(github.writes) == 1
    assert f"(https://github.com/acme/infra/blob/{'a' * 40}/app/main.tf#L1)" in github.issues[0].body
    github.calls.clear()
    recorder.now += timedelta(minutes=9)
    assert (push(recorder), github.calls) == ("DONE", [])


def test_a_silence_opens_nothing_and_closes_nothing(recorder, github):
    file_on(github, recorder)
    plan(recorder, "a", STAMP)
    silence(recorder, "a")
    push(recorder)
    assert states(github) == []

    plan(recorder, "b", STAMP)
    push(recorder)
    silence(recorder, "b")
    push(recorder)
    assert states(github) == [True]
    assert "- `b`: `thing.stamp` (phantom, silenced)\n\n" in github.issues[0].body

    github.change(1, is_open=False)
    push(recorder)
    assert states(github) == [False]
    recorder.now += timedelta(days=2)
    push(recorder)
    assert [(issue.title, issue.is_open) for issue in github.issues] == [
        ("Phantom in 2 workspaces: replace thing.stamp", True)
    ]


def test_failures_share_an_issue_by_kind_and_summary_and_close_no_other(recorder, github):
    file_on(github, recorder)
    plan(recorder, "a", STAMP)
    push(recorder)
    for workspace in "abc":
        recorder.fail(workspace=workspace)
    recorder.fail(Failure(FailureKind.BACKEND, "Try again", "Wait.", transient=True), workspace="d")
    push(recorder)
    assert states(github) == [True, True]
    assert github.issues[1].title == f"Plans are failing in 3 workspaces: {BROKEN.message}"
    plan(recorder, "abc", STAMP)
    push(recorder)
    assert states(github) == [True, False]


def test_a_failure_with_a_new_request_id_is_no_reason_to_write(recorder, github):
    file_on(github, recorder)
    for request in ("4f1c-0001", "4f1c-0002"):
        recorder.fail(Failure(FailureKind.CREDENTIALS, f"Expired token, request {request}", "Renew it."))
        push(recorder)
    assert len(github.writes) == 1


def test_a_pending_delete_is_filed_first_and_other_pending_changes_not_at_all(recorder, github):
    file_on(github, recorder, failures=False)
    plan(recorder, "a", STAMP, RESIZED, change("thing.database", "delete"), times=2)
    recorder.fail(workspace="a")
    push(recorder)
    assert [issue.title for issue in github.issues] == [
        "Pending in a: delete thing.database",
        "Phantom in a: replace thing.stamp",
    ]


def test_older_than_holds_an_issue_back(recorder, github):
    file_on(github, recorder, verdicts="pending", older_than="2d")
    plan(recorder, "a", RESIZED, times=2)
    for days, expected in [(1, []), (1, [True])]:
        recorder.now += timedelta(days=days)
        push(recorder)
        assert states(github) == expected


def test_retiring_the_last_workspace_closes_the_issue(recorder, github):
    file_on(github, recorder)
    plan(recorder, "a", STAMP)
    push(recorder)
    recorder.service.retire("a")
    assert states(github) == [False]


def test_a_finding_from_before_an_upgrade_waits_for_its_group(recorder, github):
    file_on(github, recorder)
    plan(recorder, "a", STAMP)
    with recorder.database.writing() as session:
        session.get(findings.FindingRow, 1).group_id = None
    push(recorder)
    assert states(github) == []
    plan(recorder, "a", STAMP)
    push(recorder)
    assert states(github) == [True]


def test_a_name_can_pass_between_types_of_receiver(recorder, github, hook):
    plan(recorder, "a", STAMP)
    for _ in range(2):
        recorder.configure(notify=[{"type": "alertmanager", "name": "team", "urls": hook.url}])
        push(recorder)
        file_on(github, recorder, name="team")
        push(recorder)
    assert (len(hook.messages), states(github)) == (2, [True])
