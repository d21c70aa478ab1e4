"""Put each judgement together with its hazards, its words and what to remember of it."""

from collections.abc import Iterator

from tfwatch.diagnosis.context import Run, key_of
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
from tfwatch.diagnosis.redaction import Wording
from tfwatch.plans.model import Change


def outcomes(run: Run, *, show_values: bool) -> Iterator[tuple[Change, Diagnosis, FindingMemory]]:
    wording = Wording(run, show_values=show_values)
    judgements = judge_all(run)
    left_behind = {key_of(change): evidence for change, evidence in missing_cascade.find(run)}
    began = onset(run)
    for key, change in run.resources.items():
        judgement = judgements.get(key)
        if not (judgement or key in left_behind or run.was(change)):
            continue
        hazards = _hazards(wording, run, change, judgement, left_behind)
        covert = Hazard.COVERT_REPLACEMENT in hazards
        if judgement:
            memory = _remember(run, judgement, began, covert=covert)
            yield change, describe(wording, judgement, memory, hazards), memory
        elif hazards:
            memory = FindingMemory(
                run.fingerprint.key_id, run.stamp(change), state=run.state(change), covert=covert
            )
            yield change, describe_hazard(run, change, hazards), memory


def _hazards(
    wording: Wording, run: Run, change: Change, judgement: Judgement | None, left_behind: dict[Key, str]
) -> dict[Hazard, str]:
    values = judgement.values if judgement else []
    found = {
        Hazard.IGNORE_CHANGES_INEFFECTIVE: ignore_changes_ineffective.check(run, change, values),
        Hazard.COVERT_REPLACEMENT: covert_replacement.check(run, change),
        Hazard.MISSING_CASCADE: left_behind.get(key_of(change)),
        Hazard.SENSITIVE_TRIGGER: sensitive_trigger.check(wording, change, values),
    }
    return {hazard: evidence for hazard, evidence in found.items() if evidence}


def _remember(run: Run, judgement: Judgement, began: tuple[str, ...], *, covert: bool) -> FindingMemory:
    case = judgement.case
    change = case.change
    last = run.open[was] if (was := run.was(change)) and case.streak > 1 else FindingMemory()
    # An apply that settled the last target, with a new one set since, was not survived.
    same_change = judgement.verdict is Verdict.PHANTOM or case.track.touches > 0
    edited_anew = case.since.edited and not case.track.outlived and judgement.verdict is Verdict.PENDING
    return FindingMemory(
        key_id=run.fingerprint.key_id,
        stamp=run.stamp(change),
        action=change.action,
        streak=case.streak,
        survived=last.survived + case.since.touched if same_change else 0,
        state=run.state(change),
        id_may_change=change.action == "update"
        and covert_replacement.id_may_change(change, judgement.values),
        covert=covert,
        root=judgement.root,
        onset=began if edited_anew and case.since.settled else last.onset or began,
        values=judgement.tracks(),
    )
