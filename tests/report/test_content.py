"""What a report counts and lists."""

import random
from dataclasses import astuple

import pytest
from sqlalchemy import event

from tests.report.estate import DAY, DROP, MONDAY, RESIZE, WEEK, fail, plan, read, silence, two_weeks
from tests.support.plans import BROKEN, FOLLOWER, SOURCE, STAMP, change
from tfwatch.config.errors import UserError
from tfwatch.findings.cascades import families
from tfwatch.findings.report.model import Compared, Excerpt
from tfwatch.storage.retention import prune
from tfwatch.watch.requests import SilenceRequest


def flow(turnover):
    """(now, before) of open, opened and resolved."""
    return [astuple(each) for each in (turnover.open, turnover.opened, turnover.resolved)]


@pytest.mark.both_databases
def test_each_figure_stands_beside_the_week_before(recorder):
    two_weeks(recorder)
    report = read(recorder)
    totals = report.totals
    assert (report.since, report.until, totals.workspaces) == (MONDAY - WEEK, MONDAY, 4)
    assert (totals.unplanned, read(recorder, 2.5 * DAY).totals.unplanned) == (1, 2)
    assert flow(totals.findings) == [(4, 3), (2, 3), (1, 0)]
    assert {row.value: flow(row) for row in report.labels.items} == {
        "payments": [(3, 1), (2, 1), (0, 0)],
        "platform": [(1, 2), (0, 2), (1, 0)],
    }
    assert (totals.deletes, totals.failing, totals.groups) == (Compared(1, 0),) * 3
    assert (totals.unapplied, totals.silenced) == (Compared(1, 2), 1)
    assert [(row.workspace, row.since) for row in report.unapplied.items] == [("network", MONDAY - 12 * DAY)]
    assert [(row.address, row.workspaces) for row in report.groups.items] == [("thing.stamp", Compared(2, 1))]
    assert [(row.workspace, row.expires) for row in report.silences.items] == [("checkout", MONDAY + 3 * DAY)]


def test_all_labels_must_hold_in_every_section(recorder):
    two_weeks(recorder)
    plan(recorder, 0, "network", RESIZE, env="prod")
    report = read(recorder, team="platform", env="prod")
    assert (report.totals.workspaces, flow(report.totals.findings)) == (1, [(1, 1), (0, 1), (0, 0)])
    assert not any(each.items for each in (report.deletes, report.failures, report.groups, report.silences))
    with pytest.raises(UserError, match="No workspace here has team=payments and env=prod"):
        read(recorder, team="payments", env="prod")


def test_labels_with_few_values_lead_and_the_unlabelled_are_counted(recorder):
    plan(recorder, 1, "a", RESIZE, app="a", team="x")
    plan(recorder, 1, "b", RESIZE, DROP, app="b")
    rows = [(row.label, row.value, row.open.now) for row in read(recorder).labels.items]
    assert rows == [("team", None, 2), ("team", "x", 1), ("app", "b", 2), ("app", "a", 1)]


def test_a_finding_that_an_edit_supersedes_neither_ends_nor_opens(recorder):
    plan(recorder, 20, "prod")
    plan(recorder, 10, "prod", STAMP, FOLLOWER)
    edited = SOURCE.replace("timestamp()", "2")
    plan(recorder, 3, "prod", change("thing.stamp"), FOLLOWER, source=edited)
    assert recorder.findings()["thing.stamp"].supersedes
    assert flow(read(recorder).totals.findings) == [(1, 1), (0, 1), (0, 0)]
    plan(recorder, 1, "prod", source=edited)
    assert flow(read(recorder).totals.findings) == [(0, 1), (0, 1), (1, 0)]


def test_an_update_that_an_edit_turns_into_a_delete_is_a_new_delete(recorder):
    plan(recorder, 20, "prod", change("thing.database", "update"), source='resource "thing" "database" {}')
    plan(recorder, 1, "prod", DROP, source="")
    report = read(recorder)
    assert (report.totals.deletes, report.totals.unapplied) == (Compared(1, 0), Compared(0, 1))
    assert report.deletes.items[0].since == MONDAY - DAY


def test_a_follower_that_comes_and_goes_is_no_churn(recorder):
    for days_ago in (20, 5, 3):
        plan(recorder, days_ago, "prod", STAMP, FOLLOWER)
        plan(recorder, days_ago - 1, "prod", STAMP)
    assert flow(read(recorder).totals.findings) == [(1, 1), (0, 0), (0, 0)]


def test_a_real_change_on_a_phantom_is_unapplied_and_the_silenced_go_last(recorder):
    rider = change("thing.stamp", before={"size": 1, "zone": 1}, after={"zone": 2}, unknown=["size"])
    plan(recorder, 9, "old", RESIZE)
    plan(recorder, 5, "phantom", STAMP)
    plan(recorder, 2, "rider", rider, FOLLOWER)
    silence(recorder, "thing.cache", "old", days=8)
    report = read(recorder)
    rows = [(row.workspace, row.real_changes, row.cascade, row.silenced) for row in report.unapplied.items]
    assert rows == [("rider", ["pending"], 1, False), ("old", [], 0, True)]
    assert not report.silences.items


def test_one_change_in_many_workspaces_is_one_unapplied_row(recorder):
    for name, days_ago in (("a", 2), ("b", 6), ("c", 4)):
        plan(recorder, days_ago, name, RESIZE)
    plan(recorder, 1, "d", change("thing.index"))
    report = read(recorder)
    assert report.totals.unapplied.now == 4
    assert [(row.workspace, row.alike) for row in report.unapplied.items] == [("b", 2), ("d", 0)]


