"""Each workspace's lines in the overview: folded, ranked, and kept until they can have changed."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from tfwatch.findings.cache import WorkspaceCache
from tfwatch.findings.cascades import families
from tfwatch.findings.current import OpenFindings
from tfwatch.findings.failures import failure_group
from tfwatch.findings.groups import module
from tfwatch.findings.severity import Severity, severity
from tfwatch.findings.traits import traits
from tfwatch.storage.findings import Finding

State = Literal[
    "delete", "failed", "phantom", "hazard", "suspected", "drift", "pending", "changes", "waiting", "clean"
]
STATES: tuple[str, ...] = get_args(State)
FINDINGS_PLACE = 2  # Among the states, for any but a delete: after failed workspaces, and before the rest.


class Entry(NamedTuple):
    """A finding with its cascade, or else a workspace."""

    order: tuple[int, Severity | str]
    states: tuple[str, ...]  # That a filter finds it by.
    text: str  # Likewise.
    current: OpenFindings
    group: str | None
    finding: Finding | None = None
    cascade: Sequence["Entry"] = ()


class Listing:
    def __init__(self, current: OpenFindings) -> None:
        self.current = current
        self.row = workspace = current.workspace
        self.state = workspace.last_result or "waiting"
        order = STATES.index(self.state), workspace.name
        failure = workspace.failure
        text = _searchable(workspace.name, failure.message if failure else None)
        group = failure_group(failure, workspace.name) if failure else None
        self.workspace = Entry(order, (self.state,), text, current, group)

    @cached_property
    def everything(self) -> list[Entry]:
        return self._folded(self.current.findings)

    @cached_property
    def unsilenced(self) -> list[Entry]:
        return self._folded(self.current.unsilenced)

    @cached_property
    def silenced(self) -> list[Entry]:
        return self._folded([f for f in self.current.findings if f.id in self.current.silenced])

    def _folded(self, findings: Sequence[Finding]) -> list[Entry]:
        return [self._entry(root, *cascade) for root, cascade in families(findings)]

    def _entry(self, finding: Finding, *followers: Finding) -> Entry:
        """Made of no views, which cost too much for a whole estate."""
        said, name = finding.diagnosis, self.current.workspace.name
        cascade = tuple(map(self._entry, followers))
        states = {*traits(said).intersection(STATES), *(state for each in cascade for state in each.states)}
        commit = (said.began_with.id, said.began_with.author) if said.began_with else ()
        reasons = (said.action, said.summary, said.cause, *said.hazards)
        return Entry(
            order=(0 if said.action == "delete" else FINDINGS_PLACE, severity(said, name, finding.address)),
            states=tuple(states),
            text=_searchable(name, finding.address, *reasons, *commit, module(said), finding.group_id),
            current=self.current,
            group=finding.group_id,
            finding=finding,
            cascade=cascade,
        )


def _searchable(*texts: str | None) -> str:
    return " ".join(filter(None, texts)).casefold()


class Listings(WorkspaceCache[Listing]):
    def __init__(self) -> None:
        super().__init__(Listing)
