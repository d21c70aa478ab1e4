"""When an apply counts as proof, and when that proof lapses."""

import pytest

from tests.diagnosis.support import Watcher, answer, replace, update
from tests.plans.support import entry
from tfwatch.diagnosis.diagnose import Memory
from tfwatch.diagnosis.model import Key
from tfwatch.diagnosis.reset import reset, rests_on_applies
from tfwatch.plans.capture import Commit


def after_one_plan(change):
    watcher = Watcher()
    watcher.see(change)
    return watcher.apply()


def test_a_change_that_survives_an_apply_we_were_told_of_is_a_phantom():
    found = after_one_plan(update(168, 720)).see(update(168, 720), told=True)
    assert (answer(found), found.applies_survived) == ("phantom not_persisted", 1)


def test_one_unannounced_apply_is_proof_only_beside_a_sign():
    assert after_one_plan(replace("a", "A")).see(replace("a", "A", id="2")).verdict == "phantom"
    watcher = after_one_plan(replace("a", "b"))
    assert watcher.see(replace("a", "b", id="2"), times=2).verdict == "suspected"
    assert watcher.apply().see(replace("a", "b", id="3")).verdict == "phantom"


def test_a_new_serial_alone_is_no_apply():
    assert after_one_plan(replace("a", "A")).see(replace("a", "A")).verdict == "suspected"


def test_a_change_first_seen_after_the_apply_has_not_survived_it():
    assert Watcher().clean().apply().see(update(1, 2), told=True).verdict == "pending"


def test_a_value_that_is_closing_in_may_yet_settle():
    assert after_one_plan(update(1, 9)).see(update(5, 9), told=True).verdict == "suspected"


def test_an_update_that_may_have_failed_halfway_is_no_proof():
    target = {"name": "A", "size": 2}
    watcher = after_one_plan(entry("thing.a", "update", {"name": "a", "size": 1}, target))
    assert watcher.see(entry("thing.a", "update", {"name": "a", "size": 2}, target)).verdict == "suspected"


def test_drift_that_survives_is_contested():
    watcher = Watcher().clean()
    watcher.see(update(4, 2, stored=2))
    assert answer(watcher.apply().see(update(5, 2, stored=2), told=True)) == "phantom contested"


def test_a_taint_is_proven_only_when_we_were_told():
    watcher = Watcher()
    taints = [replace(1, 1, id=str(n), action_reason="replace_because_tainted") for n in range(4)]
    assert [watcher.apply().see(taint).verdict for taint in taints[:3]] == ["pending", "pending", "suspected"]
    assert answer(watcher.apply().see(taints[3], told=True)) == "phantom tainted"


@pytest.mark.parametrize(
    ("change", "more", "stands"),
    [
        (update(168, 720), {}, True),
        (update(168, 720), {"variables": {"unrelated": 1}}, True),
        (update(168, 700), {}, False),
        (replace(168, 720), {}, False),
        (update(100, 720), {}, False),
        (update(168, 720), {"terraform_version": "1.10.0"}, False),
    ],
)
def test_a_proof_stands_until_something_that_it_rests_on_changes(change, more, stands):
    watcher = after_one_plan(update(168, 720))
    watcher.see(update(168, 720), told=True)
    assert (watcher.see(change, **more).verdict == "phantom") == stands


def test_an_upgrade_that_ends_a_proof_says_so():
    watcher = after_one_plan(update(168, 720))
    watcher.see(update(168, 720), told=True)
    found = watcher.see(update(168, 720), terraform_version="1.10.0", times=2)
    assert found.verdict == "suspected"
    assert "until the engine or the provider was upgraded" in found.evidence[-1]


START, A, B, C = (Commit(letter * 40, "") for letter in "0abc")
UPGRADE = update("pg15", "pg16")


def with_two_merges():
    """A is merged and then B, which asks for the upgrade. Only then does a plan run."""
    watcher = Watcher()
    watcher.see(commit=START)
    watcher.edit().see(UPGRADE, commit=B)
    return watcher


@pytest.mark.parametrize(
    ("applied", "head", "expected"),
    [
        (A.id, B, "pending"),
        (None, B, "suspected"),
        (B.id, B, "phantom"),
        (B.id[:7], B, "phantom"),
        (B.id, C, "phantom"),
        (C.id, C, "phantom"),
    ],
)
def test_an_apply_counts_only_if_its_commit_asked_for_the_target(applied, head, expected):
    assert with_two_merges().apply().see(UPGRADE, told=True, commit=head, applied=applied).verdict == expected


