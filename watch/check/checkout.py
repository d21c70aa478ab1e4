"""The workspaces whose code is in the user's checkout, as they are now and as they were at another commit."""

import os
import threading
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from tfwatch.config.document import UnreadableError, read_document
from tfwatch.config.fields import Anchor
from tfwatch.config.home import Home
from tfwatch.config.loader import Config
from tfwatch.config.settings import Settings
from tfwatch.config.workspaces import Discovery, Workspace
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.engine.git.identity import repository_id
from tfwatch.engine.git.local import repository_ids
from tfwatch.watch.discovery.resolve import Estate, resolve

Entry = TypeVar("Entry", Workspace, Discovery)

PLANNING_SETTINGS = ("defaults", "workspaces", "discover")


def localised(config: Config, top: Path, home: Home) -> Config:
    """An entry whose `git` is this repository gets its folder here. With no entry, all is searched."""
    settings, ids = config.settings, repository_ids(top, home)

    def here(entry: Entry) -> Entry:
        is_ours = entry.git and repository_id(entry.git.url) in ids
        return entry.model_copy(update={"git": None, "path": top / entry.path}) if is_ours else entry

    named, discover = tuple(map(here, settings.workspaces)), tuple(map(here, settings.discover))
    if not (named or discover):
        discover = (Discovery(path=top).inherit(settings.defaults),)
    return replace(config, settings=settings.model_copy(update={"workspaces": named, "discover": discover}))


def workspaces_in(tree: Path, settings: Settings, top: Path, home: Home) -> Estate:
    """Of localised settings. `tree` is `top`, or another revision of it. Each `path` is below `top`."""

    def moved(entry: Entry, start: Path, end: Path) -> Entry:
        return entry.model_copy(update={"path": end / entry.path.relative_to(start)})

    def search(entry: Discovery) -> Discovery:
        """One that starts above the repository names what it finds from there."""
        return entry if entry.path in top.parents else moved(entry, top, tree)

    named = [each for each in settings.workspaces if not each.git and each.path.is_relative_to(top)]
    discover = [
        each
        for each in settings.discover
        if not each.git and (each.path.is_relative_to(top) or each.path in top.parents)
    ]
    own = {"workspaces": [moved(each, top, tree) for each in named], "discover": list(map(search, discover))}
    checkouts = Checkouts(home, threading.Event())
    estate = resolve(settings.model_copy(update=own), checkouts, fresh_since=datetime.now(UTC))
    found = (moved(each, tree, top) if each.path.is_relative_to(tree) else each for each in estate.workspaces)
    return replace(estate, workspaces=tuple(each for each in found if each.path.is_relative_to(top)))


def earlier_config(file: Path, earlier: Path) -> Config | None:
    """The text of `earlier`, read as if it stood at `file`. None if it is missing or invalid."""
    try:
        document = read_document(earlier.read_bytes(), os.environ)
        entries = {key: value for key, value in (document.data or {}).items() if key in PLANNING_SETTINGS}
        return Config(Settings.model_validate(entries, context=Anchor(file.parent, paths_are_here=False)))
    except (OSError, UnreadableError, ValidationError, AttributeError):
        return None
