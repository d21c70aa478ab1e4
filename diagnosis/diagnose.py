"""This plan, and what is remembered of earlier ones, to findings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from tfwatch.config.lists import in_a_line
from tfwatch.diagnosis.context import Context, key_of
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.diagnosis.memory import FindingMemory, WorkspaceMemory, dump, load
from tfwatch.diagnosis.model import Diagnosis, Key
from tfwatch.plans.capture import Capture

_NEW_KEY = (
    "Earlier plans were remembered under another fingerprint key, so their values cannot be compared. "
    "Streaks go on; proofs that rest on an apply start again."
)


@dataclass(frozen=True)
class Memory:
    """What the last report asked to have kept, as opaque JSON text. Open findings only."""

    workspace: str | None = None
    findings: Mapping[Key, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    diagnosis: Diagnosis
    memory: str
    was: Key | None  # The open finding that this continues. After a move it differs from its own key.
    supersedes: bool = False  # A new episode: `was` is resolved as it stood, and this takes over from it.


@dataclass(frozen=True)
class Report:
    workspace_memory: str
    findings: Mapping[Key, Outcome]
    warnings: tuple[str, ...]


def diagnose(
    capture: Capture,
    memory: Memory,
    *,
    at: datetime,
    fingerprinter: Fingerprinter,
    recurrence: int = 3,
    after_apply: bool = False,
    applied_commit: str | None = None,
    partial: bool = False,
    show_values: bool = False,
) -> Report:
    """Open findings that no outcome continues have been resolved, unless the plan is partial."""
    last = load(memory.workspace, WorkspaceMemory) if memory.workspace else None
    context = Context(
        capture=capture,
        now=capture.plan.timestamp or at,
        fingerprint=fingerprinter,
        recurrence=recurrence,
        after_apply=after_apply,
        applied_commit=applied_commit,
        partial=partial or not capture.plan.complete,
        last=last if last != WorkspaceMemory() else None,
        open={key: load(text, FindingMemory) for key, text in memory.findings.items()},
    )
    findings = {}
    warnings = (
        [_NEW_KEY] if any(kept.key_id != fingerprinter.key_id for kept in context.open.values()) else []
    )
    if capture.plan.changes or context.open:
        from tfwatch.diagnosis.outcomes import outcomes  # A clean run does without the rules and the parser.

        for change, diagnosis, kept in outcomes(context, show_values=show_values):
            findings[key_of(change)] = Outcome(diagnosis, dump(kept), context.was(change))
        warnings += _source_warnings(context)
    # A partial plan may not show what an edit did, so the next full one is compared with the last full one.
    workspace = (last or WorkspaceMemory()) if context.partial else context.workspace
    return Report(dump(workspace), findings, tuple(warnings))


def _source_warnings(context: Context) -> list[str]:
    unparsed = context.tracer.source.unparsed
    if not unparsed:
        return []
    return [
        f"Could not parse all of {in_a_line(unparsed, 3)}. Verdicts on what is declared there are weaker."
    ]
