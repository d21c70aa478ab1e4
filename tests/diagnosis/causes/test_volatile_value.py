import pytest

from tests.diagnosis.support import Watcher, answer, block, replace
from tests.plans.support import TIMESTAMP, UNKNOWN, entry
from tfwatch.plans.capture import Commit


@pytest.mark.parametrize(
    ("expression", "after", "expected"),
    [
        ("timestamp()", UNKNOWN, "phantom volatile_value"),
        ('bcrypt("x")', UNKNOWN, "phantom volatile_value"),
        ('fileexists("x") ? uuid() : "x"', UNKNOWN, "suspected volatile_value"),
        ("plantimestamp()", TIMESTAMP, "phantom volatile_value"),
        ('formatdate("YYYYMMDDhhmmss", plantimestamp())', "20260301093015", "phantom volatile_value"),
        ('formatdate("YYYYMMDDhhmm", plantimestamp())', "202603010930", "pending config_change"),
        ('sha1(timeadd(plantimestamp(), "24h"))', "new", "phantom volatile_value"),
        ('formatdate("DD MMM YYYY hh:mm:ss", plantimestamp())', "new", "phantom volatile_value"),
        ("formatdate(\"'since' YYYY\", plantimestamp())", "new", "pending config_change"),
        ("sha1(substr(plantimestamp(), 0, 10))", "new", "pending config_change"),
        ('timecmp(plantimestamp(), var.end) > 0 ? "a" : "b"', "a", "pending config_change"),
        ("var.release_time", TIMESTAMP, "pending config_change"),
    ],
)
def test_a_volatile_function_is_proof_only_if_it_must_reach_the_value(expression, after, expected):
    assert answer(Watcher(block(f"value = {expression}")).see(replace("old", after))) == expected


@pytest.mark.parametrize(("ignored", "expected"), [("other", "phantom"), ('value["at"]', "pending")])
def test_an_ignored_timestamp_proves_nothing(ignored, expected):
    source = block(f"value = {{ at = timestamp(), v = 2 }}\n lifecycle {{ ignore_changes = [{ignored}] }}")
    assert Watcher(source).see(replace({"at": "x", "v": 1}, {"at": UNKNOWN, "v": 2})).verdict == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('data.thing.d.found.id == "" ? timestamp() : "done"', "suspected"),
        ('!can(data.thing.d.found.key) ? timestamp() : "done"', "suspected"),
        ("coalesce(data.thing.d.found.id, uuid())", "suspected"),
        ("try(data.thing.d.found.key, uuid())", "suspected"),
        ('"${data.thing.d.found.id}${uuid()}"', "phantom"),
        ("merge(data.thing.d.found, { id = uuid() })", "phantom"),
    ],
)
def test_a_branch_that_a_data_source_picks_is_no_proof_since_the_apply_may_change_it(expression, expected):
    lookup = entry("data.thing.d", "no-op", {"found": {"id": ""}})
    assert Watcher(block(f"value = {expression}")).see(replace("old", UNKNOWN), lookup).verdict == expected


def test_a_new_object_shows_the_time_even_in_an_element_that_is_ignored():
    source = block("value = [plantimestamp(), 2]\n lifecycle { ignore_changes = [value[0]] }")
    assert Watcher(source).see(replace(["old", 1], [TIMESTAMP, 2])).verdict == "pending"


@pytest.mark.parametrize(("forces", "expected"), [("label", "phantom"), ("image", "pending")])
def test_only_the_value_that_forces_the_replacement_counts(forces, expected):
    source = block('disk { label = uuid() }\n disk { image = "new" }')
    before, after = [{"label": "x"}, {"image": "old"}], [{"label": UNKNOWN}, {"image": "new"}]
    path = ["disk", int(forces == "image"), forces]
    found = Watcher(source).see(entry("thing.a", "replace", {"disk": before}, {"disk": after}, forces=[path]))
    assert found.verdict == expected


def test_a_target_that_moves_twice_with_no_edit_is_suspected():
    watcher = Watcher().clean()
    answers = [answer(watcher.see(replace("0", target))) for target in "abc"]
    assert answers == ["pending config_change", "pending config_change", "suspected volatile_value"]


@pytest.mark.parametrize("edit", [lambda n: {"variables": {"value": n}}, lambda n: {"commit": Commit(n, "")}])
def test_a_target_that_moves_with_each_edit_or_commit_is_real(edit):
    watcher = Watcher().clean()
    assert {watcher.see(replace("0", target), **edit(target)).verdict for target in "abcde"} == {"pending"}


@pytest.mark.parametrize(("written", "expected"), [("unplanned", "phantom"), ("d", "pending")])
def test_a_value_never_repeats_only_if_the_apply_missed_its_last_target(written, expected):
    watcher = Watcher()
    for target in "abcd":
        watcher.see(replace("0", target))
    assert watcher.apply().see(replace(written, "e", id="2")).verdict == expected


FLIPS = [entry("thing.a", "create", None, {"value": 1}), entry("thing.a", "delete", {"id": "1", "value": 1})]


@pytest.mark.parametrize(
    ("reported", "expected"),
    [
        ((False,), "suspected"),
        ((True, True), "suspected"),
        ((True, True, True), "phantom"),
        ((True, True, False, True), "suspected"),
        ((False,) * 9, "suspected"),
    ],
)
def test_a_create_and_a_delete_in_turn_are_proven_by_three_reported_applies_running(reported, expected):
    watcher = Watcher()
    watcher.see(FLIPS[0])
    found = [watcher.apply().see(FLIPS[n % 2], told=told) for n, told in enumerate(reported, 1)][-1]
    assert answer(found) == f"{expected} volatile_value"


def test_a_resource_that_edits_turn_on_and_off_is_real():
    watcher = Watcher()
    assert {watcher.apply().edit().see(FLIPS[n % 2], told=True).verdict for n in range(6)} == {"pending"}
