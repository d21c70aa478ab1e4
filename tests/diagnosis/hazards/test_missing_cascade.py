import pytest

from tests.diagnosis.support import Watcher, block, replace
from tests.plans.support import UNKNOWN, entry

BEFORE = {"id": "1", "name": "web", "image": "old", "size": "small"}
PROFILE = entry("thing.up", "replace", BEFORE, BEFORE | {"id": UNKNOWN, "image": "new"}, forces=["image"])
UNCHANGED = entry("thing.a", "no-op", {"value": "x"}, depends_on=["thing.up"])


@pytest.mark.parametrize(
    ("expression", "change", "raised"),
    [
        ("thing.up.id", UNCHANGED, True),
        ("thing.up.name", UNCHANGED, True),
        ("thing.up.image", UNCHANGED, True),
        ("thing.up.size", UNCHANGED, False),
        ('fileexists("x") ? thing.up.id : "x"', UNCHANGED, False),
        ("thing.up.name", replace("x", "x", depends_on=["thing.up"]), False),
    ],
)
def test_it_is_raised_when_a_reference_to_a_replaced_resource_is_left_unchanged(expression, change, raised):
    found = Watcher(block("", "up") + block(f"value = {expression}")).see(change, PROFILE)
    assert (found is not None and "missing_cascade" in found.hazards) == raised
