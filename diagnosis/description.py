"""A judgement in the words that people read."""

from collections.abc import Iterator, Mapping

from tfwatch.config.lists import in_a_line
from tfwatch.diagnosis import drifts
from tfwatch.diagnosis.blame import Whole
from tfwatch.diagnosis.case import Case, Reason
from tfwatch.diagnosis.commits import began_with, named, remarks
from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.judgement import JudgedValue, Judgement
from tfwatch.diagnosis.locations import source_line
from tfwatch.diagnosis.memory import FindingMemory
from tfwatch.diagnosis.model import REAL, Blame, Cause, Diagnosis, Hazard, IssueReport, SourceLine, Verdict
from tfwatch.diagnosis.redaction import Redactor
from tfwatch.diagnosis.reported import known_issue
from tfwatch.plans.history import Lacking, short_commit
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
    redactor: Redactor,
    judgement: Judgement,
    memory: FindingMemory,
    hazards: Mapping[Hazard, str],
    root: Judgement,
) -> Diagnosis:
    """A cascade has the commit of its `root`. Any other finding is its own."""
    case, reason = judgement.case, judgement.reason
    context, change, origin = case.context, case.change, reason.origin
    members = {each.case.value: _members(redactor, each) for each in judgement.shown if each.case.value.path}
    blames = [
        _blame(redactor, each, members[each.case.value]) for each in judgement.shown if each.case.value.path
    ]
    issue, history = known_issue(case, reason), root.case.track.history
    return Diagnosis(
        action=change.action,
        verdict=judgement.verdict,
        cause=reason.cause,
        summary=_summary(redactor, case, reason, members.get(case.value)),
        streak=memory.streak,
        applies_survived=memory.survived,
        attributes=judgement.attributes,
        blames=tuple(dict.fromkeys(blames)),
        root=judgement.root,
        hazards=tuple(hazards),
        evidence=tuple(dict.fromkeys([*_evidence(redactor, judgement), *hazards.values()])),
        trail=_trail(redactor, case, reason),
        onset=memory.onset,
        proof=reason.proof if judgement.verdict is Verdict.PHANTOM else None,
        function=origin.name if origin and origin.kind is Kind.FUNCTION else None,
        resource_type=change.type,
        provider=change.provider_name,
        drifted=any(judged.drifted for judged in judgement.shown),
        outside_edits=memory.outside_edits,
        exclusive=judgement.case.context.exclusive,
        came_back=any(_came_back(each.case) for each in judgement.shown),
        remedy=_remedy(redactor, case, reason),
        known_issue=IssueReport(issue.cure, issue.url) if issue else None,
        commit=history.edit if history and history.lacking is not Lacking.UNCOMMITTED else None,
        began_with_commit=began_with(root.case, root.reason) is not None,
        destroys=context.destroys,
        untraced=judgement.verdict is not Verdict.PHANTOM and context.tracer.exhausted(change),
    )


def describe_hazard(context: PlanContext, change: Change, hazards: Mapping[Hazard, str]) -> Diagnosis:
    """A hazard on a resource with no planned change."""
    return Diagnosis(
        action=None,
        verdict=None,
        cause=None,
        summary="; ".join(_HAZARD_SUMMARIES[hazard] for hazard in hazards),
        hazards=tuple(hazards),
        evidence=tuple(hazards.values()),
        trail=_declaration(context, change),
        resource_type=change.type,
        provider=change.provider_name,
    )


def _members(redactor: Redactor, judged: JudgedValue) -> str | None:
    case = judged.case
    # What a rival resource has written was not done outside Terraform.
    return redactor.members(case.change, case.value, drifted=judged.drifted and not case.track.rivals)


def _blame(redactor: Redactor, judged: JudgedValue, members: str | None) -> Blame:
    (case, reason), change = judged, judged.case.change
    path, difference = redactor.path(change, case.value), members or redactor.difference(change, case.value)
    return Blame(path, difference, reason.verdict, reason.cause, judged.drifted)


def _came_back(case: Case) -> bool:
    context, path = case.context, case.value.path
    return case.began_to_drift and bool(drifts.recent(context, drifts.name_of(context, case.change, path)))


def _remedy(redactor: Redactor, case: Case, reason: Reason) -> str | None:
    if reason.sign is None:
        return None
    form = redactor.held_form(case.change, case.value) if reason.sign.cured_by_copying else None
    return f"Fix: write `{form}`, as the API does." if form else reason.sign.remedy


def _summary(redactor: Redactor, case: Case, reason: Reason, members: str | None) -> str:
    value = case.value
    if reason.summary:
        return reason.summary
    if value.whole is Whole.GONE and reason.cause in _GONE:
        return _GONE[reason.cause]
    name, difference = redactor.name(case.change, value), members or redactor.difference(case.change, value)
    if value.path and case.track.new_targets >= 2:
        return f"{name} is new in every plan"
    edit, sides = began_with(case, reason), redactor.sides(case.change, value)
    if edit and sides and reason.verdict is Verdict.SUSPECTED and reason.cause is Cause.NOT_PERSISTED:
        return f"{name} has been {sides[1]} since {short_commit(edit.id)}, and the state holds {sides[0]}"
    if not value.path:
        what = difference
    elif members or redactor.is_secret(case.change, value):
        what = f"{name}: {difference}"
    else:
        what = f"{name} {difference}"
    if edit and reason.verdict is Verdict.PENDING and not case.track.outlived:
        return (
            f"{what if members else what.removesuffix(' changed')}, edited in {named(edit)} and not applied"
        )
    return what


def _evidence(redactor: Redactor, judgement: Judgement) -> Iterator[str]:
    for case, reason in judgement.answers[:_MAX_EXPLAINED]:
        name = redactor.name(case.change, case.value)
        yield from (f"{name} {sentence}." for sentence in reason.evidence)
    change = judgement.case.change
    if judgement.verdict is not Verdict.PHANTOM and not judgement.root:
        name = redactor.name(change, judgement.case.value)
        yield from (f"{name} {sentence}." for sentence in remarks(judgement.case))
    unsaid = [*(each for each in judgement.answers if not each.case.track.drifted), *judgement.riders]
    if drifted := [redactor.name(change, each.case.value) for each in unsaid if each.drifted]:
        yield f"Also changed outside Terraform: {in_a_line(drifted, _MAX_EXPLAINED)}."
    real = [case.value for case, reason in judgement.shown if reason.verdict in REAL]
    if real and judgement.verdict not in REAL:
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
        source_line(case.context, line.file, line.number, code, ", ".join(note))
        for line, code, note in zip(lines, quoted, notes, strict=True)
    )


def _declaration(context: PlanContext, change: Change) -> tuple[SourceLine, ...]:
    if (resource := context.tracer.source.resource(change)) is None:
        return ()
    return (source_line(context, *resource.block.line, f'resource "{change.type}" "{change.name}"'),)
