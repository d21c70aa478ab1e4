"""An issue goes along when its code moves, although the group gets a new id."""

import pytest

from tests.alerts.issues.helpers import file_on, plan, push, states, with_a_new_database
from tests.support.plans import STAMP

MOVED = "infra/web/app"


@pytest.fixture(autouse=True)
def one_issue(recorder, github):
    file_on(github, recorder)
    plan(recorder, "ab", STAMP)
    push(recorder)


def move(recorder, workspace, root=MOVED):
    plan(recorder, workspace, STAMP, root=root)
    push(recorder)


def groups(recorder):
    return {finding.workspace: finding.group for finding in recorder.service.status(None).findings}


def test_it_follows_workspaces_that_move_one_by_one_and_back(recorder, github):
    for root in (MOVED, "infra/app"):
        before = groups(recorder)["a"]
        for name in "ab":
            move(recorder, name, root)
            assert states(github) == [True]
            assert "in 2 workspaces" in github.issues[0].title
        assert groups(recorder)["a"] in github.issues[0].body
        assert before not in github.issues[0].body

    plan(recorder, "ab")
    push(recorder)
    assert states(github) == [False]


def test_one_that_a_person_closed_stays_closed(recorder, github):
    github.change(1, is_open=False)
    for name in "abab":
        move(recorder, name)
    assert states(github) == [False]


def test_it_stays_with_those_that_stay(recorder, github):
    move(recorder, "a")
    move(recorder, "b", root="infra/app")
    assert [issue.title.split(":")[0] for issue in github.issues] == ["Phantom in b", "Phantom in a"]
    assert states(github) == [True, True]


def test_a_new_database_finds_it_under_the_new_id(recorder, github, tmp_path):
    move(recorder, "ab")
    with with_a_new_database(recorder, tmp_path) as afresh:
        move(afresh, "ab")
    assert states(github) == [True]
