"""The commit that a user's own folder is on."""

import os
from pathlib import Path

from tfwatch.config.home import Home
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.git.command import GitCommand
from tfwatch.plans.capture import Commit


def repository_root(directory: Path) -> Path | None:
    directory = directory.resolve()
    return next((each for each in (directory, *directory.parents) if os.path.lexists(each / ".git")), None)


def local_commit(directory: Path, home: Home) -> Commit | None:
    """None outside a repository, or without git. Only reads, and does not notice uncommitted edits."""
    if repository_root(directory) is None:
        return None
    try:
        return GitCommand(home).commit(directory, "HEAD")
    except RunFailed:
        return None
