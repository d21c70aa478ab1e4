"""A workspace's variables and backend settings, as files: any user of the machine can read a command line."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tfwatch.config.workspaces import Options
from tfwatch.engine.environment import is_basic
from tfwatch.engine.failures import Failure, FailureKind, RunFailed

_SECRET_NAME = re.compile(r"^TF_VAR_|KEY|TOKEN|SECRET|PASS|CREDENTIAL|CONN_STR|ENCRYPTION", re.IGNORECASE)
_STRING = re.compile(r'"((?:[^"\\\n]|\\.)+)"(?!\s*:)')
_BACKEND_BLOCK = re.compile(r'\b(?:backend[ \t]+"\w+"|cloud)[ \t]*\{(?:[^{}]++|\{[^{}]*+\})*+')
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^@\s]+)@")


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
        for number, entry in enumerate(_backend_entries(options), start=1)
    ]
    values = [*_strings([options.vars, _backend_entries(options)])]
    values += [_read(directory / file) for file in backend_files]
    for file in sorted([*directory.glob("*.tf"), *directory.glob("*.tofu")]):
        values += _BACKEND_BLOCK.findall(_read(file))
    return Inputs(tuple(var_files), tuple(backend_files), "\n".join(values))


def known_values(
    options: Options, directory: Path, own: Mapping[str, str], env: Mapping[str, str]
) -> set[str]:
    """Every value that the workspace is given, for keeping out of messages."""
    entries = _backend_entries(options)
    files = [*options.var_files, *(entry for entry in entries if isinstance(entry, Path))]
    files += [*directory.glob("*.tfvars"), *directory.glob("*.tfvars.json")]
    values = set(_strings([options.vars, entries]))
    values |= {value for name, value in own.items() if not is_basic(name)}
    values |= {value for name, value in env.items() if _SECRET_NAME.search(name)}
    for text in [*values, *(_read(directory / file) for file in files)]:
        values.update(_STRING.findall(text), _URL_PASSWORD.findall(text))
    return {line.strip() for value in values for line in value.splitlines() if len(line.strip()) > 1}


def _backend_entries(options: Options) -> list[dict[str, str] | Path]:
    """As with `-backend-config`, an entry of a list is either key=value or a file."""
    if isinstance(options.backend_config, dict):
        return [options.backend_config] if options.backend_config else []
    pairs = (entry.partition("=") for entry in options.backend_config)
    return [{key.strip(): value} if equals else Path(key) for key, equals, value in pairs]


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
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


def _read(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(encoding="utf-8", errors="replace")
    return ""
