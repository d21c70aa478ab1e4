"""Values as a plan holds them, and the paths and masks that point into them."""

import json
import re
from collections.abc import Iterator
from typing import TypeAlias

import msgspec

from tfwatch.config.errors import UserError

Value: TypeAlias = bool | int | float | str | list["Value"] | dict[str, "Value"] | None
Step: TypeAlias = str | int
ValuePath: TypeAlias = tuple[Step, ...]

MAX_DEPTH = 100  # The deepest real schemas, AWS WAF rules, nest about 40 levels.
NULL = msgspec.Raw(b"null")

# Attributes that add a provider's defaults to another: that one, and where the defaults are set.
MERGED = {
    "tags_all": ("tags", ("default_tags", "tags")),
    "terraform_labels": ("labels", ("default_labels",)),
    "effective_labels": ("labels", ("default_labels",)),
}

_NAME = re.compile(r"[A-Za-z_][\w-]*")
_decoder = msgspec.json.Decoder(float_hook=float)


def decode(raw: msgspec.Raw) -> Value:
    """Decode a part of a plan that was skipped on reading. The result is safe to recurse into."""
    try:
        value: Value = _decoder.decode(raw)
    except (ValueError, RecursionError):
        raise UserError(
            "The plan holds a malformed value. Make it again with `terraform show -json`."
        ) from None
    if len(raw) <= 2 * MAX_DEPTH:
        return value
    text = bytes(raw)
    level = [value] if text.count(b"{") + text.count(b"[") > MAX_DEPTH else []
    for _ in range(MAX_DEPTH):
        level = [part for whole in level for part in _parts(whole) if isinstance(part, dict | list)]
        if not level:
            return value
    raise UserError(f"The plan nests a value more than {MAX_DEPTH} levels deep. Flatten it and plan again.")


def _parts(value: Value) -> list[Value]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def child(value: Value, step: Step) -> Value:
    if isinstance(value, dict):
        return value.get(str(step))
    if isinstance(value, list) and isinstance(step, int) and 0 <= step < len(value):
        return value[step]
    return None


def at(value: Value, path: ValuePath) -> Value:
    for step in path:
        value = child(value, step)
    return value


def as_written(step: Step) -> str:
    """`.name`, `[0]`, or `["example.com/team"]` for a key that would read as nested."""
    is_name = isinstance(step, str) and _NAME.fullmatch(step)
    return f".{step}" if is_name else f"[{json.dumps(step, ensure_ascii=False)}]"


def leaves(value: Value) -> Iterator[Value]:
    stack = [value]
    while stack:
        value = stack.pop()
        if isinstance(value, dict | list):
            stack += _parts(value)
        else:
            yield value


def keys_within(value: Value) -> Iterator[str]:
    stack = [value]
    while stack:
        value = stack.pop()
        yield from value if isinstance(value, dict) else ()
        stack += _parts(value)


def mask_at(mask: Value, path: ValuePath) -> Value:
    """The part of a mask that covers a path. A mask may be `true` for a whole subtree."""
    for step in path:
        if mask is True:
            break
        mask = child(mask, step)
    return mask


def marks(mask: Value, path: ValuePath = ()) -> bool:
    """Whether a mask marks the value at a path, or any part of it."""
    mask = mask_at(mask, path)
    if isinstance(mask, dict):
        return any(map(marks, mask.values()))
    return any(map(marks, mask)) if isinstance(mask, list) else mask is True


def overlap(one: ValuePath, other: ValuePath) -> bool:
    """Whether one path lies within the other."""
    return all(str(a) == str(b) for a, b in zip(one, other, strict=False))


def is_empty(value: Value) -> bool:
    return value is None or value in ("", [], {})
