"""Check a directory, a saved plan or a plan's JSON."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tfwatch.config import roles
from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.config.loader import Config
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.failures import Skipped
from tfwatch.engine.git.export import exported
from tfwatch.engine.git.local import repository_root
from tfwatch.engine.programs import has_code, is_root_module
from tfwatch.watch.check import baselines
from tfwatch.watch.check.backends import ask_for_target
from tfwatch.watch.check.baselines import Baseline, BaseRevision
from tfwatch.watch.check.checker import Checker, CheckRequest
from tfwatch.watch.check.checkout import localised, workspaces_in
from tfwatch.watch.check.views import Checked
from tfwatch.watch.runs.plan_files import read_supplied, source_of
from tfwatch.watch.views import Status
from tfwatch.watch.workspaces.select import configured_workspace

# From a workspace's name, or else its directory, to what the history says of it.
Recall = Callable[[str | None, Path | None], Status | None]


def check(request: CheckRequest, config: Config, home: Home, recall: Recall) -> Checked:
    target = request.target or Path()
    is_directory = target.is_dir() or has_code(target)
    directory = target if is_directory else source_of(target, request.source)
    with leaving_no_home(home) as home, ExitStack() as stack:
        workspace = _workspace(request.workspace, directory, config, home)
        roles.require_to_plan(config, [workspace] if workspace else [])
        name = workspace.name if workspace else request.workspace
        is_unconfigured = bool(request.workspace and not workspace)
        history = recall(name, directory) if is_unconfigured or not request.base else None
        if is_unconfigured and not history:
            raise UserError(
                f"Neither the config nor the history has a workspace {name}. Check -w, or drop it."
            )
        if workspace and not (workspace.git or request.target or is_root_module(target)):
            directory = workspace.path
        against: BaseRevision | Baseline = baselines.of_history(history) if history else Baseline()
        if request.base and directory:
            folder = stack.enter_context(exported(directory, request.base, home))
            against = BaseRevision(request.base, folder, workspace)
        checker = Checker(request, config, home)
        if directory and is_directory:
            try:
                return checker.check_directory(directory, workspace, against)
            except Skipped:
                return checker.skipped(directory)
        capture, _ = read_supplied(target, directory, config, home, workspace)
        return checker.check_plan(capture, directory, workspace, against)


def _workspace(name: str | None, directory: Path | None, config: Config, home: Home) -> Workspace | None:
    """A workspace whose `git` is this repository can be named too."""
    top = repository_root(directory or Path())
    if name or directory:
        ask_for_target(name or str(directory), config, top, home)
    found = configured_workspace(config.settings, home, name, directory)
    if name and top and config.file and (found is None or found.git):
        here = workspaces_in(top, localised(config, top, home).settings, top, home).workspaces
        return next((each for each in here if each.name == name), found)
    return found


@contextmanager
def leaving_no_home(home: Home) -> Iterator[Home]:
    """A home that exists has providers to share. Where there is none, a check makes none."""
    with tempfile.TemporaryDirectory(prefix="tfwatch-") as temporary:
        yield home if home.root.is_dir() else Home(Path(temporary))
