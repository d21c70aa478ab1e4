"""A report's period and the one before it, and how much of them is on record."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from tfwatch.findings.report.model import Compared
from tfwatch.storage.past import OldestRun
from tfwatch.storage.tables import WorkspaceRow


@dataclass(frozen=True)
class Periods:
    since: datetime
    until: datetime
    recorded_since: datetime | None

    @property
    def knows_start(self) -> bool:
        """Whether it is on record how things stood at `since`."""
        return self.recorded_since is not None and self.recorded_since <= self.since

    @property
    def knows_previous(self) -> bool:
        """Whether the whole of the period before is on record."""
        return self.recorded_since is not None and self.since - self.recorded_since >= self.until - self.since

    @property
    def earliest(self) -> datetime:
        """Nothing that had ended by then counts."""
        return self.since - (self.until - self.since) if self.knows_previous else self.since

    @property
    def on_record_from(self) -> datetime:
        """The first moment of this period of which anything is known."""
        return min(max(self.since, self.recorded_since or self.until), self.until)

    def beside_start(self, now: int, before: int) -> Compared:
        return Compared(now, before if self.knows_start else None)

    def beside_previous(self, now: int, before: int) -> Compared:
        return Compared(now, before if self.knows_previous else None)


def recorded_since(oldest: Iterable[OldestRun], workspaces: Mapping[int, WorkspaceRow]) -> datetime | None:
    """From when these workspaces' history is whole."""
    runs = [run for run in oldest if run.workspace_id in workspaces]
    if all(run.seq == 1 for run in runs):
        return min((run.at for run in runs), default=None)
    # Pruning spares a workspace's latest run, however old, so that one says nothing of where it stopped.
    followed = [run.at for run in runs if run.seq < workspaces[run.workspace_id].last_seq]
    return min(followed, default=max(run.at for run in runs))


def to_the_second(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(microsecond=0)
