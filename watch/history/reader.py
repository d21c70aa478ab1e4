"""Read from git the history of the values that changes are blamed on."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from tfwatch.config.home import Home
from tfwatch.config.stop import Stop
from tfwatch.diagnosis.model import Key
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.git.history import GitHistory
from tfwatch.plans.capture import Capture
from tfwatch.plans.history import Lacking, ValueHistory
from tfwatch.plans.model import Change
from tfwatch.plans.snapshot import read_directory
from tfwatch.plans.tracing.budget import ExhaustedError
from tfwatch.plans.values import ValuePath
from tfwatch.watch.history.files import Store
from tfwatch.watch.history.planned import Planned
from tfwatch.watch.history.values import Historian
from tfwatch.watch.history.walk import Walker

log = logging.getLogger(__name__)

_MAX_WALKS = 8


def read_history(
    capture: Capture,
    directory: Path,
    wanted: Mapping[Key, Sequence[ValuePath]],
    home: Home,
    *,
    var_files: Sequence[Path] = (),
    env: Mapping[str, str] | None = None,
    stop: Stop | None = None,
) -> dict[Key, dict[ValuePath, ValueHistory]]:
    """Empty outside a repository, or if git fails. Raises only `Stopped`.

    The empty path stands for the resource as a whole. `var_files` start at `directory`, and `env` is git's.
    A deposed object has no history, since the source asks nothing of it.
    """
    changes = {Key(change.address): change for change in capture.plan.resources if not change.deposed}
    values = [(changes[key], tuple(path)) for key in wanted if key in changes for path in wanted[key]]
    if not values:
        return {}
    try:
        git = GitHistory.open(directory, home, capture.commit.id if capture.commit else "HEAD", env, stop)
        if git is None:
            return {}
        store = Store(git.top, git.files())
        snapshot = capture.snapshot or read_directory(directory)
        planned = Planned(capture.plan, snapshot, store, git.checkout.path, var_files)
        histories = _read(git, store, planned, values, stop)
    except (RunFailed, OSError, ExhaustedError, RecursionError) as error:
        log.warning("Cannot read the git history of %s: %s", directory, error)
        return {}
    found: dict[Key, dict[ValuePath, ValueHistory]] = {}
    for (change, path), history in zip(values, histories, strict=True):
        found.setdefault(Key(change.address), {})[path] = history
    return found


def _read(
    git: GitHistory, store: Store, planned: Planned, values: list[tuple[Change, ValuePath]], stop: Stop | None
) -> list[ValueHistory]:
    """An old revision may need files that today's does not. Then git is asked again, about those too."""
    subjects = list(planned.subjects(values))
    walker = Walker(git, store, planned.revision)
    for _ in range(_MAX_WALKS):
        needed = len(store.needs)
        walk = walker.walk()
        if len(store.needs) > needed:
            continue
        historian = Historian(walk, planned, stop)
        edits = [historian.last_edit(subject) for subject in subjects]
        if len(store.needs) == needed:
            return [historian.history(*pair) for pair in zip(subjects, edits, strict=True)]
    return [ValueHistory(lacking=Lacking.WALK_LIMIT)] * len(values)
