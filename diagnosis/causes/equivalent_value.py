"""Both sides mean the same."""

from tfwatch.diagnosis.case import Case
from tfwatch.diagnosis.comparison import encoded, likeness


def computed_for_no_reason(case: Case) -> str | None:
    if case.unexplained and case.value.unknown and case.value.computed and case.change.action == "update":
        return "is all that the update changes: the provider sees a difference that the plan does not show"
    return None


def means_the_same(case: Case) -> str | None:
    value = case.value
    if not case.unexplained or value.unknown or encoded(value.before) == encoded(value.after):
        return None
    way = likeness(value.before, value.after)
    return way and f"differs only in {way}, which an API tends to rewrite"


SIGNS = (computed_for_no_reason, means_the_same)
