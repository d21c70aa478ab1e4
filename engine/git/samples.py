"""The demo's own repository. Without one, its samples would seem to lie in whichever is around its home."""

from contextlib import suppress

from tfwatch.config.home import Home
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.git.command import GitCommand

_AUTHOR = ("-c", "user.name=Demo Team", "-c", "user.email=demo@example.com", "-c", "commit.gpgSign=false")


def commit_samples(home: Home, subject: str, *paths: str) -> None:
    """If git is missing or fails, the demo names no commits."""
    own = (*_AUTHOR, "--git-dir=.git", "--work-tree=.")  # Never look for a repository further up.
    with suppress(RunFailed):
        for command in (("init",), ("add", "--force", "--", *paths), ("commit", "-m", subject)):
            if GitCommand(home).run(home.root, *own, *command).code:
                return
