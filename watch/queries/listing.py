"""Each workspace's lines in the overview: folded, ranked, and kept until they can have changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from tfwatch.findings.cache import WorkspaceCache
from tfwatch.findings.cascades import Family, families
from tfwatch.findings.current import OpenFindings
from tfwatch.findings.failures import failure_group
from tfwatch.findings.severity import Severity, severity
from tfwatch.findings.traits import traits
from tfwatch.storage.findings import Finding
from tfwatch.watch import phrases
from tfwatch.watch.queries.status import finding_view
from tfwatch.watch.views import FindingView

State = Literal[
    "delete",
    "failed",
    "phantom",
    "hazard",
    "suspected",
    "drift",
    "pending",
    "changes",
    "waiting",
    "skipped",
    "clean",
]
STATES: tuple[str, ...] = get_args(State)
FINDINGS_PLACE = 2  # Among the states, for any but a delete: after failed workspaces, and before the rest.
ANY_RECURRENCE = 1  # For a view that is made only for its words, none of which depends on it.


class Share(NamedTuple):
    gist: phrases.Gist
    since: datetime


@dataclass(slots=True, eq=False)
class Entry:
    """A finding with its cascade, or else a workspace. It keeps no views: an estate's cost too much."""

    name: str  # Its workspace's.
    order: tuple[int, Severity | str]
    states: tuple[str, ...]  # That a filter finds it by.
    current: OpenFindings
    group: str | None
    finding: Finding | None = None
    cascade: Sequence["Entry"] = ()
    _text: str = ""
    _share: Share | None = None

    @property
    def is_silenced(self) -> bool:
        return self.finding is not None and self.finding.id in self.current.silenced

    @property
    def text(self) -> str:
        """What a search finds it by: the words of its row, and a few that it has no room for."""
        if not self._text:
            self._text = searchable(self.name, self.group, *self.states, *self._words())
        return self._text

    @property
    def share(self) -> Share:
        """A group may have thousands of members, so each keeps what it adds to their row."""
        if self._share is None:
            family = self.family(ANY_RECURRENCE)
            self._share = Share(phrases.gist(family), family.root.since)
        return self._share

    def family(self, recurrence: int) -> Family[FindingView]:
        found = (each.finding for each in (self, *self.cascade) if each.finding)
        root, *cascade = (finding_view(finding, self.current, recurrence) for finding in found)
        return Family(root, cascade)

    def _words(self) -> Iterator[str | None]:
        if self.finding is None:
            yield why_workspace(self.current)
            return
        root, cascade = self.family(ANY_RECURRENCE)
        yield from (phrases.resources([root]), phrases.why(root, cascade), root.cause, root.module)
        yield from (phrases.state(root), *root.hazards, "silenced" if root.silenced else None)
        if cascade:
            yield f"+{len(cascade):,}"
        if commit := root.began_with:
            yield from (commit.id, phrases.byline(commit, commit.at), str(commit.at.year))


def searchable(*texts: str | None) -> str:
    return " ".join(filter(None, texts)).casefold()


def workspace_state(current: OpenFindings) -> str:
    return "changes" if _only_partly_clean(current) else current.workspace.last_result or "waiting"


def why_workspace(current: OpenFindings) -> str:
    if failure := current.workspace.failure:
        return failure.message
    if current.findings:
        silenced = f", {len(current.silenced):,} silenced" if current.silenced else ""
        partial = "; the last plan was partial" if _only_partly_clean(current) else ""
        return phrases.count(len(current.findings), "finding") + silenced + partial
    reasons = {"changes": phrases.NO_RESOURCE_CHANGES, "skipped": phrases.SKIPPED, None: "not yet planned"}
    return reasons.get(current.workspace.last_result, "")


def _only_partly_clean(current: OpenFindings) -> bool:
    """A change outlasts a clean plan only if that plan left its resource out."""
    return current.workspace.last_result == "clean" and any(f.diagnosis.action for f in current.findings)


class Listing:
    def __init__(self, current: OpenFindings) -> None:
        self.current = current
        self.row = workspace = current.workspace
        self.state = workspace_state(current)
        order = STATES.index(self.state), workspace.name
        group = failure_group(workspace.failure, workspace.name) if workspace.failure else None
        self.workspace = Entry(workspace.name, order, (self.state,), current, group)

    @cached_property
    def everything(self) -> list[Entry]:
        return self._folded(self.current.findings)

    @cached_property
    def unsilenced(self) -> list[Entry]:
        return self._folded(self.current.unsilenced) if self.current.silenced else self.everything

    @cached_property
    def silenced(self) -> list[Entry]:
        return self._folded([f for f in self.current.findings if f.id in self.current.silenced])

    def _folded(self, findings: Sequence[Finding]) -> list[Entry]:
        return [self._entry(root, *cascade) for root, cascade in families(findings)]

    def _entry(self, finding: Finding, *followers: Finding) -> Entry:
        said, name = finding.diagnosis, self.current.workspace.name
        cascade = tuple(map(self._entry, followers))
        states = {*traits(said).intersection(STATES), *(state for each in cascade for state in each.states)}
        return Entry(
            name=name,
            order=(0 if said.action == "delete" else FINDINGS_PLACE, severity(said, name, finding.address)),
            states=tuple(states),
            current=self.current,
            group=finding.group_id,
            finding=finding,
            cascade=cascade,
        )


class Listings(WorkspaceCache[Listing]):
    def __init__(self) -> None:
        super().__init__(Listing)
