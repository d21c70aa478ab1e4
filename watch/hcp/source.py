"""A configuration version's files. Whoever may queue a run chose them, so none may lead outside."""

import gzip
import hashlib
import io
import os
import posixpath
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from msgspec import structs

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.engine.scratch import scratch
from tfwatch.plans.links import Checkout, Site
from tfwatch.plans.snapshot import MAX_FILE_BYTES, Snapshot, has_module_files, read_directory
from tfwatch.storage.cursor import ConfigurationVersion
from tfwatch.watch.unpacking import DamagedError, inflated_size, is_reasonable_path

MAX_MEMBERS = 100_000
MAX_NAME_BYTES = 255


class BadSourceError(UserError):
    """Its text is a clause, and quotes nothing from the archive."""


@contextmanager
def unpacked(archive: bytes, home: Home, max_bytes: int) -> Iterator[Path]:
    stream = gzip.GzipFile(fileobj=io.BytesIO(archive))
    with scratch(home) as folder:
        (top := folder / "source").mkdir()
        try:
            if inflated_size(stream, max_bytes) > max_bytes:
                raise BadSourceError("it unpacks to more than `max_upload`")
            with tarfile.open(fileobj=stream, mode="r:") as tar:
                _extract(tar, top)
        except (DamagedError, tarfile.TarError, zlib.error, EOFError, RecursionError):
            raise BadSourceError("its archive is damaged") from None
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            raise BadSourceError("its archive has a path twice") from None
        yield top


def root_module(top: Path, working_directory: str) -> Path:
    folder = top / within(working_directory)
    if not (Path(os.path.realpath(folder)).is_relative_to(top) and has_module_files(folder)):
        raise BadSourceError("it has no Terraform files in the workspace's working directory")
    return folder


def within(working_directory: str) -> str:
    return posixpath.normpath(working_directory.strip("/"))


def read_source(top: Path, working_directory: str, version: ConfigurationVersion, owner: str) -> Snapshot:
    """`owner` tells the root module from all others, if it comes from no repository."""
    snapshot = read_directory(root_module(top, working_directory))
    # A module's `source`, a template's path or modules.json may name a file of this machine.
    own = {_digest(text) for text in _texts(top)}
    files = {path: text for path, text in snapshot.files.items() if _digest(text) in own}
    root = f"{version.repository or owner}/{quote(within(working_directory))}"
    return structs.replace(snapshot, files=files, root=root)


def checkout_of(version: ConfigurationVersion, working_directory: str) -> Checkout | None:
    if not version.commit:
        return None
    return Checkout(within(working_directory), version.commit, Site.of(version.site or ""))


def _extract(tar: tarfile.TarFile, top: Path) -> None:
    """Links are made last, so that nothing is written through one."""
    links = {}
    for number, member in enumerate(tar):
        if number == MAX_MEMBERS:
            raise BadSourceError(f"it has more than {MAX_MEMBERS:,} files")
        name = posixpath.normpath(member.name)
        has_odd_part = any(
            part == ".." or len(os.fsencode(part)) > MAX_NAME_BYTES for part in name.split("/")
        )
        if has_odd_part or not is_reasonable_path(name) or member.issparse():
            raise BadSourceError("its archive has a path that is absolute, leads outside or is unreasonable")
        place = top / name
        place.parent.mkdir(parents=True, exist_ok=True)
        if member.issym():
            links[place] = member.linkname
        elif member.isfile() and (content := tar.extractfile(member)):
            with place.open("wb") as file:
                shutil.copyfileobj(content, file)
            place.chmod(0o700 if member.mode & 0o100 else 0o600)
    for place, target in links.items():
        with suppress(OSError, ValueError):
            place.symlink_to(target)
    outward = [place for place in links if not Path(os.path.realpath(place)).is_relative_to(top)]
    for place in outward:
        place.unlink()


def _texts(top: Path) -> Iterator[str]:
    for folder, _, names in os.walk(top):
        for file in (Path(folder, name) for name in names):
            if not file.is_symlink() and file.stat().st_size <= MAX_FILE_BYTES:
                yield file.read_bytes().decode(errors="replace")


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
