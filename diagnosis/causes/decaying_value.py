"""The remote value moves by itself as time passes."""

import re

from tfwatch.diagnosis.blame import Whole
from tfwatch.diagnosis.case import Case
from tfwatch.diagnosis.comparison import moment

_EXPIRY = re.compile(r"expir|rotation|renew|not_after|valid(ity)?_(end|until|to)|end_(date|time)")


def counts_down(case: Case) -> str | None:
    before, after = case.value.before, case.value.after
    below = isinstance(before, int | float) and isinstance(after, int | float) and before < after
    if case.track.drifted and case.track.moved and below and not isinstance(after, bool):
        return "is below its target and keeps moving with no apply"
    return None


def expired(case: Case) -> str | None:
    """Gone with an expiry in the past, or replaced because the provider says that renewal is due."""
    value = case.value
    stored = case.context.stored(case.change)
    if value.whole is Whole.GONE and isinstance(stored, dict):
        ends = (moment(stored[name]) for name in stored if _EXPIRY.search(name))
        return "has expired" if any(end and end <= case.context.now for end in ends) else None
    due = value.computed and value.path and _EXPIRY.search(str(value.path[0])) and case.change.replace_paths
    return "is the provider's way to say that renewal is due" if due else None


def always_expired(case: Case) -> str | None:
    evidence = expired(case) if case.unexplained else None
    return evidence and f"{evidence}, and no plan has seen it fresh"


SIGNS = (counts_down, always_expired)
