"""What there is to fix: the finding at the root of the cascade, and the workspace to plan it in."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from tfwatch.config import roles
from tfwatch.config.errors import UserError
from tfwatch.config.workspaces import Workspace
from tfwatch.diagnosis.diagnose import Memory
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.storage import findings
from tfwatch.storage.findings import Finding
from tfwatch.storage.ledger import Ledger
from tfwatch.storage.tables import WorkspaceOrigin, WorkspaceRow
from tfwatch.watch.discovery.resolve import resolve
from tfwatch.watch.lookup import ambiguous, find_resources, find_workspace
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces import select


@dataclass(frozen=True)
class Subject:
    row: WorkspaceRow
    asked: Finding
    root: Finding  # The same, unless that is a cascade.
    memory: Memory


def find_subject(watcher: Watcher, resource: str, workspace: str | None) -> Subject:
    with watcher.database.reading() as session:
        found = find_resources(session, resource, workspace, only_open=True)
        if len(found) > 1:
            raise ambiguous(resource, found)
        row = find_workspace(session, found[0].workspace)
        # A deposed object shares its address, and comes first so that the living one takes its place.
        still_open = sorted(findings.open_in(session, [row.id]), key=lambda each: not each.deposed)
        by_address = {each.address: each for each in still_open}
        asked = by_address[found[0].address]
        root = by_address.get(asked.diagnosis.root or "", asked)
        return Subject(row, asked, root, Memory(row.memory, Ledger(session, row.id).memories))


def locate(
    watcher: Watcher, row: WorkspaceRow, source: Path | None, checkouts: Checkouts, since: datetime
) -> Workspace:
    """With `source`, a workspace keeps its settings and takes its code from there."""
    settings = watcher.settings
    problems: tuple[str, ...] = ()
    workspace = settings.workspace(row.name)
    if workspace is None and row.origin == WorkspaceOrigin.DISCOVERED:
        estate = resolve(settings, checkouts, fresh_since=since)
        workspace = next((each for each in estate.workspaces if each.name == row.name), None)
        problems = estate.problems
    if source:
        given = select.unconfigured(str(_folder(source)), settings.defaults, ())
        workspace = (workspace or given).model_copy(
            update={"name": row.name, "git": None, "path": given.path}
        )
    elif workspace is None and row.origin == WorkspaceOrigin.DIRECTORY and row.declared_in:
        workspace = select.unconfigured(str(_folder(Path(row.declared_in))), settings.defaults, [row])
    elif workspace is None:
        raise UserError("\n".join([_whereabouts(row), *problems]))
    roles.require_to_plan(watcher.config, [workspace])
    return workspace


def _folder(path: Path) -> Path:
    if not path.is_dir():
        raise UserError(f"There is no folder at {path}. Give the root module's folder as --source.")
    return path


def _whereabouts(row: WorkspaceRow) -> str:
    if row.origin == WorkspaceOrigin.PUSHED:
        return (
            f"tfwatch only receives plans of {row.name}, and does not know where its code is. "
            "Pass --source DIR, on a machine that can plan it."
        )
    return f"This config has no workspace {row.name}. Pass --config {row.declared_in}, or --source DIR."
