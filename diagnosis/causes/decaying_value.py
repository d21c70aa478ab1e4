"""The remote value moves by itself as time passes."""

import re

from tfwatch.diagnosis.blame import Whole
from tfwatch.diagnosis.case import Case, Sign
from tfwatch.diagnosis.comparison import is_number, moment
from tfwatch.diagnosis.replans import fell_when_replanned

_EXPIRY = re.compile(r"expir|rotation|renew|not_after|valid(ity)?_(end|until|to)|end_(date|time)")


def counts_down(case: Case) -> Sign | None:
    before, after = case.value.before, case.value.after
    below_target = is_number(before) and is_number(after) and before < after
    if case.track.drifted and case.track.moved and below_target:
        return Sign(
            "is below its target and keeps moving with no apply",
            "Fix: the API counts this value down, so add it to ignore_changes and renew on a schedule.",
        )
    return None


def expired(case: Case) -> str | None:
    """Gone with an expiry in the past, or replaced because the provider says that renewal is due."""
    value = case.value
    stored = case.context.stored(case.change)
    if value.whole is Whole.GONE and isinstance(stored, dict):
        ends = (moment(stored[name]) for name in stored if _EXPIRY.search(name))
        return "has expired" if any(end and end <= case.context.now for end in ends) else None
    forced_by_the_provider = value.computed and value.path and case.change.replace_paths
    if forced_by_the_provider and _EXPIRY.search(str(value.path[0])):
        return "is the provider's way to say that renewal is due"
    return None


def always_expired(case: Case) -> Sign | None:
    evidence = expired(case) if case.unexplained else None
    return Sign(f"{evidence}, and no plan has seen it fresh") if evidence else None


SIGNS = (counts_down, always_expired, fell_when_replanned)
