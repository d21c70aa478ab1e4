"""Functions of plain values. Only what conditions, indexes and keys commonly need is worked out."""

import operator
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress

from tfwatch.plans.tracing.flows import UNDECIDED, Undecided
from tfwatch.plans.values import Value

_MAX_RANGE = 1024  # Terraform's own limit.
_MAX_TEXT = 4096

# Patterns that mean the same to Python as to Terraform, and that cannot take it long: no group repeats.
_TAME = re.compile(r"(?!.*(\)[*+?]|\(\?|[*+?]\+))[\w ^$|.*+?()/-]{0,50}")

_ON_NUMBERS: dict[str, Callable[[int, int], Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
# Outside ASCII, Python and Go disagree on case and on what is a space.
_ON_ASCII: dict[str, Callable[[str], Value]] = {
    "lower": str.lower,
    "upper": str.upper,
    "trimspace": lambda text: text.strip(" \t\n\v\f\r"),
}
_ON_STRINGS: dict[str, Callable[[str, str], Value]] = {
    "startswith": str.startswith,
    "endswith": str.endswith,
    "strcontains": operator.contains,
    "trimprefix": str.removeprefix,
    "trimsuffix": str.removesuffix,
}


def string(text: str) -> str | Undecided:
    """Terraform keeps every string in one normal form, so "e" and an accent after it are "é"."""
    return unicodedata.normalize("NFC", text) if len(text) <= _MAX_TEXT else UNDECIDED


def result(name: str, arguments: list[Value | Undecided]) -> Value | Undecided:
    if any(isinstance(argument, bool) for argument in arguments):  # Python would take it for a number.
        return UNDECIDED
    match name, arguments:
        case "tostring", [int() | str() as value]:
            return str(value)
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
        case _, [str(text)] if name in _ON_ASCII and text.isascii():
            return _ON_ASCII[name](text)
        case _, [str(text), str(part)] if name in _ON_STRINGS:
            return _ON_STRINGS[name](text, part)
    return UNDECIDED


def _format(layout: str, parts: list[Value | Undecided]) -> str | Undecided:
    verbs, between = re.findall("%[sdv]", layout), re.split("%[sdv]", layout)
    if len(verbs) != len(parts) or "%" in "".join(between) or not all(map(_put_in_as_it_is, verbs, parts)):
        return UNDECIDED
    return string("".join(f"{piece}{part}" for piece, part in zip(between, [*parts, ""], strict=True)))


def _put_in_as_it_is(verb: str, part: Value | Undecided) -> bool:
    if isinstance(part, int):
        return verb != "%v" or abs(part) < 10**6  # From there it has an exponent.
    return isinstance(part, str) and verb != "%d"


def matches(arguments: list[Value | Undecided]) -> list[re.Match[str]] | None:
    """What `regexall` finds, if that is safe to work out."""
    match arguments:
        case [str(pattern), str(text)] if len(text) < 100 and text.isascii() and text.isprintable():
            if _TAME.fullmatch(pattern) and sum(map(pattern.count, "*+?")) <= 2:
                with suppress(re.error):
                    return list(re.finditer(pattern, text))
    return None
