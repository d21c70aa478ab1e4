import pytest

from tests.diagnosis.support import Watcher, block, replace


@pytest.mark.parametrize(
    ("ignored", "reason", "raised"),
    [
        ("all", None, True),
        ("[value]", None, True),
        ('["value"]', None, True),
        ('[value["other"]]', None, False),
        ("all", "replace_by_triggers", True),
        ("[value]", "replace_by_triggers", False),
        ("all", "replace_because_tainted", False),
    ],
)
def test_it_is_raised_when_ignore_changes_covers_all_that_is_blamed(ignored, reason, raised):
    watcher = Watcher(block(f"lifecycle {{ ignore_changes = {ignored} }}"))
    found = watcher.see(replace({"key": 1}, {"key": 2}, action_reason=reason))
    assert ("ignore_changes_ineffective" in found.hazards) == raised
