"""A module for each cause that has rules of its own. Each lists its signs in `SIGNS`."""

from tfwatch.diagnosis.case import Case, Reason
from tfwatch.diagnosis.causes import (
    contested,
    decaying_value,
    deferred_read,
    equivalent_value,
    not_persisted,
    volatile_value,
)
from tfwatch.diagnosis.model import Cause, Verdict

# The first sign that holds names the cause.
_SIGNS = {
    Cause.DEFERRED_READ: deferred_read.SIGNS,
    Cause.VOLATILE_VALUE: volatile_value.SIGNS,
    Cause.CONTESTED: contested.SIGNS,
    Cause.DECAYING_VALUE: decaying_value.SIGNS,
    Cause.EQUIVALENT_VALUE: equivalent_value.SIGNS,
    Cause.NOT_PERSISTED: not_persisted.SIGNS,
}


def first_sign(case: Case) -> Reason | None:
    for cause, signs in _SIGNS.items():
        for sign in signs:
            if evidence := sign(case):
                return Reason(Verdict.SUSPECTED, cause, (evidence,))
    return None
