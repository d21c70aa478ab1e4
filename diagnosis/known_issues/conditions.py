"""What an entry can ask of a value's two sides: `before` is what the API returned, `after` what is set."""

from collections.abc import Callable
from enum import StrEnum

from tfwatch.diagnosis.comparison import likeness, without_noise
from tfwatch.plans.values import Value


class Condition(StrEnum):
    DIFFERS = "differs"
    UNKNOWN = "unknown"
    EQUIVALENT = "equivalent"
    DROPPED = "dropped"

    def holds(self, before: Value, after: Value, *, unknown: bool) -> bool:
        if unknown or self is Condition.UNKNOWN:
            return unknown and self is Condition.UNKNOWN
        return _TESTS[self](before, after)


_TESTS: dict[Condition, Callable[[Value, Value], bool]] = {
    Condition.DIFFERS: lambda before, after: True,
    Condition.EQUIVALENT: lambda before, after: likeness(before, after) is not None,
    Condition.DROPPED: lambda before, after: without_noise(before) is None,
}
