import pytest

from tests.diagnosis.support import Watcher, answer, block, update
from tests.plans.support import entry


@pytest.mark.parametrize(
    ("readings", "expected"),
    [
        ((89, 88), "suspected decaying_value"),
        ((89, 89), "drift external_change"),
        ((91, 92), "drift external_change"),
        ((91, 92, 93), "suspected contested"),
    ],
)
def test_a_number_that_keeps_falling_below_its_target_decays(readings, expected):
    watcher = Watcher().clean()
    assert [answer(watcher.see(update(reading, 90, stored=90))) for reading in readings][-1] == expected


def rotation(due):
    return entry("thing.a", "create", None, {}, stored={"id": "1", "rotation_rfc3339": due})


@pytest.mark.parametrize(
    ("due", "expected"),
    [("2026-02-01T00:00:00Z", "suspected decaying_value"), ("2026-04-01T00:00:00Z", "drift external_change")],
)
def test_an_object_that_is_gone_has_expired_only_if_its_time_has_passed(due, expected):
    assert answer(Watcher().see(rotation(due))) == expected


RENEWAL = entry("thing.a", "replace", *[{"ready_for_renewal": True}] * 2, forces=["ready_for_renewal"])


@pytest.mark.parametrize("change", [rotation("2026-02-01T00:00:00Z"), RENEWAL])
def test_a_renewal_that_was_seen_to_fall_due_is_real(change):
    assert answer(Watcher(block()).see(change)) == "suspected decaying_value"
    assert answer(Watcher(block()).clean().see(change, times=4)) == "pending decaying_value"
