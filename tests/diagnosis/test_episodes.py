"""Drift and real changes beside a phantom, and the edits that make another finding of one."""

import pytest

from tests.diagnosis.support import Watcher, block, replace, update
from tests.plans.support import UNKNOWN, entry
from tfwatch.diagnosis.advice import advice
from tfwatch.plans.capture import Commit

STAMPED = block("value = timestamp()\n size = var.size")
FOLLOWER = block("value = thing.a.id\n size = var.size", "b")


def replaced(address="thing.a", before=1, after=1, stored=None, value=UNKNOWN):
    held = {"id": "1", "value": "x", "size": before}
    more = {"stored": held | {"size": stored}} if stored else {}
    return entry(
        address, "replace", held, {"id": UNKNOWN, "value": value, "size": after}, forces=["value"], **more
    )


def superseded(watcher):
    return {key.address for key, outcome in watcher.report.findings.items() if outcome.supersedes}


def real_changes(diagnosis):
    return [(blame.path, blame.verdict) for blame in diagnosis.real_changes]


def test_an_edit_that_does_not_force_the_replacement_is_shown_and_starts_no_episode():
    watcher = Watcher(STAMPED + FOLLOWER)
    watcher.see(replaced(), replaced("thing.b"))
    found = watcher.edit().all(replaced(), replaced("thing.b", after=2))["thing.b"]
    assert (found.verdict, found.attributes, superseded(watcher)) == ("phantom", ("value",), set())
    assert real_changes(found) == [(("size",), "pending")]
    found = watcher.apply().all(replaced(), replaced("thing.b", 2, 2))["thing.b"]
    assert (real_changes(found), superseded(watcher)) == ([], set())


def test_an_argument_that_an_edit_took_out_is_real_but_one_that_the_api_filled_in_is_not():
    watcher, bare = Watcher(STAMPED), block("value = timestamp()")
    watcher.see(replaced())
    watcher.source = bare
    assert real_changes(watcher.see(replaced(after=None), times=3)) == [(("size",), "pending")]
    assert real_changes(Watcher(bare).see(replaced(after=None))) == []


@pytest.mark.parametrize(("before", "after"), [("Admin", "admin"), ("1.10", "1.1"), (["a", "b"], ["b", "a"])])
def test_an_edit_that_looks_like_a_difference_in_form_is_real_if_it_was_seen(before, after):
    watcher = Watcher(STAMPED)
    watcher.see(replaced(before=before, after=before))
    assert real_changes(watcher.edit().see(replaced(before=before, after=after), times=2)) == [
        (("size",), "pending")
    ]
    watcher = Watcher(STAMPED)
    watcher.see(replaced(before=before, after=after))
    assert real_changes(watcher.edit().see(replaced(before=before, after=after))) == []


STAMP, WEB, SSH = {"port": 1, "note": "x"}, {"port": 443, "note": ""}, {"port": 22, "note": ""}
NEW_STAMP = STAMP | {"note": UNKNOWN}
MANY = {f"k{n}": "a" for n in range(40)}


@pytest.mark.parametrize(
    ("change", "real", "drifted"),
    [
        (update(["x", "pg15"], [UNKNOWN, "pg15"]), set(), False),
        (update(["x", "pg15"], [UNKNOWN, "pg16"]), {"pending"}, False),
        (update([WEB, STAMP], [NEW_STAMP, WEB | {"note": None}]), set(), False),
        (update([WEB, STAMP], [NEW_STAMP | {"port": 2}, WEB]), {"pending"}, False),
        (update([SSH, WEB, STAMP], [NEW_STAMP, WEB], stored=[WEB, STAMP]), {"drift"}, True),
        (update(MANY | {"at": "x"}, dict.fromkeys(MANY, "b") | {"at": UNKNOWN}), {"pending"}, False),
    ],
)
def test_a_real_change_beside_an_unknown_member_is_shown(change, real, drifted):
    literals = "".join(f'{name} = "b", ' for name in MANY)
    value = (
        f"{{ {literals} at = timestamp() }}"
        if "at" in change["change"]["before"]["value"]
        else "[timestamp()]"
    )
    found = Watcher(block(f"value = {value}")).see(change)
    assert (found.verdict, {verdict for _, verdict in real_changes(found)}, found.drifted) == (
        "phantom",
        real,
        drifted,
    )


def test_moving_a_root_starts_no_episode_for_its_cascade():
    watcher = Watcher(STAMPED + FOLLOWER)
    watcher.see(replaced(), replaced("thing.b"))
    watcher.source = watcher.source.replace('"a"', '"c"').replace("thing.a", "thing.c")
    watcher.see(replaced("thing.c") | {"previous_address": "thing.a"}, replaced("thing.b"))
    assert not superseded(watcher)


