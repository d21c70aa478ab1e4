"""Functions of plain values. Only what conditions, indexes and keys commonly need is worked out."""

import operator
import re
from collections.abc import Callable

from tfwatch.plans.tracing.flows import UNDECIDED, Undecided
from tfwatch.plans.values import Value

_MAX_RANGE = 1024  # Terraform's own limit.
_MAX_TEXT = 4096

# Patterns that mean the same to Python as to Terraform, and that cannot take it long: no group repeats.
_TAME = re.compile(r"(?!.*(\)[*+?]|\(\?))[\w ^$|.*+?()/-]{0,50}")

_ON_NUMBERS: dict[str, Callable[[int, int], Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_ON_A_STRING: dict[str, Callable[[str], Value]] = {
    "lower": str.lower,
    "upper": str.upper,
    "trimspace": str.strip,
    "tostring": str,
}
_ON_STRINGS: dict[str, Callable[[str, str], Value]] = {
    "startswith": str.startswith,
    "endswith": str.endswith,
    "strcontains": operator.contains,
    "trimprefix": str.removeprefix,
    "trimsuffix": str.removesuffix,
}


def result(name: str, arguments: list[Value | Undecided]) -> Value | Undecided:
    match name, arguments:
        case _, [bool(), *_]:
            return UNDECIDED
        case "tostring", [int(number)]:
            return str(number)
        case "range", [int(count)] if 0 <= count <= _MAX_RANGE:
            return list(range(count))
        case "%", [int(left), int(right)] if left >= 0 and right > 0:
            return left % right
        case "length", [str(text)] if text.isascii() and text.isprintable():
            return len(text)
        case "split", [str(separator), str(text)] if separator and len(text) <= _MAX_TEXT:
            return list(text.split(separator))
        case "format", [str(layout), *parts]:
            return _format(layout, parts)
        case _, [int(left), int(right)] if name in _ON_NUMBERS and max(abs(left), abs(right)) < 2**64:
            return _ON_NUMBERS[name](left, right)
        case _, [str(text)] if name in _ON_A_STRING:
            return _ON_A_STRING[name](text)
        case _, [str(text), str(part)] if name in _ON_STRINGS:
            return _ON_STRINGS[name](text, part)
    return UNDECIDED


def _format(layout: str, parts: list[Value | Undecided]) -> str | Undecided:
    """Only the verbs that put a string or a whole number in as it is."""
    between = re.split("%[sdv]", layout)
    if len(between) != len(parts) + 1 or "%" in "".join(between) or {*map(type, parts)} - {str, int}:
        return UNDECIDED
    text = "".join(f"{piece}{part}" for piece, part in zip(between, [*parts, ""], strict=True))
    return text if len(text) <= _MAX_TEXT else UNDECIDED


def matches(pattern: str, text: str) -> list[Value] | None:
    """What `regexall` finds, if that is safe to work out."""
    tame = _TAME.fullmatch(pattern) and sum(map(pattern.count, "*+?")) <= 2
    if not (tame and len(text) < 100 and text.isascii() and text.isprintable()):
        return None
    try:
        return [list(found) if isinstance(found, tuple) else found for found in re.findall(pattern, text)]
    except re.error:
        return None
