"""Nothing is read twice, and nothing is lost."""

import json
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.hcp.records import version
from tests.support.plans import STAMP, change, plan_json
from tests.watch.hcp.test_runs import CAPPED, CLEAN, FILES, A
from tfwatch.config.errors import Stopped
from tfwatch.storage import outbox
from tfwatch.watch.runs import lock

UNAVAILABLE = 503, {}, b"<html>s1gned</html>"


def messages(poller):
    with poller.recorder.database.reading() as session:
        rows = session.connection().exec_driver_sql("SELECT message FROM outbox ORDER BY id")
        assert outbox.piles(session, set_aside=True) == {}
        said = [json.loads(text) for (text,) in rows]
    return [(each["event"], [finding["address"] for finding in each.get("findings", ())]) for each in said]


@pytest.mark.both_databases
def test_first_contact_reads_the_last_ten_in_order_and_announces_only_the_present(poller, prod, hcp):
    webhook = {"type": "webhook", "url": "http://127.0.0.1:1/", "verdicts": ["phantom", "pending"]}
    poller.configure(hcp.entry(), notify=[webhook])
    source = version(FILES, A)
    for number in range(25):
        prod.apply(prod.plan(plan_json(STAMP, change(f"thing.old{number}", "delete")), source))
    prod.plan(None, source)
    prod.apply(prod.plan(CAPPED, source))
    prod.plan(CAPPED, source)
    poller.scan()
    began = [datetime.fromisoformat(run.attributes["status-timestamps"]["planning-at"]) for run in prod.runs]
    assert [run.at for run in poller.runs] == began[-10:]
    assert [run.url.rpartition("/")[2] for run in poller.runs] == [run.id for run in prod.runs[-10:]]
    assert messages(poller) == [("new", ["thing.capped"])]


def test_a_delete_that_waits_is_announced_on_its_one_plan(poller, prod, hcp):
    poller.configure(hcp.entry(), notify=[{"type": "slack", "url": "http://127.0.0.1:1/"}])
    run = prod.plan(plan_json(change("thing.old", "delete")), version(FILES, A))
    poller.scan()
    prod.apply(run)
    assert messages(poller.scan()) == [("new", ["thing.old"]), ("resolved", ["thing.old"])]


def test_a_quiet_workspace_costs_one_request_and_records_nothing(poller, prod, hcp):
    prod.plan(CAPPED, version(FILES, A))
    poller.scan()
    hcp.paths.clear()
    assert len(poller.scan().runs) == 1
    assert hcp.paths == ["/api/v2/organizations/acme/workspaces", f"/api/v2/workspaces/{prod.record.id}"]


def test_runs_that_queue_up_and_a_plan_that_is_not_ready(poller, prod):
    source = version(FILES, A)
    first, *others = (prod.queue(source) for _ in range(25))
    prod.plan(b"", run=first)
    assert poller.scan().runs == []
    first.download = CAPPED
    prod.move(first, "applying")
    assert poller.scan().verdicts == {"thing.capped": "pending"}
    prod.move(first, "applied")
    prod.plan(CAPPED, run=others[0])
    assert poller.scan().verdicts == {"thing.capped": "phantom"}
    assert len(poller.runs) == 2


@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.booleans(), st.integers(1, 9), st.booleans()), min_size=1, max_size=4))
def test_each_run_and_each_apply_counts_once_wherever_a_poll_is_cut_off(poller, hcp, rounds):
    name = f"w{len(hcp.workspaces)}"
    workspace, source = hcp.add(name), version(FILES, A)
    for is_applied, requests, is_killed in rounds:
        run = workspace.plan(CAPPED, source)
        workspace.apply(run) if is_applied else workspace.move(run, "discarded")
        last = len(hcp.paths) + 1 + requests

        def cut_off(path, last=last, is_killed=is_killed):
            if len(hcp.paths) >= last:
                return poller.stop.set() if is_killed else UNAVAILABLE
            return None

        hcp.interfere = cut_off
        try:
            poller.scan(name)
        except Stopped:
            assert is_killed
    hcp.interfere = lambda path: None
    read = [run for run in poller.scan(name).runs if run.workspace == name and run.url]
    assert [run.url.rpartition("/")[2] for run in read] == [run.id for run in workspace.runs]
    assert [run.after_apply for run in read] == [False, *(is_applied for is_applied, _, _ in rounds[:-1])]
    assert poller.workspaces[name].error is None


def test_a_poll_that_another_has_overtaken_records_nothing(poller, prod, hcp, monkeypatch):
    """As when two homes share one SQLite file, and so no lock."""
    source = version(FILES, A)
    prod.apply(prod.plan(CAPPED, source))
    prod.plan(CAPPED, source)
    stale = []
    real = lock.Lock
    monkeypatch.setattr(lock, "Lock", lambda row, *rest: real(stale.append(row) or stale[0], *rest))
    assert [run.after_apply for run in poller.scan().scan().runs] == [False, True]


def test_an_outage_is_a_failure_that_ends_with_it(poller, prod, hcp):
    prod.plan(CAPPED, version(FILES, A))
    planned = poller.scan().workspaces["prod"]
    hcp.interfere = lambda path: UNAVAILABLE if "/ws-" in path else None
    assert "answered 503" in poller.scan().workspaces["prod"].error
    assert poller.verdicts == {"thing.capped": "pending"}
    hcp.interfere = lambda path: None
    assert poller.scan().workspaces["prod"] == planned


def test_the_permission_that_is_lacking_is_named_and_no_run_is_lost(poller, prod, hcp):
    source = version(FILES, A)
    prod.apply(prod.plan(CAPPED, source))
    prod.apply(prod.plan(CAPPED, source))
    hcp.is_admin = False
    refused = poller.scan().workspaces["prod"]
    assert (refused.error_kind, "admin permission on the workspace" in refused.advice) == (
        "credentials",
        True,
    )
    hcp.is_admin = True
    assert poller.scan().verdicts == {"thing.capped": "phantom"}


@pytest.mark.parametrize("download", [None, b""], ids=["deleted", "never made"])
def test_an_old_plan_that_cannot_be_had_is_passed_over_with_its_apply(poller, prod, download):
    source = version(FILES, A)
    prod.move(prod.plan(CAPPED, source), "discarded")
    prod.apply(prod.plan(CLEAN, source)).download = download
    prod.plan(CAPPED, source)
    assert poller.scan().verdicts == {"thing.capped": "pending"}
    assert [run.result for run in poller.runs] == ["changes", "changes"]


def test_a_history_that_was_planned_here_goes_on(poller, prod):
    source = version(FILES, A)
    prod.plan(CLEAN, source, status="planned_and_finished")
    poller.recorder.plan(STAMP, at=datetime.fromisoformat(prod.wait(hours=1)))
    prod.plan(plan_json(STAMP), source)
    assert [run.result for run in poller.scan().runs] == ["changes", "changes"]
