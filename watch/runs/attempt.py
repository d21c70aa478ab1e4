"""One try at planning a workspace, and everything that is recorded about it."""

import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from tfwatch.config.errors import UserError
from tfwatch.config.schedules import Schedule
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.git.checkouts import Checkouts, Tree
from tfwatch.engine.git.local import at_commit
from tfwatch.plans.capture import Capture, Commit
from tfwatch.watch.runs.evidence import EvidenceSources
from tfwatch.watch.runs.lock import Lock
from tfwatch.watch.watcher import Watcher, build_planner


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


def plan(
    watcher: Watcher,
    workspace: Workspace,
    lock: Lock,
    checkouts: Checkouts,
    *,
    fresh_since: datetime,
    after_apply: bool,
    applied_commit: str | None,
) -> Attempt:
    """A failure to fetch or to plan is an outcome like any other. Raises `Stopped`."""
    at, started = watcher.now(), time.monotonic()
    outcome: Capture | Failure
    commit, detail = None, ""
    try:
        with checkouts.open(workspace, fresh_since=fresh_since) as tree:
            commit = tree.commit
            outcome = _capture(watcher, workspace, lock, tree)
    except RunFailed as error:
        outcome, detail = error.failure, error.detail
    except (UserError, OSError) as error:
        advice = "Check the disk and the permissions of tfwatch's home, or run `tfwatch doctor`."
        outcome = Failure(FailureKind.OTHER, str(error), advice, transient=True)
    return Attempt(
        workspace=workspace.name,
        at=at,
        outcome=outcome,
        commit=commit,
        seconds=time.monotonic() - started,
        after_apply=after_apply,
        applied_commit=applied_commit,
        detail=detail,
    )


def _capture(watcher: Watcher, workspace: Workspace, lock: Lock, tree: Tree) -> Capture:
    """All that needs the checkout or the engine. No transaction is open, so this may be slow."""
    planner = build_planner(watcher.config, watcher.home, lock.stop)
    capture = planner.plan(workspace, tree.directory, needs_state=lock.has_findings, extra_env=tree.env)
    return at_commit(capture, tree.directory, tree.commit)
