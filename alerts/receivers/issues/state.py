"""What is stored between pushes. It saves requests, and can be read again from the forge if it is lost."""

from collections.abc import Mapping
from datetime import datetime, timedelta

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tfwatch.alerts.forges.interface import Issue
from tfwatch.alerts.receivers.issues.marker import Marker


class TrackedIssue(Struct, frozen=True, omit_defaults=True):
    marker: Marker
    is_open: bool
    # Where the marker is one that this database did not write: its workspaces that have yet to show
    # whether they are still in the group, and when it was read.
    awaited: frozenset[str] = frozenset()
    found_at: datetime | None = None


class Write(Struct, frozen=True, kw_only=True, omit_defaults=True):
    number: int | None  # None makes an issue.
    marker: Marker
    title: str | None = None
    body: str  # With an ended marker, a note to put above the body that is there.
    is_open: bool | None = None  # None leaves that as it is, so a person who has just closed it is obeyed.


class Fault(Struct, frozen=True, array_like=True):
    """A finding's group, and what a move leaves as it is."""

    group: str
    action: str | None
    attributes: tuple[str, ...]
    cause: str | None


class Move(Struct, frozen=True):
    origin: str  # The group that the findings had.
    seen_at: datetime


class Cursor(Struct, frozen=True):
    """How far the reading of tfwatch's own issues has come. Both times are by the forge's clock."""

    since: datetime | None = None
    page: int = 1
    began: datetime | None = None


class RepositoryState(Struct, omit_defaults=True):
    repository: str
    issues: dict[int, TrackedIssue] = {}  # By number.
    cursor: Cursor = Cursor()
    listed_at: datetime | None = None
    names: dict[int, str] = {}  # The digests of the workspaces' names, by id, to see a rename by.
    faults: dict[int, Fault] = {}  # Of the findings in issues, by id, to see a move by.
    moves: dict[str, Move] = {}  # Groups that stay in their origin's issue while the rest of it may follow.
    writes: list[Write] = []  # That are owed.
    written_at: list[datetime] = []  # Lately, for the rate limits.
    limited: int = 0  # How many pushes in a row met a rate limit.
    refused: frozenset[str] = frozenset()  # Groups whose write the forge would not take. They go last.

    def encode(self) -> str:
        return msgspec.json.encode(self).decode()

    def learn(self, issue: Issue, now: datetime) -> bool:
        """Take in an issue that tfwatch's account made. Returns whether that told anything new."""
        known, marker = self.issues.get(issue.number), Marker.find(issue.body)
        if marker and not (known and (known.marker.text, known.marker.ended) == (marker.text, marker.ended)):
            self.issues[issue.number] = TrackedIssue(marker, issue.is_open, marker.workspaces, now)
        elif known:
            # If a person has edited the marker away, the text counts as changed, which puts it back.
            marker = known.marker if marker else replace(known.marker, text="")
            self.issues[issue.number] = replace(known, marker=marker, is_open=issue.is_open)
        return self.issues.get(issue.number) != known

    def settle(self, write: Write, issue: Issue | None) -> None:
        """Take in the forge's answer to a write, or None for an issue that has gone."""
        self.writes.remove(write)
        self.refused -= {write.marker.group}
        known = self.issues.pop(write.number or 0, None) or TrackedIssue(write.marker, is_open=True)
        if issue:
            self.issues[issue.number] = replace(known, marker=write.marker, is_open=issue.is_open)

    def follow_renames(self, names: dict[int, str]) -> None:
        """A workspace under a new name has not joined anything."""
        renamed = {old: new for key, old in self.names.items() if (new := names.get(key, old)) != old}
        for number, known in self.issues.items():
            if not known.marker.workspaces.isdisjoint(renamed):
                workspaces = frozenset(renamed.get(name, name) for name in known.marker.workspaces)
                self.issues[number] = replace(known, marker=replace(known.marker, workspaces=workspaces))
        self.names = names

    def pause(self, limits: Mapping[timedelta, int], now: datetime) -> float:
        """The seconds until another write is within the limits."""
        longest = max(limits, default=timedelta())
        times = self.written_at = [min(at, now) for at in self.written_at if abs(now - at) < longest]
        free_at = [times[-most] + span for span, most in limits.items() if len(times) >= most]
        return (max([now, *free_at]) - now).total_seconds()

    def by_group(self) -> dict[str, int]:
        """The number of each group's issue. Should it ever have two, that is the older."""
        return {self.issues[number].marker.group: number for number in sorted(self.issues, reverse=True)}

    def current(self) -> dict[str, TrackedIssue]:
        """The issue of each group that has not ended."""
        issues = (self.issues[number] for number in self.by_group().values())
        return {known.marker.group: known for known in issues if not known.marker.ended}
