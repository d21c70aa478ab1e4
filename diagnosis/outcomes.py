"""Put each judgement together with its hazards, its words and what to remember of it."""

from collections.abc import Iterator

from tfwatch.diagnosis.context import Context, key_of
from tfwatch.diagnosis.description import describe, describe_hazard
from tfwatch.diagnosis.hazards import (
    covert_replacement,
    ignore_changes_ineffective,
    missing_cascade,
    sensitive_trigger,
)
from tfwatch.diagnosis.judgement import Judgement, judge_all
from tfwatch.diagnosis.memory import FindingMemory
from tfwatch.diagnosis.model import Diagnosis, Hazard, Key, Verdict
from tfwatch.diagnosis.onset import onset
from tfwatch.diagnosis.redaction import Redactor
from tfwatch.plans.model import Change


def outcomes(context: Context, *, show_values: bool) -> Iterator[tuple[Change, Diagnosis, FindingMemory]]:
    redactor = Redactor(context, show_values=show_values)
    judgements = judge_all(context)
    left_behind = {key_of(change): evidence for change, evidence in missing_cascade.find(context)}
    began = onset(context)
    for key, change in context.resources.items():
        judgement = judgements.get(key)
        if not (judgement or key in left_behind or context.was(change)):
            continue
        hazards = _hazards(redactor, context, change, judgement, left_behind)
        covert = Hazard.COVERT_REPLACEMENT in hazards
        if judgement:
            memory = _remember(context, judgement, began, covert=covert)
            yield change, describe(redactor, judgement, memory, hazards), memory
        elif hazards:
            memory = FindingMemory(
                context.fingerprint.key_id, context.stamp(change), state=context.state(change), covert=covert
            )
            yield change, describe_hazard(context, change, hazards), memory


def _hazards(
    redactor: Redactor,
    context: Context,
    change: Change,
    judgement: Judgement | None,
    left_behind: dict[Key, str],
) -> dict[Hazard, str]:
    values = judgement.values if judgement else []
    found = {
        Hazard.IGNORE_CHANGES_INEFFECTIVE: ignore_changes_ineffective.check(context, change, values),
        Hazard.COVERT_REPLACEMENT: covert_replacement.check(context, change),
        Hazard.MISSING_CASCADE: left_behind.get(key_of(change)),
        Hazard.SENSITIVE_TRIGGER: sensitive_trigger.check(redactor, change, values),
    }
    return {hazard: evidence for hazard, evidence in found.items() if evidence}


def _remember(
    context: Context, judgement: Judgement, began: tuple[str, ...], *, covert: bool
) -> FindingMemory:
    case = judgement.case
    change = case.change
    last = context.open[was] if (was := context.was(change)) and case.streak > 1 else FindingMemory()
    # An apply that settled the last target, with a new one set since, was not survived.
    same_change = judgement.verdict is Verdict.PHANTOM or case.track.touches > 0
    edited_anew = case.since.edited and not case.track.outlived and judgement.verdict is Verdict.PENDING
    return FindingMemory(
        key_id=context.fingerprint.key_id,
        stamp=context.stamp(change),
        action=change.action,
        streak=case.streak,
        survived=last.survived + case.since.touched if same_change else 0,
        state=context.state(change),
        id_may_change=change.action == "update"
        and covert_replacement.id_may_change(change, judgement.values),
        covert=covert,
        root=judgement.root,
        onset=began if edited_anew and case.since.settled else last.onset or began,
        values=judgement.tracks(),
    )
