"""The states that one root module has, each paired with the tfvars file of its own name and no other."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath

from tfwatch.config.workspaces import Options
from tfwatch.plans.var_files import is_automatic
from tfwatch.watch.discovery.folders import Folder

VALUES = (".tfvars", ".tfvars.json")
BACKEND_SETTINGS = (".tfbackend", ".backend", ".hcl", ".conf", ".tfvars")
SAMPLES = {"example", "sample", "template"}
NOT_DEPLOYED = {"examples", "tests"}
NO_ENVIRONMENT = {"all", "base", "common", "default", "defaults", "global", "secret", "secrets", "shared"}
DEEPEST = 2  # As in environments/prod/terraform.tfvars.


@dataclass(frozen=True)
class Environment:
    name: str = ""  # Empty where the root module has just the one.
    terraform_workspace: str | None = None
    var_file: Path | None = None
    backend_file: Path | None = None
    match: Path | None = None  # What an `environments` pattern found.
    is_assumed: bool = False  # No state was seen, so the default one is taken to be meant.


@dataclass(frozen=True)
class Pairing:
    environments: list[Environment]
    unused: list[Path]  # Tfvars files whose state could not be told.


def pair(folder: Folder, options: Options, listed: Sequence[str] = ()) -> Pairing:
    """`listed` are the Terraform workspaces that its backend has, if it was asked."""
    if folder.unit:  # Terragrunt chooses its own var files.
        return Pairing([Environment(terraform_workspace=options.terraform_workspace, is_assumed=True)], [])
    values, backends = _files_by_environment(folder)
    given = set(options.var_files)
    # Two files of one name, such as eu/prod.tfvars and us/prod.tfvars, are anyone's guess.
    file_of = {name: files[0] for name, files in values.items() if len(files) == 1}
    candidates = sorted(file_of.keys() - NO_ENVIRONMENT)
    by_backend = [name for name in candidates if len(backends.get(name, ())) == 1]
    # Options that already name one of the files say which environment is meant.
    open_question = folder.code.backends and not given & {file_of[name] for name in candidates}

    if chosen := options.terraform_workspace:
        return Pairing([Environment("", chosen, file_of.get(chosen))], [])
    if open_question and by_backend and not options.backend_config:
        # A state that is in the folder is certain, where that of a backend file may never have been made.
        environments = [_in_workspace(name, file_of) for name in folder.local_states]
        elsewhere = [name for name in by_backend if name not in folder.local_states]
        environments += [Environment(name, None, file_of[name], backends[name][0]) for name in elsewhere]
    elif known := listed or folder.local_states:
        environments = [_in_workspace(name, file_of) for name in known]
    elif open_question and candidates and folder.code.remote and folder.code.uses_workspaces:
        names = ["default"] * ("default" in file_of) + candidates
        environments = [_in_workspace(name, file_of) for name in names]
    else:
        environments = [Environment(var_file=file_of.get("default"), is_assumed=True)]
    used = given | {environment.var_file for environment in environments}
    return Pairing(
        environments, sorted(file for files in values.values() for file in files if file not in used)
    )


def var_files(environment: Environment, pairing: Pairing, options: Options) -> tuple[Path, ...]:
    """The files that the options name, less those of the other environments, and then its own."""
    paired = {other.var_file for other in pairing.environments}
    shared = [file for file in options.var_files if file not in paired]
    return (*shared, environment.var_file) if environment.var_file else tuple(shared)


def has_environment_files(folder: Folder) -> bool:
    endings = (*VALUES, ".tfbackend", ".backend")
    return any(file.name.endswith(endings) for file in _side_files(folder, PurePosixPath()))


def is_backend_file(file: PurePath) -> bool:
    return "backend" in str(file) and file.name.endswith(BACKEND_SETTINGS)


def is_sample(name: str) -> bool:
    return not SAMPLES.isdisjoint(name.split("."))


def _in_workspace(name: str, file_of: dict[str, Path]) -> Environment:
    if name == "default":
        return Environment(var_file=file_of.get(name))
    return Environment(name, name, file_of.get(name))


def _files_by_environment(folder: Folder) -> tuple[dict[str, list[Path]], dict[str, list[Path]]]:
    values, backends = defaultdict(list), defaultdict(list)
    for file in _side_files(folder, PurePosixPath()):
        if file.suffix == ".backend" and folder.code.backend_settings:
            continue  # The first release watched the block's own state, which an upgrade must not drop.
        if is_backend_file(file):
            words = re.sub(r"[._-]?backend(?:[._-]config)?[._-]?", "", file.stem) or file.parent.name
            backends[words.partition(".")[0]].append(Path(file))  # Also prod.s3.tfbackend.
        elif file.name.endswith(VALUES) and not (is_automatic(file.name) and len(file.parts) == 1):
            stem = file.name.removesuffix(".json").removesuffix(".tfvars")
            name = file.parent.name if stem == "terraform" else stem
            if not is_sample(name):
                values[name].append(Path(file))
    return values, backends


def _side_files(folder: Folder, path: PurePosixPath) -> Iterator[PurePosixPath]:
    """The folder's files, and those of the folders in it that hold no code of their own."""
    yield from (path / name for name in folder.files if name.endswith(VALUES + BACKEND_SETTINGS))
    for child in folder.children if len(path.parts) < DEEPEST else ():
        if not (child.module_files or child.unit or child.path.name in NOT_DEPLOYED):
            yield from _side_files(child, path / child.path.name)
