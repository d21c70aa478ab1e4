"""The kinds of value that settings are made of, each with its own check and message."""

import os
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import SplitResult, urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    SecretStr,
    ValidationInfo,
)

from tfwatch.config import schedules
from tfwatch.config.durations import parse_duration

T = TypeVar("T")

MAX_NAME_LENGTH = 200
# tfwatch, Prometheus and Alertmanager give these their own meaning.
RESERVED_LABELS = {
    "action",
    "address",
    "alertname",
    "cause",
    "hazard",
    "instance",
    "job",
    "verdict",
    "workspace",
}


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True)


@dataclass(frozen=True)
class Anchor:
    """Where the settings were read: relative paths start at `folder`."""

    folder: Path
    # If not, a path need only exist when and where it is planned.
    paths_are_here: bool = True
    _resolved_parents: dict[Path, Path] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, info: ValidationInfo) -> "Anchor":
        return info.context if isinstance(info.context, cls) else cls(Path.cwd())

    def locate(self, path: Path, kind: str, start: Path | None = None) -> Path:
        """Make the path absolute, and check that it is a "file" or a "folder"."""
        try:
            found = (start or self.folder) / path.expanduser()
            # A file keeps its links, since Kubernetes swaps their target whenever a Secret changes.
            found = self._resolve(found) if kind == "folder" else found
            is_there = found.is_file if kind == "file" else found.is_dir
            is_missing = self.paths_are_here and not is_there()
        except (OSError, RuntimeError) as error:
            raise ValueError(f"cannot look at {path}: {error}") from None
        # A stack's unit need not have been generated.
        if is_missing and not (kind == "folder" and any(map(_has_stack, found.parents))):
            raise ValueError(f"there is no {kind} at {found}")
        return found

    def _resolve(self, folder: Path) -> Path:
        """As `Path.resolve`, which is slow. Thousands of workspaces share a few parents."""
        parent = folder.parent
        if parent not in self._resolved_parents:
            self._resolved_parents[parent] = parent.resolve()
        nearly = self._resolved_parents[parent] / folder.name
        # Unlike `Path.is_symlink`, it leaves a folder that may not be read to fail its own runs.
        is_link = os.path.islink(nearly)  # noqa: PTH114
        return nearly.resolve() if is_link or folder.name == ".." else nearly


def _from_text(parse: Callable[[str], T]) -> PlainValidator:
    return PlainValidator(lambda value: parse(str(value)))


def check_name(name: str) -> str:
    if not name or name != name.strip() or not name.isprintable() or len(name) > MAX_NAME_LENGTH:
        raise ValueError(
            f"a name is 1 to {MAX_NAME_LENGTH} printable characters, with no space at either end"
        )
    return name


def check_label(name: str) -> str:
    if not re.fullmatch(r"(?!__)[a-zA-Z_][a-zA-Z0-9_]*", name):
        raise ValueError("a label's name is letters, digits and underscores, as Prometheus requires")
    if name in RESERVED_LABELS:
        raise ValueError(f"tfwatch's alerts already use the label {name!r}; choose another")
    return name


def parse_label(pair: str) -> tuple[str, str]:
    name, equals, value = pair.partition("=")
    if not equals:
        raise ValueError("write a label as in team=platform")
    return check_label(name), value


def parse_label_filter(pairs: Collection[str]) -> dict[str, str]:
    labels = dict(map(parse_label, pairs))
    if len(labels) < len(set(pairs)):
        raise ValueError("every label must hold, and a workspace has one value for each name")
    return labels


def split_plain_url(url: str, advice: str = "") -> SplitResult:
    parts = urlsplit(url)
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError(f"expected a URL with no login, `?` or `#`{advice and '; '}{advice}")
    return parts


def _check_variable(name: str) -> str:
    if not re.fullmatch(r"[^=\0]+", name):
        raise ValueError("a variable's name is not empty and holds no '='")
    return name


def _check_url(url: str) -> str:
    parts = urlsplit(url := url.strip())
    # An unset ${REFERENCE} is reported on its own.
    if "${" not in url and (parts.scheme not in ("http", "https") or not parts.hostname):
        raise ValueError("expected a URL that starts with http:// or https://")
    return url


def _locate_engine(engine: str, info: ValidationInfo) -> str:
    if "/" in engine:
        # Not resolved: version managers tell their tools apart by the link's name.
        return str(Anchor.of(info).folder / Path(engine).expanduser())
    return {"terraform": "terraform", "tofu": "tofu", "opentofu": "tofu", "terragrunt": "terragrunt"}.get(
        engine.lower(), engine
    )


def _parse_size(text: str) -> int:
    match = re.fullmatch(r"([1-9][0-9]*)\s*([kmg]?)(?:i?b)?", text.strip().lower())
    if not match:
        raise ValueError(f"{text!r} is not a size; write it as in 512MB or 2GB")
    return int(match[1]) << 10 * ("", "k", "m", "g").index(match[2])


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


AnyCase = BeforeValidator(_lower)
OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)

Name = Annotated[str, AfterValidator(check_name)]
LabelName = Annotated[str, AfterValidator(check_label)]
VariableName = Annotated[str, AfterValidator(_check_variable)]
Texts = Annotated[tuple[str, ...], OneOrMany]
Duration = Annotated[timedelta, _from_text(parse_duration)]
Schedule = Annotated[schedules.Schedule, _from_text(schedules.parse_schedule)]
Size = Annotated[int, _from_text(_parse_size)]
Engine = Annotated[str, AfterValidator(_locate_engine)]
File = Annotated[Path, AfterValidator(lambda path, info: Anchor.of(info).locate(path, "file"))]
Url = Annotated[str, AfterValidator(_check_url)]
SecretUrl = Annotated[SecretStr, AfterValidator(lambda url: SecretStr(_check_url(url.get_secret_value())))]


def _has_stack(folder: Path) -> bool:
    return os.path.isfile(folder / "terragrunt.stack.hcl")  # noqa: PTH113 - Path raises where it may not look
