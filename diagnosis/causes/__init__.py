"""A module for each cause that has rules of its own. Each lists its signs in `SIGNS`."""

from collections.abc import Callable, Mapping, Sequence

from tfwatch.diagnosis.case import Case, Reason, Sign
from tfwatch.diagnosis.causes import (
    contested,
    decaying_value,
    deferred_read,
    equivalent_value,
    not_persisted,
    volatile_value,
)
from tfwatch.diagnosis.model import Cause, Verdict

SIGNS: Mapping[Cause, Sequence[Callable[[Case], Sign | None]]] = {
    Cause.DEFERRED_READ: deferred_read.SIGNS,
    Cause.VOLATILE_VALUE: volatile_value.SIGNS,
    Cause.CONTESTED: contested.SIGNS,
    Cause.DECAYING_VALUE: decaying_value.SIGNS,
    Cause.EQUIVALENT_VALUE: equivalent_value.SIGNS,
    Cause.NOT_PERSISTED: not_persisted.SIGNS,
}


def best_sign(case: Case) -> Reason | None:
    """The first that is half a proof names the cause, or else the first of the others."""
    weaker = None
    for cause, rules in SIGNS.items():
        for rule in rules:
            if sign := rule(case):
                reason = Reason(Verdict.SUSPECTED, cause, (sign.evidence,), sign=sign)
                if sign.half_proof:
                    return reason
                weaker = weaker or reason
    return weaker
