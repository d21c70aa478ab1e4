"""Both sides mean the same."""

from tfwatch.diagnosis.case import Case, Sign
from tfwatch.diagnosis.comparison import Likeness, encoded, likeness

# The others are cured by writing the value as the API does.
_REMEDIES = {
    Likeness.ORDER: "Fix: list the members in the order that the API returns, or sort them in both places.",
    Likeness.JSON_LAYOUT: "Fix: build the document with jsonencode(), in the shape that the API returns.",
    Likeness.NULL_AGAINST_EMPTY: "Fix: set it to null where the state has none, or else to an empty value.",
}


def computed_for_no_reason(case: Case) -> Sign | None:
    if case.unexplained and case.value.unknown and case.value.computed and case.change.action == "update":
        return Sign(
            "is all that the update changes: the provider sees a difference that the plan does not show"
        )
    return None


def rotates(case: Case) -> Sign | None:
    """No edit makes the old side move, so this holds however the change began."""
    if case.track.moved and _likeness(case) in (Likeness.ORDER, Likeness.JSON_LAYOUT):
        return Sign(
            "has the same members as its target, in an order that changes from plan to plan",
            "Fix: no order that you write will last. Use an argument that is a set, or else ignore_changes.",
        )
    return None


def means_the_same(case: Case) -> Sign | None:
    way = _likeness(case) if case.unexplained else None
    return Sign(f"differs only in {way}, which an API tends to rewrite", _REMEDIES.get(way)) if way else None


def _likeness(case: Case) -> Likeness | None:
    value = case.value
    if value.unknown or encoded(value.before) == encoded(value.after):
        return None
    return likeness(value.before, value.after)


SIGNS = (computed_for_no_reason, rotates, means_the_same)
