"""Which workspaces a branch affects, adds and removes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.config.lists import in_a_line
from tfwatch.config.loader import Config
from tfwatch.config.patterns import matches
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.git.branch import BranchDiff
from tfwatch.engine.programs import has_code
from tfwatch.plans.snapshot import is_module_file
from tfwatch.watch.check.backends import ask_for_edits
from tfwatch.watch.check.checker import CheckRequest
from tfwatch.watch.check.checkout import earlier_config, localised, workspaces_in
from tfwatch.watch.workspaces.affected import affected, unreached

# What a plan depends on. A workspace whose schedule or labels are edited is not affected.
INPUTS = ("path", "engine", "terraform_workspace", "var_files", "vars", "env", "env_file", "backend_config")


@dataclass(frozen=True)
class AffectedWorkspace:
    """On the branch, and at the merge base. It is None where it does not exist."""

    name: str
    directory: Path
    now: Workspace | None
    before: Workspace | None


@dataclass(frozen=True)
class Selection:
    workspaces: list[AffectedWorkspace]
    warnings: list[str]
    problems: list[str]


def select(request: CheckRequest, config: Config, diff: BranchDiff, tree: Path, home: Home) -> Selection:
    """`tree` is a copy of the repository at the merge base."""
    top, config_before = diff.top, _config_before(config, diff, tree)
    ask_for_edits(diff.files, config, top, home)
    estate = workspaces_in(top, localised(config, top, home).settings, top, home)
    now = estate.workspaces
    before = workspaces_in(tree, localised(config_before or config, top, home).settings, top, home).workspaces
    if not (now or before or estate.problems or estate.listed):
        raise UserError(
            f"No workspace of {config.file} is in the repository at {top}, so nothing could be checked. "
            "A workspace's `git` must have the URL of one of this clone's remotes."
        )
    reached = affected(map(request.added_to, now), diff.files) if config_before else now
    reached_names, wanted = {each.name for each in reached}, _narrowed(request, [*now, *before])
    found = []
    for current, earlier in _pairs(now, before):
        known = next(filter(None, (current, earlier)))
        had_code = bool(earlier) and has_code(tree / (earlier or known).path.relative_to(top))
        is_unedited = bool(current and earlier and _inputs(current) == _inputs(earlier))
        if current is None or (is_unedited and had_code and not has_code(current.path)):
            found += [AffectedWorkspace(known.name, known.path, None, earlier)] if had_code else []
        elif current.name in reached_names or not is_unedited:
            found.append(AffectedWorkspace(known.name, known.path, current, earlier if had_code else None))
    found = sorted((each for each in found if each.name in wanted), key=lambda each: each.name)
    planned = tuple(f"{each.name}: " for each in found if each.now)
    warnings = [warning for warning in estate.warnings if warning.startswith(planned)]
    # With no workspace left, the search complains of what the branch set out to do.
    problems = estate.problems if now or estate.listed or not before else ()
    return Selection(found, [*warnings, *_unchecked_code(now, diff)], list(problems))


def _config_before(config: Config, diff: BranchDiff, tree: Path) -> Config | None:
    """None if it cannot be read, so that any workspace may have changed."""
    if config.file and (file := config.file.resolve()) in diff.files:
        earlier = tree / file.relative_to(diff.top)
        return earlier_config(config.file, earlier) if earlier.exists() else config
    return config


def _pairs(
    now: Sequence[Workspace], before: Sequence[Workspace]
) -> Iterator[tuple[Workspace | None, Workspace | None]]:
    """By name, or else by inputs, as after a rename."""
    names, by_name = {each.name for each in now}, {each.name: each for each in before}
    gone = {each.name: each for each in before if each.name not in names}
    for workspace in now:
        renamed = (each for each in gone.values() if _inputs(each) == _inputs(workspace))
        earlier = by_name.get(workspace.name) or next(renamed, None)
        if earlier:
            gone.pop(earlier.name, None)
        yield workspace, earlier
    yield from ((None, each) for each in gone.values())


def _narrowed(request: CheckRequest, workspaces: Sequence[Workspace]) -> set[str]:
    """The names of those below the request's folder that match its -w."""
    pattern, folder = request.workspace, request.target and request.target.resolve()
    names = {
        each.name
        for each in workspaces
        if (pattern is None or pattern == each.name or matches(pattern, each.name))
        and (folder is None or each.path.is_relative_to(folder))
    }
    if not names and (pattern or folder):
        asked = " ".join(filter(None, [pattern, f"in {folder}" if folder else None]))
        raise UserError(f"There is no workspace {asked}. Name none, to check all that the branch affects.")
    return names


def _unchecked_code(workspaces: Sequence[Workspace], diff: BranchDiff) -> Iterator[str]:
    code = [file for file in diff.files if is_module_file(file.name) and file.exists()]
    if strays := [file.relative_to(diff.top).as_posix() for file in unreached(workspaces, code)]:
        yield f"No workspace uses {in_a_line(strays, 3)}, so no plan has checked the edit."


def _inputs(workspace: Workspace) -> list[object]:
    return [getattr(workspace, name) for name in INPUTS]
