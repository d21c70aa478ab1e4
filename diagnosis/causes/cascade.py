"""The value follows from another resource's change, and takes that change's verdict."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tfwatch.diagnosis.blame import Whole, changes_at, unknown_at
from tfwatch.diagnosis.case import Case, Reason, rank
from tfwatch.diagnosis.findings import Cause, Verdict
from tfwatch.plans.flows import Kind, Origin
from tfwatch.plans.model import Change
from tfwatch.plans.values import ValuePath, overlap

_REAL = (Verdict.PENDING, Verdict.DRIFT)


@dataclass(frozen=True)
class Upstream:
    """A change that has been judged, as those that depend on it see it."""

    change: Change
    verdict: Verdict
    root: str | None
    values: Mapping[ValuePath, Verdict]


class _Link(NamedTuple):
    origin: Origin
    upstream: Upstream
    verdict: Verdict


def follows(case: Case, judged: Mapping[str, Upstream]) -> Reason | None:
    links = list(_links(case, judged))
    if not links:
        return None
    link = min(links, key=lambda link: (rank(link.verdict), not link.origin.must))
    name = link.origin.name
    verdict = Verdict.SUSPECTED if _in_doubt(case, link, links) else link.verdict
    reads = "reads" if link.origin.must else "may read"
    if link.upstream.change.mode == "data":
        waits = f"waits for the change to {link.upstream.root}"
        evidence = f"{reads} {name}, which {waits} and so is read only during the apply"
        return Reason(verdict, Cause.DEFERRED_READ, (evidence,), f"{name} is read at apply", link.origin)
    root = link.upstream.root or name
    evidence = f"{reads} {name}, which changes too"
    if case.value.whole:
        evidence = f"has {name} in replace_triggered_by, and that changes"
    return Reason(verdict, Cause.CASCADE, (evidence,), f"follows {root}", link.origin, root)


def _links(case: Case, judged: Mapping[str, Upstream]) -> Iterator[_Link]:
    value = case.value
    for origin in value.origins:
        upstream = judged.get(origin.name) if origin.kind is Kind.RESOURCE else None
        if upstream is None:
            continue
        verdict = _verdict_at(case, upstream, origin.path)
        if value.whole is Whole.TRIGGERED:
            # A data source waits for any change to what it names, whichever attribute it reads.
            reaches = (
                not origin.path or case.change.mode == "data" or changes_at(upstream.change, origin.path)
            )
            verdict = upstream.verdict if case.change.mode == "data" else verdict
        elif value.unknown:
            reaches = unknown_at(case.run, origin)
        else:
            traced = origin.must or bool(origin.path)
            reaches = traced and verdict in _REAL and changes_at(upstream.change, origin.path)
        if reaches:
            yield _Link(origin, upstream, verdict)


def _verdict_at(case: Case, upstream: Upstream, path: ValuePath) -> Verdict:
    """A change can be a phantom in one value and real in another."""
    if read := [verdict for blamed, verdict in upstream.values.items() if blamed and overlap(blamed, path)]:
        return min(read, key=rank)
    mixed = upstream.change.action == "update" and set(upstream.values.values()) != {upstream.verdict}
    if upstream.verdict is Verdict.PHANTOM and mixed and not (case.last and case.last.phantom):
        return Verdict.SUSPECTED  # Either of them could be why the provider computes this anew.
    return upstream.verdict


def _in_doubt(case: Case, link: _Link, links: list[_Link]) -> bool:
    """Whether a phantom only may reach the value, and something else could explain it just as well."""
    value = case.value
    if link.verdict in _REAL:
        functions = (origin.name for origin in value.origins if origin.kind is Kind.FUNCTION)
        return value.unknown and any(name != "plantimestamp" for name in functions)
    if link.origin.must:
        return False
    unread = value.has(Kind.UNREAD) and not case.track.touches
    return unread or value.has(Kind.NULL) or any(other.verdict is not Verdict.PHANTOM for other in links)
