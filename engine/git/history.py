"""Read a repository's past. Nothing is checked out, written or fetched."""

import glob
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO, NamedTuple

from tfwatch.config.home import Home
from tfwatch.config.stop import Stop
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.git.command import MAX_SUBJECT_LENGTH, GitCommand
from tfwatch.engine.git.local import repository_root, site_of
from tfwatch.engine.scratch import scratch
from tfwatch.plans.credentials import without_credentials
from tfwatch.plans.history import Edit
from tfwatch.plans.links import Checkout
from tfwatch.plans.snapshot import LOCK_FILE

MAX_AUTHOR_LENGTH = 100
TIMEOUT = timedelta(minutes=1)

_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}  # A partial clone would fetch.
_SOURCE_FILES = ("*.tf*", "*.tofu*", LOCK_FILE)
_FILE_MODES = ("100644", "100755")
_LINK_MODE = "120000"


class Blob(NamedTuple):
    id: str
    is_link: bool


@dataclass(frozen=True)
class LogEntry:
    edit: Edit
    parent: str | None
    before: dict[str, Blob | None]  # What the parent had at each path that the commit changed.


@dataclass(frozen=True)
class GitHistory:
    """Paths start at the top of the repository. Raises `RunFailed` if git does not answer."""

    git: GitCommand
    top: Path
    checkout: Checkout
    shallow: bool

    @classmethod
    def open(
        cls,
        directory: Path,
        home: Home,
        commit: str = "HEAD",
        env: Mapping[str, str] | None = None,
        stop: Stop | None = None,
    ) -> "GitHistory | None":
        if (top := repository_root(directory)) is None:
            return None
        git = GitCommand(home, stop, {**(env or {}), **_OFFLINE}, TIMEOUT)
        found = git.run(top, "rev-parse", "--is-shallow-repository", "--verify", f"{commit}^{{commit}}")
        if found.code:
            return None
        shallow, commit = found.stdout.decode().split()
        checkout = Checkout(directory.resolve().relative_to(top).as_posix(), commit, site_of(top))
        return cls(git, top, checkout, shallow == "true")

    def files(self) -> dict[str, Blob]:
        found = {}
        for entry in self._fields("ls-tree", "-r", "-z", "--full-tree", self.checkout.commit):
            details, _, path = entry.partition("\t")
            mode, _, blob_id = details.split()
            if blob := _blob(mode, blob_id):
                found[path] = blob
        return found

    def log(self, directories: Iterable[str], files: Iterable[str], limit: int, depth: int) -> list[LogEntry]:
        """The first parents that changed these files or the Terraform files of these directories.

        Newest first: at most `limit` of them, from among the last `depth` commits.
        """
        prefixes = ["" if each == "." else glob.escape(each) + "/" for each in sorted(directories)]
        paths = [f":(glob){prefix}{pattern}" for prefix in prefixes for pattern in _SOURCE_FILES]
        paths += [f":(literal){file}" for file in sorted(files)]
        tip = self.checkout.commit
        commits = ("--first-parent", f"--max-count={limit}", "--ignore-missing", tip, f"^{tip}~{depth}")
        changes = ("-m", "--root", "--raw", "--no-abbrev", "--no-renames", "-z")
        layout = ("--no-color", "--encoding=UTF-8", "--format=%H %ct %P%x00%aN%x00%s")
        fields = self._fields("log", *commits, *changes, *layout, "--", *paths)
        entries: list[LogEntry] = []
        for field in map(str.strip, fields):
            if field.startswith(":"):
                mode, _, blob_id, *_ = field[1:].split()
                entries[-1].before[next(fields)] = _blob(mode, blob_id)
            else:
                entries.append(self._entry(field, author=next(fields), subject=next(fields)))
        return entries

    def renames(self, entry: LogEntry) -> dict[str, str]:
        """The earlier path of each file that a commit moved."""
        options = ("-r", "-z", "--find-renames", "--diff-filter=R", "--name-status")
        fields = list(self._fields("diff-tree", *options, f"{entry.edit.id}^", entry.edit.id))
        return dict(zip(fields[2::3], fields[1::3], strict=True))

    def texts(self, blobs: Collection[str]) -> dict[str, str]:
        """By id. It fails if the clone lacks any."""
        if not blobs:
            return {}
        with scratch(self.git.home) as folder, (folder / "blobs").open("w+b") as ids:
            ids.write("".join(f"{blob}\n" for blob in blobs).encode())
            ids.seek(0)
            printed = self._read("cat-file", "--batch", stdin=ids)
        texts, position = {}, 0
        while (end := printed.find(b"\n", position)) > 0:
            blob, *_, size = printed[position:end].decode().split()
            if not size.isdigit():
                raise _failure("cat-file", f"{blob} is missing")
            texts[blob] = printed[end + 1 : end + 1 + int(size)].decode(errors="replace")
            position = end + int(size) + 2
        return texts

    def _entry(self, header: str, author: str, subject: str) -> LogEntry:
        commit, seconds, *parents = header.split()
        edit = Edit(
            commit,
            _shown(subject, MAX_SUBJECT_LENGTH),
            _shown(author, MAX_AUTHOR_LENGTH),
            _time(seconds),
            self.checkout.commit_url(commit),
        )
        return LogEntry(edit, parents[0] if parents else None, {})

    def _fields(self, *args: str) -> Iterator[str]:
        return iter(os.fsdecode(self._read(*args)).split("\0")[:-1])

    def _read(self, *args: str, stdin: IO[bytes] | None = None) -> bytes:
        done = self.git.run(self.top, *args, stdin=stdin)
        if done.code:
            raise _failure(args[0], done.stderr)
        return done.stdout


def _failure(command: str, detail: str) -> RunFailed:
    advice = "Run `git fsck` in the repository."
    return RunFailed(Failure(FailureKind.SOURCE, f"git {command} failed", advice), detail)


def _blob(mode: str, blob_id: str) -> Blob | None:
    return Blob(blob_id, mode == _LINK_MODE) if mode in (*_FILE_MODES, _LINK_MODE) else None


def _time(seconds: str) -> datetime:
    """When the commit reached its branch. Git takes any number for that."""
    try:
        return datetime.fromtimestamp(int(seconds), UTC)
    except (ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(0, UTC)


def _shown(text: str, limit: int) -> str:
    words = (without_credentials(word[:4096]) for word in text.split()[:limit])
    return "".join(filter(str.isprintable, " ".join(words)))[:limit]
