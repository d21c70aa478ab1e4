"""Another revision of a user's repository, in a folder of its own. The repository is only read."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.engine.git.command import GitCommand
from tfwatch.engine.git.local import remote_url, repository_root
from tfwatch.engine.scratch import scratch
from tfwatch.plans.capture import Commit

STATES = ("*.tfstate",)
INPUTS = ("*.tfvars", "*.tfvars.json", "*.tfbackend", "*.terraform.lock.hcl")
CACHES = (":(exclude,glob)**/.terraform/**", ":(exclude,glob)**/.terragrunt-cache/**")


@contextmanager
def exported(directory: Path, revision: str, home: Home) -> Iterator[Path]:
    """Where `directory` is in that revision, with today's local state and the inputs that git leaves out."""
    top, commit = find_commit(directory, revision, home)
    with scratch(home) as folder:
        tree = folder / top.name
        lend_history(GitCommand(home), top, tree)
        read_git(GitCommand(home), tree, "update-ref", "--no-deref", "HEAD", commit.id)
        git = GitCommand(home, env={"GIT_INDEX_FILE": str(folder / ".index")})
        read_git(git, top, "read-tree", "--no-sparse-checkout", commit.id)
        read_git(git, top, "checkout-index", "--all", f"--prefix={tree}/")
        listing = read_git(
            GitCommand(home), top, "ls-files", "-z", "--others", "--", *STATES, *INPUTS, *CACHES
        )
        listing += read_git(GitCommand(home), top, "ls-files", "-z", "--", *STATES)
        for name in map(os.fsdecode, filter(None, listing.split(b"\0"))):
            target = tree / name
            # A link in the revision must not lead the copy back into the user's files.
            if (top / name).is_file() and target.parent.resolve().is_relative_to(tree.resolve()):
                target.parent.mkdir(parents=True, exist_ok=True)
                target.unlink(missing_ok=True)
                shutil.copyfile(top / name, target)
        yield tree / directory.resolve().relative_to(top)


def lend_history(git: GitCommand, top: Path, copy: Path) -> None:
    """For Terragrunt's `get_repo_root()`, and whatever asks git for the commit or the remote.

    The clone borrows the objects, and writes to none.
    """
    git.run(top, "clone", "--quiet", "--shared", "--no-checkout", "--origin=origin", top, copy)
    git.run(top, "config", f"--file={copy}/.git/config", "--unset", "remote.origin.url")
    if (url := remote_url(top)) and (copy / ".git").is_dir():
        with (copy / ".git" / "config").open("a", encoding="utf-8") as config:  # It may hold a password.
            config.write(f'[remote "origin"]\n\turl = {json.dumps(url, ensure_ascii=False)}\n')


def find_commit(directory: Path, revision: str, home: Home) -> tuple[Path, Commit]:
    """The top of the repository that holds `directory`, and that commit of it."""
    top = repository_root(directory)
    commit = GitCommand(home).commit(top, revision) if top and not revision.startswith("-") else None
    if top is None or commit is None:
        raise UserError(
            f"There is no commit {revision} in a repository at {directory.resolve()}. "
            "A shallow clone may lack it: fetch it first."
        )
    return top, commit


def read_git(git: GitCommand, top: Path, *args: str) -> bytes:
    done = git.run(top, *args)
    if done.code:
        raise UserError(f"git {args[0]} failed in {top}: {done.stderr.strip()}")
    return done.stdout
