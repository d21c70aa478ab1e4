"""One remote's mirror and its checkouts. Callers hold the repository's lock around whatever writes."""

import re
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import structs

from tfwatch.config.home import Home, slug
from tfwatch.config.stop import Stop
from tfwatch.config.workspaces import Git
from tfwatch.engine.environment import inherited
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.git import errors
from tfwatch.engine.git.command import GitCommand
from tfwatch.engine.git.remote import Remote
from tfwatch.plans.capture import Commit
from tfwatch.plans.snapshot import LOCK_FILE

# HEAD is asked for by pattern, because a plain name fails the fetch where the default branch is unborn.
REFSPECS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*", "+HEAD*:refs/default/HEAD*")
BARE = "--git-dir=mirror"


class Repository:
    def __init__(self, git: Git, home: Home, stop: Stop, timeout: timedelta) -> None:
        self.remote = Remote.of(git)
        self.folder = home.folder("git") / slug(self.remote.url)
        self.env = self.remote.environment(inherited())
        # Without the ceiling, git would take a damaged checkout for part of a repository around the home.
        ceiling = {"GIT_CEILING_DIRECTORIES": str(self.folder.resolve())}
        self._git = GitCommand(home, stop, self.env | ceiling, timeout)

    def slot(self, ref: str, purpose: str) -> Path:
        """The folder that holds one checkout and the record of its commit."""
        return self.folder / purpose / slug(ref)

    def checkout(self, slot: Path) -> Path:
        """It has the name of a clone, because modules derive names from `basename(path.cwd)`."""
        return slot / "tree" / self.remote.name

    def fetched_since(self, moment: datetime) -> bool:
        with suppress(FileNotFoundError, ValueError):
            return (
                moment <= datetime.fromisoformat((self.folder / "fetched").read_text()) <= datetime.now(UTC)
            )
        return False

    def fetch(self) -> None:
        began = datetime.now(UTC)
        self.folder.mkdir(exist_ok=True)
        self._remove_stale_locks()
        if not (self.folder / "fetched").exists():
            self._must("fetch", self.folder, "init", "--bare", "--template=", "mirror")
            # Relative submodule URLs start here.
            self._must("fetch", self.folder, BARE, "config", "remote.origin.url", self.remote.url)
        options = ("--quiet", "--prune", "--no-tags", "--no-recurse-submodules")
        self._must("fetch", self.folder, BARE, "fetch", *options, "origin", *REFSPECS)
        (self.folder / "fetched").write_text(began.isoformat())

    def find(self, ref: str) -> Commit:
        for revision in _meanings(ref):
            if commit := self._git.commit(self.folder, revision, BARE):
                return commit
        missing = "default branch" if ref == "HEAD" else f"branch, tag or commit {ref!r}"
        advice = "Set `ref` under `git` to a branch, a tag, or a commit that is part of one."
        raise RunFailed(Failure(FailureKind.SOURCE, f"{self.remote.url} has no {missing}", advice))

    def is_on(self, slot: Path, commit: Commit) -> bool:
        record = slot / "commit"
        return record.exists() and record.read_text() == commit.id and self.checkout(slot).is_dir()

    def move(self, slot: Path, commit: Commit) -> None:
        """Make the checkout equal to the commit, writing only the files that differ."""
        (slot / "commit").unlink(missing_ok=True)
        self._remove_stale_locks()
        checkout = self.checkout(slot)
        if not (checkout / ".git").exists():
            self._create(checkout, commit)
        try:
            self._switch(checkout, commit)
        except RunFailed as error:
            if errors.recognise(error.detail):
                raise
            self._create(checkout, commit)  # A killed git can leave half a submodule.
            self._switch(checkout, commit)
        (slot / "commit").write_text(commit.id)

    def tidy(self, directory: Path) -> None:
        """Undo what plans wrote below a directory: an archive of its own folder would grow in every run.

        Lock files stay until the commit changes, or every run would need an `init`.
        """
        changed = self._git.run(directory, "status", "--porcelain", "--ignored", "-unormal", "--", ".")
        if any(LOCK_FILE.encode() not in line for line in changed.stdout.splitlines()):
            self._git.run(directory, "restore", "--", ".", f":(exclude,glob)**/{LOCK_FILE}")
            self._clean(directory, f"--exclude={LOCK_FILE}")

    def remove(self, slot: Path) -> None:
        shutil.rmtree(slot, ignore_errors=True)
        self._git.run(self.folder, BARE, "worktree", "prune")

    def _create(self, checkout: Path, commit: Commit) -> None:
        shutil.rmtree(checkout, ignore_errors=True)
        options = (
            "--force",
            "--force",
            "--detach",
            "--no-checkout",
        )  # Twice: a killed `add` leaves it locked.
        self._must("check out", self.folder, BARE, "worktree", "add", *options, checkout, commit.id)

    def _switch(self, checkout: Path, commit: Commit) -> None:
        # After a restore or a chown of the volume, git would otherwise write every file anew.
        self._git.run(checkout, "update-index", "-q", "--refresh")
        self._must("check out", checkout, "checkout", "--quiet", "--force", "--detach", commit.id)
        if (checkout / ".gitmodules").exists():
            task = "fetch a submodule of"
            self._must(task, checkout, "submodule", "sync", "--recursive")
            self._must(
                task, checkout, "submodule", "update", "--init", "--recursive", "--force", "--checkout"
            )
        self._clean(checkout)

    def _clean(self, directory: Path, *options: str) -> None:
        """A file that cannot be removed is no reason to stop planning."""
        clean = ("clean", "-ffdxq", *options)
        self._git.run(directory, *clean)
        if (directory / ".gitmodules").exists():
            self._git.run(directory, "submodule", "foreach", "--recursive", "git", *clean)

    def _remove_stale_locks(self) -> None:
        """The repository's lock is held, so any lock of git's was left by a process that died."""
        for lock in list((self.folder / "mirror").rglob("*.lock")):
            if lock.is_file():
                lock.unlink()

    def _must(self, task: str, cwd: Path, *args: str | Path) -> None:
        done = self._git.run(cwd, *args)
        if done.code:
            stderr = self.remote.scrub(done.stderr)
            failure = errors.recognise(done.stderr) or errors.unrecognised(stderr, self.folder)
            message = f"Cannot {task} {self.remote.url}: {failure.message}"
            raise RunFailed(structs.replace(failure, message=message), stderr)


def _meanings(ref: str) -> list[str]:
    """As for `git clone --branch`, a branch wins over a tag of the same name."""
    if ref == "HEAD":
        return ["refs/default/HEAD"]
    if ref.startswith("refs/") or re.fullmatch(r"[0-9a-fA-F]{40}", ref):
        return [ref]
    abbreviation = [ref] if re.fullmatch(r"[0-9a-fA-F]{7,}", ref) else []
    return [f"refs/heads/{ref}", f"refs/tags/{ref}", *abbreviation]
