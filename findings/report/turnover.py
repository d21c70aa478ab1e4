"""How many findings opened and ended, in all and by label."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from tfwatch.findings.report.model import LabelTurnover, Turnover
from tfwatch.findings.report.periods import Periods
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceRow


class Lifetime(NamedTuple):
    """A finding together with those that it superseded."""

    last: Finding
    opened: datetime
    ended: datetime | None


def ended_at(finding: Finding, workspace: WorkspaceRow) -> datetime | None:
    """What a retired workspace leaves open is never resolved. It ends with the last run."""
    return finding.resolved_at or (workspace.last_run_at if workspace.retired else None)


def lifetimes(findings: Sequence[Finding], workspaces: Mapping[int, WorkspaceRow]) -> Iterator[Lifetime]:
    """One for each cascade. `findings` are oldest first, so each comes after the one that it superseded."""
    opened: dict[int | None, datetime] = {}
    roots: defaultdict[tuple[int, str | None], list[Finding]] = defaultdict(list)
    for finding in findings:
        opened[finding.id] = opened.get(finding.supersedes, finding.first_seen)
        if not finding.root and not finding.deposed:
            roots[finding.workspace_id, finding.address].append(finding)
    for finding in findings:
        follows = any(
            _was_open(root, finding.last_seen) for root in roots[finding.workspace_id, finding.root]
        )
        if finding.superseded_by is None and not follows:
            yield Lifetime(finding, opened[finding.id], ended_at(finding, workspaces[finding.workspace_id]))


def turnover(
    lives: Sequence[Lifetime], workspaces: Mapping[int, WorkspaceRow], periods: Periods
) -> tuple[Turnover, list[LabelTurnover]]:
    """Labels with few values come first, as `env` says more than `stack`. Then the busiest values."""
    by_workspace: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for life in lives:
        by_workspace[life.last.workspace_id].update(_counted_as(life, periods))
    total: Counter[str] = Counter()
    by_label: defaultdict[str, dict[str | None, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for workspace_id, counts in by_workspace.items():
        total.update(counts)
        for label, value in workspaces[workspace_id].labels.items():
            by_label[label][value].update(counts)
    rows = []
    for label, values in sorted(by_label.items(), key=lambda item: (len(item[1]), item[0])):
        values[None] = total - sum(values.values(), Counter())
        busiest = sorted(values.items(), key=lambda item: (-_busyness(item[1]), item[0] or ""))
        rows += [
            LabelTurnover(label=label, value=value, **vars(_turnover(counts, periods)))
            for value, counts in busiest
            if counts
        ]
    return _turnover(total, periods), rows


def _was_open(finding: Finding, moment: datetime) -> bool:
    return finding.first_seen <= moment and (finding.resolved_at is None or moment < finding.resolved_at)


def _counted_as(life: Lifetime, periods: Periods) -> Iterator[str]:
    end = "resolved" if life.last.resolved_at else "retired"
    for event, moment in (("opened", life.opened), (end, life.ended)):
        if moment and moment > periods.earliest:
            yield event if moment > periods.since else f"{event} before"
    if life.ended is None:
        yield "open"
    if life.opened <= periods.since and (life.ended is None or periods.since < life.ended):
        yield "open before"


def _busyness(counts: Counter[str]) -> int:
    return counts["open"] + counts["opened"] + counts["resolved"]


def _turnover(counts: Counter[str], periods: Periods) -> Turnover:
    return Turnover(
        open=periods.beside_start(counts["open"], counts["open before"]),
        opened=periods.beside_previous(counts["opened"], counts["opened before"]),
        resolved=periods.beside_previous(counts["resolved"], counts["resolved before"]),
        retired=periods.beside_previous(counts["retired"], counts["retired before"]),
    )
