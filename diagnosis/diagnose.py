"""This plan, and what is remembered of earlier ones, to findings."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from tfwatch.config.lists import in_a_line
from tfwatch.diagnosis import drifts
from tfwatch.diagnosis.context import Memory as Memory
from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.evidence import Evidence, Questions
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.diagnosis.memory import WorkspaceMemory, dump
from tfwatch.diagnosis.model import Key
from tfwatch.diagnosis.model import Outcome as Outcome
from tfwatch.plans.capture import Capture

_MAX_NAMED = 3
_NEW_KEY = (
    "Earlier plans were remembered under another fingerprint key, so their values cannot be compared. "
    "Streaks go on; proofs that rest on an apply start again."
)


@dataclass(frozen=True)
class Report:
    workspace_memory: str
    findings: Mapping[Key, Outcome]
    warnings: tuple[str, ...]
    questions: Questions = field(default_factory=Questions)


def diagnose(
    capture: Capture,
    memory: Memory,
    *,
    at: datetime,
    fingerprinter: Fingerprinter,
    recurrence: int = 3,
    after_apply: bool = False,
    applied_commit: str | None = None,
    last_plan_applied_at: datetime | None = None,
    exclusive: bool = False,
    partial: bool = False,
    show_values: bool = False,
    computed_inputs: bool = False,
    evidence: Evidence | None = None,
    answer: Callable[[Questions], Evidence | None] | None = None,
) -> Report:
    """Open findings that no outcome continues have been resolved, unless the plan is partial.

    `answer` is asked what the rules want to know. If it has evidence, they judge again with that.
    """
    context = PlanContext(
        capture=capture,
        remembered=memory,
        at=at,
        fingerprint=fingerprinter,
        recurrence=recurrence,
        after_apply=after_apply,
        applied_commit=applied_commit,
        last_plan_applied_at=last_plan_applied_at,
        exclusive=exclusive,
        targeted=partial,
        computed_inputs=computed_inputs,
        evidence=evidence or Evidence(),
    )
    if not capture.plan.changes and not context.open:
        return Report(dump(_to_remember(context, drifted=[])), {}, ())
    # A clean run does without the rules and the parser.
    from tfwatch.diagnosis.judgement import judge_all
    from tfwatch.diagnosis.outcomes import began_to_drift, outcomes, questions

    judgements = judge_all(context)
    if answer and (evidence := answer(questions(context, judgements))):
        del judgements  # Or a large plan would hold both.
        context = context.given(evidence)
        judgements = judge_all(context)
    remembered, unanswered = _to_remember(context, began_to_drift(judgements)), questions(context, judgements)
    findings = outcomes(context, judgements, show_values=show_values)
    return Report(dump(remembered), findings, tuple(_warnings(context, findings)), unanswered)


def _to_remember(context: PlanContext, drifted: list[str]) -> WorkspaceMemory:
    # A partial plan may not show what an edit did, so the next full one is compared with the last full one.
    workspace = context.kept if context.partial else context.workspace
    return replace(
        workspace,
        last_apply=context.reported_apply or context.kept.last_apply,
        drifts=drifts.remember(context, drifted),
    )


def _warnings(context: PlanContext, findings: Mapping[Key, Outcome]) -> Iterator[str]:
    if any(memory.key_id != context.fingerprint.key_id for memory in context.open.values()):
        yield _NEW_KEY
    if unparsed := context.tracer.source.unparsed:
        files = in_a_line(unparsed, _MAX_NAMED)
        yield f"Could not parse all of {files}. Verdicts on what is declared there are weaker."
    if untraced := [key.address for key, outcome in findings.items() if outcome.diagnosis.untraced]:
        resources = in_a_line(untraced, _MAX_NAMED)
        yield f"The source of {resources} is too involved to follow to its end. A phantom could hide there."