def test_a_difference_in_form_or_one_that_outlives_an_apply_is_no_real_change():
    assert real_changes(Watcher(STAMPED).see(replaced(before="small", after="SMALL"))) == []
    watcher = Watcher(STAMPED)
    watcher.see(replaced(after=2))
    assert real_changes(watcher.apply().see(replaced(after=2), told=True)) == []


@pytest.mark.parametrize(("value", "verdict"), [(UNKNOWN, "phantom"), ("y", "pending")])
def test_drift_is_told_beside_the_verdict(value, verdict):
    source = STAMPED if value is UNKNOWN else block("value = var.value\n size = var.size")
    found = Watcher(source).see(replaced(before=9, stored=1, value=value))
    assert (found.verdict, found.drifted, found.outside_edits) == (verdict, True, 1)


def test_drift_under_a_waiting_edit_of_the_same_value_is_told():
    found = Watcher().see(update([80, 22], [443], stored=[80]))
    assert (found.verdict, found.drifted) == ("pending", True)


def test_a_proven_phantom_is_no_drift():
    watcher = Watcher()
    watcher.see(update(4, 2, stored=2))
    found = watcher.apply().see(update(4, 2, stored=2), told=True)
    assert (found.verdict, found.drifted) == ("phantom", False)


def test_each_edit_by_hand_is_counted_once_and_stays_drift():
    watcher = Watcher().clean()
    ports = [[443, 8080], [443, 8080], [443, 8080, 22], [443, 8080, 22]]
    found = [watcher.see(update(opened, [443], stored=[443])) for opened in ports]
    assert [(each.verdict, each.outside_edits) for each in found] == [("drift", n) for n in (1, 1, 2, 2)]


@pytest.mark.parametrize(("readings", "count"), [(range(89, 80, -1), 1), (range(91, 100), 3)])
def test_a_value_that_moves_all_the_time_stops_being_news(readings, count):
    watcher = Watcher().clean()
    assert [watcher.see(update(reading, 90, stored=90)) for reading in readings][-1].outside_edits == count


def test_a_cure_ends_the_episode_of_a_phantom_and_of_its_cascade():
    watcher = Watcher(STAMPED + FOLLOWER)
    watcher.see(replaced(), replaced("thing.b"), times=4)
    watcher.source = block('value = "v1"') + FOLLOWER
    found = watcher.see(replaced(value="v1"), replaced("thing.b"))
    assert superseded(watcher) == {"thing.a", "thing.b"}
    assert (found.verdict, found.streak, found.onset[0]) == (
        "pending",
        5,
        "Began with an edit of the source.",
    )


def test_a_phantom_on_top_of_a_waiting_edit_begins_with_its_own_commit():
    watcher = Watcher()
    watcher.see(commit=Commit("0" * 40, "Start"))
    watcher.edit().see(replace(1, 2), commit=Commit("a" * 40, "Resize"))
    watcher.source = block("value = timestamp()")
    found = watcher.see(replace(1, UNKNOWN), commit=Commit("b" * 40, "Stamp"))
    assert (superseded(watcher), found.onset[0]) == ({"thing.a"}, 'Began with commit bbbbbbb "Stamp".')


def test_a_real_replacement_that_joins_and_leaves_a_phantom_update_starts_no_episode():
    watcher, before = Watcher(STAMPED), {"value": "x", "size": 1}
    stamped = entry("thing.a", "update", before, {"value": UNKNOWN, "size": 1})
    resized = entry("thing.a", "replace", before, {"value": UNKNOWN, "size": 2}, forces=["size"])
    found = [
        (watcher.edit().see(each).verdict, superseded(watcher))
        for each in (stamped, resized, resized, stamped)
    ]
    assert found == [(verdict, set()) for verdict in ("phantom", "pending", "pending", "phantom")]


def test_new_evidence_or_a_new_target_starts_no_episode():
    watcher = Watcher()
    watcher.see(update(1, 2))
    watcher.edit().see(update(1, 3))
    assert not superseded(watcher)
    assert watcher.apply().edit().see(update(1, 3), told=True).verdict == "phantom"
    assert not superseded(watcher)


@pytest.mark.parametrize(
    ("planned", "warning"),
    [
        ([update("a", "A")], "a phantom will be proven."),
        ([replace("a", "A")], "that apply would replace this resource."),
        (
            [update("a", "A"), entry("thing.db", "delete", {"id": "2"})],
            "would replace or delete 1 other resource.",
        ),
    ],
)
def test_advice_to_apply_says_what_that_would_destroy(planned, warning):
    assert advice(Watcher().see(*planned))[-1].endswith(warning)
