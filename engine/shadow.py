"""A stand-in for a root module, made of links, in which `init` may write what it likes.

Run in place, `init` creates or edits the lock file, makes a folder for a misspelt workspace, and tries to
migrate any local state that it finds. Plans run in place, so that paths in the configuration hold,
but for the second plan that a downloaded module may need.
"""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tfwatch.engine.backend import local_state
from tfwatch.plans.snapshot import LOCK_FILE


def shadow(directory: Path, folder: Path) -> Path:
    """Build the stand-in below `folder`. Its parents are mirrored too, for `../` and version managers."""
    stand_in = folder / directory.relative_to(directory.anchor)
    stand_in.mkdir(parents=True)
    _link(directory, stand_in, lambda name: not _belongs_to_engine(name))
    for real, mirror in zip(directory.parents, stand_in.parents, strict=False):
        with suppress(PermissionError):
            _link(real, mirror, lambda _: True)
    return stand_in


def shadow_for_plan(directory: Path, folder: Path) -> Path:
    """A plan needs the lock file and local state, and only reads them."""
    stand_in = shadow(directory, folder)
    _link(directory, stand_in, lambda name: name != ".terraform")
    return stand_in


def show_state(state: Path, stand_in: Path, record: Path) -> None:
    """Copy it to where the local backend looks. Any place that is not the stand-in's own is the user's."""
    place = local_state(record, stand_in, None)
    way = place.relative_to(stand_in).parts if place and stand_in in place.parents else ()
    if way and _belongs_to_engine(way[0]) and ".." not in way:
        stand_in.joinpath(*way[:-1]).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(state, stand_in.joinpath(*way))


def _belongs_to_engine(name: str) -> bool:
    return name in (".terraform", LOCK_FILE) or name.startswith("terraform.tfstate")


def _link(real: Path, mirror: Path, wanted: Callable[[str], bool]) -> None:
    for entry in real.iterdir():
        with suppress(FileExistsError):  # The way down to the stand-in.
            if wanted(entry.name):
                (mirror / entry.name).symlink_to(entry)
