"""Diagnose a plan by itself, and look one apply ahead.

A create is always real, so a volatile value in a new resource shows as a phantom only once it is applied.
"""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import msgspec
from msgspec import structs

from tfwatch.diagnosis.context import key_of
from tfwatch.diagnosis.diagnose import Memory, Report, diagnose
from tfwatch.diagnosis.evidence import Evidence, HistoryReader
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.diagnosis.model import Diagnosis, GroupKey, Key, ProofKind, Verdict
from tfwatch.plans.capture import Capture
from tfwatch.plans.model import Change
from tfwatch.plans.tracing.flows import Kind
from tfwatch.plans.tracing.tracer import Tracer

_FINGERPRINTER = Fingerprinter(b"")  # Nothing is remembered, so there is nothing for a key to protect.


class Outlook(NamedTuple):
    findings: dict[Key, Diagnosis]
    warnings: tuple[str, ...]
    groups: Mapping[Key, GroupKey] = {}


def outlook(capture: Capture, at: datetime, read_history: HistoryReader | None = None) -> Outlook:
    """History only names commits here. A verdict must not depend on how much of it a clone has."""
    report = _diagnose(capture, at)
    found = _findings(report)
    groups = {key: outcome.group for key, outcome in report.findings.items()}
    tracer = Tracer(capture.snapshot, capture.plan)
    resources = tuple(_next_time(tracer, change) for change in capture.plan.resources)
    next_plan = replace(capture.plan, resources=resources)
    for key, outcome in _diagnose(replace(capture, plan=next_plan), at).findings.items():
        now, later = found.get(key), outcome.diagnosis
        if now and now.verdict is not Verdict.PHANTOM and later.proof is ProofKind.VOLATILE_FUNCTION:
            caveat = f"This {now.action} is real, but once it is applied every plan will change it again."
            said = (*later.evidence, caveat)
            found[key] = structs.replace(later, action=now.action, hazards=now.hazards, evidence=said)
            groups[key] = outcome.group
    for key in map(key_of, filter(tracer.exhausted, capture.plan.changes)):
        found[key] = structs.replace(found[key], untraced=found[key].verdict is not Verdict.PHANTOM)
    if read_history and report.questions.history:
        evidence = Evidence(history=read_history(report.questions.history))
        for key, dated in _findings(_diagnose(capture, at, evidence)).items():
            found[key] = structs.replace(
                found[key], commit=dated.commit, began_with_commit=dated.began_with_commit
            )
    return Outlook(found, report.warnings, groups)


def _diagnose(capture: Capture, at: datetime, evidence: Evidence | None = None) -> Report:
    return diagnose(capture, Memory(), at=at, fingerprinter=_FINGERPRINTER, evidence=evidence)


def _findings(report: Report) -> dict[Key, Diagnosis]:
    return {key: outcome.diagnosis for key, outcome in report.findings.items()}


def _next_time(tracer: Tracer, change: Change) -> Change:
    """A new object as the plan after the apply would see it: settled, but for what calls a function."""
    if change.action not in ("create", "replace") or not isinstance(change.after, dict):
        return change
    unknown = change.unknown if isinstance(change.unknown, dict) else {}
    unsettled = {
        name
        for name in change.after.keys() | unknown.keys()
        if any(origin.kind is Kind.FUNCTION for origin in tracer.trace(change, (name,)).origins)
    }
    if not unsettled:
        return change
    body = structs.replace(
        change.body,
        actions=("update",),
        replace_paths=(),
        before=_raw({name: value for name, value in change.after.items() if name not in unsettled}),
        after_unknown=_raw({name: mask for name, mask in unknown.items() if name in unsettled}),
    )
    return structs.replace(change, body=body, action_reason=None)


def _raw(value: object) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(value))
