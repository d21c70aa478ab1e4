"""When an apply counts as proof, and when that proof lapses."""

import pytest

from tests.diagnosis.support import Watcher, answer, replace, update
from tests.plans.support import entry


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
    assert after_one_plan(update(1, 9)).see(update(5, 9), told=True).verdict == "pending"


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
