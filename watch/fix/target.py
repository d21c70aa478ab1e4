"""What there is to fix: the finding at the root of the cascade."""

from dataclasses import dataclass

from tfwatch.diagnosis.diagnose import Memory
from tfwatch.findings.cascades import family_of
from tfwatch.storage import findings, memories, workspaces
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.lookup import ambiguous, find_resources, find_workspace
from tfwatch.watch.watcher import Watcher


@dataclass(frozen=True)
class Target:
    row: WorkspaceRow
    asked: Finding
    root: Finding  # The same, unless that is a cascade.
    memory: Memory


def find_target(watcher: Watcher, resource: str, workspace: str | None) -> Target:
    with watcher.database.reading() as session:
        found = find_resources(session, resource, workspace, watcher.mask, only_open=True)
        if len(found) > 1:
            raise ambiguous(resource, found)
        row = find_workspace(session, found[0].workspace)
        still_open = findings.open_in(session, [row.id])
        # A deposed object shares its address with the living one, which is the one that is meant.
        at_address = [each for each in still_open if each.address == found[0].address]
        asked = min(at_address, key=lambda each: each.deposed is not None)
        root = family_of(asked, still_open).root
    return Target(row, asked, root, memory_of(watcher, row.name))


def memory_of(watcher: Watcher, workspace: str) -> Memory:
    with watcher.database.reading() as session:
        row = workspaces.named(session, workspace)
        return Memory(row.memory, memories.recall(session, row.id)) if row else Memory()
