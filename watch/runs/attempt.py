"""One try at planning a workspace, and everything that is recorded about it."""

import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from tfwatch.config.errors import UserError
from tfwatch.config.schedules import Schedule
from tfwatch.config.workspaces import Values, Workspace
from tfwatch.diagnosis.memory import WorkspaceMemory, load
from tfwatch.engine.failures import Failure, FailureKind, RunFailed, Skipped
from tfwatch.engine.git.checkouts import ANY_TIME, Checkouts, NoFolder
from tfwatch.plans.capture import Capture, Commit
from tfwatch.storage.cursor import PollCursor
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.runs.evidence import EvidenceSources
from tfwatch.watch.runs.lock import Lock
from tfwatch.watch.runs.planning import Planning
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces.lineage import follow_state


@dataclass(frozen=True)
class FromJob:
    stamp: str
    schedule: Schedule


@dataclass(frozen=True)
class FromIngest:
    labels: Mapping[str, str]


@dataclass(frozen=True)
class FromPoll:
    previous: PollCursor | None
    cursor: PollCursor | None
    url: str | None  # None for a failure to read.


class OvertakenError(Exception):
    """Another process has moved the cursor, and so has recorded what this one read."""


@dataclass(frozen=True, kw_only=True)
class Attempt:
    workspace: str
    history: int | None = None  # The id of the workspace that was planned, which may be renamed meanwhile.
    at: datetime
    outcome: Capture | Failure
    origin: FromJob | FromIngest | FromPoll | None = None  # None for a `scan`.
    commit: Commit | None = None
    seconds: float | None = None
    after_apply: bool = False
    applied_commit: str | None = None
    last_plan_applied_at: datetime | None = None  # If the apply was of the very plan before this one.
    partial: bool = False
    diagnosed: bool = True  # Or else it is only listed: it opens, resolves and proves nothing.
    values: Values | None = None  # None for a plan that was made elsewhere.
    sources: EvidenceSources = field(default_factory=EvidenceSources)
    # An attempt that arrives twice, with one digest and one time, is recorded once.
    digest: str = field(default_factory=lambda: uuid.uuid4().hex)
    gone: bool = False  # It failed, and there is no root module at the workspace's path.
    skipped: bool = False  # Its outcome is no failure, but the reason that nothing was planned.
    detail: str = field(default="", repr=False)  # The rest of a failure, which is never stored.


@contextmanager
def planned(
    watcher: Watcher,
    workspace: Workspace,
    lock: Lock,
    checkouts: Checkouts,
    *,
    fresh_since: datetime,
    after_apply: bool,
    applied_commit: str | None,
) -> Iterator[Attempt]:
    """Record it inside the block, where its checkout can still be asked for evidence.

    A failure to fetch or to plan is an outcome like any other. Raises `Stopped`.
    """
    at, started = watcher.now(), time.monotonic()
    outcome: Capture | Failure
    commit, detail, sources = None, "", EvidenceSources()
    history, gone, skipped = lock.row.id, False, False
    with closing(Planning(watcher, workspace, checkouts, lock.stop)) as planning:
        try:
            commit = planning.check_out(fresh_since)
            outcome = planning.plan(needs_state=lock.has_findings)
            lineage_now = partial(_lineage_now, planning, lock.row, outcome, fresh_since)
            moved = outcome.lineage != lock.row.lineage and follow_state(
                watcher, workspace.name, outcome, lineage_now
            )
            if moved and moved.id != history:
                # The history may have findings, which need the state, and a run since this one began.
                history, at = moved.id, watcher.now()
                commit, outcome = planning.check_out(ANY_TIME), planning.plan(needs_state=True)
            sources = planning.sources(outcome, began=at)
        except RunFailed as error:
            outcome, detail, skipped = error.failure, error.detail, isinstance(error, Skipped)
            gone = isinstance(error, NoFolder) or planning.is_empty
        except (UserError, OSError) as error:
            advice = "Check the disk and the permissions of tfwatch's home, or run `tfwatch doctor`."
            outcome = Failure(FailureKind.OTHER, str(error), advice, transient=True)
        yield Attempt(
            workspace=workspace.name,
            history=history,
            at=at,
            outcome=outcome,
            commit=commit,
            seconds=time.monotonic() - started,
            after_apply=after_apply,
            applied_commit=applied_commit,
            values=workspace.values,
            sources=sources,
            gone=gone,
            skipped=skipped,
            detail=detail,
        )


def _lineage_now(
    planning: Planning, own: WorkspaceRow, capture: Capture, fresh_since: datetime, other: WorkspaceRow
) -> str | None:
    """Copies that are new together do not plan each other: one has only just been seen with its state."""
    commit = capture.commit.id if capture.commit else None
    is_fresh = other.last_success_at is not None and other.last_success_at >= fresh_since
    if not own.lineage and is_fresh and load(other.memory or "{}", WorkspaceMemory).commit == commit:
        return other.lineage
    return planning.lineage_of(other) if other.is_configured else None
