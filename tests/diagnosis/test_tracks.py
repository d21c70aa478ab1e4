"""The transitions of one value's track, as a table."""

import msgspec
import pytest

from tests.diagnosis.support import NOW
from tfwatch.diagnosis.interval import Apply, BetweenPlans, Reached
from tfwatch.diagnosis.memory import Onset, Proof, Track
from tfwatch.diagnosis.tracks import Sighting, advance

PROOF = Proof()
WRITTEN = {"apply": Apply.UNEXPLAINED, "written": True}
TOUCHED = {"apply": Apply.TOUCHED, "written": True}
WAS_CLEAN = {"last_action": None}
NEW_TARGET = {"target": "newer"}
MOVED = {"before": "other"}
COUNTED = {"outlived": True, "touches": 1, "first_touched": NOW}
FLIP = {"last_action": "create", "action": "delete"}

# Each row: the last track, what this plan shows, what happened in between, and the new track.
# Unless a row says otherwise, an update from "old" to "new" is planned again and nothing has happened.
BEGINS = {
    "in the first plan": (None, {}, {"first": True}, {"unapplied": True}),
    "with an upgrade": (None, {}, WAS_CLEAN | {"upgraded": True}, {}),
    "with an edit": (None, {}, WAS_CLEAN | {"edited": True}, {"onset": Onset.EDIT, "unapplied": True}),
    "with a new input": (None, {}, WAS_CLEAN, {"onset": Onset.EDIT}),
    "unknown, with no edit": (None, {"unknown": True}, WAS_CLEAN, {}),
    "as drift": (None, {"drifted": True}, WAS_CLEAN, {"onset": Onset.DRIFT, "drifted": True, "moves": 1}),
    "behind an applied resource": (
        None,
        {"follows": "a.b"},
        WRITTEN,
        {"onset": Onset.CATCH_UP, "follows": "a.b"},
    ),
    "with an edit and an apply": (
        None,
        {},
        WAS_CLEAN | WRITTEN | {"edited": True},
        {"onset": Onset.AROUND_AN_APPLY, "unapplied": True},
    ),
    "as the next edit in a series": (
        {},
        NEW_TARGET,
        TOUCHED | {"edited": True, "progress": Reached.ALL},
        {"onset": Onset.EDIT, "unapplied": True},
    ),
    "with its creation": (
        {},
        {"created_with": True},
        TOUCHED | {"last_action": "create"},
        {"onset": Onset.CREATION},
    ),
    "with another target": (
        {"proof": PROOF, "new_targets": 1},
        NEW_TARGET,
        {},
        {"onset": Onset.EDIT, "new_targets": 2},
    ),
    "with another target and commit": (
        {"new_targets": 1},
        NEW_TARGET,
        {"committed": True},
        {"onset": Onset.EDIT, "new_targets": 1, "unapplied": True},
    ),
    "with another target, the last one missed": (
        {"new_targets": 2},
        NEW_TARGET,
        TOUCHED,
        {"onset": Onset.AROUND_AN_APPLY, "new_targets": 3, "touched_on_the_way": True},
    ),
    "with another target, the last one reached": (
        {"new_targets": 2},
        NEW_TARGET | {"before": "new"},
        TOUCHED,
        {"onset": Onset.AROUND_AN_APPLY, "new_targets": 1},
    ),
    "with a flip": (
        {"reported_flips": 2},
        {},
        FLIP | TOUCHED,
        {"onset": Onset.AROUND_AN_APPLY, "flipped": True},
    ),
    "with a reported flip": (
        {"reported_flips": 2},
        {},
        FLIP | TOUCHED | {"reported": True},
        {"onset": Onset.AROUND_AN_APPLY, "flipped": True, "reported_flips": 3},
    ),
}
GOES_ON = {
    "unchanged": ({"proof": PROOF, "new_targets": 3}, {}, {}, {"proof": PROOF}),
    "gone, past an edit that may be its cure": (
        {"proof": PROOF, "touches": 1, "drifted": True},
        {"whole": True, "drifted": True},
        {"edited": True},
        {"drifted": True, "unapplied": True},
    ),
    "past an apply of something else": ({}, {}, WRITTEN | {"apply": Apply.ELSEWHERE}, {}),
    "past a write that nothing explains": ({}, {}, WRITTEN, {"outlived": True}),
    "past an apply of its resource": ({}, {}, TOUCHED, COUNTED),
    "past an apply of a commit that asked for it": (
        {"commits": ("b",), "unapplied": True},
        {"commit": "c", "applied_commit": "b"},
        TOUCHED,
        COUNTED | {"commits": ("b", "c"), "unapplied": True, "written_once": True},
    ),
    "past an apply of another commit": (
        {},
        {"commit": "c", "applied_commit": "a"},
        TOUCHED,
        {"commits": ("c",)},
    ),
    "past the first apply since its edit": (
        {"unapplied": True},
        {"commit": "c"},
        TOUCHED,
        {"outlived": True, "commits": ("c",), "unapplied": True, "written_once": True},
    ),
    "past a late report of that apply": (
        {"unapplied": True, "written_once": True},
        {"commit": "c"},
        {"apply": Apply.TOUCHED, "reported": True},
        {"outlived": True, "commits": ("c",), "unapplied": True, "written_once": True},
    ),
    "past the second apply since its edit": (
        {"unapplied": True, "written_once": True},
        {"commit": "c"},
        TOUCHED,
        COUNTED | {"commits": ("c",)},
    ),
    "past an unrelated edit": ({"proof": PROOF}, {}, {"edited": True}, {"proof": PROOF}),
    "unknown, past an edit": (
        {"proof": PROOF, "touches": 1},
        {"unknown": True},
        {"edited": True},
        {"unapplied": True},
    ),
    "past an upgrade": ({"proof": PROOF, "touches": 1}, {}, {"upgraded": True}, {"lapsed_by_upgrade": True}),
    "moving for the first time": ({"proof": PROOF}, MOVED, {}, {"moved": True, "moves": 1}),
    "moving as it has before": (
        {"proof": PROOF, "moved": True, "moves": 1},
        MOVED | {"moves_harmlessly": True},
        {},
        {"proof": PROOF, "moved": True, "moves": 2},
    ),
    "moving in substance": (
        {"proof": PROOF, "moved": True},
        MOVED,
        {},
        {"moved": True, "moves": 1},
    ),
    "moving beside an apply of something else": (
        {"proof": PROOF},
        MOVED,
        WRITTEN | {"apply": Apply.ELSEWHERE},
        {"moved": True, "moves": 1},
    ),
    "resting after two moves": ({"moves": 2}, {}, {}, {}),
    "resting after three moves": ({"moves": 3}, {}, {}, {"moves": 3}),
    "moved by an apply": ({}, MOVED, TOUCHED, COUNTED),
}
ROWS = {f"begins {name}": row for name, row in BEGINS.items()} | {
    f"goes on {name}": row for name, row in GOES_ON.items()
}


@pytest.mark.parametrize(("last", "seen", "between", "expected"), ROWS.values(), ids=ROWS)
def test_a_track(last, seen, between, expected):
    sighting = Sighting(**{"before": "old", "target": "new", "at": NOW} | seen)
    interval = BetweenPlans(**{"action": "update", "last_action": "update"} | between)
    track = advance(None if last is None else Track("old", "new", **last), sighting, interval)
    assert msgspec.to_builtins(track) == msgspec.to_builtins(
        Track(sighting.before, sighting.target, **expected)
    )
