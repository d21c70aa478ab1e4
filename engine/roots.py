"""Whether an engine would find anything to plan in a folder."""

from pathlib import Path

from tfwatch.engine.programs import UNIT_FILES
from tfwatch.plans.snapshot import is_module_file


def is_root_module(directory: Path) -> bool:
    return any(is_module_file(file.name) or file.name in UNIT_FILES for file in directory.iterdir())
