"""Every value that a workspace is given, for keeping out of messages. Only a failed run needs them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from tfwatch.config.workspaces import Options
from tfwatch.engine.environment import is_basic
from tfwatch.engine.inputs import backend_entries, strings, text_of
from tfwatch.plans import expressions as ast
from tfwatch.plans.snapshot import is_module_file, plain, read_directory, read_files

_SECRET_NAME = re.compile(r"^TF_VAR_|KEY|TOKEN|SECRET|PASS|CREDENTIAL|CONN_STR|ENCRYPTION", re.IGNORECASE)
_STRING = re.compile(r'"((?:[^"\\\n]|\\.)+)"(?!\s*:)')
_HEREDOC = re.compile(r"<<-?([\w-]+)\n(.*?)^[ \t]*\1[ \t]*$", re.DOTALL | re.MULTILINE)
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^@\s]+)@")
# A value of several lines is often YAML or NAME=value, which the configuration takes apart.
_ENTRY = re.compile(r"""^[ \t]*(?:- |(?:- )?[\w.-]+[ \t]*(?:=|: ))[ \t]*['"]?(.*[^'"\s])""", re.MULTILINE)


def known_values(
    options: Options, directory: Path, own: Mapping[str, str], env: Mapping[str, str], downloads: Path | None
) -> set[str]:
    """Modules that the engine has fetched lie somewhere below `downloads`."""
    entries = backend_entries(options)
    files = [*options.var_files, *(entry for entry in entries if isinstance(entry, Path))]
    files += [*directory.glob("*.tfvars"), *directory.glob("*.tfvars.json")]
    texts = [plain(text_of(directory / file.expanduser())) for file in files]
    values = {*strings([options.vars, entries]), *_sensitive_defaults(directory, downloads)}
    values |= {value for name, value in own.items() if not is_basic(name)}
    values |= {value for name, value in env.items() if _SECRET_NAME.search(name)}
    values |= {body for text in [*values, *texts] for _, body in _HEREDOC.findall(text)}
    for text in [*values, *texts]:
        values.update(_unescaped(_STRING.findall(text)), _URL_PASSWORD.findall(text))
    values |= {entry for value in values if "\n" in value for entry in _ENTRY.findall(value)}
    return {line.strip() for value in values for line in value.splitlines() if len(line.strip()) > 1}


def _unescaped(literals: Iterable[str]) -> Iterator[str]:
    for literal in literals:
        yield literal
        with suppress(ValueError):
            yield json.loads(f'"{literal}"').replace("$${", "${").replace("%%{", "%{")


def _sensitive_defaults(directory: Path, downloads: Path | None) -> Iterator[str]:
    from tfwatch.plans.blocks import parse_file

    fetched = read_files({str(file): file for file in downloads.rglob("*.t[fo]*")}) if downloads else {}
    variables = [
        block
        for path, text in (read_directory(directory).files | fetched).items()
        if is_module_file(Path(path).name) and "variable" in text
        for block in parse_file(path, plain(text)).blocks
        if block.type == "variable"
    ]
    # By name, because an override file may hold the mark or the default.
    sensitive = {
        block.labels
        for block in variables
        for mark, attribute in block.attributes.items()
        if mark in ("sensitive", "ephemeral") and attribute.literal is not False
    }
    for block in variables:
        if block.labels in sensitive and "default" in block.attributes:
            yield from _literals(block.attributes["default"].expression)


def _literals(expression: ast.Expression) -> Iterator[str]:
    match ast.bare(expression):
        case ast.Literal(value) if not isinstance(value, bool):
            yield from strings(value)
        case ast.Template(parts) | ast.Tuple(parts):
            yield from (text for part in parts for text in _literals(part))
        case ast.Object(entries):
            yield from (text for _, item in entries for text in _literals(item))
