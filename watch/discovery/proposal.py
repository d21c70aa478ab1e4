"""The fewest `discover` entries that give each root module its layout."""

import glob
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from tfwatch.config.placeholders import OF_THE_MATCH, without
from tfwatch.watch.discovery.folders import Folder
from tfwatch.watch.discovery.globs import selects
from tfwatch.watch.discovery.layouts import RootLayout
from tfwatch.watch.discovery.patterns import find

TOP = PurePosixPath()


@dataclass(frozen=True)
class ProposedEntry:
    layout: RootLayout
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def options(self) -> dict[str, object]:
        """As they are written in the entry."""
        layout = self.layout
        labels = {"env": "{env}", "stack": "{stack}"} if layout.environments else {}
        options = {
            "include": self.include,
            "exclude": self.exclude,
            "environments": layout.environments,
            "var_files": layout.var_files,
            "backend_config": layout.backend_config,
            "terraform_workspace": layout.terraform_workspace,
            "labels": labels,
            "terraform_workspaces": layout.terraform_workspaces,
        }
        return {key: value for key, value in options.items() if value}


def propose(roots: Sequence[Folder], layouts: Sequence[RootLayout]) -> list[ProposedEntry]:
    """The commonest layout takes the whole folder, less what the others include."""
    plain = RootLayout(terraform_workspaces=any(layout.terraform_workspaces for layout in layouts))
    with_pattern = Counter(layout for layout in layouts if layout.environments)
    commonest = max(with_pattern, key=with_pattern.__getitem__, default=plain)
    # Its entry will do for root modules that it does not match, unless it would give them its shared files.
    takes_others = not without(OF_THE_MATCH, (*commonest.var_files, *commonest.backend_config))
    main = replace(commonest, terraform_workspaces=plain.terraform_workspaces) if takes_others else commonest

    def entry_for(root: Folder, layout: RootLayout) -> RootLayout:
        if layout.environments:
            return main if layout == commonest else layout
        if plain.terraform_workspaces and root.code.selects_by_tags:
            return layout
        return main if takes_others and not _matches(main, root) else plain

    chosen = {root.path: entry_for(root, layout) for root, layout in zip(roots, layouts, strict=True)}
    proposals = []
    for entry in _as_entries({TOP: main} | _with_parents(chosen) | chosen):
        if own := [root for root in roots if selects(entry.include, entry.exclude, root.path)]:
            is_idle = entry.layout.environments and not any(_matches(entry.layout, root) for root in own)
            idle = RootLayout(terraform_workspaces=entry.layout.terraform_workspaces)
            proposals.append(replace(entry, layout=idle) if is_idle else entry)
    return proposals


def _matches(layout: RootLayout, root: Folder) -> bool:
    return bool(layout.environments and find(layout.environments, root))


def _with_parents(chosen: dict[PurePosixPath, RootLayout]) -> dict[PurePosixPath, RootLayout]:
    """A folder whose root modules are all alike stands for them, and for those that come later."""
    below = defaultdict(list)
    for path, layout in chosen.items():
        for parent in path.parents[:-1]:
            below[parent].append(layout)
    return {path: found[0] for path, found in below.items() if len(found) > 1 and len(set(found)) == 1}


def _as_entries(chosen: dict[PurePosixPath, RootLayout]) -> list[ProposedEntry]:
    """A glob covers all below it and `exclude` wins, so a layout that returns below starts a new entry."""
    entry_of: dict[PurePosixPath, tuple[RootLayout, int]] = {}
    include, exclude = defaultdict(list), defaultdict(list)
    for path in sorted(chosen, key=lambda path: path.parts):
        outer = next((entry_of[parent] for parent in path.parents if parent in entry_of), None)
        if outer and outer[0] == chosen[path]:
            entry_of[path] = outer
            continue
        entry_of[path] = (chosen[path], outer[1] + 1 if outer else 0)
        if outer:
            include[entry_of[path]].append(glob.escape(str(path)))
            exclude[outer].append(glob.escape(str(path)))
    entries = dict.fromkeys(entry_of.values())
    return [ProposedEntry(entry[0], tuple(include[entry]), tuple(exclude[entry])) for entry in entries]
