from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.support.plans import change
from tfwatch.watch.errors import OutOfOrderError

pytestmark = pytest.mark.both_databases

A, B = change("thing.a"), change("thing.b")


def run_count(recorder):
    return len(recorder.service.runs(None, 100, None).runs)


def test_a_change_is_recurring_at_its_third_run(recorder):
    recorder.plan(A, times=2)
    assert not recorder.findings()["thing.a"].recurring
    recorder.plan(A)
    finding = recorder.findings()["thing.a"]
    assert (finding.streak, finding.recurring, finding.attributes) == (3, True, ["size"])
    assert finding.last_seen - finding.first_seen == timedelta(hours=2)


def test_a_failed_run_neither_extends_nor_ends_a_streak(recorder):
    recorder.plan(A, times=2)
    recorder.fail()
    assert recorder.service.status().workspaces[0].result == "failed"
    assert recorder.findings()["thing.a"].streak == 2
    recorder.plan(A)
    assert recorder.findings()["thing.a"].streak == 3


def test_an_errored_plan_is_a_failed_run_and_resolves_nothing(recorder):
    recorder.plan(A)
    assert recorder.plan(keys={"errored": True}).result == "failed"
    assert "thing.a" in recorder.findings()


def test_a_new_action_restarts_the_streak_within_the_finding(recorder):
    recorder.plan(A, times=3)
    first = recorder.findings()["thing.a"]
    recorder.plan(change("thing.a", "update"))
    later = recorder.findings()["thing.a"]
    assert (later.id, later.action, later.streak) == (first.id, "update", 1)


def test_a_change_that_returns_after_a_clean_plan_is_a_new_finding(recorder):
    recorder.plan(A)
    first = recorder.findings()["thing.a"]
    assert recorder.plan().result == "clean"
    assert recorder.findings() == {}
    recorder.plan(A)
    assert recorder.findings()["thing.a"].id != first.id


@pytest.mark.parametrize("how", [{"partial": True}, {"keys": {"complete": False}}])
def test_a_partial_plan_resolves_nothing(recorder, how):
    recorder.plan(A, B)
    recorder.plan(B, **how)
    recorder.plan(A, B)
    assert {address: each.streak for address, each in recorder.findings().items()} == {
        "thing.a": 2,
        "thing.b": 3,
    }


def test_a_finding_follows_a_move(recorder):
    recorder.plan(A, times=2)
    first = recorder.findings()["thing.a"]
    recorder.plan(change("thing.b", previous_address="thing.a"), times=2)
    ((address, moved),) = recorder.findings().items()
    assert (address, moved.id, moved.streak) == ("thing.b", first.id, 4)


def test_a_deposed_object_is_a_finding_of_its_own(recorder):
    recorder.plan(A, change("thing.a", "delete", deposed="0badc0de"), times=2)
    found = {(each.deposed, each.action, each.streak) for each in recorder.service.status().findings}
    assert found == {(None, "replace", 2), ("0badc0de", "delete", 2)}


def test_state_that_has_vanished_is_a_failed_run(recorder):
    from_nothing = {"keys": {"prior_state": None}, "serial": 0}
    assert recorder.plan(change("thing.a", "create"), **from_nothing).result == "changes"
    recorder.plan(change("thing.a", "no-op"))
    assert recorder.plan(change("thing.a", "create"), **from_nothing).error_kind == "missing_state"
    assert recorder.findings() == {}


def test_no_state_after_an_apply_is_a_failed_run_and_proves_nothing(recorder):
    from_nothing = {"keys": {"prior_state": None}, "serial": 0}
    recorder.plan(change("thing.a", "create"), **from_nothing)
    assert (
        recorder.plan(change("thing.a", "create"), after_apply=True, **from_nothing).error_kind
        == "missing_state"
    )
    assert recorder.findings()["thing.a"].verdict == "pending"


def test_a_destroyed_workspace_has_not_lost_its_state(recorder):
    recorder.plan(change("thing.a", "no-op"))
    assert (
        recorder.plan(change("thing.a", "create"), keys={"prior_state": None}, serial=2).result == "changes"
    )


def test_a_boolean_in_a_replace_path_can_be_stored_and_read_back(recorder):
    odd = change("thing.a", before={"size": {"k": 1}}, after={"size": {"k": 2}})
    odd["change"]["replace_paths"] = [["size", True]]
    recorder.plan(odd, times=2)
    assert recorder.findings()["thing.a"].attributes == ["size"]


def test_a_run_older_than_the_last_is_refused(recorder):
    recorder.plan(A)
    with pytest.raises(OutOfOrderError, match="oldest first"):
        recorder.plan(at=recorder.now - timedelta(seconds=1))
    assert run_count(recorder) == 1


def test_the_same_plan_at_the_same_time_counts_once(recorder):
    at = recorder.now
    assert recorder.plan(A, at=at, digest="one").id == recorder.plan(A, at=at, digest="one").id
    recorder.plan(A, at=at, digest="another")
    assert recorder.findings()["thing.a"].streak == 2


def test_a_run_dated_by_a_wrong_clock_does_not_shut_out_the_present(recorder):
    recorder.plan(A, at=recorder.now + timedelta(days=3650))
    recorder.plan(A)
    assert recorder.findings()["thing.a"].streak == 2


def test_a_fault_halfway_leaves_nothing_of_the_run(recorder, monkeypatch):
    recorder.plan(A)
    monkeypatch.setattr("tfwatch.watch.runs.record._advance", None)
    with pytest.raises(TypeError):
        recorder.plan(B)
    assert (run_count(recorder), list(recorder.findings())) == (1, ["thing.a"])


def test_runs_recorded_at_once_are_taken_one_by_one(recorder):
    at = recorder.now
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: recorder.plan(A, at=at), range(12)))
    assert recorder.findings()["thing.a"].streak == run_count(recorder) == 12


def test_a_slow_diagnosis_stalls_no_other_run(recorder, while_diagnosing):
    with while_diagnosing(A, workspace="slow"):
        recorder.plan(B)
        assert list(recorder.findings()) == ["thing.b"]
    assert set(recorder.findings()) == {"thing.a", "thing.b"}


def test_a_run_that_was_overtaken_is_diagnosed_again(recorder, while_diagnosing):
    at = recorder.now
    with while_diagnosing(A, at=at):
        recorder.plan(A, at=at)
    (finding,) = recorder.service.status().findings
    assert (finding.id, finding.streak) == (1, 2)


def test_a_plan_that_was_overtaken_by_its_own_retry_counts_once(recorder, while_diagnosing):
    at = recorder.now
    with while_diagnosing(A, at=at, digest="one"):
        recorder.plan(A, at=at, digest="one")
    assert run_count(recorder) == 1


def test_a_run_that_was_overtaken_by_a_later_one_is_refused(recorder, while_diagnosing):
    with pytest.raises(OutOfOrderError), while_diagnosing(A):
        recorder.plan(B)
    assert list(recorder.findings()) == ["thing.b"]


def test_a_lost_key_costs_a_warning_and_no_history(recorder, home):
    recorder.plan(A, times=3)
    before = recorder.findings()["thing.a"]
    (home.root / "fingerprint.key").unlink()
    assert "key" in " ".join(recorder.plan(A).warnings)
    assert recorder.plan(A).warnings == []
    after = recorder.findings()["thing.a"]
    assert (after.id, after.streak, after.verdict) == (before.id, 5, before.verdict)
