"""One try at planning a workspace, and everything that is recorded about it."""

import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from tfwatch.config.errors import UserError
from tfwatch.config.schedules import Schedule
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.plans.capture import Capture, Commit
from tfwatch.watch.runs.evidence import EvidenceSources
from tfwatch.watch.runs.lock import Lock
from tfwatch.watch.runs.planning import Planning
from tfwatch.watch.watcher import Watcher


@dataclass(frozen=True)
class FromJob:
    stamp: str
    schedule: Schedule


@dataclass(frozen=True)
class FromIngest:
    labels: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Attempt:
    workspace: str
    at: datetime
    outcome: Capture | Failure
    origin: FromJob | FromIngest | None = None  # None for a `scan`.
    commit: Commit | None = None
    seconds: float | None = None
    after_apply: bool = False
    applied_commit: str | None = None
    partial: bool = False
    sources: EvidenceSources = field(default_factory=EvidenceSources)
    # An attempt that arrives twice, with one digest and one time, is recorded once.
    digest: str = field(default_factory=lambda: uuid.uuid4().hex)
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
    with closing(Planning(watcher, workspace, checkouts, lock.stop)) as planning:
        try:
            commit = planning.check_out(fresh_since)
            outcome = planning.plan(needs_state=lock.has_findings)
            sources = planning.sources(outcome, began=at)
        except RunFailed as error:
            outcome, detail = error.failure, error.detail
        except (UserError, OSError) as error:
            advice = "Check the disk and the permissions of tfwatch's home, or run `tfwatch doctor`."
            outcome = Failure(FailureKind.OTHER, str(error), advice, transient=True)
        yield Attempt(
            workspace=workspace.name,
            at=at,
            outcome=outcome,
            commit=commit,
            seconds=time.monotonic() - started,
            after_apply=after_apply,
            applied_commit=applied_commit,
            sources=sources,
            detail=detail,
        )
