"""A group never gets a second issue, and a lost database disturbs none."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.alerts.helpers import deliver
from tests.alerts.issues.helpers import deletes, file_on, plan, push, states, with_a_new_database
from tests.support.forges import BOT, PERSON
from tests.support.plans import STAMP, change
from tfwatch.alerts.forges.api import Api
from tfwatch.alerts.notifiers import LEASE
from tfwatch.alerts.receivers.issues.members import MAX_WAIT


class Crash(BaseException):
    pass


def test_a_crash_between_request_and_answer(recorder, forge, monkeypatch):
    def send_and_crash(*args, **fields):
        send(*args, **fields)
        raise Crash

    file_on(forge, recorder)
    plan(recorder, "a", STAMP)
    send = Api.send
    with monkeypatch.context() as patch:
        patch.setattr(Api, "send", send_and_crash)
        with pytest.raises(Crash):
            push(recorder)
    recorder.now += LEASE
    assert (push(recorder), states(forge)) == ("DONE", [True])
    plan(recorder, "a")
    push(recorder)
    assert states(forge) == [False]


def test_an_issue_that_is_made_after_its_request_has_failed(recorder, github):
    file_on(github, recorder)
    plan(recorder, "a", STAMP)
    github.intercept = lambda call, serve: (502, {}, {}) if call.method == "POST" else serve(call)
    assert push(recorder) == "FAILED"
    github.intercept = lambda call, serve: serve(call)
    recorder.now += timedelta(seconds=30)
    assert push(recorder) == "DEFERRED"
    github.serve(github.writes[0])
    recorder.now += timedelta(seconds=30)
    assert (push(recorder), states(github)) == ("DONE", [True])


@pytest.mark.both_databases
def test_replicas_that_push_at_once(recorder, gitea):
    file_on(gitea, recorder, labels="tfwatch")
    plan(recorder, "a", *deletes(4), times=2)
    with ThreadPoolExecutor() as pool:
        list(pool.map(deliver, [recorder] * 3))
    assert states(gitea) == [True] * 4
    assert len(gitea.call("GET", "/labels")) == 1


def test_a_lost_database_changes_nothing_while_workspaces_are_planned_again(recorder, forge, tmp_path):
    file_on(forge, recorder, labels="tfwatch")
    plan(recorder, "abc", STAMP, *deletes(2), times=2)
    recorder.fail(workspace="d")
    push(recorder)
    forge.change(2, is_open=False)
    forge.change(3, labels=[])
    before = repr(forge.issues)
    with with_a_new_database(recorder, tmp_path) as recorder:
        push(recorder)
        recorder.fail(workspace="d")
        for workspace in "abcabc":
            plan(recorder, workspace, STAMP, *deletes(2))
            assert (push(recorder), repr(forge.issues)) == ("DONE", before)
        plan(recorder, "abcd")
        push(recorder)
    assert states(forge) == [False] * 4


def test_after_a_lost_database_an_issue_waits_for_each_of_its_workspaces(recorder, github, tmp_path):
    file_on(github, recorder, failures=False)
    plan(recorder, "abc", STAMP)
    push(recorder)
    with with_a_new_database(recorder, tmp_path) as recorder:
        plan(recorder, "d", STAMP)
        push(recorder)
        assert "and 3 from before tfwatch lost its history" in github.issues[0].body
        plan(recorder, "ad")
        recorder.fail(workspace="b")
        push(recorder)
        recorder.now += MAX_WAIT  # It gives up on c, which has gone, but not on b.
        push(recorder)
        assert states(github) == [True]
        plan(recorder, "b")
        push(recorder)
    assert states(github) == [False]


@pytest.mark.parametrize(
    ("changes", "keys"),
    [([change("thing.stamp")], {}), ([], {"complete": False})],
    ids=["unproven", "partial"],
)
def test_after_a_lost_database_one_inconclusive_plan_closes_nothing(
    recorder, github, tmp_path, changes, keys
):
    file_on(github, recorder)
    plan(recorder, "a", STAMP)
    push(recorder)
    with with_a_new_database(recorder, tmp_path) as recorder:
        plan(recorder, "a", *changes, keys=keys)
        assert (push(recorder), len(github.writes)) == ("DONE", 1)


def test_a_database_that_is_behind_the_issue_does_not_close_it(recorder, github, tmp_path):
    file_on(github, recorder)
    with with_a_new_database(recorder, tmp_path) as backup:
        plan(backup, "a")
        plan(recorder, "a", STAMP, times=2)
        push(recorder)
        backup.now = recorder.now
        assert (push(backup), states(github)) == ("DONE", [True])
        plan(backup, "a")
        assert (push(backup), states(github)) == ("DONE", [False])


def test_a_copy_by_someone_else_is_not_taken_for_ours(recorder, forge, tmp_path):
    file_on(forge, recorder)
    plan(recorder, "a", STAMP)
    push(recorder)
    forge.add("A copy", forge.issues[0].body)
    forge.delete(1)
    with with_a_new_database(recorder, tmp_path) as recorder:
        for changes in ([STAMP], []):
            plan(recorder, "a", *changes)
            push(recorder)
    assert [(issue.author, issue.is_open) for issue in forge.issues] == [(PERSON, True), (BOT, False)]


def test_a_marker_that_was_edited_away_is_put_back(recorder, forge):
    file_on(forge, recorder)
    plan(recorder, "a", STAMP)
    push(recorder)
    forge.change(1, body="Mine now.")
    plan(recorder, "a", STAMP)
    push(recorder)
    assert [issue.body.startswith("<!-- tfwatch ") for issue in forge.issues] == [True]


def test_a_deleted_issue_is_made_again_when_there_is_news(recorder, forge):
    file_on(forge, recorder)
    plan(recorder, "a", STAMP)
    push(recorder)
    forge.delete(1)
    plan(recorder, "b", STAMP)
    assert push(recorder) == "DONE"
    assert [issue.title for issue in forge.issues] == ["Phantom in 2 workspaces: replace thing.stamp"]


def test_an_edit_that_is_not_allowed_is_not_taken_for_a_deleted_issue(recorder, github):
    file_on(github, recorder)
    plan(recorder, "a", STAMP)
    push(recorder)
    github.intercept = lambda call, serve: (404, {}, {}) if call.method == "PATCH" else serve(call)
    plan(recorder, "b", STAMP)
    assert (push(recorder), push(recorder), states(github)) == ("FAILED", "FAILED", [True])


def test_a_second_that_was_made_all_the_same_is_closed(recorder, github):
    file_on(github, recorder)
    plan(recorder, "a", STAMP)
    push(recorder)
    github.add("Again", github.issues[0].body, author=BOT)
    plan(recorder, "a", STAMP)
    push(recorder)
    assert states(github) == [True, False]
    assert "**A duplicate** of #1." in github.issues[1].body


@pytest.mark.parametrize("name", ["github", "gitlab"])
@pytest.mark.parametrize("is_slow", [False, True])
def test_every_page_is_read_before_any_write(recorder, request, tmp_path, monkeypatch, name, is_slow):
    forge = request.getfixturevalue(name)
    forge.page_size = 2
    monkeypatch.setattr(Api, "is_late", is_slow)  # Each push then has time for one page or one write.
    file_on(forge, recorder)
    plan(recorder, "a", *deletes(2), times=2)
    push(recorder)
    for _ in range(5):
        forge.add("Made by another job", "", author=BOT)
    recorder.now += timedelta(hours=1)
    with with_a_new_database(recorder, tmp_path) as recorder:
        plan(recorder, "a", *deletes(3), times=2)
        forge.now = lambda: recorder.now
        assert (push(recorder), len(forge.writes), len(forge.issues)) == ("DONE", 3, 8)