def test_an_unseen_apply_of_an_earlier_commit_is_no_proof_beside_a_sign():
    watcher = Watcher()
    watcher.see(commit=START)
    watcher.edit().see(replace("a", "A"), commit=B)
    assert watcher.apply().see(replace("a", "A", id="2"), commit=B).verdict == "suspected"
    assert watcher.apply().see(replace("a", "A", id="3"), commit=B).verdict == "phantom"


@pytest.mark.parametrize("applied", [A.id, None])
def test_a_retried_report_is_the_same_apply(applied):
    assert (
        with_two_merges().apply().see(UPGRADE, told=True, commit=B, applied=applied, times=3).verdict
        != "phantom"
    )


def test_a_late_report_or_a_retry_that_drops_the_commit_is_still_the_first_apply():
    late = with_two_merges().apply()
    late.see(UPGRADE, commit=B)
    assert late.see(UPGRADE, told=True, commit=B).verdict == "suspected"
    retried = with_two_merges().apply()
    retried.see(UPGRADE, told=True, commit=B, applied=A.id)
    assert retried.see(UPGRADE, told=True, commit=B).verdict == "pending"


def test_the_applied_commit_counts_for_a_plan_that_has_none():
    assert with_two_merges().apply().see(UPGRADE, told=True, applied=A.id).verdict == "pending"


@pytest.mark.parametrize("beside_an_apply", [False, True])
def test_an_edit_by_hand_ends_the_proof_of_a_difference_in_form_every_time(beside_an_apply):
    held, asked, opened = '{"a": 1}', '{"a":1}', '{"a": "*"}'
    watcher = after_one_plan(update(held, asked))
    for edits in (1, 2):
        assert watcher.apply().see(update(held, asked), told=True).verdict == "phantom"
        found = (watcher.apply() if beside_an_apply else watcher).see(update(opened, asked, stored=held))
        assert (found.verdict, found.drifted, found.outside_edits) == ("suspected", True, edits)


def test_a_retry_does_not_prove_what_the_first_report_found():
    watcher = Watcher()
    watcher.see(commit=A)
    report = {"told": True, "commit": A, "applied": A.id}
    assert watcher.apply().see(update(1, 2), times=3, **report).verdict == "pending"
    found = watcher.apply().see(update(1, 2), times=3, **report)
    assert (found.verdict, found.applies_survived) == ("phantom", 1)


@pytest.mark.parametrize(
    ("setting", "verdicts"),
    [
        ({"apply_immediately": False}, ["pending", "pending", "suspected", "phantom"]),
        ({"apply_immediately": None}, ["pending", "pending", "suspected", "phantom"]),
        ({"parameter": [{"apply_method": "pending-reboot"}]}, ["pending", "pending", "suspected", "phantom"]),
        ({"apply_immediately": True}, ["phantom"] * 4),
    ],
)
def test_an_edit_that_the_api_may_have_queued_is_pending_for_eight_days(setting, verdicts):
    resize = entry("thing.a", "update", {"size": 20, **setting}, {"size": 80, **setting})
    watcher = after_one_plan(resize)
    plans = [(1, True), (8, True), (10, False), (11, True)]
    found = [watcher.see(resize, told=told, timestamp=f"2026-03-{day:02}T12:00:00Z") for day, told in plans]
    assert [each.verdict for each in found] == verdicts


@pytest.mark.parametrize(
    ("created_with", "after", "expected"),
    [
        ("30m", update("1800", "30m"), "phantom"),
        ("1800s", update("1800", "30m"), "suspected"),
        ("30m", update("600", "30m"), "pending"),
        ("false", update(None, "false"), "suspected"),
    ],
)
def test_the_apply_that_creates_a_resource_is_proof_only_if_both_sides_mean_the_same(
    created_with, after, expected
):
    watcher = after_one_plan(entry("thing.a", "create", None, {"value": created_with}))
    assert watcher.see(after, times=2).verdict == expected


def test_a_value_that_was_respelt_while_its_create_waited_is_not_proven_by_the_creation():
    watcher = Watcher()
    for spelling in ("1800", "30m", "30m"):
        watcher.edit().see(entry("thing.a", "create", None, {"value": spelling}))
    assert watcher.apply().see(update("1800", "30m")).verdict == "suspected"


def test_a_reset_forgets_the_proof_and_the_apply_behind_it():
    watcher, key = after_one_plan(update(168, 720)), Key("thing.a")
    proven = watcher.see(update(168, 720), told=True)
    assert rests_on_applies(watcher.memory.findings[key])
    diagnosis, memory = reset(proven, watcher.memory.findings[key])
    watcher.memory = Memory(watcher.memory.workspace, {key: memory})
    assert not rests_on_applies(memory)
    assert (diagnosis.verdict, watcher.see(update(168, 720)).verdict) == ("pending", "pending")
