"""Which program plans a workspace."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from tfwatch.engine.failures import Failure, FailureKind, RunFailed

ENGINES = ("terraform", "tofu")
UNIT_FILES = ("terragrunt.hcl", "terragrunt.hcl.json")


def choose_program(engine: str | None, directory: Path, env: Mapping[str, str]) -> str:
    """A name stays a name, so that a version manager's shim on PATH can pick a version for each folder."""
    if engine:
        return engine
    if any((directory / name).is_file() for name in UNIT_FILES):
        return "terragrunt"
    if found := engines_on_path(env):
        return found[0]
    advice = "Install one of them, or give its path as `engine`."
    raise RunFailed(Failure(FailureKind.ENGINE, "Neither terraform nor tofu is on PATH", advice))


def engines_on_path(env: Mapping[str, str]) -> list[str]:
    return [name for name in ENGINES if shutil.which(name, path=env.get("PATH"))]


def is_terragrunt(program: str) -> bool:
    return Path(program).name.startswith("terragrunt")
