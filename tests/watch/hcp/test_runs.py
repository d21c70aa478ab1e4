"""Which runs count for what."""

import pytest

from tests.support.hcp.records import version
from tests.support.hcp.stand_in import NOT_FOUND
from tests.support.plans import SOURCE, STAMP, change, plan_json
from tfwatch.watch.hcp import service

A, B = "a" * 40, "b" * 40
FILES = {"main.tf": SOURCE + 'resource "thing" "capped" { days = 90 }\n'}
CAPPED = plan_json(change("thing.capped", "update", {"days": 30}, {"days": 90}))
CLEAN = plan_json()
MODES = [
    {"is_destroy": True},
    {"refresh_only": True},
    {"target_addrs": ["thing.capped"]},
    {"replace_addrs": ["thing.capped"]},
    {"refresh": False},
    {"invoke_action_addrs": ["action.thing.go"]},
]


def drifted(days=30):
    planned = change("thing.capped", "update", {"days": days}, {"days": 90})
    return plan_json(planned, resource_drift=[change("thing.capped", "update", {"days": 90}, {"days": days})])


@pytest.fixture
def source():
    return version(FILES, A)


def test_an_apply_resolves_what_it_applied_and_the_next_plan_proves_what_came_back(poller, prod, source):
    run = prod.plan(CAPPED, source)
    assert poller.scan().verdicts == {"thing.capped": "pending"}
    prod.apply(run)
    assert poller.scan().verdicts == {}
    prod.wait(days=3)
    prod.plan(CAPPED, version(FILES, B))
    assert poller.scan().verdicts == {"thing.capped": "phantom"}
    assert [(run.after_apply, run.commit) for run in poller.runs] == [(False, A), (True, B)]


def test_a_new_edit_after_an_apply_is_a_new_pending_change(poller, prod):
    for number, commit in enumerate((A, B, "c" * 40)):
        edit = change("thing.capped", "update", {"days": number}, {"days": number + 1})
        run = prod.plan(plan_json(edit), version({"main.tf": f"# {number}"}, commit))
        assert poller.scan().verdicts == {"thing.capped": "pending"}
        assert poller.recorder.findings()["thing.capped"].first_seen == poller.runs[-1].at
        prod.apply(run)


def test_a_cosmetic_edit_after_an_apply_is_pending_too(poller, prod, source):
    prod.apply(prod.plan(CAPPED, source))
    edit = change("thing.policy", "update", {"text": '{"a":1}'}, {"text": '{"a": 1}'})
    prod.plan(plan_json(edit), version({"main.tf": "# edited"}, B))
    assert poller.scan().verdicts == {"thing.policy": "pending"}


@pytest.mark.parametrize("ending", [("applying", "errored"), ("applying", "canceled"), ("discarded",)])
def test_a_run_that_did_not_end_as_applied_is_no_apply(poller, prod, source, ending):
    for _ in range(3):
        prod.move(prod.plan(CAPPED, source), *ending)
    assert poller.scan().verdicts == {"thing.capped": "pending"}
    assert not any(run.after_apply for run in poller.runs)


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_a_run_in_another_mode_opens_resolves_and_proves_nothing(poller, prod, source, mode):
    prod.move(prod.plan(CAPPED, source), "discarded")
    prod.apply(prod.plan(plan_json(change("thing.other", "delete")), source, **mode))
    assert poller.scan().verdicts == {"thing.capped": "pending"}
    assert (poller.runs[-1].partial, poller.runs[-1].counts) == (True, {"delete": 1})
    for number in range(2):
        prod.apply(prod.plan(CAPPED, source, **mode))
        touched = change("thing.capped", "update", {"days": 30, "etag": number}, {"days": 90, "etag": number})
        prod.move(prod.plan(plan_json(touched), source), "discarded")
    assert poller.scan().verdicts == {"thing.capped": "pending"}


def test_an_apply_proves_nothing_once_another_kind_has_followed_it(poller, prod, source):
    prod.apply(prod.plan(CAPPED, source))
    prod.apply(prod.plan(CLEAN, source, refresh_only=True))
    prod.plan(CAPPED, source)
    assert poller.scan().verdicts == {"thing.capped": "pending"}