def test_a_groups_silence_is_listed_only_where_the_group_is(recorder):
    two_weeks(recorder)
    (group,) = read(recorder).groups.items
    recorder.service.add_silence(SilenceRequest(group=group.id, seconds=3600))
    report = read(recorder, team="payments")
    assert [row.subject for row in report.silences.items] == [f"group {group.id}", "thing.stamp"]
    assert (group.silenced, report.groups.items[0].silenced) == (False, True)
    assert not read(recorder, team="platform").silences.items


def test_a_removed_module_is_one_row_of_deletes(recorder):
    plan(recorder, 3, "old", *(change(f"thing.part[{n}]", "delete") for n in range(30)))
    plan(recorder, 1, "prod", DROP)
    report = read(recorder)
    assert report.totals.deletes.now == 31
    assert [(row.workspace, len(row.addresses.items)) for row in report.deletes.items] == [
        ("old", 30),
        ("prod", 1),
    ]


@pytest.mark.both_databases
def test_failures_share_a_row_and_are_counted_as_they_stood(recorder):
    for name in ("recovered", "blip", "still", "new", "other"):
        plan(recorder, 20, name)
    for days_ago, name in ((9, "recovered"), (8, "recovered"), (9, "blip"), (8, "still"), (2, "new")):
        fail(recorder, days_ago, name)
    plan(recorder, 8, "blip")
    plan(recorder, 6, "recovered")
    fail(recorder, 10, "other", BROKEN)
    report = read(recorder)
    assert report.totals.failing == Compared(3, 3)
    assert [(row.kind, row.workspaces, row.since) for row in report.failures.items] == [
        ("credentials", Excerpt(["still", "new"], 0), MONDAY - 8 * DAY),
        ("syntax", Excerpt(["other"], 0), MONDAY - 10 * DAY),
    ]


def test_what_a_retired_workspace_leaves_is_neither_open_nor_resolved(recorder):
    for name, last in (("lately", 2), ("long-ago", 15)):
        plan(recorder, 20, name, DROP)
        fail(recorder, last, name)
        recorder.service.retire(name)
    totals = read(recorder).totals
    assert (totals.workspaces, totals.deletes, totals.failing) == (0, Compared(0, 1), Compared(0, 0))
    assert (flow(totals.findings), totals.findings.retired) == ([(0, 1), (0, 0), (0, 0)], Compared(1, 0))


@pytest.mark.parametrize(
    ("first_run", "expected"),
    [
        (14, [(1, 1), (0, 0), (0, 0)]),
        (10, [(1, 1), (0, None), (0, None)]),
        (3, [(1, None), (1, None), (0, None)]),
    ],
)
def test_nothing_is_said_of_the_time_before_the_first_run(recorder, first_run, expected):
    plan(recorder, first_run, "prod", RESIZE)
    assert flow(read(recorder).totals.findings) == expected


@pytest.mark.both_databases
def test_nothing_is_said_of_a_period_that_was_pruned(recorder):
    plan(recorder, 300, "scanned-once")
    plan(recorder, 20, "prod")
    plan(recorder, 13, "prod", RESIZE)
    for days_ago in (12, 9, 1):
        plan(recorder, days_ago, "prod")
    assert read(recorder).totals.findings.resolved == Compared(0, 1)
    prune(recorder.database, MONDAY - 10 * DAY)
    report = read(recorder)
    assert (report.recorded_since, report.totals.findings.resolved) == (MONDAY - 9 * DAY, Compared(0, None))


def test_a_period_may_begin_at_any_time_but_the_future(recorder):
    two_weeks(recorder)
    assert read(recorder, MONDAY - MONDAY.replace(year=1)).totals.findings.opened == Compared(5, None)
    with pytest.raises(UserError, match="cannot begin in the future"):
        read(recorder, -DAY)


@pytest.mark.parametrize("seed", range(3))
def test_the_figures_add_up_and_agree_with_status(recorder, seed):
    chance = random.Random(seed)
    for days_ago in range(20, 0, -1):
        for name in chance.sample("abc", 2):
            changes = chance.sample([STAMP, FOLLOWER, RESIZE, DROP], chance.randint(0, 4))
            source = SOURCE.replace("timestamp()", chance.choice(["timestamp()", "uuid()", "var.size"]))
            plan(recorder, days_ago, name, *changes, source=source, team=name)
    recorder.service.retire("c")
    rows = families(recorder.service.status().findings, lambda finding: finding.workspace)
    for days in range(1, 19):
        report = read(recorder, days * DAY)
        found = report.totals.findings
        assert found.open.before + found.opened.now - found.resolved.now - found.retired.now == len(rows)
        assert sum(row.open.now for row in report.labels.items) == found.open.now == len(rows)


def test_more_workspaces_take_no_more_statements(recorder):
    def statements():
        seen = []

        def note(*details):
            seen.append(details)

        event.listen(recorder.database.engine, "before_cursor_execute", note)
        read(recorder)
        event.remove(recorder.database.engine, "before_cursor_execute", note)
        return len(seen)

    two_weeks(recorder)
    few = statements()
    for number in range(10):
        plan(recorder, 9, f"w{number}", STAMP, DROP)
        fail(recorder, 8, f"w{number}")
    assert 0 < few == statements()
