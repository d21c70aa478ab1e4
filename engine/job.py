"""Everything that one run of one workspace works with."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfwatch.engine.inputs import Inputs
from tfwatch.engine.runner import Runner


@dataclass(frozen=True)
class Copied:
    """A private folder that stands for one of the user's."""

    top: Path
    original: Path

    def original_of(self, path: Path) -> Path:
        return self.original / path.relative_to(self.top) if path.is_relative_to(self.top) else path


@dataclass(frozen=True)
class EngineJob:
    runner: Runner
    inputs: Inputs
    terraform_workspace: str | None  # None for the default one.
    kept: Path  # The workspace's private folder, which outlasts the run.
    scratch: Path  # For whatever may hold a secret.
    targets: Sequence[str] = ()  # With none, everything is planned.
    copied: Copied | None = None  # If `directory` is in a copy.

    @property
    def directory(self) -> Path:
        return self.runner.cwd

    @property
    def data_dir(self) -> Path:
        return self.kept / "data"

    @property
    def plan_file(self) -> Path:
        return self.scratch / "plan"
