"""Which program plans a workspace."""

import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.terragrunt.stacks import stack_of, unit_at
from tfwatch.plans.snapshot import is_module_file

ENGINES = ("terraform", "tofu")
UNIT_FILES = ("terragrunt.hcl", "terragrunt.hcl.json")

_BINARY = re.compile(r'^\s*terraform_binary\s*=\s*"([^"$\n]+)"', re.MULTILINE)


def choose_program(engine: str | None, directory: Path, env: Mapping[str, str]) -> str:
    """A name stays a name, so that a version manager's shim on PATH can pick a version for each folder."""
    if engine:
        return engine
    if any((directory / name).is_file() for name in UNIT_FILES) or stack_of(directory):
        return "terragrunt"
    if found := engines_on_path(env):
        return found[0]
    advice = "Install one of them, or give its path as `engine`."
    raise RunFailed(Failure(FailureKind.ENGINE, "Neither terraform nor tofu is on PATH", advice))


def engines_on_path(env: Mapping[str, str]) -> list[str]:
    return [name for name in ENGINES if shutil.which(name, path=env.get("PATH"))]


def is_terragrunt(program: str) -> bool:
    return Path(program).name.startswith("terragrunt")


def engine_under_terragrunt(unit: Path, env: Mapping[str, str]) -> str:
    """The engine that Terragrunt would choose. It has no command that says so without running one."""
    if named := env.get("TG_TF_PATH") or env.get("TERRAGRUNT_TFPATH"):
        return named
    for file in (
        folder / name for folder in (unit, *unit.parents) for name in ("terragrunt.hcl", "root.hcl")
    ):
        if file.is_file() and (binary := _BINARY.search(file.read_text("utf-8-sig", errors="replace"))):
            return binary[1]
    return "tofu" if "tofu" in engines_on_path(env) else "terraform"


def is_root_module(directory: Path) -> bool:
    """Whether an engine would find anything to plan there. A stack's unit need not have been generated."""
    if unit_at(directory.resolve()):
        return True
    return any(is_module_file(file.name) or file.name in UNIT_FILES for file in directory.iterdir())


def has_code(folder: Path) -> bool:
    """The same, of what may be no folder."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return is_root_module(folder)
    return False
