import pytest

from tests.diagnosis.support import Watcher, replace, update
from tests.plans.support import entry, on_old_engine

MARKED = {"value": True}


@pytest.mark.parametrize(
    ("change", "raised"),
    [
        (replace("a", "b", sensitive=MARKED), True),
        (update("a", "b", sensitive=MARKED), False),
        (replace({"k": "a", "s": "s"}, {"k": "b", "s": "s"}, sensitive={"value": {"s": True}}), False),
        (on_old_engine(entry("thing.a", "replace", {"password": "a"}, {"password": "b"})), True),
        (on_old_engine(entry("thing.a", "replace", {"private_ip": "a"}, {"private_ip": "b"})), False),
    ],
)
def test_it_is_raised_when_a_secret_forces_a_replacement(change, raised):
    assert ("sensitive_trigger" in Watcher().see(change).hazards) == raised


@pytest.mark.parametrize(
    ("before", "words"), [("old", "has moved"), (None, "is missing from the state"), ("new", "has not moved")]
)
def test_it_names_the_attribute_and_says_whether_its_value_moved(before, words):
    found = Watcher().see(replace(before, "new", sensitive=MARKED))
    assert f"value forces the replacement, and is a sensitive value that {words}." in found.evidence
