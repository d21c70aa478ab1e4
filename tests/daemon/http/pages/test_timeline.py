import pytest

from tests.daemon.http.pages.site import REAL, record_estate
from tests.support.plans import FOLLOWER, STAMP, change
from tfwatch.watch.queries.timeline import MAX_STRIPES, Bar, timeline


def drawn(recorder, before=None, page=1):
    return timeline(recorder.watcher, "prod", recorder.service.status(["prod"]).findings, before, page)


def test_an_apply_ends_a_real_change_and_leaves_a_phantom_unbroken(recorder):
    recorder.plan(STAMP, REAL, times=3)
    recorder.plan(STAMP, serial=2, after_apply=True)
    recorder.plan(STAMP, serial=2)

    phantom, real = drawn(recorder).stripes.rows

    assert phantom.bars == [Bar(0, 5, "replace", "phantom", applied=(3,), carries=None)]
    assert [(bar.runs, bar.action, bar.state) for bar in real.bars] == [
        (3, "replace", "resolved"),
        (2, "none", None),
    ]


@pytest.mark.both_databases
def test_failed_and_partial_runs_show_as_such_and_carry_the_streak(recorder):
    record_estate(recorder)

    rows = drawn(recorder).stripes.rows

    assert [(row.resource, row.follows) for row in rows] == [
        ("thing.stamp", False),
        ("thing.follower", True),
        ("thing.real", False),
        ("thing.settled", False),
    ]
    assert [(bar.runs, bar.state, bar.carries) for bar in rows[0].bars] == [
        (1, None, None),
        (4, "phantom", None),
        (2, "failed", "phantom"),
        (1, "phantom", None),
        (1, "partial", "phantom"),
        (1, "phantom", None),
    ]
    assert not any(bar.carries for bar in rows[-1].bars)


def test_older_runs_are_a_page_away(recorder, monkeypatch):
    monkeypatch.setattr("tfwatch.watch.queries.timeline.MAX_RUNS", 4)
    recorder.plan(REAL, times=2)
    recorder.plan(STAMP, times=4)

    latest = drawn(recorder)
    earlier = drawn(recorder, latest.older)

    assert [(row.resource, row.bars[0].runs) for row in latest.stripes.rows] == [("thing.stamp", 4)]
    assert [(row.resource, row.bars[0].runs) for row in earlier.stripes.rows] == [("thing.real", 2)]
    assert earlier.older is None


def test_when_rows_run_out_cascades_go_before_roots(recorder):
    recorder.plan(STAMP, FOLLOWER, *(change(f"thing.n{number}") for number in range(MAX_STRIPES - 1)))

    chart = drawn(recorder)

    assert (len(chart.stripes.rows), chart.stripes.total) == (MAX_STRIPES, MAX_STRIPES + 1)
    assert "thing.follower" not in [row.resource for row in chart.stripes.rows]
    # Its root is on another page, so it is not drawn as following the stripe above.
    assert [(row.resource, row.follows) for row in drawn(recorder, page=2).stripes.rows] == [
        ("thing.follower", False)
    ]
