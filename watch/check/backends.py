"""A pipeline has no stored answers, so a check asks the backends of the root modules that it needs."""

import threading
from collections.abc import Collection, Sequence
from pathlib import Path

from tfwatch.config.home import Home
from tfwatch.config.loader import Config
from tfwatch.engine.git.checkouts import ANY_TIME, Checkouts
from tfwatch.watch.check.checkout import localised
from tfwatch.watch.discovery.listed import ListedRoot
from tfwatch.watch.discovery.resolve import resolve
from tfwatch.watch.workspaces.affected import affected
from tfwatch.watch.workspaces.backends import ask_all, meant_by


def ask_for_target(target: str, config: Config, top: Path | None, home: Home) -> None:
    _ask(meant_by([target], _roots(config, top, home)), config, home)


def ask_for_edits(files: Collection[Path], config: Config, top: Path, home: Home) -> None:
    """An edit below a root module may be of one Terraform workspace's own var file."""
    roots = [root for root in _roots(config, top, home) if root.workspace.path.is_relative_to(top)]
    reached = {each.name for each in affected([root.workspace for root in roots], files)}
    folders = {folder for file in files for folder in file.parents}
    if not (config.file and config.file.resolve() in files):
        roots = [root for root in roots if root.workspace.name in reached or root.workspace.path in folders]
    _ask(roots, config, home)


def _roots(config: Config, top: Path | None, home: Home) -> Sequence[ListedRoot]:
    if not any(entry.terraform_workspaces for entry in config.settings.discover):
        return ()
    settings = (localised(config, top, home) if top else config).settings
    here = tuple(entry for entry in settings.discover if entry.terraform_workspaces and not entry.git)
    checkouts = Checkouts(home, threading.Event())
    return resolve(settings.model_copy(update={"discover": here}), checkouts, fresh_since=ANY_TIME).listed


def _ask(roots: Sequence[ListedRoot], config: Config, home: Home) -> None:
    stop = threading.Event()
    ask_all(config, Checkouts(home, stop), stop, roots)
