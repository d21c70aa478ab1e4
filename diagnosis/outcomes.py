"""Put each judgement together with its hazards, its words and what to remember of it."""

from collections.abc import Mapping

from msgspec.structs import replace

from tfwatch.diagnosis import drifts
from tfwatch.diagnosis.commits import began_with
from tfwatch.diagnosis.context import PlanContext, key_of
from tfwatch.diagnosis.description import describe, describe_hazard
from tfwatch.diagnosis.episodes import remember, superseding
from tfwatch.diagnosis.evidence import Questions
from tfwatch.diagnosis.hazards import (
    covert_replacement,
    ignore_changes_ineffective,
    missing_cascade,
    sensitive_trigger,
)
from tfwatch.diagnosis.judgement import JudgedValue, Judgement
from tfwatch.diagnosis.memory import FindingMemory, dump
from tfwatch.diagnosis.model import Cause, Hazard, Key, Outcome, Verdict
from tfwatch.diagnosis.onset import onset
from tfwatch.diagnosis.origins import group_key, lines_to_edit, origin_module
from tfwatch.diagnosis.redaction import Redactor
from tfwatch.diagnosis.replans import is_worth_replanning
from tfwatch.plans.model import Change


def outcomes(
    context: PlanContext, judgements: dict[Key, Judgement], *, show_values: bool
) -> dict[Key, Outcome]:
    """It empties `judgements` as it goes, so that a large plan does not hold both."""
    redactor = Redactor(context, show_values=show_values)
    left_behind = {key_of(change): evidence for change, evidence in missing_cascade.find(context)}
    new_episodes = superseding(judgements)
    roots = {each.root: judgements.get(Key(each.root)) for each in judgements.values() if each.root}
    found = {}
    for key, change in context.resources.items():
        judgement, was = judgements.pop(key, None), context.was(change)
        if not (judgement or key in left_behind or was):
            continue
        hazards = _hazards(redactor, context, change, judgement, left_behind)
        covert = Hazard.COVERT_REPLACEMENT in hazards
        if judgement:
            root = roots.get(judgement.root or "") or judgement
            edit = began_with(root.case, root.reason)
            began = onset(context, edit, history_read=root.case.track.history is not None)
            memory = remember(judgement, began, covert=covert, afresh=key in new_episodes)
            diagnosis = describe(redactor, judgement, memory, hazards, root)
            module = origin_module(context, change, diagnosis.trail)
            diagnosis = replace(diagnosis, module_source=module.source, module_version=module.version)
            to_edit = origin_module(context, change, lines_to_edit(context, diagnosis))
            group = group_key(context, to_edit, diagnosis)
            found[key] = Outcome(diagnosis, dump(memory), group, was, key in new_episodes)
        elif hazards:
            state = context.state(change)
            memory = FindingMemory(
                context.fingerprint.key_id, context.stamp(change), state=state, covert=covert
            )
            diagnosis = describe_hazard(context, change, hazards)
            group = group_key(context, origin_module(context, change, diagnosis.trail), diagnosis)
            found[key] = Outcome(diagnosis, dump(memory), group, was)
    for key, outcome in found.items():
        if followed := found.get(Key(outcome.diagnosis.root or "")):
            found[key] = replace(outcome, group=followed.group)
    return found


def began_to_drift(judgements: Mapping[Key, Judgement]) -> list[str]:
    cases = (case for judgement in judgements.values() for case, _ in judgement.shown)
    return [
        drifts.name_of(case.context, case.change, case.value.path) for case in cases if case.began_to_drift
    ]


def questions(context: PlanContext, judgements: Mapping[Key, Judgement]) -> Questions:
    history, replan = {}, []
    for key, judgement in judgements.items():
        unread = [
            each.case.value.path
            for each in judgement.answers
            if each.case.track.history is None and not (judgement.root and _follows_a_phantom(each))
        ]
        if unread and context.capture.commit and not key.deposed:
            history[key] = unread
        unproven = [
            case for case, why in judgement.answers if why.verdict is not Verdict.PHANTOM and not why.root
        ]
        if any(map(is_worth_replanning, unproven)):
            replan.append(key)
    return Questions(history, replan)


def _follows_a_phantom(judged: JudgedValue) -> bool:
    """It has its root's commit. Being unknown, it would lose its own history with the edit that frees it."""
    case, reason = judged
    return reason.cause is Cause.CASCADE and reason.verdict is Verdict.PHANTOM and case.value.unknown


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
