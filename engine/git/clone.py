"""Where a user's clone pushes to, and what it has not pushed. The clone is only read."""

import os
from collections.abc import Sequence
from pathlib import Path

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.engine.git.command import GitCommand
from tfwatch.engine.git.export import CACHES
from tfwatch.plans.snapshot import LOCK_FILE

CODE = ("*.tf", "*.tf.json", "*.tofu", "*.tofu.json", "*.hcl")
VARIABLES = ("*.tfvars", "*.tfvars.json")
GENERATED = (*CACHES, f":(exclude,glob)**/{LOCK_FILE}")


class UserClone:
    def __init__(self, top: Path, home: Home) -> None:
        self.top, self._git = top, GitCommand(home, env={"GIT_OPTIONAL_LOCKS": "0"})
        branch = self._ask("symbolic-ref", "--quiet", "HEAD")
        setting = f"branch.{branch.removeprefix('refs/heads/')}"
        remotes = self._ask("remote").split()
        preferred = (self._ask("config", f"{setting}.remote"), "origin", *remotes)
        self._remote = next((name for name in preferred if name in remotes), None)
        # The branch that it follows. Without a current branch, as in a pipeline, that is the default one.
        self.ref = self._ask("config", f"{setting}.merge") or branch or "HEAD"

    @property
    def url(self) -> str:
        """It may hold credentials."""
        if self._remote is None:
            raise UserError(
                f"{self.top} has no remote, so there is nowhere to push. Add one with `git remote`."
            )
        return self._ask("config", f"remote.{self._remote}.url")

    def pushed_commit(self) -> str:
        """The latest one that it shares with that branch, as far as it knows."""
        followed = f"refs/remotes/{self._remote}/{self.ref.removeprefix('refs/heads/')}"
        is_detached = self.ref == "HEAD"
        shared = "" if is_detached else self._ask("merge-base", "HEAD", followed)
        if commit := shared or self._ask("rev-parse", "--quiet", "--verify", "HEAD"):
            return commit
        raise UserError(f"{self.top} has no commit yet. Commit the source and push it first.")

    def edits_since(self, commit: str, also: Sequence[str] = ()) -> list[str]:
        """Terraform's files, and these, that are not as in the commit. Untracked variables do not count."""
        named = [f":(literal){path}" for path in also]
        paths = (*CODE, *VARIABLES, *named, *GENERATED)
        found = self._paths("diff-index", "--cached", "--name-only", "-z", commit, "--", *paths)
        found += self._paths("ls-files", "--modified", "-z", "--", *paths)
        found += self._paths("ls-files", "--others", "--exclude-standard", "-z", "--", *CODE, *GENERATED)
        return sorted(set(found))

    def _paths(self, *args: str) -> list[str]:
        done = self._git.run(self.top, *args)
        if done.code:
            raise UserError(f"git {args[0]} failed in {self.top}: {done.stderr.strip()}")
        return [os.fsdecode(name) for name in done.stdout.split(b"\0") if name]

    def _ask(self, *args: str) -> str:
        """Empty if git has no answer."""
        done = self._git.run(self.top, *args)
        return "" if done.code else done.stdout.decode(errors="replace").strip()
