"""Walk a tree for the folders that hold code or values."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from tfwatch.engine.programs import UNIT_FILES
from tfwatch.plans.snapshot import is_module_file
from tfwatch.watch.discovery.facts import Facts, read_facts

WORKSPACE_STATES = "terraform.tfstate.d"
DEFAULT_STATE = "terraform.tfstate"
NEVER_ENTERED = {WORKSPACE_STATES, "node_modules", "site-packages"}
OF_INTEREST = (".tf", ".tofu", ".json", ".hcl", ".tfvars", ".tfbackend", ".backend", ".conf", ".tfstate")


@dataclass
class Folder:
    directory: Path
    path: PurePosixPath  # From the top of the search.
    files: list[str] = field(default_factory=list)
    children: list["Folder"] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # Those of its module files that are symbolic links.
    has_workspace_states: bool = False

    @property
    def place(self) -> PurePosixPath:
        """Where it is planned, from the top of the search."""
        return self.path

    @cached_property
    def module_files(self) -> list[str]:
        return [name for name in self.files if is_module_file(name)]

    @cached_property
    def code(self) -> Facts:
        return Facts.of(self.read(name) for name in self.module_files)

    @cached_property
    def unit(self) -> Facts | None:
        return next((self.read(name) for name in UNIT_FILES if name in self.files), None)

    @cached_property
    def local_states(self) -> list[str]:
        """The Terraform workspaces whose state is kept in this folder."""
        if self.code.remote:
            return []  # Left over from before the move to a backend.
        states = self.directory / WORKSPACE_STATES
        named = states.glob(f"*/{DEFAULT_STATE}") if self.has_workspace_states else ()
        default = DEFAULT_STATE in self.files or "path" in self.code.backend_settings
        return ["default"] * default + sorted(state.parent.name for state in named)

    def read(self, name: str | Path) -> Facts:
        return read_facts(self.directory / name)


def walk(top: Path, skip: Path) -> tuple[list[Folder], list[tuple[Folder, str]]]:
    """Every folder, parents first, and those that could not be read, with the reason.

    Links to folders are not followed, so there are no loops and no root module is found twice.
    """
    folders, unreadable = [Folder(top, PurePosixPath())], []
    for folder in folders:
        try:
            _list(folder, skip)
        except OSError as error:
            unreadable.append((folder, str(error.strerror)))
        folders += folder.children
    return sorted(folders, key=lambda folder: folder.path.parts), unreadable


def _list(folder: Folder, skip: Path) -> None:
    with os.scandir(folder.directory) as listing:
        entries = sorted((entry for entry in listing if entry.name[0] != "."), key=lambda entry: entry.name)
    for entry in entries:
        folder.has_workspace_states |= entry.name == WORKSPACE_STATES
        if entry.is_dir(follow_symlinks=False):
            if entry.name not in NEVER_ENTERED and entry.path != str(skip):
                folder.children.append(Folder(folder.directory / entry.name, folder.path / entry.name))
        elif entry.name.endswith(OF_INTEREST):
            folder.files.append(entry.name)
            if entry.is_symlink() and is_module_file(entry.name):
                folder.links.append(entry.name)
