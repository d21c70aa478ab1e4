"""The local state that users keep in .terragrunt-cache, where a unit runs in HASH(unit)/HASH(source)."""

import base64
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from tfwatch.engine.job import Copied
from tfwatch.engine.terragrunt.stacks import stack_of
from tfwatch.plans.terragrunt.unit import VALUES_FILE

CACHE = ".terragrunt-cache"

_DEPENDENCY = re.compile(r'\bconfig_path\s*=\s*"(?:\$\{get_terragrunt_dir\(\)\}/)?([^"$\n\0]+)"')


def users_caches(unit: Path, copied: Copied | None) -> dict[Path, Path]:
    """The user's folders that a plan may need, by where Terragrunt will look below its download folder."""
    renamed = _sources_in(copied) if copied else {}
    found = {}
    for each in _and_siblings(with_dependencies(unit)):
        original = copied.original_of(each) if copied else each
        for cache in original.glob(f"{CACHE}/{_hash(os.fsencode(original))}/*"):
            # A source that is remote, or written as an absolute path, keeps its hash.
            for source in {cache.name, renamed.get(cache.name, cache.name)}:
                found[Path(_hash(os.fsencode(each)), source)] = cache
    return found


def _sources_in(copied: Copied) -> dict[str, str]:
    """A copy has another path, and so another hash. Only Terragrunt knows which folder is the source."""
    return {_source_hash(copied.original_of(each)): _source_hash(each) for each in _folders(copied.top)}


def with_dependencies(unit: Path) -> set[Path]:
    """The unit and all that it depends on, as far as the paths are written out."""
    found, queue = set[Path](), [unit]
    while queue:
        if (unit := queue.pop().resolve()) not in found:
            found.add(unit)
            with suppress(OSError):
                text = (unit / "terragrunt.hcl").read_text(errors="replace")
                queue += [unit / path for path in _DEPENDENCY.findall(text)]
    return found


def _and_siblings(units: Iterable[Path]) -> set[Path]:
    """A stack's units are mostly told of each other through `values`."""
    stacks = {stack for unit in units if (unit / VALUES_FILE).exists() and (stack := stack_of(unit))}
    return {*units, *(folder for stack in stacks for folder in _folders(stack))}


def _folders(top: Path) -> Iterator[Path]:
    for folder, children, _ in os.walk(top):
        children[:] = set(children) - {".git", ".terraform", CACHE}
        yield Path(folder)


def _source_hash(folder: Path) -> str:
    return _hash(f"file://{quote(os.fsencode(folder), safe='/$&+,:;=@')}".encode())


def _hash(name: bytes) -> str:
    digest = hashlib.sha1(name, usedforsecurity=False).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")
