"""A value as the source asks for it: plain where it folds, and else a digest of its expressions."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import msgspec

from tfwatch.plans.history import Lacking
from tfwatch.plans.values import Value, ValuePath, is_empty

REST = "\0"  # The key for whatever else a partly known map may hold.


class Input(NamedTuple):
    """Something that reaches a value, and whose past git does not hold."""

    lacking: Lacking
    text: str | None = None  # What it is today, if it is a string that another resource gives.


OUTSIDE = Input(Lacking.OUTSIDE_INPUT)
UNREADABLE = Input(Lacking.UNREAD_SOURCE)


class Opaque:
    """What does not fold, known by what it is made of."""

    __slots__ = ("digest", "inputs")

    def __init__(self, *parts: "Asked", reads: Input | None = None) -> None:
        self.digest = digest(list(parts))
        self.inputs: frozenset[Input] = inputs(list(parts)) | ({reads} if reads else set())


Asked: TypeAlias = bool | int | float | str | Opaque | list["Asked"] | dict[str, "Asked"] | None

_encoder = msgspec.json.Encoder(enc_hook=lambda opaque: {REST: opaque.digest}, order="sorted")


def plain(value: Value) -> Asked:
    """A null in a map is the same as no entry."""
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items() if part is not None}
    return [plain(part) for part in value] if isinstance(value, list) else value


def digest(asked: Asked) -> str:
    return hashlib.sha256(_encoder.encode(asked)).hexdigest()


def inputs(asked: Asked) -> frozenset[Input]:
    return frozenset().union(*(opaque.inputs for opaque in _opaque_parts(asked)))


def folds(asked: Asked) -> bool:
    return not any(_opaque_parts(asked))


def _opaque_parts(asked: Asked) -> Iterator[Opaque]:
    if isinstance(asked, Opaque):
        yield asked
    elif isinstance(asked, dict | list):
        for part in asked.values() if isinstance(asked, dict) else asked:
            yield from _opaque_parts(part)


def narrow(asked: Asked, path: ValuePath) -> Asked:
    """The part at a path from a plan. It stops at a longer list, which the provider may have reordered."""
    for step in path:
        if isinstance(asked, list) and len(asked) == 1:
            asked = asked[0]
        if not isinstance(asked, dict):
            break
        if isinstance(step, str):
            asked = asked.get(step, asked.get(REST))
    return asked


def paths(asked: Asked, prefix: ValuePath = ()) -> Iterator[ValuePath]:
    """The smallest parts that `narrow` reaches."""
    if isinstance(asked, list) and len(asked) == 1 and isinstance(asked[0], dict):
        yield from paths(asked[0], (*prefix, 0))
    elif isinstance(asked, dict):
        for key, part in asked.items():
            yield from paths(part, (*prefix, key))
    else:
        yield prefix


def gives(asked: Asked, held: Value) -> bool | None:
    """Whether asking for one value gives the other. None where that cannot be told.

    What is not asked for may be anything, since providers and declared types fill in defaults.
    """
    match asked, held:
        case None, _:
            return True if is_empty(held) else None
        case dict(entries), dict(found):
            return _all([gives(part, found.get(key)) for key, part in entries.items()])
        case list(items), list(found):
            if len(items) != len(found):
                return False
            in_order = _all([gives(item, member) for item, member in zip(items, found, strict=True)])
            return in_order or _in_any_order(items, found)
        case str() | int() | float(), str() | int() | float():
            one, other = _text(asked), _text(held)
            respelled = one.strip().casefold() == other.strip().casefold()
            return True if one == other else None if respelled else False
    return None


def _in_any_order(items: list[Asked], found: list[Value]) -> bool | None:
    if len(items) > 100:
        return None
    answers = [{gives(item, member) for member in found} for item in items]
    return _all([True if True in each else None if None in each else False for each in answers])


def _all(answers: list[bool | None]) -> bool | None:
    return False if False in answers else None if None in answers else True


def _text(scalar: object) -> str:
    """Terraform converts between strings, numbers and booleans."""
    return str(scalar).lower() if isinstance(scalar, bool) else str(scalar)
