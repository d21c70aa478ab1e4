"""Both sides mean the same."""

from tfwatch.diagnosis.case import Case, Sign
from tfwatch.diagnosis.comparison import Likeness, encoded, likeness

_REMEDIES = {
    Likeness.NULL_AGAINST_EMPTY: "Fix: set it to null where the state has none, or else to an empty value.",
    Likeness.ORDER: "Fix: list the members in the order that the API returns, or sort them in both places.",
    Likeness.LETTER_CASE: "Fix: write it in the letter case that the API returns, as with lower().",
    Likeness.WHITE_SPACE: "Fix: leave out white space that the API drops, as with trimspace() or chomp().",
    Likeness.TRAILING_MARK: "Fix: end it with a dot or a slash if the API does, and otherwise without.",
    Likeness.TIME_FORMAT: "Fix: write it in the unit, the format and the time zone that the API returns.",
    Likeness.BASE64: "Fix: encode it only where the argument asks for base64. Many have a twin that does.",
    Likeness.ARN_AGAINST_ID: "Fix: refer to the other object as the API does, by its ARN or else by its id.",
    Likeness.JSON_LAYOUT: "Fix: build the document with jsonencode(), in the shape that the API returns.",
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
    if not case.unexplained or not (way := _likeness(case)):
        return None
    evidence = f"differs only in {way}, which an API tends to rewrite"
    return Sign(evidence, _REMEDIES.get(way), cured_by_copying=way is not Likeness.JSON_LAYOUT)


def _likeness(case: Case) -> Likeness | None:
    value = case.value
    if value.unknown or encoded(value.before) == encoded(value.after):
        return None
    return likeness(value.before, value.after)


SIGNS = (computed_for_no_reason, rotates, means_the_same)
