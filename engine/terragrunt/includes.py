"""A digest of a unit's own configuration, which sets the inputs but is no part of the planned source."""

import glob
import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec
from msgspec import structs

from tfwatch.engine.programs import UNIT_FILES
from tfwatch.plans.capture import Capture
from tfwatch.plans.snapshot import LOCK_FILE, plain, read_files

MAX_FILES = 1000

_INTERPOLATION = re.compile(r'\$\{[^{}"\n]*\}')
# The end of a string, back to its quote or to an interpolation that has quotes of its own.
_NAMED = re.compile(r'["}]([^"{}\n\0]{0,500}\.hcl(?:\.json)?)\\?"')
_PARENT_UNIT = re.compile(r"find_in_parent_folders\(\s*\)")


def with_unit(capture: Capture, unit: Path) -> Capture:
    """The capture, with the digest in its snapshot if the folder is a Terragrunt unit."""
    texts = _read_all(unit.resolve())
    if not (texts and capture.snapshot):
        return capture
    digest = hashlib.sha256(msgspec.json.encode(sorted(texts))).hexdigest()
    return replace(capture, snapshot=structs.replace(capture.snapshot, terragrunt=digest))


def _read_all(unit: Path) -> list[str]:
    texts: dict[Path, str] = {}
    queue = [unit / name for name in UNIT_FILES]
    while queue and len(texts) < MAX_FILES:
        file = queue.pop()
        if file not in texts and file.name != LOCK_FILE:
            for text in read_files({file.name: file}).values():
                texts[file] = plain(text)
                queue += _named_by(text, (file.parent, unit, *unit.parents))
    return list(texts.values())


def _named_by(text: str, folders: tuple[Path, ...]) -> Iterator[Path]:
    """Every file that the text could mean, since only Terragrunt can work out which one it does."""
    names = _NAMED.findall(_INTERPOLATION.sub("*", text))
    if _PARENT_UNIT.search(text):
        names += UNIT_FILES
    for name in dict.fromkeys(names):
        pattern = re.sub(r"\*+", "*", name).removeprefix("*/").lstrip("/")
        for folder in folders:
            found = glob.glob(pattern, root_dir=folder)  # noqa: PTH207 - Path.glob raises on odd patterns
            yield from (Path(os.path.realpath(folder / each)) for each in sorted(found))
