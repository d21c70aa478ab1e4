import pytest

from tests.diagnosis.support import Watcher, answer, update
from tests.plans.support import entry


def file(name, content, action="no-op", **more):
    values = {"filename": "motd", "content": content, **more}
    if action == "gone":
        return entry(f"thing.{name}", "create", None, values, stored=values)
    return entry(f"thing.{name}", action, values, values)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (file("b", "theirs"), "suspected contested"),
        (file("b", "mine"), "drift external_change"),
        (file("b", "theirs", "replace"), "drift external_change"),
        (file("b", "theirs", region="elsewhere"), "drift external_change"),
    ],
)
def test_a_twin_with_other_content_is_a_rival(other, expected):
    assert answer(Watcher().clean().see(file("a", "mine", "gone"), other)) == expected


@pytest.mark.parametrize(("port", "expected"), [(9100, "suspected contested"), (22, "drift external_change")])
def test_a_resource_that_holds_what_would_be_removed_is_a_rival(port, expected):
    group = update([{"port": 443}, {"port": 9100}], [{"port": 443}], stored=[{"port": 443}], id="sg-1")
    rule = entry("rule.metrics", "no-op", {"group_id": "sg-1", "port": port})
    assert answer(Watcher().clean().see(group, rule)) == expected


@pytest.mark.parametrize(("other_id", "cause"), [("logs", "contested"), ("assets", "external_change")])
def test_objects_without_a_name_are_twins_only_under_one_id(other_id, cause):
    other = entry("thing.b", "no-op", {"id": other_id, "value": "theirs"})
    assert Watcher().clean().see(update("theirs", "mine", stored="mine", id="logs"), other).cause == cause


def test_a_resource_that_merely_shares_a_setting_is_no_rival():
    other = entry("rule.metrics", "no-op", {"group_id": "sg-1", "days": 7})
    assert Watcher().clean().see(update(7, 30, stored=30, id="sg-1"), other).verdict == "drift"


@pytest.mark.parametrize(("edited", "expected"), [(False, "phantom"), (True, "suspected")])
def test_rivals_that_take_turns_with_no_edit_are_proven(edited, expected):
    watcher = Watcher()
    watcher.see(file("a", "mine", "gone"), file("b", "theirs"))
    if edited:
        watcher.edit()
    assert watcher.see(file("b", "theirs", "gone"), file("a", "mine"), times=2).verdict == expected


def test_drift_that_returns_after_a_repair_is_new_drift():
    watcher = Watcher().clean()
    watcher.see(update("x", "mine", stored="mine"))
    assert answer(watcher.apply().clean().see(update("y", "mine", stored="mine"))) == "drift external_change"
