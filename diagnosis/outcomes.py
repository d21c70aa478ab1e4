"""Put each judgement together with its hazards, its words and what to remember of it."""

from tfwatch.diagnosis import drifts
from tfwatch.diagnosis.context import PlanContext, key_of
from tfwatch.diagnosis.description import describe, describe_hazard
from tfwatch.diagnosis.episodes import remember, superseding
from tfwatch.diagnosis.hazards import (
    covert_replacement,
    ignore_changes_ineffective,
    missing_cascade,
    sensitive_trigger,
)
from tfwatch.diagnosis.judgement import Judgement, judge_all
from tfwatch.diagnosis.memory import FindingMemory, dump
from tfwatch.diagnosis.model import Hazard, Key, Outcome
from tfwatch.diagnosis.onset import onset
from tfwatch.diagnosis.redaction import Redactor
from tfwatch.plans.model import Change


def outcomes(context: PlanContext, *, show_values: bool) -> tuple[dict[Key, Outcome], list[str]]:
    """The findings, and the values that began to drift in this plan."""
    redactor = Redactor(context, show_values=show_values)
    judgements = judge_all(context)
    left_behind = {key_of(change): evidence for change, evidence in missing_cascade.find(context)}
    began = onset(context)
    new_episodes = superseding(judgements)
    found = {}
    for key, change in context.resources.items():
        judgement, was = judgements.get(key), context.was(change)
        if not (judgement or key in left_behind or was):
            continue
        hazards = _hazards(redactor, context, change, judgement, left_behind)
        covert = Hazard.COVERT_REPLACEMENT in hazards
        if judgement:
            memory = remember(judgement, began, covert=covert, afresh=key in new_episodes)
            diagnosis = describe(redactor, judgement, memory, hazards)
            found[key] = Outcome(diagnosis, dump(memory), was, key in new_episodes)
        elif hazards:
            state = context.state(change)
            memory = FindingMemory(
                context.fingerprint.key_id, context.stamp(change), state=state, covert=covert
            )
            found[key] = Outcome(describe_hazard(context, change, hazards), dump(memory), was)
    cases = (case for judgement in judgements.values() for case, _ in judgement.shown)
    return found, [
        drifts.name_of(context, case.change, case.value.path) for case in cases if case.began_to_drift
    ]


def _hazards(
    redactor: Redactor,
    context: PlanContext,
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