@pytest.mark.parametrize("polls_between", [True, False])
def test_a_change_that_a_rollback_of_the_state_brings_back_is_pending(poller, prod, source, polls_between):
    prod.apply(prod.plan(CAPPED, source))
    if polls_between:
        poller.scan()
    prod.store(b"{}")
    run = prod.plan(CAPPED, source)
    assert poller.scan().verdicts == {"thing.capped": "pending"}
    assert "The state was written again" in poller.runs[-1].warnings[0]
    prod.apply(run)
    prod.plan(CAPPED, source)
    for _ in range(30):  # What comes after the plan does not matter, and may fill a page.
        prod.store(b"{}")
    assert poller.scan().verdicts == {"thing.capped": "phantom"}


def test_an_apply_proves_nothing_across_runs_that_were_missed(poller, prod, source, monkeypatch):
    monkeypatch.setattr(service, "PAGE_SIZE", 1)
    prod.apply(prod.plan(CAPPED, source))
    poller.scan()
    prod.apply(prod.plan(plan_json(change("thing.capped", "update", {"days": 90}, {"days": 30})), source))
    for _ in range(service.MAX_PAGES_OF_RUNS):
        prod.move(prod.plan(CAPPED, source), "discarded")
    assert poller.scan().verdicts == {"thing.capped": "pending"}


def test_an_apply_proves_nothing_if_the_state_is_hidden(poller, prod, source, hcp):
    hcp.interfere = lambda path: NOT_FOUND if path.endswith("/state-versions") else None
    prod.apply(prod.plan(CAPPED, source))
    prod.plan(CAPPED, source)
    assert poller.scan().verdicts == {"thing.capped": "pending"}
    assert "could not be read" in poller.runs[-1].warnings[0]


def test_a_failed_plan_keeps_the_apply_for_the_next(poller, prod, source):
    prod.apply(prod.plan(CAPPED, source))
    prod.plan(None, source)
    assert "stopped on an error" in poller.scan().scan().workspaces["prod"].error
    prod.plan(CAPPED, source)
    assert poller.scan().verdicts == {"thing.capped": "phantom"}
    assert [run.result for run in poller.runs] == ["changes", "failed", "changes"]


def test_drift_that_is_back_days_after_an_apply_may_be_a_new_edit_by_hand(poller, prod, source):
    for _ in range(4):
        prod.wait(days=2)
        prod.apply(prod.plan(drifted(), source))
    finding = poller.scan().recorder.findings()["thing.capped"]
    assert (finding.verdict, finding.drifted) == ("suspected", True)
    prod.plan(drifted(), source)
    assert poller.scan().verdicts == {"thing.capped": "phantom"}


def test_the_advice_is_to_start_a_run_and_not_to_report_the_apply(poller, prod, source, cli):
    for _ in range(2):
        prod.wait(days=2)
        prod.apply(prod.plan(drifted(), source))
    poller.scan()
    said = " ".join(cli("explain", "capped").stdout.split())
    assert "no plan came soon enough" in said
    assert "apply, then start another run on HCP Terraform at once" in said


@pytest.mark.parametrize("stored", [{"size": 1}, {"rotation_rfc3339": "2020-01-01T00:00:00Z"}], ids=str)
def test_an_object_that_is_gone_again_days_after_each_apply_is_not_proven(poller, prod, source, stored):
    gone = plan_json(change("thing.key", "create"), resource_drift=[change("thing.key", "delete", stored)])
    for _ in range(4):
        prod.wait(days=2)
        prod.apply(prod.plan(gone, source))
    assert poller.scan().verdicts == {"thing.key": "suspected"}


@pytest.mark.parametrize(("hours", "verdict"), [(0, "phantom"), (12, "suspected")])
def test_a_flip_is_proof_only_straight_after_its_applies(poller, prod, source, hours, verdict):
    for action in ("create", "delete") * 3:
        prod.wait(hours=hours)
        prod.apply(prod.plan(plan_json(change("thing.nightly[0]", action)), source))
    assert poller.scan().verdicts == {"thing.nightly[0]": verdict}


def test_an_apply_days_ago_does_not_hide_an_edit_by_hand_of_a_proven_value(poller, prod, source):
    for days in (0, 0, 2):
        prod.wait(days=days)
        prod.apply(prod.plan(drifted(), source))
    assert poller.scan().verdicts == {"thing.capped": "phantom"}
    prod.wait(days=2)
    prod.plan(drifted(7), source)
    finding = poller.scan().recorder.findings()["thing.capped"]
    assert (finding.verdict, finding.drifted) == ("suspected", True)


