"""Every `environments` pattern that would match one file."""

import os
import re
from collections.abc import Iterator
from itertools import combinations_with_replacement
from pathlib import Path

from tfwatch.watch.discovery.folders import Folder

# An environment's name begins and ends at one of these, or at an end of a file's or a folder's name.
_BOUNDARY = re.compile(r"(\.|[-_]?(?:\{stack\}|backend(?:[-_]config)?)[-_]?)")
_EXTENSION = re.compile(r"(\.tfvars\.json|\.\w+)$")
_NOT_FOR_A_PATTERN = re.compile(r"[{}*?\\=~]")


def templates(root: Folder, file: Path) -> set[tuple[str, str]]:
    """Each with the name that it gives to the environment."""
    path = os.path.relpath(file, root.directory)
    if _NOT_FOR_A_PATTERN.search(path) or not path.isprintable():
        return set()
    spellings = {path, _replace(root.directory.name, "{stack}", path)}
    if len(root.path.parts) > 1:
        spellings.add(_replace(str(root.path), "{path}", path))
    if path.startswith("../") and len(spellings) > 1:
        spellings.remove(path)  # Outside the root module, its name is what makes the file its own.
    return {each for spelling in spellings for each in _with_env(spelling)}


def _replace(name: str, placeholder: str, path: str) -> str:
    return re.sub(rf"(?<![^/._-]){re.escape(name)}(?=[/._-])", placeholder, path)


def _with_env(path: str) -> Iterator[tuple[str, str]]:
    *folders, file = path.split("/")
    names = {folder for folder in folders if folder != ".."}
    pieces = _BOUNDARY.split(_EXTENSION.sub("", file))
    for first, last in combinations_with_replacement(range(0, len(pieces), 2), 2):
        name = "".join(pieces[first : last + 1])
        if pieces[first] and pieces[last] and "{" not in name and name != "terraform":
            start = len("".join(pieces[:first]))
            named = [*folders, file[:start] + "{env}" + file[start + len(name) :]]
            yield "/".join("{env}" if each == name else each for each in named), name
            names.discard(name)
    for name in names:
        if "{" not in name:
            yield "/".join([*("{env}" if folder == name else folder for folder in folders), file]), name
