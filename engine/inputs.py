"""A workspace's variables and backend settings, as files: any user of the machine can read a command line."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tfwatch.config.workspaces import Options
from tfwatch.engine.failures import Failure, FailureKind, RunFailed

_BACKEND_BLOCK = re.compile(r'\b(?:backend[ \t]+"\w+"|cloud)[ \t]*\{(?:[^{}]++|\{[^{}]*+\})*+')


@dataclass(frozen=True)
class Inputs:
    var_files: tuple[Path, ...]
    backend_files: tuple[Path, ...]
    text: str = field(repr=False)  # Holds every value that the backend may be configured with.


def write_inputs(options: Options, directory: Path, folder: Path) -> Inputs:
    """Values from tfwatch.yaml are written to `folder`. `vars` come last, so they win."""
    var_files = [_find(directory, file, FailureKind.VARIABLE, "var_files") for file in options.var_files]
    if options.vars:
        var_files.append(_write(folder / "vars.tfvars.json", options.vars))
    backend_files = [
        _write(folder / f"backend_config-{number}.json", entry)
        if isinstance(entry, dict)
        else _find(directory, entry, FailureKind.BACKEND, "backend_config")
        for number, entry in enumerate(backend_entries(options), start=1)
    ]
    values = [*strings([options.vars, backend_entries(options)])]
    values += [text_of(directory / file) for file in backend_files]
    for file in sorted([*directory.glob("*.tf"), *directory.glob("*.tofu")]):
        values += _BACKEND_BLOCK.findall(text_of(file))
    return Inputs(tuple(var_files), tuple(backend_files), "\n".join(values))


def backend_entries(options: Options) -> list[dict[str, str] | Path]:
    """As with `-backend-config`, an entry of a list is either key=value or a file."""
    if isinstance(options.backend_config, dict):
        return [options.backend_config] if options.backend_config else []
    pairs = (entry.partition("=") for entry in options.backend_config)
    return [{key.strip(): value} if equals else Path(key) for key, equals, value in pairs]


def strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
    elif isinstance(value, str | int | float):
        yield str(value)


def _find(directory: Path, file: Path, kind: FailureKind, setting: str) -> Path:
    if not (directory / file.expanduser()).is_file():
        advice = f"Check the workspace's `{setting}`; a path there starts at the workspace's folder."
        raise RunFailed(Failure(kind, f"There is no file {file}", advice))
    return file.expanduser()


def _write(file: Path, values: Mapping[str, object]) -> Path:
    file.write_text(json.dumps(values, default=str))
    return file


def text_of(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(encoding="utf-8", errors="replace")
    return ""
