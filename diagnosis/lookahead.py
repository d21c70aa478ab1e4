"""Diagnose a plan by itself, and look one apply ahead.

A create is always real, so a volatile value in a new resource shows as a phantom only once it is applied.
"""

from dataclasses import replace
from datetime import datetime

import msgspec
from msgspec.structs import replace as amend

from tfwatch.diagnosis.diagnose import Memory, diagnose
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.diagnosis.model import Cause, Diagnosis, Key, Verdict
from tfwatch.plans.capture import Capture
from tfwatch.plans.model import Change
from tfwatch.plans.tracing.flows import Kind
from tfwatch.plans.tracing.tracer import Tracer

_FINGERPRINTER = Fingerprinter(b"")  # Nothing is remembered, so there is nothing for a key to protect.


def look_ahead(capture: Capture, at: datetime) -> dict[Key, Diagnosis]:
    found = _diagnose(capture, at)
    tracer = Tracer(capture.snapshot, capture.plan)
    plan = replace(capture.plan, resources=tuple(_next_time(tracer, each) for each in capture.plan.resources))
    for key, later in _diagnose(replace(capture, plan=plan), at).items():
        now = found.get(key)
        volatile = (later.verdict, later.cause) == (Verdict.PHANTOM, Cause.VOLATILE_VALUE)
        if volatile and now and now.verdict is not Verdict.PHANTOM:
            caveat = f"This {now.action} is real, but once it is applied every plan will change it again."
            evidence = (*later.evidence, caveat)
            found[key] = amend(later, action=now.action, hazards=now.hazards, evidence=evidence)
    return found


def _diagnose(capture: Capture, at: datetime) -> dict[Key, Diagnosis]:
    report = diagnose(capture, Memory(), at=at, fingerprinter=_FINGERPRINTER)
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
    body = amend(
        change.body,
        actions=("update",),
        replace_paths=(),
        before=_raw({name: value for name, value in change.after.items() if name not in unsettled}),
        after_unknown=_raw({name: mask for name, mask in unknown.items() if name in unsettled}),
    )
    return replace(change, body=body, action_reason=None)


def _raw(value: object) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(value))
