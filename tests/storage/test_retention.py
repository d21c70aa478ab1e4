from datetime import timedelta

import pytest

from tests.support.plans import change
from tfwatch.plans.capture import Commit
from tfwatch.storage import workspaces
from tfwatch.storage.retention import prune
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
