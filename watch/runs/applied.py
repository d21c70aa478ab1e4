"""Which commit an apply was of. A wrong answer could prove a false phantom, so a doubt gives None."""

from contextlib import suppress
from pathlib import Path

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.config.workspaces import Place
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.git.identity import repository_id
from tfwatch.engine.git.local import local_commit, repository_ids
from tfwatch.watch.requests import MAX_REMOTES, Applied, Clone

# No git, or no home to start it from, as in a pipeline that only talks to a daemon.
UNREADABLE = (RunFailed, UserError, OSError)


def read_clone(directory: Path, home: Home) -> Clone | None:
    with suppress(*UNREADABLE):
        if commit := local_commit(directory, home):
            return Clone(commit.id, tuple(sorted(repository_ids(directory, home))[:MAX_REMOTES]))
    return None


def applied_commit(applied: Applied, place: Place | None, home: Home) -> str | None:
    """The one that the caller named, else that of its clone, if `place` is in the same repository."""
    if applied.commit or not (applied.clone and place):
        return applied.commit
    with suppress(*UNREADABLE):
        watched = {repository_id(place.git.url)} if place.git else repository_ids(place.path, home)
        if watched.intersection(applied.clone.repositories):
            return applied.clone.commit
    return None
