"""Tell an environment that was removed since the last search from one that lacks a file."""

from tfwatch.config.workspaces import Workspace
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.git.checkouts import ANY_TIME, Checkouts
from tfwatch.watch.discovery.resolve import resolve
from tfwatch.watch.watcher import Watcher


def went_with_its_files(
    watcher: Watcher, workspace: Workspace, failure: Failure, checkouts: Checkouts
) -> bool:
    """Whether a run failed for lack of a file that no workspace of its folder would now be given."""
    if failure.kind not in (FailureKind.VARIABLE, FailureKind.BACKEND):
        return False
    from tfwatch.watch.discovery.patterns import missing_files, named_files

    try:
        with checkouts.browse(workspace, fresh_since=ANY_TIME) as directory:
            missing = set(missing_files(directory, workspace))
    except RunFailed:
        return False
    if not missing:
        return False
    estate = resolve(watcher.settings, checkouts, fresh_since=ANY_TIME)
    beside = (each for each in estate.workspaces if (each.git, each.path) == (workspace.git, workspace.path))
    return not estate.problems and all(missing.isdisjoint(named_files(each)) for each in beside)
