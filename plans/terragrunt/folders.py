"""Terragrunt's functions that give a path or take one apart."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from tfwatch.plans.snapshot import join
from tfwatch.plans.terragrunt.unit import UNIT_FILE
from tfwatch.plans.tracing.flows import ABSENT, Flow


@dataclass(frozen=True)
class Folders:
    """As one file sees them. All are absolute."""

    unit: str
    current: str  # An included file's is that of the file that includes it.
    top: str | None
    parents: Callable[[], Mapping[str, str | None]]  # By the name of each include. Its own, if it is one.
    exists: Callable[[str], bool]

    def call(self, name: str, arguments: Sequence[object]) -> Flow | None:
        """None for any other function, and for arguments that are not worked out."""
        match name, arguments:
            case "find_in_parent_folders", []:
                return self._find(UNIT_FILE, ABSENT)
            case "find_in_parent_folders", [str(wanted)]:
                return self._find(wanted, ABSENT)
            case "find_in_parent_folders", [str(wanted), str(fallback)]:
                return self._find(wanted, Flow(fallback))
        path = self._path(name, arguments)
        return None if path is None else Flow(path)

    def _path(self, name: str, arguments: Sequence[object]) -> str | None:
        match name, arguments:
            case "get_terragrunt_dir", []:
                return self.current
            case "get_original_terragrunt_dir", []:
                return self.unit
            case "get_repo_root", []:
                return self.top
            case "get_path_to_repo_root", [] if self.top:
                return posixpath.relpath(self.top, self.current)
            case "get_path_from_repo_root", [] if self.top:
                return posixpath.relpath(self.current, self.top)
            case "get_parent_terragrunt_dir", _:
                return self._parent(arguments)
            case "path_relative_to_include", _ if parent := self._parent(arguments):
                return posixpath.relpath(self.current, parent)
            case "path_relative_from_include", _ if parent := self._parent(arguments):
                return posixpath.relpath(parent, self.current)
            case "dirname", [str(path)]:
                return posixpath.normpath(posixpath.dirname(path))
            case "basename", [str(path)] if path.strip("/"):
                return posixpath.basename(path.rstrip("/"))
            case "abspath", [str(path)] if path.startswith("/"):
                return posixpath.normpath(path)
        return None

    def _parent(self, arguments: Sequence[object]) -> str | None:
        parents = self.parents()
        if len(parents) <= 1:
            return next(iter(parents.values()), self.current)
        return parents.get(str(arguments[0])) if arguments else None

    def _find(self, wanted: str, otherwise: Flow) -> Flow:
        places = (join(str(folder), wanted.lstrip("/")) for folder in PurePosixPath(self.current).parents)
        return next((Flow(place) for place in places if self.exists(place)), otherwise)
