"""Tell the folders that can be planned from those that only serve others."""

import os
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tfwatch.plans.snapshot import is_local
from tfwatch.watch.discovery.environments import has_environment_files
from tfwatch.watch.discovery.facts import Facts
from tfwatch.watch.discovery.folders import Folder
from tfwatch.watch.discovery.stacks import Stacks

# Not "test" or "tests", which are also what environments are called.
FOR_SHOW = {"example", "examples", "fixtures", "test-fixtures", "testdata"}
FOR_SHARING = {"modules", "_modules", "terraform-modules", "tf-modules"}


@dataclass(frozen=True)
class Roots:
    found: list[Folder]
    left_out: list[tuple[Folder, str]]  # With the reason, where that is a judgement and not a plain fact.
    stacks: Stacks


def find_roots(folders: list[Folder]) -> Roots:
    used, included = _used_by_others(folders), _included_units(folders)
    stacks = Stacks(folders)
    roots = Roots([], [], stacks)
    for folder in stacks.with_units():
        if folder.unit:
            if not _is_unit(folder, folder.unit, included):
                continue
        elif not folder.module_files or (folder.directory in used and not _has_own_state(folder)):
            continue
        if doubt := "a template for a stack's units" if stacks.is_template(folder) else _doubt(folder):
            roots.left_out.append((folder, doubt))
        else:
            roots.found.append(folder)
    return roots


def _has_own_state(folder: Folder) -> bool:
    """An empty backend block is not enough: modules that Terragrunt deploys have one."""
    if folder.local_states or folder.code.backend_settings:
        return True
    return bool(folder.code.backends) and has_environment_files(folder)


def _doubt(folder: Folder) -> str | None:
    if _has_own_state(folder):
        return None
    names = {name.lower() for name in folder.path.parts}
    if names & FOR_SHOW:
        return "an example or a fixture with no state"
    if folder.unit or folder.code.backends:
        return None
    if names & FOR_SHARING:
        return "a shared module, with neither backend nor state"
    if not folder.code.declares and not folder.code.broken:
        return "it declares nothing to plan"
    return None


def _is_unit(folder: Folder, unit: Facts, included: set[Path]) -> bool:
    if folder.module_files:
        return True
    if folder.directory in included:
        return False
    return bool(unit.sources or unit.includes or unit.declares or unit.broken)


def _included_units(folders: list[Folder]) -> set[Path]:
    """Folders whose terragrunt.hcl is the root configuration of units below them."""
    units = {folder.directory for folder in folders if folder.unit}
    included = set()
    for folder in folders:
        for path in folder.unit.includes if folder.unit else ():
            if "terragrunt.hcl" in path or "find_in_parent_folders()" in path:
                included |= set([parent for parent in folder.directory.parents if parent in units][:1])
    return included


def _used_by_others(folders: list[Folder]) -> set[Path]:
    used: set[Path] = set()
    endings: set[tuple[str, ...]] = set()
    for folder in folders:
        called = [source for source in folder.code.sources if is_local(source)]
        for source in _terragrunt_sources(folder):
            if "${" not in source and "::" not in source and source.startswith((".", "/")):
                called.append(source)
            elif ending := _literal_ending(source):
                endings.add(ending)
        targets = {
            Path(os.path.realpath(folder.directory / source)) for source in called if "\0" not in source
        }
        targets |= {Path(os.path.realpath(folder.directory / link)).parent for link in folder.links}
        used |= targets - {folder.directory}
    for folder in folders:
        parts = folder.directory.parts
        if any(parts[start:] in endings for start in range(len(parts))):
            used.add(folder.directory)
    return used


def _terragrunt_sources(folder: Folder) -> Iterator[str]:
    """Units often take their source from an included file, which may have any name."""
    for name in folder.files:
        if name.endswith((".hcl", ".hcl.json")):
            yield from folder.read(name).sources


def _literal_ending(source: str) -> tuple[str, ...]:
    """The last folders of a source that is computed or remote, as in ${get_repo_root()}/modules//vpc."""
    path = source.partition("?")[0].replace("://", "")
    ending = path.rpartition("}")[2] if "}" in path else path.partition("//")[2]
    return tuple(name for name in posixpath.normpath(ending).split("/") if name not in ("", ".", ".."))
