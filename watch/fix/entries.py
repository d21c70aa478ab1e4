"""The `ignore_changes` entries that could cover some values, narrowest first.

A plan does not say whether a value is a map or an object, and the engine minds: `map.key` has no effect,
while `object["key"]` ignores the whole object. So the dot is tried first, as it can only do too little.
"""

import json
import re
from collections.abc import Collection, Iterator
from itertools import takewhile

from tfwatch.plans.values import ValuePath

# Maps in every provider that has them, which saves the common cases a plan.
MAPS = {"annotations", "keepers", "labels", "tags", "tags_all", "triggers", "variables"}
_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]*")
_LAST_KEY = re.compile(r'([\w-]*)\["((?:[^"\\]|\\.)*)"\]$')


def candidates(paths: Collection[ValuePath]) -> list[tuple[str, ...]]:
    """A set cannot be indexed, so the whole of a list comes next, and last the whole attribute."""
    unindexed = [tuple(takewhile(lambda step: isinstance(step, str), path)) for path in paths]
    found = [
        tuple(sorted({_spell(path, as_map=as_map) for path in _outermost(level)}))
        for level in (paths, unindexed, [path[:1] for path in paths])
        for as_map in (False, True)
    ]
    return list(dict.fromkeys(found))


def may_cover_more(entries: Collection[str]) -> Iterator[str]:
    """Those that end in a key of what may be an object. A lone one is in a map if the dot did nothing."""
    for entry in entries:
        key = _LAST_KEY.search(entry)
        if key and key[1] not in MAPS and (len(entries) > 1 or not _IDENTIFIER.fullmatch(key[2])):
            yield entry


def _outermost(paths: Collection[ValuePath]) -> list[ValuePath]:
    return [path for path in paths if not any(path[:length] in paths for length in range(len(path)))]


def _spell(path: ValuePath, *, as_map: bool) -> str:
    text = str(path[0])
    for index, step in enumerate(path[1:], start=1):
        parent = path[index - 1]
        is_argument = index == 1 or isinstance(path[index - 2], int)
        guessed = as_map and index == len(path) - 1 and isinstance(parent, str)
        if isinstance(step, int):
            text += f"[{step}]"
        elif _IDENTIFIER.fullmatch(step) and not guessed and not (is_argument and parent in MAPS):
            text += f".{step}"
        else:
            text += f"[{json.dumps(step, ensure_ascii=False)}]".replace("${", "$${").replace("%{", "%%{")
    return text
