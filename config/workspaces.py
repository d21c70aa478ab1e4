"""What to plan: named workspaces, folders to search for more, and the options they share."""

import os
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, SecretStr, ValidationInfo, field_validator

from tfwatch.config import placeholders
from tfwatch.config.fields import (
    Anchor,
    AnyCase,
    Duration,
    Engine,
    File,
    LabelName,
    Model,
    Name,
    OneOrMany,
    Schedule,
    Texts,
    VariableName,
)
from tfwatch.config.schedules import Interval

Values = Annotated[Literal["hidden", "unmarked"], AnyCase]


class Git(Model):
    url: str = Field(pattern=r"^[^-\s]", repr=False)
    ref: str = Field("HEAD", pattern=r"^[^-\s]\S*$")
    username: str = "x-access-token"
    token: SecretStr | None = None
    ssh_key: File | None = None
    known_hosts: File | None = None


class Options(Model):
    schedule: Schedule = Interval(timedelta(hours=1))
    timeout: Duration = timedelta(minutes=45)
    engine: Engine | None = None  # Unset: terraform, or tofu where only that is installed.
    terraform_workspace: Name | None = None
    var_files: Annotated[tuple[Path, ...], OneOrMany] = ()
    vars: dict[VariableName, Any] = Field({}, repr=False)
    env: dict[VariableName, str] = Field({}, repr=False)
    env_file: File | None = None
    backend_config: dict[str, str] | Texts = Field({}, repr=False)
    replan: bool = True
    values: Values = "hidden"
    labels: dict[LabelName, str] = Field({})

    def inherit(self, defaults: "Options") -> Self:
        """Fill in what was left unsaid. Maps are merged key by key; anything else is taken whole."""
        inherited = {}
        for name in defaults.model_fields_set & Options.model_fields.keys():
            default, own = getattr(defaults, name), getattr(self, name)
            if name not in self.model_fields_set:
                inherited[name] = default
            elif isinstance(default, dict) and isinstance(own, dict):
                inherited[name] = default | own
        return self.model_copy(update=inherited)


class Place(Model):
    """A folder: absolute on this machine, or relative to the root of a repository."""

    git: Git | None = None
    path: Path = Field(Path(), validate_default=True)

    @field_validator("path")
    @classmethod
    def _locate(cls, path: Path, info: ValidationInfo) -> Path:
        if _is_local(info):
            return Anchor.of(info).locate(path, "folder")
        path = Path(os.path.normpath(path))
        if path.is_absolute() or ".." in path.parts:
            raise ValueError("under git, a path is relative to the repository and stays inside it")
        return path


class Workspace(Options, Place):
    name: Name

    @field_validator("var_files")
    @classmethod
    def _find_var_files(cls, files: tuple[Path, ...], info: ValidationInfo) -> tuple[Path, ...]:
        if _is_local(info) and "path" in info.data:
            for file in files:
                Anchor.of(info).locate(file, "file", start=info.data["path"])
        return files


class Discovery(Options, Place):
    include: Texts = ()
    exclude: Texts = ()
    prefix: str = ""
    environments: Annotated[str, AfterValidator(placeholders.check_pattern)] | None = None
    terraform_workspaces: bool = False
    owners: bool = False
    _as_written: tuple[Git | None, Path]

    def model_post_init(self, _context: object, /) -> None:
        self._as_written = (self.git, self.path)

    @property
    def as_written(self) -> tuple[Git | None, Path]:
        """Its place in the config, also in a copy that searches a clone or another revision."""
        return self._as_written

    @field_validator("env_file", mode="wrap")
    @classmethod
    def _find_env_file(cls, file: Any, find: Callable[[Any], Any], info: ValidationInfo) -> Any:
        """One for each environment can only be looked for when they are known."""
        if isinstance(file, str) and placeholders.names_in(file):
            return replace(Anchor.of(info), paths_are_here=False).locate(Path(file), "file")
        return find(file)


def _is_local(info: ValidationInfo) -> bool:
    return "git" in info.data and info.data["git"] is None
