"""One page of `status`, narrowed by filters.

Views cost more than everything else here together, so only the rows on the page get them.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from math import ceil
from typing import Literal, NamedTuple, get_args

from tfwatch.alerts.standing import Standing, read_standings
from tfwatch.storage import workspaces
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch import phrases
from tfwatch.watch.lookup import find_workspace
from tfwatch.watch.ranking import WORST_FIRST, Family
from tfwatch.watch.status import finding_view
from tfwatch.watch.watcher import Watcher

State = Literal["failed", "phantom", "hazard", "suspected", "drift", "pending", "changes", "waiting", "clean"]
Silenced = Literal["hidden", "shown", "only"]

STATES: tuple[str, ...] = get_args(State)
PAGE_ROWS = 50
MOST_LABELS = 100


@dataclass(frozen=True)
class Filters:
    text: str = ""
    state: str = ""
    label: str = ""
    silenced: Silenced = "hidden"

    @cached_property
    def words(self) -> list[str]:
        return self.text.casefold().split()

    def admit_text(self, *texts: str | None) -> bool:
        whole = " ".join(filter(None, texts)).casefold()
        return all(word in whole for word in self.words)

    def admit_labels(self, labels: Mapping[str, str]) -> bool:
        """`team=platform`, or either half alone."""
        wanted = {part.strip().casefold() for part in self.label.split("=", 1)} - {""}
        return not wanted or any(wanted <= {key.casefold(), text.casefold()} for key, text in labels.items())


class Row(NamedTuple):
    """A finding with its cascade, or else a workspace."""

    state: str
    workspace: str
    since: datetime | None
    why: str
    family: Family | None = None


class Overview(NamedTuple):
    rows: list[Row]
    page: int
    pages: int
    matching: int
    counts: Counter[str]  # The rows that each state would give, with the other filters as they are.
    workspaces: int
    silenced: int
    last_run: datetime | None
    labels: list[str]  # The commonest, to choose from.


class _Entry(NamedTuple):
    order: tuple[int, bool, bool, str, str]
    states: set[str]
    standing: Standing
    findings: Sequence[Finding] = ()  # The root first.
    implied: bool = False  # A workspace that its findings already speak for.


def overview(watcher: Watcher, filters: Filters, page: int, workspace: str | None = None) -> Overview:
    """Of one workspace's findings, or of all that is still watched. A page past the end gives the last."""
    with watcher.database.reading() as session:
        if workspace is None:
            known = [row for row in workspaces.every(session) if not row.retired]
        else:
            known = [find_workspace(session, workspace)]
        labelled = [row for row in known if filters.admit_labels(row.labels)]
        standings = read_standings(session, labelled, watcher.settings.ignore, watcher.now())
    entries = [
        e for standing in standings for e in _entries(standing, filters) if e.findings or not workspace
    ]
    matching = [e for e in entries if (filters.state in e.states if filters.state else not e.implied)]
    matching.sort(key=lambda entry: entry.order)
    pages = max(1, ceil(len(matching) / PAGE_ROWS))
    page = min(page, pages)
    labels = Counter(f"{key}={text}" for row in known for key, text in row.labels.items())
    return Overview(
        rows=[
            _row(e, watcher.settings.recurrence) for e in matching[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]
        ],
        page=page,
        pages=pages,
        matching=len(matching),
        counts=Counter(state for entry in entries for state in entry.states),
        workspaces=len(known),
        silenced=sum(len(standing.silenced) for standing in standings),
        last_run=max((row.last_run_at for row in known if row.last_run_at), default=None),
        labels=sorted(label for label, _ in labels.most_common(MOST_LABELS)),
    )


def _entries(standing: Standing, filters: Filters) -> Iterator[_Entry]:
    workspace, shown = standing.workspace, standing.findings
    if filters.silenced != "shown":
        shown = [f for f in shown if (f.id in standing.silenced) == (filters.silenced == "only")]
    for family in _folded(shown):
        if not filters.words or _mentions(filters, workspace, family[0]):
            yield _finding_entry(standing, family)
        else:
            yield from (_finding_entry(standing, [f]) for f in family[1:] if _mentions(filters, workspace, f))
    state, error = _state(workspace), workspace.failure and workspace.failure.message
    if filters.silenced != "only" and filters.admit_text(workspace.name, error):
        order = STATES.index(state), False, False, workspace.name, ""
        yield _Entry(order, {state}, standing, implied=bool(shown) and state != "failed")


def _folded(findings: Sequence[Finding]) -> list[list[Finding]]:
    """As `ranking.families` folds views."""
    roots = {f.address: [f] for f in findings if not f.diagnosis.root and not f.deposed}
    folded = list(roots.values())
    for finding in findings:
        if (root := finding.diagnosis.root) and root in roots:
            roots[root].append(finding)
        elif root or finding.deposed:
            folded.append([finding])
    return folded


def _mentions(filters: Filters, workspace: WorkspaceRow, finding: Finding) -> bool:
    said = finding.diagnosis
    return filters.admit_text(
        workspace.name, finding.address, said.action, said.summary, said.cause, *said.hazards
    )


def _finding_entry(standing: Standing, family: Sequence[Finding]) -> _Entry:
    """In the order of `ranking.severity`, after the failed workspaces and before the rest."""
    root, said = family[0], family[0].diagnosis
    rank = 1 + WORST_FIRST.index(said.verdict)
    states: set[str] = set()
    for each in family:
        states.add(each.diagnosis.verdict or "hazard")
        if each.diagnosis.hazards:
            states.add("hazard")
    order = rank, not said.hazards, said.action != "replace", standing.workspace.name, root.address
    return _Entry(order, states, standing, family)


def _state(workspace: WorkspaceRow) -> str:
    return workspace.last_result or "waiting"


def _row(entry: _Entry, recurrence: int) -> Row:
    standing, workspace = entry.standing, entry.standing.workspace
    if not entry.findings:
        since = workspace.failing_since or workspace.last_run_at
        return Row(_state(workspace), workspace.name, since, _workspace_why(standing))
    root, *cascade = (finding_view(finding, standing, recurrence) for finding in entry.findings)
    family = Family(root, cascade)
    return Row(phrases.standing(root), workspace.name, root.first_seen, phrases.why_folded(family), family)


def _workspace_why(standing: Standing) -> str:
    if failure := standing.workspace.failure:
        return failure.message
    if standing.findings:
        silenced = f", {len(standing.silenced):,} silenced" if standing.silenced else ""
        return phrases.count(len(standing.findings), "finding") + silenced
    reasons = {"changes": "only outputs, moves or imports", "waiting": "not yet planned"}
    return reasons.get(_state(standing.workspace), "")
