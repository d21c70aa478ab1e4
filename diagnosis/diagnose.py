"""This plan, and what is remembered of earlier ones, to findings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

import msgspec

from tfwatch.diagnosis.findings import Cause, Diagnosis, Key, Verdict
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.plans.capture import Capture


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


@dataclass(frozen=True)
class Report:
    workspace_memory: str
    findings: Mapping[Key, Outcome]
    warnings: tuple[str, ...]


class _Streak(msgspec.Struct):
    action: str | None = None
    streak: int = 0


def diagnose(
    capture: Capture,
    memory: Memory,
    *,
    at: datetime,
    fingerprinter: Fingerprinter,
    recurrence: int = 3,
    after_apply: bool = False,
    partial: bool = False,
    show_values: bool = False,
) -> Report:
    findings = {}
    for change in capture.plan.changes:
        key = Key(change.address, change.deposed)
        was = next(
            (k for k in (Key(change.previous_address or "", change.deposed), key) if k in memory.findings),
            None,
        )
        last = msgspec.json.decode(memory.findings[was], type=_Streak) if was else _Streak()
        streak = last.streak + 1 if last.action == change.action else 1
        attributes = tuple(sorted({str(path[0]) for path in change.replace_paths if path}))
        diagnosis = Diagnosis(
            action=change.action,
            verdict=Verdict.SUSPECTED if streak >= recurrence else Verdict.PENDING,
            cause=Cause.CONFIG_CHANGE,
            summary=", ".join(attributes),
            streak=streak,
            attributes=attributes,
        )
        findings[key] = Outcome(diagnosis, msgspec.json.encode(_Streak(change.action, streak)).decode(), was)
    return Report("{}", findings, ())
