"""The value follows from another resource's change, and takes that change's verdict."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct

from tfwatch.diagnosis.blame import Whole, changes_at, unknown_at
from tfwatch.diagnosis.case import Case, Reason, precedence
from tfwatch.diagnosis.causes.volatile_value import shows_the_time
from tfwatch.diagnosis.locations import call_site
from tfwatch.diagnosis.model import REAL, Cause, Verdict
from tfwatch.plans.model import Change
from tfwatch.plans.tracing.flows import Kind, Origin
from tfwatch.plans.values import ValuePath, overlap


class Upstream(Struct, frozen=True):
    """A change that has been judged, as those that depend on it see it."""

    change: Change
    verdict: Verdict
    root: str | None = None
    values: Mapping[ValuePath, Verdict] = {}
    waits_for: Origin | None = None  # For a data source that is read during the apply.


class _Link(NamedTuple):
    origin: Origin
    upstream: Upstream
    verdict: Verdict


def follows(case: Case, judged: Mapping[str, Upstream]) -> Reason | None:
    links = list(_links(case, judged))
    if not links:
        return None
    link = min(links, key=lambda link: (precedence(link.verdict), not link.origin.must))
    name = link.origin.name
    verdict = Verdict.SUSPECTED if _in_doubt(case, link, links) else link.verdict
    reads = "reads" if link.origin.must else "may read"
    if waits_for := link.upstream.waits_for:
        why = _named(case, waits_for)
        evidence = f"{reads} {name}, which is read only during the apply because of {why}"
        return Reason(verdict, Cause.DEFERRED_READ, (evidence,), f"{name} is read at apply", link.origin)
    root = link.upstream.root or name
    evidence = f"{reads} {name}, which changes too"
    if case.value.whole:
        evidence = f"has {name} in replace_triggered_by, and that changes"
    return Reason(verdict, Cause.CASCADE, (evidence,), f"follows {root}", link.origin, root)


def held_back(read: Case, judged: Mapping[str, Upstream]) -> Upstream | None:
    """A data source that is read during the apply, with the verdict of what it waits for."""
    for origin in read.value.origins:
        if origin.kind is Kind.FUNCTION and origin.must:
            return Upstream(read.change, Verdict.PHANTOM, waits_for=origin)
    reason = follows(read, judged)
    if reason is None or reason.origin is None:
        return None
    return Upstream(read.change, reason.verdict, waits_for=reason.origin)


def _named(case: Case, origin: Origin) -> str:
    return call_site(case.context, origin) if origin.kind is Kind.FUNCTION else f"the change to {origin.name}"


def _links(case: Case, judged: Mapping[str, Upstream]) -> Iterator[_Link]:
    for origin in case.value.origins:
        upstream = judged.get(origin.name) if origin.kind is Kind.RESOURCE else None
        if upstream is None:
            continue
        verdict = _verdict_at(case, upstream, origin.path)
        if case.change.mode == "data" and not origin.path:  # Any change to what it depends on holds it back.
            yield _Link(origin, upstream, upstream.verdict)
        elif _passes_on(case, origin, upstream, verdict):
            yield _Link(origin, upstream, verdict)


def _passes_on(case: Case, origin: Origin, upstream: Upstream, verdict: Verdict) -> bool:
    changes = changes_at(upstream.change, origin.path)
    if case.value.whole is Whole.TRIGGERED:
        if not origin.path or origin.unknown:
            return True
        # A known attribute can be a real edit that rides along with a phantom, and then it fires only once.
        return changes and (verdict in REAL or bool(_verdicts_over(upstream, origin.path)))
    if case.value.unknown:
        return unknown_at(case.context, origin)
    # A known value will be reached by one apply, whatever goes on upstream, unless it is the time itself.
    traced = origin.must or bool(origin.path)
    return traced and changes and (verdict in REAL or shows_the_time(case))


def _verdicts_over(upstream: Upstream, path: ValuePath) -> list[Verdict]:
    return [verdict for blamed, verdict in upstream.values.items() if blamed and overlap(blamed, path)]


def _verdict_at(case: Case, upstream: Upstream, path: ValuePath) -> Verdict:
    """A change can be a phantom in one value and real in another."""
    if read := _verdicts_over(upstream, path):
        return min(read, key=precedence)
    mixed = upstream.change.action == "update" and set(upstream.values.values()) != {upstream.verdict}
    if upstream.verdict is Verdict.PHANTOM and mixed and not (case.last and case.last.phantom):
        return Verdict.SUSPECTED  # Either of them could be why the provider computes this anew.
    return upstream.verdict


def _in_doubt(case: Case, link: _Link, links: list[_Link]) -> bool:
    """Whether a phantom only may reach the value, and something else could explain it just as well."""
    value = case.value
    if link.verdict in REAL:
        return value.unknown and any(each.kind is Kind.FUNCTION and each.unknown for each in value.origins)
    if link.origin.must:
        return False
    unread = value.has(Kind.UNREAD) and not case.track.touches
    return unread or value.has(Kind.NULL) or any(other.verdict is not Verdict.PHANTOM for other in links)
