"""What was made of each workspace, kept while it holds. Between two looks at an estate, few have run."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Generic, TypeVar

from tfwatch.config.alerting import Ignore
from tfwatch.findings.current import OpenFindings, read_open_findings
from tfwatch.storage import silences, versions, workspaces
from tfwatch.storage.database import Session

BATCH = 1000  # Workspaces whose rows and findings are in memory at once.

T = TypeVar("T")


class WorkspaceCache(Generic[T]):
    """Every read asks the database what has changed, so none is out of date. Any thread may read."""

    def __init__(self, derive: Callable[[OpenFindings], T]) -> None:
        """`derive` must not depend on the time, or on another workspace."""
        self._derive = derive
        self._lock = threading.Lock()
        self._shared: object = None
        self._known: dict[str, tuple[object, T]] = {}

    def read(self, session: Session, rules: Sequence[Ignore], now: datetime) -> list[T]:
        """For every workspace, retired ones too, in order of name."""
        with self._lock:
            return self._read(session, rules, now)

    def _read(self, session: Session, rules: Sequence[Ignore], now: datetime) -> list[T]:
        own, wide = _silence_ids(session, now)
        if self._shared != (rules, wide):  # These can reach any workspace.
            self._shared, self._known = (rules, wide), {}
        bases = {name: (version, own.get(name)) for name, version in versions.of_workspaces(session).items()}
        known = self._known = {name: kept for name, kept in self._known.items() if kept[0] == bases.get(name)}
        stale = [name for name in bases if name not in known]
        for start in range(0, len(stale), BATCH):
            rows = workspaces.every(session, only=stale[start : start + BATCH])
            for current in read_open_findings(session, rows, rules, now):
                name = current.workspace.name
                known[name] = bases[name], self._derive(current)
        return [known[name][1] for name in sorted(bases)]


def _silence_ids(session: Session, now: datetime) -> tuple[dict[str, list[int]], list[int]]:
    """Those of each workspace, and those for many. Ids are enough: only its workspace's run edits one."""
    own: defaultdict[str, list[int]] = defaultdict(list)
    wide: list[int] = []
    for silence, name in silences.in_force(session, now):
        (own[name] if silence.workspace_id else wide).append(silence.id)
    return own, wide
