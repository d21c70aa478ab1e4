"""The demo's own repository. Without one, its samples would seem to lie in whichever is around its home."""

from contextlib import suppress

from tfwatch.config.home import Home
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.git.command import GitCommand

_AUTHOR = {
    "GIT_AUTHOR_NAME": "infra-bot",
    "GIT_AUTHOR_EMAIL": "infra-bot@example.com",
    "GIT_COMMITTER_NAME": "infra-bot",
    "GIT_COMMITTER_EMAIL": "infra-bot@example.com",
}


def commit_samples(home: Home, subject: str, *paths: str) -> str | None:
    """The new commit's id. If git is missing or fails, the demo names no commits."""
    git = GitCommand(home, env=_AUTHOR)
    # Never look for a repository further up, nor ask for the user's signing key.
    own = ("--git-dir=.git", "--work-tree=.", "-c", "commit.gpgSign=false")
    with suppress(RunFailed):
        for command in (("init",), ("add", "--force", "--", *paths), ("commit", "-m", subject)):
            if git.run(home.root, *own, *command).code:
                return None
        if commit := git.commit(home.root, "HEAD", *own):
            return commit.id
    return None
