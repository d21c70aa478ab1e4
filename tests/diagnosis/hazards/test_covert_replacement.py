import pytest

from tests.diagnosis.support import Watcher, update
from tests.plans.support import entry


def applied(new_id):
    return entry("thing.a", "no-op", {"id": new_id, "value": "new"})


@pytest.mark.parametrize(
    ("old_id", "new_id", "edited", "raised"),
    [
        ("c-1", "c-2", False, True),
        ("c-1", "c-1", False, False),
        ("c-1", "c-2", True, False),
        ("z/old", "z/new", False, False),
    ],
)
def test_it_is_raised_when_an_update_leaves_a_new_id(old_id, new_id, edited, raised):
    watcher = Watcher()
    watcher.see(update("old", "new", id=old_id))
    if edited:
        watcher.edit()
    assert (watcher.apply().see(applied(new_id)) is not None) == raised


@pytest.mark.parametrize(("old_id", "raised"), [("c-8f30a", True), ("c-30", False)])
def test_a_short_value_is_in_the_id_only_as_a_whole_part(old_id, raised):
    watcher = Watcher()
    watcher.see(update("30", "new", id=old_id))
    assert (watcher.apply().see(applied("c-2")) is not None) == raised


def test_it_stays_until_the_state_is_next_written():
    watcher = Watcher()
    watcher.see(update("old", "new", id="c-1"))
    found = watcher.apply().see(applied("c-2"), times=3)
    assert (found.action, found.verdict, found.hazards) == (None, None, ("covert_replacement",))
    assert watcher.apply().see(applied("c-2")) is None
