"""`terraform_workspaces`: what each root module's backend last said. A search only reads that."""

import os
import threading
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from tfwatch.config.home import Home, slug
from tfwatch.config.workspaces import Discovery, Workspace
from tfwatch.engine.git.remote import Remote


class WorkspaceList(Struct, frozen=True):
    names: tuple[str, ...] | None = None  # From the last time that asking worked.
    error: str | None = None  # Of the last time that it was tried.
    asked_at: datetime | None = None
    serial: int = 0  # Tells the later of two copies, whatever the clocks have done.

    @classmethod
    def decode(cls, text: str | bytes) -> "WorkspaceList":
        try:
            return msgspec.json.decode(text, type=cls)
        except ValueError:
            return cls()  # The backend will be asked again.

    def encode(self) -> str:
        return msgspec.json.encode(self).decode()

    def merged(self, other: "WorkspaceList") -> "WorkspaceList":
        earlier, later = sorted([self, other], key=lambda each: (each.serial, each.encode()))
        return structs.replace(later, names=later.names or earlier.names)


@dataclass(frozen=True)
class ListedRoot:
    key: str
    workspace: Workspace  # Its default one, whose options open the backend.
    labels_by_name: frozenset[str]  # Those that only its named workspaces have.
    answer: WorkspaceList  # As it was at the search.

    def may_have(self, labels: Mapping[str, str]) -> bool:
        own = self.workspace.labels
        return all(name in self.labels_by_name or own.get(name) == value for name, value in labels.items())


def listed_root(entry: Discovery, workspace: Workspace, home: Home) -> ListedRoot:
    """The key is the same on every machine, and differs between configs that share a home."""
    git, path = entry.as_written
    key = slug(f"{Remote.of(git).url if git else ''}//{path} {workspace.name}")
    return ListedRoot(key, workspace, frozenset(entry.labels.keys() - workspace.labels), load(home, key))


def load(home: Home, key: str) -> WorkspaceList:
    try:
        return WorkspaceList.decode(_file(home, key).read_bytes())
    except OSError:
        return WorkspaceList()


def save(home: Home, key: str, answer: WorkspaceList) -> None:
    draft = home.folder("backends") / f".{os.getpid()}-{threading.get_ident()}"
    draft.write_text(answer.encode(), encoding="utf-8")
    draft.replace(_file(home, key))


def sweep(home: Home, keys: Collection[str]) -> None:
    """Delete every answer but these."""
    for file in (home.root / "backends").glob("*.json"):
        if file.stem not in keys:
            file.unlink(missing_ok=True)


def _file(home: Home, key: str) -> Path:
    return home.root / "backends" / f"{key}.json"
