"""Every list leads on to its end, and back."""

import pytest

from tests.daemon.http.pages.site import REAL
from tests.support.plans import SOURCE, STAMP, change


@pytest.mark.both_databases
def test_paging_the_runs_lists_each_once_in_both_directions(recorder, visit, monkeypatch):
    monkeypatch.setattr("tfwatch.watch.queries.timeline.MAX_RUNS", 12)
    for _ in range(30):  # Ids with gaps, as in any estate.
        recorder.plan(REAL)
        recorder.plan(workspace="other")

    older = list(visit("workspaces/prod").onward("Older runs"))
    newer = list(older[-1].onward("Newer runs"))

    assert [int(run) for page in older for run in page.column("id", "runs")] == list(range(59, 0, -2))
    assert [page.title for page in older] == ["prod", "prod, up to run 35", "prod, up to run 11"]
    assert [page.column("id", "runs") for page in newer] == [
        page.column("id", "runs") for page in older[::-1]
    ]
    assert older[-1].follow("Latest runs").title == "prod"
    assert len(list(visit("findings/1").onward("Older runs"))) == 3


def test_a_history_leads_to_its_first_run(recorder, visit):
    for _ in range(29):
        recorder.plan(REAL)
        recorder.fail()

    first, second = visit("findings/1").onward("Next", "history")

    assert [len(page.column("what", "history")) for page in (first, second)] == [50, 8]
    assert second.column("what", "history")[-1] == "first seen"
    assert second.title == "thing.real in prod, history page 2"
    assert second.follow("Previous", "history").text == first.text


def test_a_cascade_leads_to_its_last_follower_in_the_table_and_the_timeline(recorder, visit):
    followers = [f"thing.f{number:03}" for number in range(101)]
    source = SOURCE + "".join(
        f'resource "thing" "{each[6:]}" {{ size = thing.stamp.id }}\n' for each in followers
    )
    recorder.plan(STAMP, *(change(each, unknown=["size"]) for each in followers), source=source)
    page = visit(f"findings/{recorder.findings()['thing.stamp'].id}")

    def listed(section):
        cells = (cell for each in page.onward("Next", section) for cell in each.column("resource", section))
        return [cell.partition(",")[0] for cell in cells if cell.startswith("thing.f")]

    assert listed("cascade") == listed("timeline") == followers
    assert page.follow("Last", "cascade").column("resource", "cascade") == followers[-1:]
