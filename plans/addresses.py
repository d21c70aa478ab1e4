"""Resource and module addresses. An instance key may hold dots, brackets and quotes."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

from tfwatch.plans.values import Step

# The calls that lead from the root module to one instance of a module, each with its instance key.
ModulePath: TypeAlias = tuple[tuple[str, Step | None], ...]

_KEY = r'\[(\d{1,18}|"(?:[^"\\]|\\.)*+")\]'
_CALL = re.compile(rf"module\.([^.\[]+)(?:{_KEY})?\.?")
_ANY_KEY = re.compile(_KEY)
_STRING_KEY = re.compile(r'\["((?:[^"\\]|\\.)*+)"\]')


@lru_cache(maxsize=4096)
def module_path(address: str) -> ModulePath:
    """The module instance that an address names, or that holds the resource that it names."""
    calls: list[tuple[str, Step | None]] = []
    position = 0
    while call := _CALL.match(address, position):
        calls.append((call[1], _key(call[2])))
        position = call.end()
    return tuple(calls)


def module_key(path: ModulePath) -> str:
    return ".".join(name for name, _ in path)


def without_keys(address: str) -> str:
    """The address of the block that an instance comes from, as the state's dependencies give it."""
    return _ANY_KEY.sub("", address)


def string_keys(address: str) -> list[str]:
    """As they are written, less their quotes."""
    return _STRING_KEY.findall(address)


def replace_keys(text: str, replacement: Callable[[str], str]) -> str:
    """The string keys of every address in the text."""
    return _STRING_KEY.sub(lambda key: f'["{replacement(key[1])}"]', text)


def with_deposed(address: str, deposed: str | None) -> str:
    return f"{address} (deposed {deposed})" if deposed else address


def _key(written: str | None) -> Step | None:
    if written is None or written.isdigit():
        return int(written) if written else None
    try:
        return str(json.loads(written)).replace("$${", "${").replace("%%{", "%{")
    except ValueError:
        return written[1:-1]
