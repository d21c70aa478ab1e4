"""Search one `discover` entry's folder, and make a workspace of each state that is found there."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

from tfwatch.config.fields import check_name
from tfwatch.config.home import Home
from tfwatch.config.workspaces import Discovery, Options, Workspace
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.git.checkouts import ANY_TIME, Checkouts
from tfwatch.engine.git.remote import Remote
from tfwatch.engine.programs import is_terragrunt
from tfwatch.watch.discovery import globs, patterns
from tfwatch.watch.discovery.environments import Environment, Pairing, pair, var_files
from tfwatch.watch.discovery.folders import Folder, walk
from tfwatch.watch.discovery.listed import ListedRoot, listed_root
from tfwatch.watch.discovery.owners.files import Labeller
from tfwatch.watch.discovery.roots import find_roots
from tfwatch.watch.discovery.states import state_key
from tfwatch.watch.discovery.variables import unset_variables

ONLY_DEFAULT = (
    "its code uses Terraform workspaces, but only the default is planned; set `terraform_workspaces: true`"
)
NOT_ASKED = (
    "only the default Terraform workspace of each environment is planned; to ask an environment's backend "
    "for more, give it an entry with its own `prefix` and `backend_config`"
)
SHARED_STATE = "it has the same state as {}; give each its own `terraform_workspace` or `backend_config`"
NONE_SELECTED = (
    "its `cloud` block has tags, so a plan needs `terraform_workspace`; set that, or use an `hcp` entry"
)


@dataclass(frozen=True)
class Found:
    workspace: Workspace
    environment: Environment
    unset: list[str]  # Required variables with no value.
    unused: list[Path]  # Its folder's tfvars files that no workspace was given.
    doubt: str | None  # Why this may not be the state that is meant.

    def warnings(self) -> Iterator[str]:
        if self.doubt:
            yield self.doubt
        if self.unset:
            yield f"no value for {', '.join(self.unset)}; give one in `vars`, `var_files` or `env`"
        if self.unused:
            yield (
                f"planned without {', '.join(map(str, self.unused))}; where a file is needed, name it in "
                "`var_files`, with the `terraform_workspace` or `backend_config` that it belongs to"
            )

    def other_warnings(self) -> Iterator[str]:
        """Less what unwatched.py says once for all."""
        return (each for each in replace(self, unused=[]).warnings() if each != ONLY_DEFAULT)


@dataclass
class Survey:
    found: list[Found] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # Folders that were judged not to be root modules.
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # Those of no one workspace.
    listed: list[ListedRoot] = field(default_factory=list)


def discover(entry: Discovery, checkouts: Checkouts, *, fresh_since: datetime) -> Survey:
    problems: list[str] = []
    # If the fetch fails, the last one stands. Its workspaces then fail, where they would otherwise vanish.
    for moment in (fresh_since, ANY_TIME):
        try:
            with checkouts.browse(entry, fresh_since=moment) as top:
                survey = _survey(entry, top, checkouts.home)
        except RunFailed as error:
            problems = problems or [str(error)]
        else:
            survey.problems += problems
            return survey
    return Survey(problems=problems)


def _survey(entry: Discovery, top: Path, home: Home) -> Survey:
    folders, unreadable = walk(top, skip=home.root.resolve())
    roots = find_roots(folders)  # Among all folders: one that is excluded still shows what it calls.
    unreadable += roots.stacks.unreadable()
    survey = Survey(
        left_out=[f"{folder.path}: {why}" for folder, why in roots.left_out if _wanted(entry, folder)],
        problems=[
            f"cannot look in {entry.path / folder.path}: {why}; mend that, or add it to `exclude`"
            for folder, why in unreadable
            if not _excluded(entry, folder)
        ],
    )
    survey.warnings += [
        f"{folder.path}: {block}, so its units were not found; list them under `workspaces`"
        for folder, block in roots.stacks.unknown()
        if not _excluded(entry, folder)
    ]
    wanted = [folder for folder in roots.found if _wanted(entry, folder)]
    owners = Labeller()
    for folder in wanted:
        name = entry.prefix + _name(folder, roots.found)
        _add_workspaces(survey, owners.labelled(entry, folder, name), folder, name, home)
    survey.problems += owners.problems
    survey.warnings += owners.warnings
    where = Remote.of(entry.git).url + f"//{entry.path}".removesuffix("//.") if entry.git else entry.path
    if not roots.found:
        survey.problems.append(f"found no root module or Terragrunt unit in {where}; check the path")
    elif not wanted:
        survey.problems.append(f"`include` and `exclude` leave no root module in {where}; check them")
    else:
        survey.problems += [
            f"`include` pattern {pattern!r} matches no root module in {where}; mend or remove it"
            for pattern in entry.include
            if not any(globs.covers(pattern, folder.path) for folder in roots.found)
        ]
    if wanted and entry.environments and not any(found.environment.match for found in survey.found):
        survey.problems.append(
            f"`environments` pattern {entry.environments!r} matches nothing; "
            f"it starts at each root module, such as {entry.path / wanted[0].path}"
        )
    return survey


def _name(folder: Folder, roots: list[Folder]) -> str:
    """Its path. The top folder takes its own name, unless a root module below has that."""
    own = folder.directory.name
    if folder.path.parts or not own or any(str(root.path) == own for root in roots):
        return str(folder.path)
    return own


def _excluded(entry: Discovery, folder: Folder) -> bool:
    return any(globs.covers(pattern, folder.path) for pattern in entry.exclude)


def _wanted(entry: Discovery, folder: Folder) -> bool:
    return globs.selects(entry.include, entry.exclude, folder.path)


def _add_workspaces(survey: Survey, entry: Discovery, folder: Folder, folder_name: str, home: Home) -> None:
    try:
        matched = patterns.matches(entry, folder)
    except OSError as error:
        survey.problems.append(f"cannot look for the environments of {folder_name!r}: {error.strerror}")
        return
    pairing = Pairing(matched, []) if matched else pair(folder, patterns.unmatched(entry, folder))
    if entry.terraform_workspaces and _has_one_backend(entry, folder, pairing):
        default = _workspace(entry, folder, folder_name, Environment(), pairing)
        survey.listed.append(root := listed_root(entry, default, home))
        if root.answer.error:
            survey.problems.append(
                f"cannot list the Terraform workspaces of {folder_name!r}: {root.answer.error}"
            )
        if not root.answer.names:
            return
        pairing = pair(folder, patterns.unmatched(entry, folder), root.answer.names)
    first_with_state: dict[Hashable, Environment] = {}
    for environment in pairing.environments:
        name = f"{folder_name}:{environment.name}" if environment.name else folder_name
        if environment.name and _excluded_environment(entry, folder, environment):
            continue
        try:
            workspace = _workspace(entry, folder, check_name(name), environment, pairing)
        except ValueError as error:
            survey.problems.append(f"cannot name a workspace after {name!r}: {error}; rename or exclude it")
            continue
        first = first_with_state.setdefault(state_key(folder, workspace), environment)
        doubt = (
            patterns.doubt(entry, folder, workspace, matched)
            or (SHARED_STATE.format(first.name) if first is not environment else None)
            or _doubt(entry, folder, workspace, environment)
        )
        unset = unset_variables(folder, workspace)
        survey.found.append(Found(workspace, environment, unset, pairing.unused, doubt))


def _has_one_backend(entry: Discovery, folder: Folder, pairing: Pairing) -> bool:
    """Whether nothing else has said which states the folder has."""
    by_files = any(each.match or each.backend_file for each in pairing.environments)
    options = patterns.unmatched(entry, folder)
    return not (by_files or folder.unit or options.terraform_workspace or "TF_WORKSPACE" in options.env)


def _excluded_environment(entry: Discovery, folder: Folder, environment: Environment) -> bool:
    path = PurePosixPath(f"{folder.path}:{environment.name}")
    return any(globs.covers(pattern, path) for pattern in entry.exclude if ":" in pattern)


def _workspace(
    entry: Discovery, folder: Folder, name: str, environment: Environment, pairing: Pairing
) -> Workspace:
    entry = patterns.filled(entry, folder, environment)
    options = {option: getattr(entry, option) for option in Options.model_fields} | _engine(entry, folder)
    if not environment.match:
        options["terraform_workspace"] = environment.terraform_workspace
        options["var_files"] = var_files(environment, pairing, entry)
    if environment.backend_file:
        options["backend_config"] = (str(environment.backend_file),)
    # Not validated again: the entry has been, and the folder was just seen.
    return Workspace.model_construct(name=name, git=entry.git, path=entry.path / folder.place, **options)


def _doubt(entry: Discovery, folder: Folder, workspace: Workspace, environment: Environment) -> str | None:
    if folder.unit or workspace.terraform_workspace:
        return None
    if entry.git and not (folder.code.backends or folder.local_states or environment.match):
        return "the repository has no backend and no state for it, so every plan will create everything"
    if not (folder.code.remote and folder.code.uses_workspaces):
        return None
    if folder.code.selects_by_tags and "TF_WORKSPACE" not in workspace.env:
        return NONE_SELECTED
    if entry.terraform_workspaces and (environment.match or environment.backend_file):
        return NOT_ASKED
    return ONLY_DEFAULT if environment.is_assumed else None


def _engine(entry: Discovery, folder: Folder) -> dict[str, Any]:
    """The entry's engine, wherever that one can read the folder."""
    terragrunt = is_terragrunt(entry.engine or "")
    if folder.unit:
        if terragrunt:
            return {}
        driven = {"TG_TF_PATH": entry.engine} if entry.engine else {}
        return {"engine": "terragrunt", "env": driven | entry.env}
    engine = None if terragrunt else entry.engine
    if engine in (None, "terraform") and _needs_tofu(folder):
        engine = "tofu"
    return {"engine": engine}


def _needs_tofu(folder: Folder) -> bool:
    """Terraform ignores a .tofu file. Unless that has a .tf twin, it would plan to destroy what is in it."""
    return any(".tf".join(name.rsplit(".tofu", 1)) not in folder.files for name in folder.module_files)
