"""What one run does in its workspace's checkout: plan, read git history, and plan again."""

import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from datetime import datetime, timedelta
from functools import partial

from tfwatch.config.errors import UserError
from tfwatch.config.stop import Stop
from tfwatch.config.workspaces import Workspace
from tfwatch.diagnosis.evidence import Histories, WantedHistory
from tfwatch.engine.git.checkouts import ANY_TIME, Checkouts, Tree
from tfwatch.engine.git.local import at_commit
from tfwatch.engine.programs import is_root_module
from tfwatch.plans.capture import Capture, Commit
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.runs.evidence import EvidenceSources
from tfwatch.watch.runs.replanning import Replanner
from tfwatch.watch.watcher import Watcher, build_planner
from tfwatch.watch.workspaces import select


class Planning:
    _tree: Tree  # From `check_out` until `close`.

    def __init__(self, watcher: Watcher, workspace: Workspace, checkouts: Checkouts, stop: Stop) -> None:
        self._watcher = watcher
        self._workspace = workspace
        self._checkouts = checkouts
        self._stop = stop
        self._held = ExitStack()
        self._deadline: float | None = None

    def check_out(self, fresh_since: datetime) -> Commit | None:
        self._held.close()
        self._tree = self._held.enter_context(self._checkouts.open(self._workspace, fresh_since=fresh_since))
        return self._tree.commit

    def close(self) -> None:
        self._held.close()

    def plan(self, *, needs_state: bool, targets: Sequence[str] = ()) -> Capture:
        tree = self._tree
        planner = build_planner(self._watcher.config, self._watcher.home, self._stop)
        workspace = self._workspace.model_copy(update={"timeout": self._time_left()})
        capture = planner.plan(
            workspace, tree.directory, needs_state=needs_state, extra_env=tree.env, targets=targets
        )
        return at_commit(capture, tree.directory, tree.commit)

    @property
    def is_empty(self) -> bool:
        """Whether the folder that was checked out has nothing to plan."""
        if not hasattr(self, "_tree"):
            return False
        try:
            return not is_root_module(self._tree.directory)
        except OSError as error:
            return isinstance(error, FileNotFoundError)

    def lineage_of(self, other: WorkspaceRow) -> str | None:
        """Plan another workspace, only to see which state it has now.

        Empty if it has none, or has gone. None if that cannot be told here.
        """
        watcher, checkouts = self._watcher, self._checkouts
        self.close()  # Two checkouts are never held at once.
        try:
            workspace = select.locate(watcher, other, None, checkouts, ANY_TIME)
            with closing(Planning(watcher, workspace, checkouts, self._stop)) as planning:
                planning.check_out(ANY_TIME)
                lineage = planning.plan(needs_state=False).lineage
        except UserError:
            # A worker searches only the entries that have its labels.
            is_in_sight = watcher.config.worker_labels.items() <= other.labels.items()
            lineage = "" if is_in_sight and select.is_no_longer_found(watcher, other, checkouts) else None
        self._deadline = None  # That took none of this workspace's time.
        self.check_out(ANY_TIME)
        return lineage

    def sources(self, capture: Capture, began: datetime) -> EvidenceSources:
        now = self._watcher.now
        replanner = Replanner(capture, began, now(), self._plan_again, now, self._stop)
        may_replan = self._workspace.replan and not capture.remote
        return EvidenceSources(partial(self._read_history, capture), replanner if may_replan else None)

    def _time_left(self) -> timedelta:
        """All of a run's plans share one timeout, which starts with the first."""
        now = time.monotonic()
        self._deadline = self._deadline or now + self._workspace.timeout.total_seconds()
        return timedelta(seconds=self._deadline - now)

    def _plan_again(self, targets: Sequence[str]) -> Capture:
        # Opening a checkout undoes what the last plan wrote: an archive of its own folder would be new.
        self.check_out(fresh_since=ANY_TIME)
        return self.plan(needs_state=False, targets=targets)

    def _read_history(self, capture: Capture, wanted: WantedHistory) -> Histories:
        from tfwatch.watch.history.reader import read_history  # Most runs never need it.

        directory, var_files = self._tree.directory, self._workspace.var_files
        return read_history(
            capture, directory, wanted, self._watcher.home, var_files=var_files, stop=self._stop
        )
