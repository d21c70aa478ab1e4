"""The command lines that tfwatch gives an engine, and how they differ between releases.

None of them applies, locks, upgrades or migrates, and none carries a value: those travel in files.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

VERSION = ("version",)


class Release(Struct, frozen=True):
    """An engine's make and version. One that has not said is taken to be recent."""

    tofu: bool = False
    version: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Release":
        found = re.search(r"\b(Terraform|OpenTofu) v?(\d+\.\d+\.\d+\S*)", text)
        return cls(found[1] == "OpenTofu", found[2]) if found else cls()

    def before(self, *version: int) -> bool:
        return self.version is not None and tuple(map(int, re.findall(r"\d+", self.version))) < version

    @property
    def streams_json(self) -> bool:
        return not self.before(0, 15, 3)

    @property
    def init_can_skip_lock(self) -> bool:
        return self.before(0, 15) or not self.before(1, 0, 10)

    def early(self, var_files: Sequence[Path]) -> list[str]:
        """Newer engines want variables outside `plan` too: for module sources, backends and encryption."""
        wanted = self.version and not self.before(1, 8 if self.tofu else 15)
        return _var_files(var_files) if wanted else []


def get(release: Release, var_files: Sequence[Path]) -> list[str]:
    return ["get", "-no-color", *release.early(var_files)]


def init(release: Release, var_files: Sequence[Path], backend_files: Sequence[Path]) -> list[str]:
    return [
        *("init", "-input=false", "-no-color", "-get=false"),
        *(["-lock=false"] if release.init_can_skip_lock else []),
        *(f"-backend-config={file}" for file in backend_files),
        *release.early(var_files),
    ]


def plan(release: Release, var_files: Sequence[Path], out: Path, targets: Sequence[str]) -> list[str]:
    return [
        *("plan", "-input=false", "-lock=false", "-no-color", "-detailed-exitcode"),
        *(["-json"] if release.streams_json else []),
        *_var_files(var_files),
        *(f"-target={address}" for address in targets),
        f"-out={out}",
    ]


def show(release: Release, var_files: Sequence[Path], file: Path) -> list[str]:
    return ["show", "-json", "-no-color", *(release.early(var_files) if release.tofu else []), str(file)]


def list_workspaces(release: Release, var_files: Sequence[Path]) -> list[str]:
    return ["workspace", "list", "-no-color", *(release.early(var_files) if release.tofu else [])]


def pull_state(release: Release, var_files: Sequence[Path]) -> list[str]:
    return ["state", "pull", "-no-color", *release.early(var_files)]


def _var_files(files: Sequence[Path]) -> list[str]:
    return [f"-var-file={file}" for file in files]
