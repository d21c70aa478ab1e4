"""What a user's checkout has changed since it left another branch. The repository is only read."""

import os
from dataclasses import dataclass
from pathlib import Path

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.engine.git.command import GitCommand
from tfwatch.engine.git.export import CACHES, find_commit, read_git
from tfwatch.engine.git.local import repository_root

# What `init` and `apply` leave in a checkout is no part of a branch.
LEFTOVERS = (*CACHES, ":(exclude)*.tfstate", ":(exclude)*.tfstate.*", ":(exclude)*.terraform.lock.hcl")


@dataclass(frozen=True)
class BranchDiff:
    top: Path
    merge_base: str
    files: list[Path]  # A renamed file is here under both names. Uncommitted edits count.


def diff_branch(directory: Path, base: str, home: Home) -> BranchDiff:
    top, commit = find_commit(directory, base, home)
    git = GitCommand(home, env={"GIT_OPTIONAL_LOCKS": "0"})
    merge_base = git.run(top, "merge-base", commit.id, "HEAD").stdout.decode().strip()
    if not merge_base:
        if read_git(git, top, "rev-parse", "--is-shallow-repository").strip() == b"true":
            raise UserError(
                f"This clone is too shallow to show where the branch left {base}. Run `git fetch "
                "--unshallow`, or set `fetch-depth: 0` on GitHub and Gitea, or `GIT_DEPTH: 0` on GitLab."
            )
        raise UserError(f"HEAD and {base} have no commit in common. Give --base the branch to merge into.")

    def listed(*args: str) -> list[str]:
        return [os.fsdecode(name) for name in read_git(git, top, *args).split(b"\0") if name]

    plainly = ("-z", "--no-renames", "--ignore-submodules=none")
    committed = listed("diff-tree", "-r", "--name-only", *plainly, merge_base, "HEAD")
    edited = [entry[len("XY ") :] for entry in listed("status", "--porcelain", "-uno", *plainly)]
    untracked = listed("ls-files", "-z", "--others", "--exclude-standard", "--", ".", *LEFTOVERS)
    files = sorted(top / name for name in {*committed, *edited, *untracked})
    own = home.root.resolve()
    return BranchDiff(top, merge_base, [file for file in files if not file.is_relative_to(own)])


def origin_and_branch(directory: Path, home: Home) -> tuple[str, str]:
    """The URL of `origin`, and the branch that is checked out. Each is empty if there is none."""
    top, git = repository_root(directory), GitCommand(home)
    if top is None:
        return "", ""
    origin = git.run(top, "config", "--get", "remote.origin.url").stdout
    branch = git.run(top, "symbolic-ref", "--quiet", "--short", "HEAD").stdout
    return origin.decode(errors="replace").strip(), branch.decode(errors="replace").strip()
