"""Lend out checkouts, each held on one commit for as long as it is in use.

Every lock is a `Home.lock`, taken in this order:

  use     shared, for a repository and a checkout; keeps `sweep` away
  gate    one checkout's entrance; an update that waits here keeps new runs out, so it cannot starve
  folder  shared, for a run's directory and each parent; the top one is taken alone to change the commit
  write   one repository; for every git command that writes
"""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tfwatch.config.errors import Stopped
from tfwatch.config.home import AT_ONCE, Home
from tfwatch.config.stop import Stop
from tfwatch.config.workspaces import Git, Options, Place
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.git.local import local_commit
from tfwatch.engine.git.repository import Repository
from tfwatch.engine.terragrunt.stacks import stack_of
from tfwatch.plans.capture import Commit
from tfwatch.plans.history import short_commit

PLANS, DISCOVERY = "plans", "discovery"
ANY_TIME = datetime.min.replace(tzinfo=UTC)  # As `fresh_since`: whatever was last fetched will do.
DEFAULT_TIMEOUT: timedelta = Options.model_fields["timeout"].default

FetchTerms = tuple[Git, timedelta]  # Other credentials, or more time, deserve a try of their own.


@dataclass(frozen=True)
class Tree:
    directory: Path
    commit: Commit | None
    env: Mapping[str, str] = field(repr=False)  # Git's credentials, for the engine's private modules.


class NoFolder(RunFailed):
    """The commit was fetched, and has nothing at the path."""


class Checkouts:
    def __init__(self, home: Home, stop: Stop) -> None:
        self.home = home
        self._stop = stop
        self._failed_fetches: dict[FetchTerms, tuple[datetime, Failure, str]] = {}

    @contextmanager
    def open(self, place: Place, *, fresh_since: datetime) -> Iterator[Tree]:
        """The place's folder, to plan in. Do not nest two on one checkout: an update would wait for ever.

        Fetches, unless a fetch began at or after `fresh_since`. If that one failed, so does this call.
        """
        if place.git is None:
            yield Tree(place.path, local_commit(place.path, self.home), {})
        else:
            with self._hold(place, place.git, PLANS, fresh_since) as tree:
                yield tree

    @contextmanager
    def browse(self, place: Place, *, fresh_since: datetime) -> Iterator[Path]:
        """The place's folder, to read. It is in a checkout of its own, which never waits for a plan."""
        if place.git is None:
            yield place.path
        else:
            with self._hold(place, place.git, DISCOVERY, fresh_since) as tree:
                yield tree.directory

    def sweep(self, keep: Iterable[Git]) -> None:
        """Remove the repositories and refs that are no longer configured, unless they are in use."""
        repositories: dict[Path, Repository] = {}
        slots: set[Path] = set()
        for git in set(keep):
            repository = Repository(git, self.home, self._stop, DEFAULT_TIMEOUT)
            repositories[repository.folder] = repository
            slots |= {repository.slot(git.ref, purpose) for purpose in (PLANS, DISCOVERY)}
        for folder in set(self.home.folder("git").iterdir()) - repositories.keys():
            with suppress(Stopped), self._try_lock("use", folder), self._try_lock("write", folder):
                (folder / "fetched").unlink(missing_ok=True)
                shutil.rmtree(folder, ignore_errors=True)
                for kind in ("write", "use"):  # They are named after the folder, which may be after a token.
                    self.home.remove_lock(self._lock_name(kind, folder))
        for folder, repository in repositories.items():
            for slot in {*folder.glob(f"{PLANS}/*"), *folder.glob(f"{DISCOVERY}/*")} - slots:
                with suppress(Stopped), self._try_lock("use", slot), self._try_lock("write", folder):
                    repository.remove(slot)

    @contextmanager
    def _hold(self, place: Place, git: Git, purpose: str, fresh_since: datetime) -> Iterator[Tree]:
        timeout = place.timeout if isinstance(place, Options) else DEFAULT_TIMEOUT
        repository = Repository(git, self.home, self._stop, timeout)
        slot = repository.slot(git.ref, purpose)
        with ExitStack() as held:
            for used in (repository.folder, slot):
                held.enter_context(self._lock("use", used, shared=True))
            self._fetch(repository, (git, timeout), fresh_since)
            with self._lock("gate", slot):
                top = repository.checkout(slot).resolve()
                commit = repository.find(git.ref)
                if not repository.is_on(slot, commit):
                    with self._lock("folder", top), self._lock("write", repository.folder):
                        commit = repository.find(git.ref)  # The wait may have been long.
                        repository.move(slot, commit)
                elif purpose == PLANS:
                    self._tidy(repository, top, _locate(top, place.path, commit))
                directory = _locate(top, place.path, commit)
                for folder in (directory, *directory.parents):
                    if folder.is_relative_to(top):
                        held.enter_context(self._lock("folder", folder, shared=True))
            yield Tree(directory, commit, repository.env)

    def _fetch(self, repository: Repository, terms: FetchTerms, fresh_since: datetime) -> None:
        if repository.fetched_since(fresh_since):
            return
        with self._lock("write", repository.folder):
            if repository.fetched_since(fresh_since):
                return
            # Hundreds of workspaces must not each wait for a dead server, or each try a revoked token.
            if (failed := self._failed_fetches.get(terms)) and failed[0] >= fresh_since:
                raise RunFailed(*failed[1:])
            began = datetime.now(UTC)
            try:
                repository.fetch()
            except RunFailed as error:
                self._failed_fetches[terms] = (began, error.failure, error.detail)
                raise

    def _tidy(self, repository: Repository, top: Path, directory: Path) -> None:
        """Tidy the whole checkout if no run is using it, or else this directory if none is using that."""
        for folder in (top, directory):
            with suppress(Stopped), self._try_lock("folder", folder), self._lock("write", repository.folder):
                repository.tidy(folder)
                return

    def _lock(self, kind: str, path: Path, *, shared: bool = False) -> AbstractContextManager[None]:
        return self.home.lock(self._lock_name(kind, path), self._stop, shared=shared)

    def _try_lock(self, kind: str, path: Path) -> AbstractContextManager[None]:
        """Raises `Stopped` if the lock is taken."""
        return self.home.lock(self._lock_name(kind, path), AT_ONCE)

    def _lock_name(self, kind: str, path: Path) -> str:
        return f"git {kind} {path.resolve().relative_to(self.home.folder('git').resolve())}"


def _locate(top: Path, path: Path, commit: Commit) -> Path:
    is_there = (top / path).is_dir() or stack_of(top / path)
    if is_there and (directory := (top / path).resolve()).is_relative_to(top):
        return directory
    message = f"There is no folder {path} in commit {short_commit(commit.id)}"
    raise NoFolder(Failure(FailureKind.SOURCE, message, "Check `path`, and `ref` under `git`."))
