"""The {env}, {match}, {stack} and {path} in a `discover` entry that has `environments`."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tfwatch.config.document import KeyPath
from tfwatch.config.patterns import matches

OF_THE_MATCH = {"env", "match"}
OF_THE_FOLDER = {"stack", "path"}
KNOWN = OF_THE_MATCH | OF_THE_FOLDER
# The options that may hold them. All but the labels decide what is planned.
INPUTS = ("terraform_workspace", "var_files", "vars", "env", "env_file", "backend_config")
OPTIONS = (*INPUTS, "labels")

# Neither JSON nor a ${REFERENCE} is one, and {{name}} is how to write the text {name}.
_PLACEHOLDER = re.compile(r"\{(?P<text>\{[A-Za-z_]\w*\})\}|(?<!\$)\{(?P<name>[A-Za-z_]\w*)\}", re.ASCII)


def names_in(value: object) -> set[str]:
    return {
        match["name"] for _, text in texts(value) for match in _PLACEHOLDER.finditer(text) if match["name"]
    }


def texts(value: object, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    if isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts(item, (*path, key))
    elif isinstance(value, str | Path):
        yield path, str(value)


def fill(value: Any, values: Mapping[str, str]) -> Any:
    """In one pass, so that braces in a file's name stay text."""
    if isinstance(value, dict):
        return {key: fill(item, values) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(fill(item, values) for item in value)
    if isinstance(value, str | Path):
        filled = _PLACEHOLDER.sub(lambda each: each["text"] or values.get(each["name"], each[0]), str(value))
        return type(value)(filled)
    return value


def without(names: set[str], option: Any) -> Any:
    """The option, less its items that use one of these."""
    if isinstance(option, dict):
        return {key: item for key, item in option.items() if not names & names_in(item)}
    if isinstance(option, tuple):
        return tuple(item for item in option if not names & names_in(item))
    return None if names & names_in(option) else option


def may_become(template: str, text: str) -> bool:
    """Whether some values would fill it in to give this text."""
    return matches(fill(template, dict.fromkeys(KNOWN, "*")), text)


def check_pattern(pattern: str) -> str:
    names = names_in(pattern)
    if unknown := sorted(names - OF_THE_FOLDER - {"env"}):
        raise ValueError(f"a pattern has no {{{unknown[0]}}}; use {{env}}, {{stack}} and {{path}}")
    if "env" not in names:
        raise ValueError('a pattern needs {env} where the environment is named, as in "envs/{env}.tfvars"')
    if pattern.startswith(("/", "~")) or "\\" in pattern or not pattern.isprintable():
        raise ValueError("a pattern is a path from the root module, with / between its folders")
    if "*" in pattern or "?" in pattern:
        raise ValueError("a pattern takes no * or ?; {env} stands for any part of one name")
    return pattern
