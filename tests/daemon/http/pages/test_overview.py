from datetime import timedelta

import pytest

from tests.daemon.http.pages.site import REAL, label, record_estate, silence
from tests.support.plans import FOLLOWER, STAMP, change
from tfwatch.findings.cascades import families
from tfwatch.watch.queries.filters import Filters
from tfwatch.watch.queries.listing import Listings
from tfwatch.watch.queries.overview import overview
from tfwatch.watch.queries.paging import PAGE_ROWS


@pytest.fixture
def look(recorder):
    listings = Listings()
    return lambda page=1, **filters: overview(recorder.watcher, listings, Filters(**filters), page)


def named(answer):
    return [row.family.root.address if row.family else row.workspace for row in answer.listed.rows]


@pytest.mark.both_databases
def test_findings_are_ordered_and_folded_as_status_has_them(recorder, look):
    record_estate(recorder)
    old = change("thing.stamp", "delete", deposed="00ab")
    recorder.plan(change("thing.a", "update"), change("thing.z"), old, STAMP, FOLLOWER, workspace="dev")

    rows = look(silenced="shown").listed.rows

    assert [row.family for row in rows if row.family] == families(
        recorder.service.status().findings, lambda f: f.workspace
    )
    assert [row.state for row in (*rows[:3], rows[-1])] == ["pending", "failed", "phantom", "clean"]
    assert rows[0].family.root.action == "delete"


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, ["broken", "thing.stamp", "thing.real", "quiet"]),
        ({"text": "  PROD  Timestamp "}, ["thing.stamp"]),
        ({"text": "follower"}, ["thing.follower"]),
        ({"text": "unclosed"}, ["broken"]),
        ({"text": "%"}, []),
        ({"states": ("pending",)}, ["thing.real"]),
        ({"states": ("changes",)}, ["prod"]),
        ({"states": ("clean",)}, ["quiet"]),
        ({"labels": ("Team = Network",)}, ["quiet"]),
        ({"labels": ("network",)}, ["quiet"]),
        ({"labels": ("team=net",)}, []),
        ({"silenced": "only"}, ["thing.muted"]),
        ({"silenced": "shown", "states": ("pending",)}, ["thing.muted", "thing.real"]),
    ],
)
def test_filters_narrow_the_rows(recorder, look, filters, expected):
    recorder.plan(STAMP, FOLLOWER, REAL, change("thing.muted"))
    silence(recorder, "thing.muted")
    recorder.fail(workspace="broken")
    recorder.plan(workspace="quiet")
    label(recorder, "quiet", team="network")

    assert named(look(**filters)) == expected


def test_each_count_is_the_number_of_rows_that_its_filter_gives(recorder, look):
    record_estate(recorder)

    counts = look().counts

    assert counts == {"failed": 1, "phantom": 1, "pending": 1, "changes": 1, "clean": 3}
    assert counts == {state: look(states=(state,)).listed.total for state in counts}


def test_a_hazard_is_found_whatever_its_verdict(recorder, look):
    secret = change("thing.secret")
    secret["change"]["before_sensitive"] = secret["change"]["after_sensitive"] = {"size": True}
    recorder.plan(secret, REAL)

    assert named(look(states=("hazard",))) == named(look(text="sensitive_trigger")) == ["thing.secret"]


def test_a_workspace_whose_findings_are_all_silenced_does_not_read_as_clean(recorder, look):
    recorder.plan(REAL)
    silence(recorder, "thing.real")

    assert [(row.state, row.why) for row in look().listed.rows] == [("changes", "1 finding, 1 silenced")]


def test_pages_hold_every_row_once_and_end_at_the_last(recorder, look):
    addresses = [f"thing.n{number:03}" for number in range(PAGE_ROWS + 3)]
    recorder.plan(*map(change, addresses))

    assert named(look()) == addresses[:PAGE_ROWS]
    assert named(look(2)) == named(look(99)) == addresses[PAGE_ROWS:]


def test_a_second_look_sees_whatever_has_changed_since_the_first(recorder, look):
    recorder.plan(REAL)
    assert named(look()) == ["thing.real"]

    muting = silence(recorder, "thing.real")
    assert named(look()) == ["prod"]
    recorder.service.remove_silence(muting.id)
    assert named(look()) == ["thing.real"]

    silence(recorder, "thing.real", hours=1)
    assert named(look()) == ["prod"]
    recorder.now += timedelta(hours=2)
    assert named(look()) == ["thing.real"]

    recorder.configure(ignore=[{"address": "thing.real"}])
    assert named(look()) == ["prod"]
    recorder.plan(STAMP)
    assert named(look()) == ["thing.stamp"]
    label(recorder, "prod", team="new")
    assert named(look(labels=("team=new",))) == ["thing.stamp"]
    recorder.service.retire("prod")
    assert named(look()) == []
