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
class RootLayout:
    """Empty where the rules of discovery need no help."""

    environments: str | None = None
    var_files: tuple[str, ...] = ()
    backend_config: tuple[str, ...] = ()
    terraform_workspace: str | None = None
    terraform_workspaces: bool = False
    doubt: str | None = None  # What had to be guessed.


def recognise(roots: Sequence[Folder], files: Sequence[SideFile]) -> list[RootLayout]:
    stacks = {root.directory.name for root in roots}
    var_files = _var_files(roots, [file for file in files if not file.is_backend], stacks)
    backend_files = _backend_files(roots, [file for file in files if file.is_backend], stacks)
    values, backends = _best_patterns(roots, var_files), _best_patterns(roots, backend_files)
    return [
        RootLayout()
        if _needs_no_help(root, var_files[n] + backend_files[n])
        else _layout(root, values[n], backends[n], stacks)
        for n, root in enumerate(roots)
    ]


def _var_files(roots: Sequence[Folder], files: list[SideFile], stacks: set[str]) -> list[list[SideFile]]:
    """For each, its own, or else those that are no other's and hold a value that it lacks."""
    anyones = _anyones(files, stacks)

    def needed_by(root: Folder) -> list[SideFile]:
        unset = _unset(root)
        return [file for file in anyones if unset and not root.read(file.path).assigned.isdisjoint(unset)]

    return [_own(root, files) or needed_by(root) for root in roots]


def _backend_files(roots: Sequence[Folder], files: list[SideFile], stacks: set[str]) -> list[list[SideFile]]:
    """A file names one state, so those that are nobody's can only go to a root module that has no rival."""
    own = [_own(root, files) for root in roots]
    with_backend = [n for n, root in enumerate(roots) if root.code.backends and not root.unit]
    lacking = [n for n in with_backend if not (own[n] or roots[n].code.backend_settings)]
    if len(lacking) == 1:
        own[lacking[0]] = _anyones(files, stacks)
    return own


def _own(root: Folder, files: list[SideFile]) -> list[SideFile]:
    """Those in it, and those outside any root module that are named after it."""
    name = root.directory.name
    own = (file for file in files if (file.root == root.directory if file.root else name in file.names))
    return [] if root.unit else list(own)


def _anyones(files: list[SideFile], stacks: set[str]) -> list[SideFile]:
    """Beside files that are named after stacks, only a shared one is anyone's: the rest were another's."""
    loose = [file for file in files if not file.root]
    by_stack = {file.path.parent for file in loose if file.names & stacks}
    unnamed = (file for file in loose if not file.names & stacks)
    return [file for file in unnamed if file.path.parent not in by_stack or file.names & SHARED]


def _best_patterns(roots: Sequence[Folder], files: Sequence[list[SideFile]]) -> list[str | None]:
    """For each, the pattern that covers most of its files, and then most of the estate's."""
    candidates = [_candidates(root, own) for root, own in zip(roots, files, strict=True)]
    overall = Counter(pattern for own in candidates for pattern, names in own.items() for _ in names)

    def merit(candidate: tuple[str, set[str]]) -> tuple[object, ...]:
        pattern, names = candidate
        sounds_right = any(map(USUAL_NAME.match, names))
        folders, _, start_of_name = pattern.partition("{env}")[0].rpartition("/")
        # In a tie, an environment is rather named deep than high, and first in a file's name than last.
        is_deep_and_first = len(folders), not start_of_name
        return len(names), overall[pattern], sounds_right, is_deep_and_first, len(pattern), pattern

    return [max(own.items(), key=merit)[0] if own else None for own in candidates]


def _candidates(root: Folder, files: list[SideFile]) -> dict[str, set[str]]:
    """Patterns with the environments that they find, which must be more than shared files."""
    found = defaultdict(set)
    for file in files:
        for pattern, name in templates(root, file.path):
            found[pattern].add(name)
    shared = {"common"} if any(file.is_backend for file in files) else SHARED
    return {pattern: names for pattern, names in found.items() if names - shared}


def _layout(root: Folder, values: str | None, backend: str | None, stacks: set[str]) -> RootLayout:
    if backend and root.code.backends:
        return _by_backend_files(root, backend, values, stacks)
    if values and (layout := _by_var_files(root, values, stacks)):
        return layout
    can_be_asked = root.code.remote and not (root.unit or root.code.selects_by_tags)
    return RootLayout(terraform_workspaces=can_be_asked and root.code.uses_workspaces)


def _needs_no_help(root: Folder, own: list[SideFile]) -> bool:
    environments = pair(root, Options()).environments
    paired = {
        root.directory / file for each in environments for file in (each.var_file, each.backend_file) if file
    }
    return all(file.path in paired for file in own) and not any(each.is_assumed for each in environments)


def _by_backend_files(root: Folder, pattern: str, values: str | None, stacks: set[str]) -> RootLayout:
    """An environment that lacks its var file fails, where it would otherwise be planned with wrong values."""
    found = find(pattern, root).keys()
    common = (pattern.replace("{env}", "common"),) if "common" in found else ()
    names = found - {"common"}
    if values and names & find(values, root).keys():
        var_files = (*_shared(root, values, names, stacks), values)
    else:
        var_files = tuple(each for each in _shared(root, pattern, names, stacks) if each not in common)
    return RootLayout(pattern, var_files, backend_config=(*common, "{match}"))


def _by_var_files(root: Folder, pattern: str, stacks: set[str]) -> RootLayout | None:
    """They do not say which state is theirs. A wrong Terraform workspace only fails."""
    code, names = root.code, find(pattern, root).keys() - SHARED
    layout = RootLayout(pattern, (*_shared(root, pattern, names, stacks), "{match}"))
    if not code.remote:
        has_states = names == set(root.local_states)
        return replace(layout, terraform_workspace="{env}") if has_states else None
    if code.computes_backend:
        return layout
    if code.selects_by_tags:
        doubt = (
            "`terraform_workspace` is a guess at their names in HCP Terraform; "
            "if they are planned there, replace this entry with the `hcp` one below"
        )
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
    return unset_variables(root, Workspace.model_construct(name="", path=root.directory))
