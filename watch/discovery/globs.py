"""Globs over folders: * stays within one name, and ** stands for any number of names."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath


def selects(include: Sequence[str], exclude: Sequence[str], path: PurePosixPath) -> bool:
    included = any(covers(pattern, path) for pattern in include or ["**"])
    return included and not any(covers(pattern, path) for pattern in exclude)


def covers(pattern: str, path: PurePosixPath) -> bool:
    """Whether the pattern matches the path or a folder above it."""
    names = path.parts
    reached = {0}  # How many of the names the pattern so far may have used up.
    for part in PurePosixPath(pattern.lstrip("/")).parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and fnmatchcase(names[n], part)}
        if not reached:
            return False
    return True
