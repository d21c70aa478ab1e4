"""What an entry can ask of a value's two sides: `before` is what the API returned, `after` what is set."""

import re
from collections.abc import Callable
from enum import StrEnum

from tfwatch.diagnosis.comparison import document, encoded, includes, likeness, without_noise
from tfwatch.plans.values import Value


class Condition(StrEnum):
    DIFFERS = "differs"
    UNKNOWN = "unknown"
    EQUIVALENT = "equivalent"
    LETTER_CASE = "letter_case"
    EXTRA = "extra"
    HIGHER = "higher"

    def holds(self, before: Value, after: Value, *, unknown: bool) -> bool:
        if self is Condition.UNKNOWN:
            return unknown
        return not unknown and _TESTS[self](before, after)


def text(value: Value) -> str:
    """Text as it is, nothing for an empty value, and compact JSON with sorted keys for the rest."""
    value = _content(value)
    return "" if value is None else value if isinstance(value, str) else encoded(value).decode()


def reads(form: str | None, value: Value) -> bool:
    return form is None or re.fullmatch(form, text(value), re.DOTALL) is not None


def same_apart_from(form: str, before: Value, after: Value) -> bool:
    """A list counts as a set, whose order in a plan may rest on the very part that is taken out."""

    def rest(side: Value) -> list[str]:
        members = side if isinstance(side, list) else [side]
        return sorted(re.sub(form, "", text(member)) for member in members)

    return rest(before) == rest(after)


def _content(value: Value) -> Value:
    parsed = document(value) if isinstance(value, str) else None
    return without_noise(value if parsed is None else parsed)


def _has_extra(before: Value, after: Value) -> bool:
    whole, part = _content(before), _content(after)
    if isinstance(whole, list) and isinstance(part, list | None):
        return set(map(encoded, whole)) > set(map(encoded, part or ()))
    return whole != part and includes(whole, part)


def _numbers(value: Value) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,18}", text(value))]


_TESTS: dict[Condition, Callable[[Value, Value], bool]] = {
    Condition.DIFFERS: lambda before, after: True,
    Condition.EQUIVALENT: lambda before, after: likeness(before, after) is not None,
    Condition.LETTER_CASE: lambda before, after: text(before).casefold() == text(after).casefold(),
    Condition.EXTRA: _has_extra,
    Condition.HIGHER: lambda before, after: _numbers(before) > _numbers(after),
}
