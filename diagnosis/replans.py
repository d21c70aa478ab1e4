"""What planning again, seconds later, shows of a value."""

import re
from itertools import pairwise

from msgspec.structs import replace

from tfwatch.diagnosis.case import Case, Reason, Sign
from tfwatch.diagnosis.comparison import is_number
from tfwatch.diagnosis.context import key_of
from tfwatch.diagnosis.evidence import REPLAN_WINDOW
from tfwatch.diagnosis.locations import call_site
from tfwatch.diagnosis.memory import Replanned, Track
from tfwatch.diagnosis.model import Cause, ProofKind, Verdict
from tfwatch.plans.tracing.flows import Kind, Origin
from tfwatch.plans.values import at

_PLANS = 3
_VARIABLE = re.compile(r"\bvar\.")


def is_worth_replanning(case: Case) -> bool:
    value = case.value
    if case.track.replanned or not value.path or value.unknown:
        return False
    if value.drifted:
        return is_number(value.before)
    return bool(_lookups(case)) or (case.context.computed_inputs and case.passes_through(_VARIABLE))


def with_replans(case: Case) -> Track:
    """The track with what this run's replans show, or else with what earlier ones did if that still holds."""
    case = case.with_track(replace(case.track, replanned=_still_holds(case)))
    if case.context.evidence.replans is None or not is_worth_replanning(case):
        return case.track
    return replace(case.track, replanned=_outcome(case))


def _still_holds(case: Case) -> Replanned | None:
    last, since = case.last, case.interval
    if last is None or last.replanned is None or not since.same_action:
        return None
    if last.target == case.track.target:
        return last.replanned if last.replanned is Replanned.FALLING else Replanned.STEADY
    edited = since.source_edited if case.context.computed_inputs else since.edited
    return None if edited or since.committed or since.upgraded else last.replanned


def _outcome(case: Case) -> Replanned:
    context, path = case.context, case.value.path
    key, replans = key_of(case.change), context.evidence.replans or ()
    plans = [
        (context.at, case.change),
        *((each.at, each.changes[key]) for each in replans if key in each.changes),
    ]
    if len(plans) < _PLANS:
        return Replanned.STEADY
    held = [value for _, change in plans if is_number(value := at(change.before, path))]
    if len(held) == len(plans) and all(later < earlier for earlier, later in pairwise(held)):
        return Replanned.FALLING
    targets = [context.fingerprint_of(at(change.after, path)) for _, change in plans]
    if len(set(targets)) < len(targets):
        return Replanned.STEADY
    first_of_the_last_three, last = plans[-_PLANS][0], plans[-1][0]
    return Replanned.VOLATILE if last - first_of_the_last_three <= REPLAN_WINDOW else Replanned.MOVING


def new_in_every_replan(case: Case) -> Reason | None:
    if case.track.replanned is not Replanned.VOLATILE:
        return None
    suspects = [*_lookups(case), *(each for each in case.value.origins if each.called_while_planning)]
    origin = suspects[0] if len({each.name for each in suspects}) == 1 else None
    name = origin and (call_site(case.context, origin) if origin.called_while_planning else origin.name)
    summary = f"{name or 'an input'} was new in three plans, seconds apart"
    evidence = "had a new target in each of three plans, seconds apart"
    return Reason(
        Verdict.PHANTOM, Cause.VOLATILE_VALUE, (evidence,), summary, origin, proof=ProofKind.REPLANNED
    )


def moved_when_replanned(case: Case) -> Sign | None:
    if case.track.replanned is not Replanned.MOVING:
        return None
    return Sign(
        "had a new target in each of three plans, which were too far apart to prove it", half_proof=False
    )


def fell_when_replanned(case: Case) -> Sign | None:
    if case.track.replanned is not Replanned.FALLING:
        return None
    return Sign("was lower in each of three plans, seconds apart", half_proof=False)


def _lookups(case: Case) -> list[Origin]:
    return [origin for origin in case.value.origins if origin.kind in (Kind.LOOKUP, Kind.INPUT)]
