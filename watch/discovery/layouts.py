"""Recognise how each root module keeps its environments, as the options that would watch them all."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tfwatch.config.placeholders import fill
from tfwatch.config.workspaces import Options, Workspace
from tfwatch.watch.discovery.environments import NO_ENVIRONMENT, pair
from tfwatch.watch.discovery.folders import Folder
from tfwatch.watch.discovery.patterns import find
from tfwatch.watch.discovery.side_files import USUAL_NAME, SideFile
from tfwatch.watch.discovery.templates import templates
from tfwatch.watch.discovery.variables import unset_variables

SHARED = NO_ENVIRONMENT - {"default"}


@dataclass(frozen=True)
class Layout:
    """Empty where the rules of discovery need no help."""

    environments: str | None = None
    var_files: tuple[str, ...] = ()
    backend_config: tuple[str, ...] = ()
    terraform_workspace: str | None = None
    terraform_workspaces: bool = False
    doubt: str | None = None  # What had to be guessed.


def recognise(roots: Sequence[Folder], files: Sequence[SideFile]) -> list[Layout]:
    stacks = {root.directory.name for root in roots}
    owned = [_files_of(root, files, stacks) for root in roots]
    values = _best_patterns(roots, [[file for file in own if not file.is_backend] for own in owned])
    backends = _best_patterns(roots, [[file for file in own if file.is_backend] for own in owned])
    return [
        _layout(root, own, value, backend, stacks)
        for root, own, value, backend in zip(roots, owned, values, backends, strict=True)
    ]


def _files_of(root: Folder, files: Sequence[SideFile], stacks: set[str]) -> list[SideFile]:
    """Those in it or named after it, or else those that are no other's and hold what it lacks."""
    if root.unit:
        return []
    loose = [file for file in files if not file.root]
    own = [file for file in files if file.root == root.directory]
    own += [file for file in loose if root.directory.name in file.names]
    if own or not (needed := set(_unset(root))):
        return own
    anyones = [file for file in loose if not file.names & stacks]
    # A folder of files that are named after stacks is not a folder of environments.
    by_stack = {file.path.parent for file in loose if file.names & stacks}
    anyones = [file for file in anyones if file.path.parent not in by_stack or file.names & SHARED]
    is_empty = bool(root.code.backends) and not root.code.backend_settings
    return [
        file for file in anyones if (is_empty if file.is_backend else needed & root.read(file.path).assigned)
    ]


def _best_patterns(roots: Sequence[Folder], files: Sequence[list[SideFile]]) -> list[str | None]:
    """For each, the pattern that covers most of its files, and then most of the estate's."""
    candidates = [_candidates(root, own) for root, own in zip(roots, files, strict=True)]
    overall = Counter(pattern for own in candidates for pattern, names in own.items() for _ in names)

    def merit(candidate: tuple[str, set[str]]) -> tuple[object, ...]:
        pattern, names = candidate
        sounds_right = any(map(USUAL_NAME.match, names))
        folders, _, start_of_name = pattern.partition("{env}")[0].rpartition("/")
        # In a tie, an environment is rather named deep than high, and first in a file's name than last.
        return (
            len(names),
            overall[pattern],
            sounds_right,
            len(folders),
            not start_of_name,
            len(pattern),
            pattern,
        )

    return [max(own.items(), key=merit)[0] if own else None for own in candidates]


def _candidates(root: Folder, files: list[SideFile]) -> dict[str, set[str]]:
    """Patterns with the environments that they find, which must be more than shared files."""
    found = defaultdict(set)
    for file in files:
        for pattern, name in templates(root, file.path):
            found[pattern].add(name)
    shared = {"common"} if any(file.is_backend for file in files) else SHARED
    return {pattern: names for pattern, names in found.items() if names - shared}


def _layout(
    root: Folder, own: list[SideFile], values: str | None, backend: str | None, stacks: set[str]
) -> Layout:
    if _needs_no_help(root, own):
        return Layout()
    if backend and root.code.backends:
        return _by_backend_files(root, backend, values, stacks)
    if values and (layout := _by_var_files(root, values, stacks)):
        return layout
    return Layout(terraform_workspaces=root.code.remote and root.code.uses_workspaces and not root.unit)


def _needs_no_help(root: Folder, own: list[SideFile]) -> bool:
    environments = pair(root, Options()).environments
    paired = {
        root.directory / file for each in environments for file in (each.var_file, each.backend_file) if file
    }
    return all(file.path in paired for file in own) and not any(each.is_assumed for each in environments)


def _by_backend_files(root: Folder, pattern: str, values: str | None, stacks: set[str]) -> Layout:
    """An environment that lacks its var file fails, where it would otherwise be planned with wrong values."""
    found = find(pattern, root).keys()
    common = (pattern.replace("{env}", "common"),) if "common" in found else ()
    names = found - {"common"}
    if values and names & find(values, root).keys():
        var_files = (*_shared(root, values, names, stacks), values)
    else:
        var_files = tuple(each for each in _shared(root, pattern, names, stacks) if each not in common)
    return Layout(pattern, var_files, backend_config=(*common, "{match}"))


def _by_var_files(root: Folder, pattern: str, stacks: set[str]) -> Layout | None:
    """They do not say which state is theirs. A wrong Terraform workspace only fails."""
    code, names = root.code, find(pattern, root).keys() - SHARED
    layout = Layout(pattern, (*_shared(root, pattern, names, stacks), "{match}"))
    if not code.remote:
        has_states = names == set(root.local_states)
        return replace(layout, terraform_workspace="{env}") if has_states else None
    if code.computes_backend:
        return layout
    if code.uses_workspaces and "cloud" in code.backends:
        doubt = "check that `terraform_workspace` gives the names that these have in HCP Terraform"
        return replace(layout, terraform_workspace="{stack}-{env}", doubt=doubt)
    if code.uses_workspaces:
        return replace(layout, terraform_workspace="{env}")
    if not _unset(root):
        return None  # It can be planned as it is, and nothing says that the files are ever used.
    if len(names) == 1:
        return layout
    doubt = (
        "`terraform_workspace` is a guess; if each has its own backend settings, use `backend_config` instead"
    )
    return replace(layout, terraform_workspace="{env}", doubt=doubt)


def _shared(root: Folder, pattern: str, names: set[str], stacks: set[str]) -> tuple[str, ...]:
    """Files such as common.tfvars that all of these environments have, the most general first."""
    folders = [str(folder) for folder in reversed(Path(pattern).parents)]
    folders = [folder for folder in folders if folder == "." or Path(folder).name != ".."]
    words = sorted(SHARED - stacks - names)
    candidates = [os.path.normpath(f"{folder}/{word}.tfvars") for folder in folders for word in words]
    candidates += [pattern.replace("{env}", word) for word in words if ".tfvars" in pattern]
    values = {"stack": root.directory.name, "path": str(root.path)}

    def everywhere(candidate: str) -> Iterator[bool]:
        return (os.path.isfile(root.directory / fill(candidate, values | {"env": name})) for name in names)  # noqa: PTH113

    found = [each for each in dict.fromkeys(candidates) if each != pattern and all(everywhere(each))]
    return tuple(sorted(found, key=lambda each: ("{stack}" in each, "{env}" in each)))


def _unset(root: Folder) -> list[str]:
    """With the files that the engine loads by itself. HCP Terraform may hold values, and may not."""
    return unset_variables(root, Workspace.model_construct(name="", path=root.directory))
