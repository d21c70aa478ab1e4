"""Read a plan that the user hands over: JSON in a file or on standard input, or a saved plan."""

import sys
from dataclasses import replace
from pathlib import Path
from posixpath import dirname

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.config.loader import Config
from tfwatch.config.workspaces import Workspace
from tfwatch.diagnosis.evidence import Histories, HistoryReader, WantedHistory
from tfwatch.engine.git.local import at_commit, local_commit
from tfwatch.engine.programs import is_root_module
from tfwatch.engine.terragrunt.includes import with_unit
from tfwatch.plans.addresses import module_key, module_path
from tfwatch.plans.capture import Capture
from tfwatch.plans.model import Change
from tfwatch.plans.reader import read_plan
from tfwatch.plans.saved import is_saved_plan
from tfwatch.plans.snapshot import is_module_file, read_directory
from tfwatch.plans.source import Source

STDIN = Path("-")
MAX_BYTES = 2 << 30


def read_supplied(
    file: Path, source: Path | None, config: Config, home: Home, workspace: Workspace | None
) -> tuple[Capture, bytes]:
    """The capture, and the JSON of its plan. `workspace` may know the engine, or a key to decrypt with."""
    source = source_of(file, source)
    if source and not source.is_dir():
        raise UserError(f"There is no folder at {source}. Give --source the root module that was planned.")
    if is_module_file(file.name):
        raise UserError(
            f"{file} is source, not a plan. Plan its folder, with `tfwatch scan` or `tfwatch check`."
        )
    if is_saved_plan(file):
        from tfwatch.watch.watcher import build_planner  # JSON needs neither an engine nor a database.

        capture, json = build_planner(config, home).read_saved(file, source or Path(), workspace)
    else:
        name = "Standard input" if file == STDIN else str(file)
        json = _read(file, name)
        capture = Capture(read_plan(json, name), read_directory(source) if source else None)
    if source:
        capture = at_commit(with_unit(capture, source), source, local_commit(source, home))
        if not (is_saved_plan(file) or describes(capture)):
            warning = f"{source} declares none of the resources that change. Is it this plan's root module?"
            capture = replace(capture, warnings=(warning,))
    return capture, json


def history_reader(capture: Capture, source: Path, config: Config, home: Home, name: str) -> HistoryReader:
    """For a plan of the workspace of that name, whose `var_files` the config may know."""

    def read(wanted: WantedHistory) -> Histories:
        from tfwatch.watch.history.reader import read_history  # Most runs never need these.
        from tfwatch.watch.workspaces.select import configured_workspace

        workspace = configured_workspace(config.settings, home, name, source)
        return read_history(capture, source, wanted, home, var_files=workspace.var_files if workspace else ())

    return read


def describes(capture: Capture) -> bool:
    """Whether the source could be the plan's. Of what is deleted, it says nothing."""
    source = Source(capture.snapshot)
    planned = [change for change in capture.plan.changes if change.action in ("create", "update", "replace")]
    return not planned or _has_header(source, planned[0]) or any(map(source.resource, planned))


def _has_header(source: Source, change: Change) -> bool:
    """Mostly this settles it, and nothing is parsed."""
    header = f'resource "{change.type}" "{change.name}"'
    directory = source.snapshot.modules.get(module_key(module_path(change.module_address)))
    files = source.snapshot.files
    return any(header in files[path] for path in files if (dirname(path) or ".") == directory)


def source_of(file: Path, given: Path | None) -> Path | None:
    """A saved plan can be read only where it was made: beside it, or else here."""
    if given or not is_saved_plan(file):
        return given
    return file.parent if is_root_module(file.parent) else Path()


def _read(file: Path, name: str) -> bytes:
    too_large = UserError(f"{name} is larger than {MAX_BYTES >> 30} GB, which no plan is. Check the file.")
    try:
        if file.is_file():
            if file.stat().st_size > MAX_BYTES:
                raise too_large
            return file.read_bytes()
        with sys.stdin.buffer if file == STDIN else file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {name}: {error.strerror}. Give the path of a plan, or -.") from None
    if len(data) > MAX_BYTES:
        raise too_large
    return data
