"""Compare the totals that the engine printed with the changes that its plan lists."""

from collections import Counter
from collections.abc import Mapping

from tfwatch.plans.model import Plan

_TOTALS = {"add": "create", "change": "update", "remove": "delete"}


def summary_warning(plan: Plan, change_summary: Mapping[str, int]) -> str | None:
    """A replacement counts as an add and a remove. Moves, outputs and forgets are in none of the three."""
    changes = (*plan.changes, *plan.destroyed)
    listed = Counter(action for change in changes for action in change.body.actions)
    differences = [
        f"{change_summary[total]} to {total}, but the plan lists {listed[action]}"
        for total, action in _TOTALS.items()
        if change_summary.get(total, listed[action]) != listed[action]
    ]
    if not differences:
        return None
    return f"The engine's totals disagree with its plan: {'; '.join(differences)}. tfwatch goes by the list."
