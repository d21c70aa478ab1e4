"""From settings to the list of workspaces that exist right now."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from tfwatch.config.lists import in_a_line
from tfwatch.config.settings import Settings
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.engine.git.remote import Remote

if TYPE_CHECKING:
    from tfwatch.watch.discovery.listed import ListedRoot
    from tfwatch.watch.discovery.search import Found

MAX_NAMES, MAX_LINES = 3, 8


@dataclass(frozen=True)
class Estate:
    workspaces: tuple[Workspace, ...]
    problems: tuple[str, ...] = ()  # While there are any, the list may lack workspaces that still exist.
    warnings: tuple[str, ...] = ()
    summary: tuple[str, ...] = ()  # The warnings in short, for those that also say what looks unwatched.
    listed: tuple["ListedRoot", ...] = ()  # The root modules whose backends say which workspaces they have.

    @property
    def is_whole(self) -> bool:
        return not self.problems and all(root.answer.names for root in self.listed)

    def may_lack(self, name: str) -> bool:
        """Whether a discovered workspace could be absent from the list, and exist all the same."""
        unasked = (root.workspace.name for root in self.listed if not root.answer.names)
        return bool(self.problems) or any(f"{name}:".startswith(f"{each}:") for each in unasked)


def resolve(settings: Settings, checkouts: Checkouts, *, fresh_since: datetime) -> Estate:
    """The named workspaces, then the discovered ones. An entry with a problem does not spoil the others."""
    if not settings.discover:
        return Estate(settings.workspaces)
    from tfwatch.watch.discovery.search import discover

    named = defaultdict(list)
    for workspace in settings.workspaces:
        named[_place(workspace)].append(workspace)
    owners = {workspace.name: f"workspaces[{index}]" for index, workspace in enumerate(settings.workspaces)}
    workspaces, problems, warnings = list(settings.workspaces), [], []
    kept, of_entries = [], []
    listed: list[ListedRoot] = []
    surveys = [discover(entry, checkouts, fresh_since=fresh_since) for entry in settings.discover]
    matched = {_place(each.workspace) for one in surveys for each in one.found if each.environment.match}
    for index, (entry, survey) in enumerate(zip(settings.discover, surveys, strict=True)):
        key = f"discover[{index}]"
        problems += [f"{key}: {problem}" for problem in survey.problems]
        of_entries += [f"{key}: {warning}" for warning in survey.warnings]
        listed += survey.listed
        for found in survey.found:
            name, rivals = found.workspace.name, named[_place(found.workspace)]
            is_unmatched = entry.environments and found.environment.is_assumed
            is_another_entrys = is_unmatched and _place(found.workspace) in matched
            if is_another_entrys or any(_stands_for(rival, found) for rival in rivals):
                continue
            if name in owners:
                problems.append(
                    f"{key}: {owners[name]} already has a workspace {name!r}; set `prefix` or `exclude`"
                )
                continue
            owners[name] = key
            workspaces.append(found.workspace)
            kept.append(found)
            unused = [file for file in found.unused if not any(file in rival.var_files for rival in rivals)]
            warnings += [f"{name}: {warning}" for warning in replace(found, unused=unused).warnings()]
    summary = (*of_entries, *summarise(kept))
    return Estate(tuple(workspaces), tuple(problems), (*of_entries, *warnings), summary, tuple(listed))


def summarise(found: Iterable["Found"]) -> tuple[str, ...]:
    """One line for each thing that is wrong, however many workspaces it is wrong with."""
    names = defaultdict(list)
    for each in found:
        for warning in each.other_warnings():
            names[warning].append(each.workspace.name)
    lines = [f"{in_a_line(own, MAX_NAMES)}: {warning}" for warning, own in names.items()]
    if rest := list(dict.fromkeys(name for own in [*names.values()][MAX_LINES:] for name in own)):
        lines[MAX_LINES:] = [f"{in_a_line(rest, MAX_NAMES)}: more of the kind, which `tfwatch scan` lists"]
    return tuple(lines)


def _place(workspace: Workspace) -> tuple[str | None, Path]:
    """The ref is no part of it: a folder has the same state on every branch."""
    url = Remote.of(workspace.git).url.rstrip("/").removesuffix(".git") if workspace.git else None
    return url, workspace.path


def _stands_for(named: Workspace, found: "Found") -> bool:
    """Whether a named workspace of the same folder is this one, and not another of its environments."""
    own = found.environment
    if own.match:
        state = found.workspace.terraform_workspace
        return (
            named.name == found.workspace.name
            or own.match in (*named.var_files, *map(Path, named.backend_config))
            or bool(state and own.name in state and state == named.terraform_workspace)
        )
    if own.backend_file:
        return own.var_file in named.var_files or own.backend_file in map(Path, named.backend_config)
    if own.is_assumed:
        return True
    return (named.terraform_workspace or "default") == (own.terraform_workspace or "default")
