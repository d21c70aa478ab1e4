import pytest

from tests.diagnosis.support import Watcher, answer, block, replace
from tests.plans.support import TIMESTAMP, UNKNOWN, entry

UPSTREAM = block("value = uuid()", "ghost") + block("value = 2", "real")
GHOST = replace("x", UNKNOWN, address="thing.ghost")
REAL = replace(1, 2, address="thing.real")


@pytest.mark.parametrize(
    ("expression", "verdict", "root"),
    [
        ("thing.ghost.id", "phantom", "thing.ghost"),
        ("thing.real.id", "pending", "thing.real"),
        ('"${thing.real.id}${thing.ghost.id}"', "phantom", "thing.ghost"),
        ('fileexists("x") ? thing.ghost.id : "x"', "phantom", "thing.ghost"),
        ('fileexists("x") ? thing.ghost.id : null', "suspected", "thing.ghost"),
        ('fileexists("x") ? thing.ghost.id : thing.real.id', "suspected", "thing.ghost"),
        ('fileexists("x") ? uuid() : thing.real.id', "suspected", "thing.real"),
    ],
)
def test_an_unknown_value_takes_the_verdict_of_what_must_reach_it(expression, verdict, root):
    found = Watcher(UPSTREAM + block(f"value = {expression}")).see(replace("x", UNKNOWN), GHOST, REAL)
    assert (answer(found), found.root) == (f"{verdict} cascade", root)


@pytest.mark.parametrize(
    ("trigger", "verdict"), [("thing.ghost", "phantom"), ("thing.ghost.name, thing.real.id", "pending")]
)
def test_replace_triggered_by_follows_only_what_changes(trigger, verdict):
    source = UPSTREAM + block(f"lifecycle {{ replace_triggered_by = [{trigger}] }}")
    triggered = replace(1, 1, forces=[], action_reason="replace_by_triggers")
    assert answer(Watcher(source).see(triggered, GHOST, REAL)) == f"{verdict} cascade"


def test_a_real_edit_of_a_phantom_triggers_a_real_replacement():
    source = UPSTREAM + block("lifecycle { replace_triggered_by = [thing.ghost.size] }")
    sides = {"value": "x", "size": 1}, {"value": UNKNOWN, "size": 2}
    edited = entry("thing.ghost", "replace", *sides, forces=["value"])
    triggered = replace(1, 1, forces=[], action_reason="replace_by_triggers")
    assert Watcher(source).see(triggered, edited).verdict == "pending"


@pytest.mark.parametrize(
    ("after", "expected"), [(TIMESTAMP, "phantom cascade"), ("2026", "pending config_change")]
)
def test_a_known_value_follows_a_phantom_only_if_it_shows_the_time_of_the_plan(after, expected):
    source = block("value = plantimestamp()", "clock") + block("value = substr(thing.clock.value, 0, var.n)")
    clock = replace("old", TIMESTAMP, address="thing.clock")
    assert answer(Watcher(source).see(replace("old", after), clock)) == expected


def test_a_computed_value_of_an_update_that_is_partly_real_is_only_suspected():
    source = block("at = timestamp()\n size = 2", "up") + block("value = thing.up.version")
    before = {"at": "x", "size": 1, "version": 1}
    mixed = entry("thing.up", "update", before, {"at": UNKNOWN, "size": 2, "version": UNKNOWN})
    assert answer(Watcher(source).see(replace(1, UNKNOWN), mixed)) == "suspected cascade"


def test_a_value_left_behind_by_a_targeted_apply_is_catching_up():
    watcher = Watcher(UPSTREAM + block("value = thing.real.id"))
    watcher.see(replace("1", UNKNOWN), REAL)
    applied = entry("thing.real", "no-op", {"id": "2", "value": 2})
    found = watcher.apply().see(replace("1", "2"), applied, times=4)
    assert (answer(found), found.root) == ("pending cascade", "thing.real")

    outlived = watcher.apply().see(replace("1", "2"), applied)
    assert (outlived.verdict, outlived.root) == ("suspected", None)


def test_without_source_the_dependencies_in_the_state_stand_in():
    found = Watcher("").see(replace("x", UNKNOWN, depends_on=["thing.real"]), REAL)
    assert (answer(found), found.root) == ("pending cascade", "thing.real")
    assert "source is missing" in found.evidence[-1]
