"""Streaks, moves, memory, onset and size."""

import json

import pytest

from tests.diagnosis.support import Watcher, answer, block, replace, update
from tests.plans.support import UNKNOWN, entry, on_old_engine, snapshot
from tfwatch.diagnosis.advice import advice, headline
from tfwatch.diagnosis.diagnose import Memory
from tfwatch.diagnosis.model import Key
from tfwatch.plans.capture import Capture, Commit
from tfwatch.plans.model import Plan


def test_a_new_action_restarts_the_streak_within_the_same_finding():
    watcher = Watcher()
    assert watcher.see(update(1, 2), times=3).streak == 3
    assert watcher.see(replace(1, 2)).streak == 1
    assert watcher.report.findings[Key("thing.a")].was == Key("thing.a")


def test_a_finding_follows_a_move_for_as_long_as_it_is_planned():
    watcher = Watcher()
    watcher.see(replace(1, 2))
    moved = replace(1, 2, address="thing.b", previous_address="thing.a")
    assert watcher.see(moved).streak == 2
    assert watcher.report.findings[Key("thing.b")].was == Key("thing.a")
    assert watcher.see(moved).streak == 3


def test_a_deposed_object_is_a_finding_of_its_own():
    watcher = Watcher()
    watcher.see(replace(1, 2), entry("thing.a", "delete", {"id": "0"}, deposed="f00d"))
    assert set(watcher.report.findings) == {Key("thing.a"), Key("thing.a", "f00d")}


def test_a_real_change_is_doubted_for_an_apply_that_it_outlived_and_never_for_repeating():
    assert Watcher().clean().edit().see(update(16, 24), times=9).verdict == "pending"
    assert Watcher().see(update(16, 24, stored=24), times=9).verdict == "drift"
    watcher = Watcher()
    assert watcher.see(update(16, 24), times=9).verdict == "pending"
    doubted = watcher.apply().see(update(16, 24))
    assert (doubted.summary, headline(doubted).split(":")[0]) == ("value 16 -> 24", "Suspected")
    assert "--after-apply" in advice(doubted)[-1]


def test_a_partial_plan_does_not_use_up_an_edit():
    watcher = Watcher().clean().edit()
    watcher.see(partial=True)
    assert watcher.see(update(1, 2)).onset[0] == "Began with an edit of the source."


def test_another_key_means_cannot_compare_and_never_changed():
    watcher = Watcher()
    watcher.see(replace("a", "A"), times=2)
    watcher.key = b"another"
    found = watcher.apply().see(replace("a", "A"))
    assert (found.streak, found.verdict, found.applies_survived, found.hazards) == (3, "suspected", 0, ())
    assert "another fingerprint key" in watcher.report.warnings[0]


def test_memory_from_a_later_release_is_read():
    watcher = Watcher()
    watcher.see(update(1, 2))
    later = {key: json.dumps(json.loads(text) | {"new": 1}) for key, text in watcher.memory.findings.items()}
    watcher.memory = Memory(watcher.memory.workspace, later)
    assert watcher.see(update(1, 2)).streak == 2


def test_memory_is_bounded_however_many_values_change():
    watcher = Watcher()
    watcher.see(entry("thing.a", "update", *({f"k{n}": side for n in range(2000)} for side in "ab")))
    assert len(watcher.memory.findings[Key("thing.a")]) < 16_000


def lock(version):
    return f'provider "registry.terraform.io/acme/thing" {{\n  version = "{version}"\n}}\n'


@pytest.mark.parametrize(
    ("now", "version", "began"),
    [
        ({"variables": {"size": "hush"}}, "1.0", "with a new value for var.size"),
        ({"terraform_version": "1.10.0"}, "1.0", "with the engine going from 1.9.0 to 1.10.0"),
        ({}, "2.0", "with acme/thing going from 1.0 to 2.0"),
        ({}, "1.0", "with no change to the source or the variables"),
    ],
)
def test_the_onset_says_what_differed_from_the_run_before(now, version, began):
    before = {"commit": Commit("77aa0120", "Start"), "variables": {"size": "small"}}
    watcher = Watcher({"main.tf": block(), ".terraform.lock.hcl": lock("1.0")})
    watcher.see(**before)
    watcher.source[".terraform.lock.hcl"] = lock(version)
    assert watcher.see(update(1, 2), times=2, **before | now).onset[0] == f"Began {began}."


def test_the_onset_names_the_commit_that_edited_the_source():
    watcher = Watcher()
    watcher.see(commit=Commit("77aa0120", "Start"))
    found = watcher.edit().see(update(1, 2), commit=Commit("9c1e7aa0", "Stamp builds"))
    assert found.onset[0] == 'Began with commit 9c1e7aa "Stamp builds".'


@pytest.mark.parametrize(("value", "edited"), [("default", False), ("given", True)])
def test_a_variable_that_a_clean_run_did_not_record_was_at_its_default(value, edited):
    watcher = Watcher()
    watcher.capture(Capture(Plan.clean("1.9.0", {}), snapshot(watcher.source), 1))
    declared = {"root_module": {"variables": {"size": {"default": "default"}}}}
    found = watcher.see(update(1, 2), variables={"size": value}, configuration=declared)
    assert ("var.size" in found.onset[0]) == edited


def test_a_real_change_that_rides_along_with_a_phantom_is_named():
    change = entry("thing.a", "update", {"at": "x", "size": 1}, {"at": UNKNOWN, "size": 2})
    found = Watcher(block("at = timestamp()\n size = 2")).see(change)
    assert (found.verdict, found.attributes) == ("phantom", ("at",))
    assert found.evidence[-1].endswith("will settle that part: size.")


def test_an_old_engine_proves_a_replacement_only_if_every_value_is_a_phantom():
    change = on_old_engine(entry("thing.a", "replace", {"at": "x", "size": 1}, {"at": UNKNOWN, "size": 2}))
    assert Watcher(block("at = timestamp()\n size = 2")).see(change).verdict == "suspected"


@pytest.mark.parametrize(("edited", "expected"), [(False, "drift"), (True, "pending")])
def test_on_an_old_engine_a_create_that_no_edit_asked_for_is_drift(edited, expected):
    watcher = Watcher().clean().edit() if edited else Watcher().clean()
    assert watcher.see(on_old_engine(entry("thing.a", "create", None, {})), times=3).verdict == expected


def test_a_default_tag_is_blamed_on_tags_all_and_traced_to_the_provider():
    source = block() + 'provider "thing" {\n default_tags {\n tags = { At = timestamp() }\n }\n}\n'
    before = {"tags": {"At": "x"}, "tags_all": {"At": "x"}}
    found = Watcher(source).see(entry("thing.a", "update", before, {"tags": {}, "tags_all": {"At": UNKNOWN}}))
    assert (found.attributes, found.summary) == (("tags_all",), "timestamp() at main.tf:6")


def test_source_that_will_not_parse_weakens_the_verdict_and_says_so():
    watcher = Watcher(block("value = timestamp("))
    assert answer(watcher.see(replace("x", UNKNOWN))) == "suspected volatile_value"
    assert "main.tf" in watcher.report.warnings[0]


def test_a_long_cascade_across_many_files_folds_under_one_root():
    files = {
        f"f{n}.tf": block(f"value = thing.r{n - 1}.id" if n else "value = uuid()", f"r{n}")
        for n in range(1200)
    }
    findings = Watcher(files).all(
        *(replace("x", UNKNOWN, address=f"thing.r{n}") for n in reversed(range(1200)))
    )
    assert {(found.verdict, found.root) for found in findings.values()} == {
        ("phantom", None),
        ("phantom", "thing.r0"),
    }
