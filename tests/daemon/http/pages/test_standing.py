"""What a page says of the state that its workspace or its finding is in."""

import pytest

from tests.daemon.http.pages.site import REAL, silence
from tests.support.plans import FOLLOWER, STAMP
from tfwatch.watch.requests import SilenceRequest


@pytest.mark.both_databases
def test_a_retired_workspace_says_so_and_so_do_its_findings(recorder, visit):
    recorder.plan(REAL)
    assert "retired" not in visit("workspaces/prod").text

    recorder.service.retire("prod")

    page = visit("workspaces/prod")
    assert (page.title, page.lead.split()[0]) == ("prod (retired)", "retired")
    assert "prod is retired." in page.text
    assert "prod is retired." in visit("findings/1").text


@pytest.mark.both_databases
def test_a_partial_plan_with_no_changes_does_not_make_its_workspace_clean(recorder, visit):
    recorder.plan(STAMP)
    recorder.plan(partial=True)

    page = visit("workspaces/prod")
    assert page.lead.startswith("changes partial")
    assert "The last plan was partial, and had no changes." in page.text
    assert visit("/", status="clean").column("workspace") == []
    assert visit("/", status="changes").column("why") == ["1 finding; the last plan was partial"]

    recorder.plan()
    assert visit("workspaces/prod").lead.startswith("clean Last run")


def test_nor_does_the_terminal_count_it_as_clean(recorder, cli):
    recorder.plan(workspace="quiet")
    recorder.plan(STAMP)
    recorder.plan(partial=True)

    assert "1 workspace clean" in cli("status").stdout


@pytest.mark.both_databases
def test_every_apply_that_a_change_survived_is_noted(recorder, visit):
    recorder.plan(STAMP)
    for serial in (2, 3, 4):
        recorder.plan(STAMP, serial=serial, after_apply=True)
        recorder.plan(STAMP, serial=serial)
    recorder.fail()
    recorder.plan(STAMP, serial=5, after_apply=True)

    page = visit("findings/1")

    assert "survived 4 applies" in page.text
    assert list(zip(page.column("runs", "history"), page.column("what", "history"), strict=True)) == [
        ("1 run", "applied, and came straight back"),
        ("1 run", "plan failed"),
        ("7 runs", "first seen; applied 3 times, and came straight back each time"),
    ]
    assert [len(recorder.service.run(run).changes) for run in range(1, 10)] == [1] * 7 + [0, 1]
    assert page.html.count('cy="11" r="4"') == 4 + 1  # The rings on its bars, and the legend's.


@pytest.mark.both_databases
def test_a_silenced_follower_says_by_whom_and_until_when(recorder, visit):
    recorder.plan(STAMP, FOLLOWER, REAL)
    follower = recorder.findings()["thing.follower"]
    silence(recorder, "thing.real", reason="unrelated")

    def muters():
        return visit(f"findings/{follower.id}").texts("<li>(By .*?)</li>")

    own = silence(recorder, "thing.stamp", hours=24, reason="known")
    assert muters() == ["By ops, until Mar 03 01:00, in silence 2 of its root: known"]

    recorder.service.remove_silence(own.id)
    recorder.service.add_silence(SilenceRequest(group=follower.group, seconds=3600, author="ci-bot"))
    recorder.configure(ignore=[{"address": "thing.st*", "reason": "by design"}, {"address": "thing.real"}])
    assert muters() == [
        "By ci-bot, until Mar 02 02:00, in silence 3 of its group.",
        "By the config's ignore rule for thing.st*, for as long as it is there: by design",
    ]
