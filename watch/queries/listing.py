"""Each workspace's lines in the overview: folded, ranked, and kept until they can have changed."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from tfwatch.config.alerting import Ignore
from tfwatch.findings.current import OpenFindings, read_open_findings
from tfwatch.storage import silences
from tfwatch.storage.database import Session
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.ranking import WORST_FIRST

State = Literal["failed", "phantom", "hazard", "suspected", "drift", "pending", "changes", "waiting", "clean"]
STATES: tuple[str, ...] = get_args(State)


class Entry(NamedTuple):
    """A finding with its cascade, or else a workspace."""

    order: tuple[int, bool, bool, str, str]
    states: tuple[str, ...]  # That a filter finds it by.
    text: str  # Likewise.
    standing: OpenFindings
    finding: Finding | None = None
    cascade: Sequence["Entry"] = ()


class Listing:
    def __init__(self, standing: OpenFindings) -> None:
        self.standing = standing
        workspace = standing.workspace
        self.state = workspace.last_result or "waiting"
        order = STATES.index(self.state), False, False, workspace.name, ""
        text = _searchable(workspace.name, workspace.failure.message if workspace.failure else None)
        self.workspace = Entry(order, (self.state,), text, standing)

    @cached_property
    def everything(self) -> list[Entry]:
        return self._folded(self.standing.findings)

    @cached_property
    def heard(self) -> list[Entry]:
        return self._folded([f for f in self.standing.findings if f.id not in self.standing.silenced])

    @cached_property
    def silenced(self) -> list[Entry]:
        return self._folded([f for f in self.standing.findings if f.id in self.standing.silenced])

    def _folded(self, findings: Sequence[Finding]) -> list[Entry]:
        """As `ranking.families` folds views, which cost too much to make for a whole estate."""
        roots = {f.address: [f] for f in findings if not f.diagnosis.root and not f.deposed}
        families = list(roots.values())
        for finding in findings:
            if (root := finding.diagnosis.root) and root in roots:
                roots[root].append(finding)
            elif root or finding.deposed:
                families.append([finding])
        return [self._entry(*family) for family in families]

    def _entry(self, finding: Finding, *followers: Finding) -> Entry:
        """In the order of `ranking.severity`, after the failed workspaces and before the rest."""
        said, name = finding.diagnosis, self.standing.workspace.name
        cascade = tuple(map(self._entry, followers))
        states = {said.verdict or "hazard", *(state for each in cascade for state in each.states)}
        rank = 1 + WORST_FIRST.index(said.verdict)
        return Entry(
            order=(rank, not said.hazards, said.action != "replace", name, finding.address),
            states=tuple(states | {"hazard"} if said.hazards else states),
            text=_searchable(name, finding.address, said.action, said.summary, said.cause, *said.hazards),
            standing=self.standing,
            finding=finding,
            cascade=cascade,
        )


def _searchable(*texts: str | None) -> str:
    return " ".join(filter(None, texts)).casefold()


class _Basis(NamedTuple):
    """All that a listing depends on: only a run changes findings, and a silence is never edited."""

    last_seq: int
    last_run_at: datetime | None
    silences: list[int]
    rules: Sequence[Ignore]


class Listings:
    """Between two looks at a large estate, few workspaces have run. Any thread may read."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[_Basis, Listing]] = {}

    def read(
        self, session: Session, workspaces: Sequence[WorkspaceRow], rules: Sequence[Ignore], now: datetime
    ) -> list[Listing]:
        in_force: defaultdict[int, list[int]] = defaultdict(list)
        for silence, _ in silences.in_force(session, now):
            in_force[silence.workspace_id].append(silence.id)
        bases = {row.id: _Basis(row.last_seq, row.last_run_at, in_force[row.id], rules) for row in workspaces}
        known = self._known.copy()
        stale = [row for row in workspaces if row.id not in known or known[row.id][0] != bases[row.id]]
        for standing in read_open_findings(session, stale, rules, now):
            known[standing.workspace.id] = bases[standing.workspace.id], Listing(standing)
        self._known = known
        return [known[workspace_id][1] for workspace_id in bases]
