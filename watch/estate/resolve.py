"""From settings to the list of workspaces that exist right now."""

from dataclasses import dataclass
from datetime import datetime

from tfwatch.config.settings import Settings
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.git.checkouts import Checkouts


@dataclass(frozen=True)
class Estate:
    workspaces: tuple[Workspace, ...]
    problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def resolve(settings: Settings, checkouts: Checkouts, *, fresh_since: datetime) -> Estate:
    return Estate(settings.workspaces)
