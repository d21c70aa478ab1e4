"""Which workspace a checked directory or plan belongs to, if tfwatch knows of one."""

import threading
from datetime import UTC, datetime
from pathlib import Path

from tfwatch.config.home import Home
from tfwatch.config.settings import Settings
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.watch.discovery.resolve import resolve
from tfwatch.watch.errors import AmbiguousError


def configured_workspace(
    settings: Settings, home: Home, name: str | None, directory: Path | None
) -> Workspace | None:
    """By name, or else by its directory. No repository is fetched to find out."""
    local = settings.model_copy(
        update={"discover": tuple(each for each in settings.discover if not each.git)}
    )
    estate = resolve(local, Checkouts(home, threading.Event()), fresh_since=datetime.now(UTC)).workspaces
    if name is not None:
        return next((each for each in estate if each.name == name), None)
    found = [each for each in estate if directory and not each.git and each.path == directory.resolve()]
    if len(found) > 1:
        raise AmbiguousError(
            f"{directory} is planned as {', '.join(each.name for each in found)}. Choose one with -w."
        )
    return found[0] if found else None
