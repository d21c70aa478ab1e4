"""One copy of each provider for all workspaces.

Terraform rewrites the entries of a shared plugin cache under the plans that are using them. So no engine
writes here. Each `init` gets a cache of its own, holding links to the packages that it is sure to accept,
and what it downloads is moved in afterwards and never changed.
"""

import base64
import hashlib
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tfwatch.config.errors import Stopped
from tfwatch.config.home import AT_ONCE, LOCK_POLL_SECONDS, Home
from tfwatch.engine.providers.lockfile import Locked, add_hash, parse_lock
from tfwatch.engine.runner import Refused, Runner
from tfwatch.engine.scratch import scratch

SLOT = "*/*/*/*/*"  # Host, namespace, type, version and platform, in a cache as in a data directory.
PROVIDER_FOLDERS = ("providers", "plugins")  # The second is Terraform 0.13's.
MAX_WAIT_SECONDS = 300


@dataclass(frozen=True)
class Package:
    """Stored at SLOT/DIGEST. Beside it, DIGEST.zh lists zip hashes of which one is known to be its own."""

    path: Path

    @property
    def slot(self) -> Path:
        return Path(*self.path.parts[-6:-1])

    @property
    def h1(self) -> str:
        return "h1:" + base64.b64encode(bytes.fromhex(self.path.name)).decode()

    @property
    def voucher(self) -> Path:
        return self.path.with_suffix(".zh")

    def is_vouched_for(self, locked: Locked) -> bool:
        zips = set(self.voucher.read_text().split()) if self.voucher.exists() else set()
        return bool(zips) and zips <= locked.hashes


def address_of(slot: Path) -> str:
    return "/".join(slot.parts[-5:-2])


def installed(*data_dirs: Path) -> list[Path]:
    return [link for data in data_dirs for name in PROVIDER_FOLDERS for link in (data / name).glob(SLOT)]


def copy_links(data_dirs: list[Path], to: Path) -> None:
    """Mark as still in use the packages of data directories that are about to be removed."""
    shutil.rmtree(to, ignore_errors=True)
    to.mkdir()
    for link in filter(Path.is_symlink, installed(*data_dirs)):
        _link(to.joinpath(*link.parts[-6:]), link.resolve())


@contextmanager
def shared_providers(
    runner: Runner, lock: str, data_dirs: Callable[[], list[Path]], *, wait: bool = True
) -> Iterator[tuple[Runner, str]]:
    """Yield the runner and the lock file for an `init`, and then keep what it installed in `data_dirs`."""
    home, locks = runner.home, parse_lock(lock)
    with no_sweep(runner), scratch(home) as cache, ExitStack() as download_lock:
        at_hand = {address_of(package.slot) for package in _usable(home, locks)}
        if wait and (not locks or locks.keys() - at_hand):
            _lock_downloads(runner, download_lock)
        for package in _usable(home, locks):
            _link(cache / package.slot, package.path)
            locked = locks.get(address_of(package.slot))
            if locked and package.h1 not in locked.hashes:
                lock = add_hash(lock, min(locked.of_kind("zh")), package.h1)
        # Without the second, a cached provider that the lock file lacks is downloaded again.
        settings = {"TF_PLUGIN_CACHE_DIR": str(cache), "TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE": "1"}
        try:
            yield runner.with_env(**settings), lock
        except Refused:  # A bad backend should not cost a download in every run.
            _keep(home, cache, data_dirs(), locks)
            raise
        _keep(home, cache, data_dirs(), locks)


def no_sweep(runner: Runner) -> AbstractContextManager[None]:
    """Keep every package, for as long as some are in use with no link to show it."""
    return runner.home.lock("providers", runner.stop, shared=True)


def sweep_providers(home: Home, data_dirs: Iterable[Path]) -> None:
    """Remove the packages that none of the data directories links to, unless an `init` is under way."""
    with suppress(Stopped), home.lock("providers", AT_ONCE), scratch(home) as bin_:
        used = {link.resolve() for link in installed(*data_dirs)}
        for number, package in enumerate(_stored(home)):
            if package.path not in used:
                package.voucher.unlink(missing_ok=True)
                package.path.rename(bin_ / str(number))  # In one step, so that half a package is never found.


def _stored(home: Home) -> list[Package]:
    return [Package(path) for path in home.folder("providers").resolve().glob(f"{SLOT}/*") if path.is_dir()]


def _usable(home: Home, locks: dict[str, Locked]) -> Iterator[Package]:
    for package in _stored(home):
        locked = locks.get(address_of(package.slot))
        if not locked or package.h1 in locked.hashes or package.is_vouched_for(locked):
            yield package


def _lock_downloads(runner: Runner, held: ExitStack) -> None:
    """Let another `init` finish, as it may be fetching the same. If that hangs, download beside it."""
    deadline = time.monotonic() + min(MAX_WAIT_SECONDS, runner.seconds_left / 2)
    while time.monotonic() < deadline:
        with suppress(Stopped):
            return held.enter_context(runner.home.lock("downloads", AT_ONCE))
        if runner.stop.wait(LOCK_POLL_SECONDS):
            raise Stopped
    return None


def _keep(home: Home, cache: Path, data_dirs: list[Path], locks: dict[str, Locked]) -> None:
    """Point each link at a package that outlasts the cache. The engine links only what it has verified."""
    for link in filter(Path.is_symlink, installed(*data_dirs)):
        target = link.resolve()
        if target.is_relative_to(cache):
            package = _store(home, target)
            _link(target, package.path)  # For another data directory that links to the same.
            locked = locks.get(address_of(link))
            if locked and package.h1 not in locked.hashes and len(data_dirs) == 1:
                package.voucher.write_text("\n".join(locked.of_kind("zh")))
            target = package.path
        _link(link, target)


def _store(home: Home, download: Path) -> Package:
    package = Package(home.folder("providers", *download.parts[-5:]).resolve() / _digest(download))
    with home.lock("storing"):
        if not package.path.exists():
            download.rename(package.path)
    shutil.rmtree(download, ignore_errors=True)
    return package


def _digest(package: Path) -> str:
    """What a lock file's "h1" hash holds: the hash of a sorted list of the files' hashes."""
    listing = hashlib.sha256()
    for name in sorted(str(file.relative_to(package)) for file in package.rglob("*") if file.is_file()):
        with (package / name).open("rb") as file:
            listing.update(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {name}\n".encode())
    return listing.hexdigest()


def _link(link: Path, target: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(target)
