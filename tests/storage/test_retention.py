from collections import Counter
from datetime import timedelta

import pytest

from tests.support.plans import change
from tests.support.statements import traffic
from tfwatch.plans.capture import Commit
from tfwatch.storage import runs, workspaces
from tfwatch.storage.retention import WORKSPACES_AT_ONCE, prune
from tfwatch.storage.tables import ContextRow
from tfwatch.watch.errors import NotFoundError

pytestmark = pytest.mark.both_databases


def test_old_runs_and_resolved_findings_go_and_open_findings_stay_whole(recorder, database):
    recorder.plan(change("thing.gone"), change("thing.open"), times=2, commit=Commit("a" * 40, "Old"))
    recorder.plan(change("thing.open"), times=8)
    before = recorder.findings()

    assert prune(database, recorder.now - timedelta(hours=2)) == (7, 1)

    assert recorder.findings() == before
    assert [span.runs for span in recorder.service.history("thing.open", None, None).spans] == [3]
    assert recorder.service.explain("thing.open", None).finding.streak == 10
    with pytest.raises(NotFoundError):
        recorder.service.history("thing.gone", None, None)
    with database.reading() as session:
        assert session.get(ContextRow, 1) is None
        assert workspaces.named(session, "prod").totals["changes"].runs == 10


def test_the_latest_run_outlives_the_retention_and_the_streak_goes_on(recorder, database):
    recorder.plan(change("thing.a"), times=3)
    assert prune(database, recorder.now + timedelta(days=1)).runs == 2
    assert recorder.plan(change("thing.a")).id == 4
    assert recorder.findings()["thing.a"].streak == 4


def test_a_prune_with_nothing_to_prune_asks_no_more_for_more_workspaces(recorder, database):
    def statements(count):
        for number in range(count):
            recorder.plan(change("thing.a"), workspace=f"w{number}")
        with traffic(database) as seen:
            assert prune(database, recorder.now - timedelta(days=30)) == (0, 0)
        return seen.transactions, len(seen.statements)

    assert statements(1) == statements(WORKSPACES_AT_ONCE + 1)


def test_each_workspace_loses_only_its_own_old_runs(recorder, database):
    names = [f"w{number}" for number in range(WORKSPACES_AT_ONCE + 2)]
    for number, name in enumerate(names):
        recorder.fail(workspace=name, times=1 + number % 3)
    before = recorder.now + timedelta(minutes=1)
    for name in names:
        recorder.fail(workspace=name, times=2)

    assert prune(database, before).runs == sum(1 + number % 3 for number in range(len(names)))
    with database.reading() as session:
        assert Counter(run.workspace for run in runs.page(session, None, None, 999)) == dict.fromkeys(
            names, 2
        )