def test_a_cosmetic_edit_in_a_downloaded_module_is_pending(poller, prod, source):
    for old, new in (("one", "two"), ("two", "TWO")):
        run = prod.plan(plan_json(change("module.m.thing.a", "update", {"name": old}, {"name": new})), source)
        assert poller.scan().verdicts == {"module.m.thing.a": "pending"}
        prod.apply(run)


def test_drift_that_is_back_at_once_is_proven(poller, prod, source):
    prod.apply(prod.plan(drifted(), source))
    prod.plan(drifted(), source)
    assert poller.scan().verdicts == {"thing.capped": "phantom"}


@pytest.mark.parametrize(
    ("uploaded", "attributes"),
    [
        ({}, {"plan_only": True}),
        ({"speculative": True}, {}),
        ({"pull_request": True}, {}),
        ({"provisional": True}, {"save_plan": True}),
        ({}, {"source": "terraform+cloud"}),
    ],
    ids=str,
)
def test_code_that_may_never_be_merged_is_not_read(poller, prod, source, uploaded, attributes):
    prod.move(prod.plan(CAPPED, source), "discarded")
    run = prod.queue(version(FILES, B, **uploaded))
    run.attributes |= {name.replace("_", "-"): value for name, value in attributes.items()}
    prod.plan(plan_json(STAMP), run=run)
    assert poller.scan().verdicts == {"thing.capped": "pending"}
    assert len(poller.runs) == 1


def test_a_saved_plan_counts_from_when_it_is_applied(poller, prod, source):
    saved = prod.plan(CAPPED, version(FILES, B), save_plan=True, status="planned_and_saved")
    prod.plan(CLEAN, source, status="planned_and_finished")
    poller.scan()
    prod.apply(saved)
    prod.plan(CAPPED, version(FILES, B))
    assert poller.scan().verdicts == {"thing.capped": "phantom"}
    assert [run.commit for run in poller.runs] == [A, B, B]


def test_an_assessment_shows_drift_and_proves_what_survived(poller, prod, source, hcp):
    prod.apply(prod.plan(CAPPED, source))
    prod.assess(plan_json(STAMP, change("thing.capped", "update", {"days": 30}, {"days": 90})))
    assert poller.scan().scan().verdicts == {"thing.capped": "phantom", "thing.stamp": "phantom"}
    assert [(run.commit, run.after_apply) for run in poller.runs] == [(A, False), (A, True)]
    assert poller.runs[-1].url == f"https://{hcp.hostname}/app/acme/workspaces/prod/health/drift"
    prod.assess(drifted(7))
    assert poller.scan().recorder.findings()["thing.capped"].drifted
    prod.assess(None)
    assert poller.scan().workspaces["prod"].error == "The health assessment failed"


def test_an_assessment_does_not_overtake_a_plan_that_began_before_it(poller, prod, source):
    prod.apply(prod.plan(CLEAN, source))
    run = prod.move(prod.queue(source), "planning")
    prod.assess(CAPPED)
    assert len(poller.scan().runs) == 1
    prod.move(run, "planned")
    run.related["plan"].attributes["status"], run.download = "finished", CAPPED
    assert [each.url.rpartition("/")[2] for each in poller.scan().runs] == [prod.runs[0].id, run.id, "drift"]


def test_an_assessment_of_unknown_source_resolves_nothing(poller, prod, source):
    prod.apply(prod.plan(CLEAN, source))
    waiting = prod.plan(CAPPED, version(FILES, B))
    prod.assess(CLEAN)
    assert poller.scan().verdicts == {"thing.capped": "pending"}
    assert "source cannot be told" in poller.runs[-1].warnings[0]
    prod.apply(waiting)
    assert poller.scan().verdicts == {}


def test_a_workspace_that_was_destroyed_has_not_lost_its_state(poller, prod, source):
    prod.apply(prod.plan(CAPPED, source))
    prod.apply(prod.plan(plan_json(change("thing.capped", "delete")), source, is_destroy=True))
    prod.plan(plan_json(change("thing.capped", "create")), source)
    assert poller.scan().verdicts == {"thing.capped": "pending"}
    assert poller.workspaces["prod"].error is None
