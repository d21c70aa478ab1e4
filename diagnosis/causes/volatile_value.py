"""The configured value is new on each plan."""

import re
from datetime import UTC, timedelta

from tfwatch.diagnosis.case import Case, Reason, Sign
from tfwatch.diagnosis.comparison import same
from tfwatch.diagnosis.locations import call_site
from tfwatch.diagnosis.model import Cause, ProofKind, Verdict
from tfwatch.diagnosis.replans import moved_when_replanned
from tfwatch.plans.tracing.flows import Kind, Origin
from tfwatch.plans.values import Value, leaves

_NEVER_REPEATS = 4
_REPORTED_FLIPS = 3
_JUST_PAST = 300  # Seconds. `init` comes between Terragrunt's inputs and the plan.
_IF_ABSENT = (
    "Fix: do not let count or for_each ask whether the object exists. Declare it outright, or import it."
)


def volatile_function(case: Case) -> Reason | None:
    for origin in case.value.origins:
        if origin.kind is Kind.FUNCTION and _reaches(case, origin):
            evidence = (f"calls {origin.name}(), which is new on every run",)
            summary = call_site(case.context, origin)
            return Reason(
                Verdict.PHANTOM,
                Cause.VOLATILE_VALUE,
                evidence,
                summary,
                origin,
                proof=ProofKind.VOLATILE_FUNCTION,
            )
    return None


def _reaches(case: Case, origin: Origin) -> bool:
    value = case.value
    if origin.unknown:
        return value.unknown and origin.must
    # A provider can hold a known value still, so it has to be seen to differ.
    differs = not value.unknown and value.after is not None and not same(value.before, value.after)
    # Whether Terragrunt's own call falls in the plan's second is luck, and would make `check` fail at random.
    return (origin.must and differs) or (origin.name == "plantimestamp" and shows_the_time(case))


def shows_the_time(case: Case) -> bool:
    """Cut down to a day or a minute it merely rolls over, so the value has to show the very second."""
    if (planned := case.context.plan.timestamp) is None:
        return False
    second = f"{planned.astimezone(UTC):%Y%m%d%H%M%S}"
    return _shows(case.value.after, second) and not _shows(case.value.before, second)


def _shows(value: Value, digits: str) -> bool:
    return digits in _digits(value)


def _digits(value: Value) -> str:
    return " ".join(re.sub(r"\D", "", str(leaf)) for leaf in leaves(value))


def shows_a_time_just_past(case: Case) -> Sign | None:
    """Terragrunt calls `timestamp()` a little before the plan. Something else may have set the variable."""
    value, planned = case.value, case.context.plan.timestamp
    calls = (each for each in value.origins if each.called_while_planning and each.name == "timestamp")
    if planned is None or (origin := next(calls, None)) is None:
        return None
    seconds = (
        f"{planned.astimezone(UTC) - timedelta(seconds=ago):%Y%m%d%H%M%S}" for ago in range(_JUST_PAST)
    )
    digits = _digits(value.after)
    if not any(second in digits and not _shows(value.before, second) for second in seconds):
        return None
    evidence = f"shows a time just before the plan, and {call_site(case.context, origin)} may reach it"
    return Sign(evidence, half_proof=False)


def never_repeats(case: Case) -> Reason | None:
    """Without the source, an edit of a local could not be told from a value that moves by itself."""
    track = case.track
    if track.new_targets >= _NEVER_REPEATS and track.touched_on_the_way and not case.value.has(Kind.UNREAD):
        evidence = f"has had a new target in {track.new_targets} plans running with no edit, across an apply"
        return Reason(Verdict.PHANTOM, Cause.VOLATILE_VALUE, (evidence,), proof=ProofKind.NEVER_REPEATS)
    return None


def flips_after_every_apply(case: Case) -> Reason | None:
    """Only a reported apply rules out that something else flipped it in between, as a nightly job might."""
    if (count := case.track.reported_flips) < _REPORTED_FLIPS:
        return None
    evidence = f"has flipped between a create and a delete straight after each of {count} applies"
    return Reason(Verdict.PHANTOM, Cause.VOLATILE_VALUE, (evidence,), sign=flips(case), proof=ProofKind.FLIPS)


def flips(case: Case) -> Sign | None:
    if not case.track.flipped:
        return None
    return Sign("is created and deleted in turn, with no edit", _IF_ABSENT, half_proof=False)


def unknown_for_no_reason(case: Case) -> Sign | None:
    value = case.value
    if not value.unknown:
        return None
    if value.computed:
        is_odd = case.unexplained and case.change.action != "update"
        return (
            Sign("is made unknown by the provider, though nothing that it depends on changes")
            if is_odd
            else None
        )
    functions = [origin.name for origin in value.origins if origin.kind is Kind.FUNCTION]
    hint = f"; {functions[0]}() may reach it" if functions else ""
    return Sign(f"is unknown until the apply, though nothing that it depends on changes{hint}")


def keeps_moving(case: Case) -> Sign | None:
    count = case.track.new_targets
    return Sign(f"has had a new target in {count} plans running, with no edit") if count >= 2 else None


SIGNS = (unknown_for_no_reason, keeps_moving, flips, moved_when_replanned, shows_a_time_just_past)
