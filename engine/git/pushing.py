"""Make commits in a private repository that has no work tree, and push them."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.config.workspaces import Git
from tfwatch.engine import process
from tfwatch.engine.environment import inherited
from tfwatch.engine.failures import FailureKind
from tfwatch.engine.git import errors
from tfwatch.engine.git.command import GitCommand
from tfwatch.engine.git.remote import Remote
from tfwatch.engine.scratch import scratch

COMMITTER, DEFAULT_EMAIL = "tfwatch", "tfwatch@localhost"
# A commit names its own tree, so one that a person has amended no longer passes for tfwatch's.
TREE_TRAILER = "Tfwatch-Tree"
SHA256_LENGTH = 64
MAX_COMPLAINT_LINES = 10
_HEAD = re.compile(r"^(\w+)\trefs/heads/(.+)$", re.MULTILINE)
_DEFAULT = re.compile(r"^ref: refs/heads/(.+)\tHEAD$", re.MULTILINE)


class Branches(NamedTuple):
    default: str | None
    commits: dict[str, str]


class BranchCommit(NamedTuple):
    id: str
    parent: str
    message: str  # Without the trailer that names its tree.
    is_own: bool


class PrivateClone:
    def __init__(self, git: Git, home: Home, folder: Path) -> None:
        self._remote, self._folder = Remote.of(git), folder
        email = os.environ.get("GIT_COMMITTER_EMAIL") or DEFAULT_EMAIL
        env = self._remote.environment(inherited()) | {"GIT_DIR": str(folder / "clone")}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": COMMITTER, f"GIT_{role}_EMAIL": email}
        self._git = GitCommand(home, env=env)

    def branches(self) -> Branches:
        listing = self._must("read", "ls-remote", "--symref", self._remote.url, "HEAD", "refs/heads/*")
        default = _DEFAULT.search(listing)
        return Branches(default[1] if default else None, {name: id for id, name in _HEAD.findall(listing)})

    def fetch(self, commits: Sequence[str]) -> None:
        """With their history. A file's content follows when it is needed."""
        if not (self._folder / "clone").exists():
            hashing = "sha256" if len(commits[0]) == SHA256_LENGTH else "sha1"
            self._must("fetch", "init", "--bare", "--template=", f"--object-format={hashing}")
            self._must("fetch", "config", "remote.origin.url", self._remote.url)
        self._must("fetch", "fetch", "--quiet", "--no-tags", "--filter=blob:none", "origin", *commits)

    def contains(self, tip: str, commit: str) -> bool:
        """It is looked for in a list, since git would try to fetch a commit that it is asked about."""
        return commit in self._must("read", "rev-list", tip).split()

    def commits(self, base: str, tip: str) -> list[BranchCommit]:
        """Those that `base` lacks, oldest first."""
        form = "--format=%H%n%P%n%T%n%cn%n%B"
        log = self._must("read", "log", "-z", "--reverse", "--encoding=UTF-8", form, f"{base}..{tip}", "--")
        return [_read_commit(entry) for entry in log.split("\0") if entry]

    def changed(self, old: str, new: str) -> set[str]:
        names = self._must("read", "diff-tree", "-r", "-z", "--name-only", old, new)
        return set(filter(None, names.split("\0")))

    def diff(self, commit: BranchCommit) -> bytes:
        return self._run("diff-tree", "--patch", commit.parent, commit.id).stdout

    def commit(self, parent: str, diff: bytes, message: str) -> str | None:
        """None if the diff does not apply. The message must end in a trailer."""
        self._must("read", "read-tree", parent)
        if self._run("apply", "--cached", "--whitespace=nowarn", stdin=diff).code:
            return None
        tree = self._must("commit to", "write-tree", "--missing-ok").strip()
        text = f"{message}\n{TREE_TRAILER}: {tree}\n".encode(errors="replace")
        return self._must("commit to", "commit-tree", "--no-gpg-sign", "-p", parent, tree, stdin=text).strip()

    def push(self, commit: str, branch: str, *, replacing: str | None, dry_run: bool = False) -> None:
        """Fails unless the branch is still at `replacing`, or still absent."""
        ref = f"refs/heads/{branch}"
        options = ["--no-follow-tags", "--no-signed", f"--force-with-lease={ref}:{replacing or ''}"]
        self._must("push to", "push", *options, *["--dry-run"] * dry_run, "origin", f"{commit}:{ref}")

    def _must(self, task: str, *args: str, stdin: bytes = b"") -> str:
        done = self._run(*args, stdin=stdin)
        if done.code:
            raise UserError(f"Cannot {task} {self._remote.url}: {self._complaint(done.stderr)}")
        return os.fsdecode(done.stdout)

    def _run(self, *args: str, stdin: bytes = b"") -> process.Exited:
        with tempfile.TemporaryFile(dir=self._folder) as file:
            file.write(stdin)
            file.seek(0)
            return self._git.run(self._folder, "-c", "http.followRedirects=false", *args, stdin=file)

    def _complaint(self, stderr: str) -> str:
        if "stale info" in stderr:
            return "the branch has just changed, and was left as it is. Run this again."
        failure = errors.recognise(stderr)
        if failure and failure.kind is FailureKind.CREDENTIALS:
            return "it refused the token. Set `token` under `forges` to one that may push there."
        # A hook's or a branch rule's own words say the most.
        lines = self._remote.scrub(stderr).strip().splitlines()[-MAX_COMPLAINT_LINES:]
        return "\n  ".join([f"{failure.message}." if failure else "git failed.", *lines])


@contextmanager
def private_clone(git: Git, home: Home) -> Iterator[PrivateClone]:
    with scratch(home) as folder:
        yield PrivateClone(git, home, folder)


def _read_commit(entry: str) -> BranchCommit:
    commit, parent, tree, committer, text = entry.split("\n", 4)
    message, _, named = text.rstrip().rpartition(f"\n{TREE_TRAILER}: ")
    return BranchCommit(commit, parent, message, is_own=(committer, named) == (COMMITTER, tree))
