"""The real changes that a row's verdict does not tell of. They are shown, matched and never muted with it."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from tfwatch.diagnosis.model import REAL, Verdict
from tfwatch.findings.severity import Judged
from tfwatch.plans.values import as_written

if TYPE_CHECKING:  # The command line imports this module at start.
    from tfwatch.findings.cascades import Family
    from tfwatch.storage.findings import Finding


class ValueVerdict(Protocol):
    @property
    def path(self) -> Sequence[str | int]: ...

    @property
    def verdict(self) -> Verdict: ...


class JudgedByValue(Judged, Protocol):
    """A diagnosis, or a view of one, with what is known of the values behind its verdict."""

    @property
    def drifted(self) -> bool: ...

    @property
    def real_changes(self) -> Sequence[ValueVerdict]: ...


class RealChange(Struct, frozen=True):
    address: str
    action: str | None
    attribute: str | None  # None where it is the resource's whole change.
    verdict: Verdict


def riding(finding: JudgedByValue) -> Sequence[ValueVerdict]:
    """The real values of a finding that is not real itself."""
    return () if finding.verdict in REAL else finding.real_changes


def beside(
    verdict: Verdict | None, findings: Iterable[tuple[str, JudgedByValue]], depth: int | None = None
) -> list[RealChange]:
    """Among findings that share a row with this verdict, each after its address. `depth` shortens paths."""
    changes = []
    for address, finding in findings:
        parts = [(dotted(value.path[:depth]), value.verdict) for value in riding(finding)]
        if finding.verdict in REAL and verdict not in REAL:
            parts.append(("", finding.verdict))
        drift_is_told = verdict is Verdict.DRIFT or any(each is Verdict.DRIFT for _, each in parts)
        if finding.drifted and not drift_is_told:
            parts.append(("", Verdict.DRIFT))
        changes += [RealChange(address, finding.action, path or None, each) for path, each in parts]
    return list(dict.fromkeys(changes))


def in_family(family: "Family[Finding]", depth: int | None = None) -> list[RealChange]:
    members = [(each.address, each.diagnosis) for each in (family.root, *family.cascade)]
    return beside(family.root.diagnosis.verdict, members, depth)


def named(changes: Sequence[RealChange], root: str) -> dict[Verdict, list[str]]:
    """By verdict, worst first, as the row of `root` would call them. The root as a whole has no name."""
    names: dict[Verdict, list[str]] = {each: [] for each in REAL if any(c.verdict is each for c in changes)}
    for change in changes:
        if change.address != root:
            whole = f"{change.action} {change.address}"
            names[change.verdict].append(
                f"{change.address}.{change.attribute}" if change.attribute else whole
            )
        elif change.attribute:
            names[change.verdict].append(change.attribute)
    return names


def dotted(path: Sequence[str | int]) -> str:
    """As in `ingress.0.port` and `labels["example.com/team"]`."""
    steps = (f".{step}" if isinstance(step, int) else as_written(step) for step in path)
    return "".join(steps).removeprefix(".")
