"""A judgement in the words that people read."""

from collections.abc import Iterator, Mapping

from tfwatch.diagnosis.blame import Whole
from tfwatch.diagnosis.case import Case, Reason
from tfwatch.diagnosis.context import Context
from tfwatch.diagnosis.judgement import Judgement
from tfwatch.diagnosis.memory import FindingMemory
from tfwatch.diagnosis.model import Blame, Cause, Diagnosis, Hazard, SourceLine, Verdict
from tfwatch.diagnosis.redaction import Redactor
from tfwatch.plans.model import Change
from tfwatch.plans.tracing.flows import Kind

_MAX_EXPLAINED = 5
_GONE = {
    Cause.DECAYING_VALUE: "expired",
    Cause.CONTESTED: "deleted by something else",
    Cause.NOT_PERSISTED: "missing on every refresh",
}
_HAZARD_SUMMARIES = {
    Hazard.COVERT_REPLACEMENT: "an update made a new object",
    Hazard.MISSING_CASCADE: "refers to a resource that is being replaced",
}


def describe(
    redactor: Redactor, judgement: Judgement, memory: FindingMemory, hazards: Mapping[Hazard, str]
) -> Diagnosis:
    case, reason = judgement.case, judgement.reason
    blames = [
        Blame(
            redactor.path(case.change, each.value),
            redactor.difference(case.change, each.value),
            why.verdict,
            why.cause,
        )
        for each, why in judgement.answers
        if each.value.path
    ]
    return Diagnosis(
        action=case.change.action,
        verdict=judgement.verdict,
        cause=reason.cause,
        summary=_summary(redactor, case, reason),
        streak=memory.streak,
        applies_survived=memory.survived,
        attributes=judgement.attributes,
        blames=tuple(dict.fromkeys(blames)),
        root=judgement.root,
        hazards=tuple(hazards),
        evidence=tuple(dict.fromkeys([*_evidence(redactor, judgement), *hazards.values()])),
        trail=_trail(redactor, case, reason),
        onset=memory.onset,
        function=reason.origin.name if reason.origin and reason.origin.kind is Kind.FUNCTION else None,
        drifted=any(why.verdict is Verdict.DRIFT for _, why in judgement.answers),
    )


def describe_hazard(context: Context, change: Change, hazards: Mapping[Hazard, str]) -> Diagnosis:
    """A hazard on a resource with no planned change."""
    return Diagnosis(
        action=None,
        verdict=None,
        cause=None,
        summary="; ".join(_HAZARD_SUMMARIES[hazard] for hazard in hazards),
        hazards=tuple(hazards),
        evidence=tuple(hazards.values()),
        trail=_declaration(context, change),
    )


def _summary(redactor: Redactor, case: Case, reason: Reason) -> str:
    value = case.value
    if reason.summary:
        return reason.summary
    if value.whole is Whole.GONE and reason.cause in _GONE:
        return _GONE[reason.cause]
    difference = redactor.difference(case.change, value)
    if not value.path:
        return difference
    if case.track.new_targets >= 2:
        difference = "is new in every plan"
    return f"{redactor.name(case.change, value)}{':' * difference.startswith('a sensitive')} {difference}"


def _evidence(redactor: Redactor, judgement: Judgement) -> Iterator[str]:
    for case, reason in judgement.answers[:_MAX_EXPLAINED]:
        name = redactor.name(case.change, case.value)
        yield from (f"{name} {sentence}." for sentence in reason.evidence)
    change = judgement.case.change
    real = [
        case.value for case, reason in judgement.answers if reason.verdict in (Verdict.PENDING, Verdict.DRIFT)
    ]
    if real and judgement.verdict in (Verdict.PHANTOM, Verdict.SUSPECTED):
        names = ", ".join(dict.fromkeys(redactor.name(change, value) for value in real))
        yield f"A real change rides along, and applying will settle that part: {names}."
    if judgement.unattributed:
        yield "This engine does not say which of these values forces the replacement."
    if any(value.has(Kind.UNREAD) for value in judgement.values):
        yield "Its source is missing or could not all be followed, which weakens the verdict."


def _trail(redactor: Redactor, case: Case, reason: Reason) -> tuple[SourceLine, ...]:
    origin = reason.origin
    lines = origin.trail if origin and origin.trail else case.value.trail
    if not lines:
        return _declaration(case.context, case.change)
    volatile = origin is not None and origin.kind is Kind.FUNCTION
    notes: list[list[str]] = [[] for _ in lines]
    if origin:
        notes[0].append("new on every run" if volatile else f"from {origin.name}")
    if case.change.action == "replace":
        notes[-1].append("forces replacement")
    quoted = redactor.quote(lines, case.change, case.value, volatile=volatile)
    return tuple(
        SourceLine(line.file, line.number, code, ", ".join(note))
        for line, code, note in zip(lines, quoted, notes, strict=True)
    )


def _declaration(context: Context, change: Change) -> tuple[SourceLine, ...]:
    resource = context.tracer.source.resource(change)
    return (
        (SourceLine(*resource.block.line, f'resource "{change.type}" "{change.name}"'),) if resource else ()
    )
