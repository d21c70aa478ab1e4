"""The commit that a folder is on, and where the folder lies in its repository."""

import os
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from msgspec import structs

from tfwatch.config.home import Home
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.git.command import GitCommand
from tfwatch.engine.git.identity import repository_id
from tfwatch.plans.capture import Capture, Commit
from tfwatch.plans.links import Checkout, Site
from tfwatch.plans.snapshot import has_module_files

_REMOTE_URL = re.compile(r'^\s*\[remote "([^"\n]*)"\][^\[]*?^\s*url\s*=\s*"?([^\s"]+)', re.MULTILINE)
_FETCH_URL = re.compile(r"^\S+\t(.*) \(fetch\)", re.MULTILINE)


def repository_root(directory: Path) -> Path | None:
    directory = directory.resolve()
    return next((each for each in (directory, *directory.parents) if os.path.lexists(each / ".git")), None)


def repository_ids(directory: Path, home: Home) -> set[str]:
    """Of the clone that holds `directory`, and of each of its remotes. Raises `RunFailed` without git."""
    top = repository_root(directory)
    if top is None:
        return set()
    remotes = GitCommand(home).run(top, "remote", "--verbose").stdout.decode(errors="surrogateescape")
    return {repository_id(url, top) for url in (str(top), *_FETCH_URL.findall(remotes))}


def local_commit(directory: Path, home: Home) -> Commit | None:
    """None outside a repository, or without git. Only reads, and does not notice uncommitted edits."""
    if (top := repository_root(directory)) is None:
        return None
    try:
        return GitCommand(home).commit(top, "HEAD")
    except RunFailed:
        return None


def at_commit(capture: Capture, directory: Path, commit: Commit | None) -> Capture:
    """The capture of a plan that was made in this folder. Starts no process."""
    top = repository_root(directory)
    if capture.snapshot and not capture.snapshot.root:
        capture = replace(capture, snapshot=structs.replace(capture.snapshot, root=_root(directory, top)))
    is_a_unit = capture.snapshot is not None and capture.snapshot.unit is not None
    if commit is None or top is None or not (is_a_unit or has_module_files(directory)):
        return replace(capture, commit=commit)
    path = directory.resolve().relative_to(top).as_posix()
    return replace(capture, commit=commit, checkout=Checkout(path, commit.id, site_of(top)))


def site_of(top: Path) -> Site | None:
    return Site.of(remote_url(top))


def _root(directory: Path, top: Path | None) -> str:
    """The same in every clone, and in every pod, whose host names differ."""
    if top is None:
        return directory.resolve().as_uri().removeprefix("file://")
    repository = repository_id(remote_url(top) or str(top), top, machine="localhost")
    return f"{repository}/{quote(os.fsencode(directory.resolve().relative_to(top)))}"


def remote_url(top: Path) -> str:
    """That of `origin`, or else of the first remote. Asking git would cost every run a process."""
    try:
        config = (_common_directory(top) / "config").read_text(errors="replace")
    except (OSError, ValueError):
        return ""
    urls = dict(_REMOTE_URL.findall(config))
    return urls.get("origin") or next(iter(urls.values()), "")


def _common_directory(top: Path) -> Path:
    """A submodule's .git is a file that names its folder, and a worktree's folder names the main one."""
    folder = top / ".git"
    if folder.is_file():
        folder = top / folder.read_text().removeprefix("gitdir:").strip()
    link = folder / "commondir"
    return folder / link.read_text().strip() if link.is_file() else folder
