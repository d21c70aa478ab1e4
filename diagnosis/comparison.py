"""Ways in which two different values can mean the same."""

import base64
import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import TypeGuard

import msgspec

from tfwatch.config.errors import UserError
from tfwatch.plans.values import Value, decode, is_empty

_NUMBER = re.compile(r"-?\d{1,40}(\.\d{1,40})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# As Go writes them, with days, or as ISO 8601 does.
_DURATION = re.compile(r"P?(?:(\d{1,12})[dD])?T?(?:(\d{1,12})[hH])?(?:(\d{1,12})[mM])?(?:(\d{1,12})[sS])?")
_SECONDS_IN = (86400, 3600, 60, 1)


class Likeness(StrEnum):
    """Each completes "differs only in"."""

    NULL_AGAINST_EMPTY = "null against empty"
    LAYOUT = "layout"
    ORDER = "order"
    NUMBER_FORMAT = "number format"
    LETTER_CASE = "letter case"
    WHITE_SPACE = "white space"
    TRAILING_MARK = "a trailing dot or slash"
    TIME_FORMAT = "time format"
    BASE64 = "base64 encoding"
    ARN_AGAINST_ID = "ARN against id"
    JSON_LAYOUT = "JSON layout"


def without_noise(value: Value) -> Value:
    """Providers swap null and empty freely, and reorder a set when they do."""
    if isinstance(value, dict):
        value = {key: kept for key, part in value.items() if (kept := without_noise(part)) is not None}
    elif isinstance(value, list):
        value = [kept for part in value if (kept := without_noise(part)) is not None]
        if all(isinstance(part, dict) for part in value):
            value.sort(key=encoded)
    return None if is_empty(value) else value


def unordered(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: unordered(part) for key, part in value.items()}
    return sorted(map(unordered, value), key=encoded) if isinstance(value, list) else value


def encoded(value: Value) -> bytes:
    return msgspec.json.encode(value, order="sorted")


def same(one: Value, other: Value) -> bool:
    """Equal but for noise."""
    return encoded(without_noise(one)) == encoded(without_noise(other))


def likeness(before: Value, after: Value, *, parse: bool = True) -> Likeness | None:
    """How two values that mean the same differ, as in "only in letter case". None if they really differ."""
    before, after = without_noise(before), without_noise(after)
    if encoded(before) == encoded(after):
        return Likeness.NULL_AGAINST_EMPTY
    if isinstance(before, dict) and isinstance(after, dict):
        return _all_alike([(before.get(key), after.get(key)) for key in sorted(before | after)], parse)
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        ordered = (sorted(side, key=lambda part: encoded(part).lower()) for side in (before, after))
        return _all_alike(list(zip(*ordered, strict=True)), parse)
    for one, other in ((before, after), (after, before)):
        if isinstance(one, list) and len(one) == 1 and isinstance(other, str):
            return Likeness.LAYOUT if one[0] == other else None
    if isinstance(before, dict | list) or isinstance(after, dict | list):
        return None
    return _alike_texts(_text(before), _text(after), parse)


def _all_alike(pairs: list[tuple[Value, Value]], parse: bool) -> Likeness | None:
    ways = [likeness(one, other, parse=parse) for one, other in pairs if encoded(one) != encoded(other)]
    if None in ways:
        return None
    return ways[0] if ways else Likeness.ORDER


def _text(value: Value) -> str:
    return value if isinstance(value, str) else "" if value is None else encoded(value).decode()


def _alike_texts(before: str, after: str, parse: bool) -> Likeness | None:
    for way, form in _FORMS.items():
        if (common := form(before)) is not None and common == form(after):
            return way
    for one, other in ((before, after), (after, before)):
        if other and one == base64.b64encode(other.encode()).decode():
            return Likeness.BASE64
        is_full_name = one.startswith(("arn:", "https://", "projects/"))
        if other and is_full_name and one.endswith((f"/{other}", f":{other}")):
            return None if other.startswith("arn:") else Likeness.ARN_AGAINST_ID
    if not parse:
        return None
    held, asked = document(before), document(after)
    are_json = held is not None and asked is not None
    return Likeness.JSON_LAYOUT if are_json and likeness(held, asked, parse=False) else None


def includes(whole: Value, part: Value) -> bool:
    """Whether `whole` is `part` with, at most, more keys in its objects."""
    if isinstance(whole, dict) and isinstance(part, dict):
        return all(includes(whole.get(key), member) for key, member in part.items())
    if isinstance(whole, list) and isinstance(part, list):
        return len(whole) == len(part) and all(map(includes, whole, part))
    return same(whole, part)


def is_number(value: Value) -> TypeGuard[int | float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def looks_like_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "["))


def document(text: str) -> Value:
    """The JSON object or array that a string holds, if it does."""
    try:
        return decode(msgspec.Raw(text.encode(errors="replace"))) if looks_like_json(text) else None
    except UserError:
        return None


def _number(text: str) -> Decimal | None:
    text = {"": "0", "false": "0", "true": "1"}.get(text.lower(), text)
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def moment(text: Value) -> datetime | None:
    try:
        parsed = datetime.fromisoformat(text) if isinstance(text, str) else None
    except ValueError:
        return None
    return parsed if parsed and parsed.tzinfo else None


def seconds(text: str) -> int | None:
    """Of a duration with units, such as 1h30m or PT90M."""
    duration = _DURATION.fullmatch(text)
    if duration is None or not any(duration.groups()):
        return None
    if text.endswith("M") and "T" not in text:  # Megabytes, or months.
        return None
    return sum(int(part or 0) * unit for part, unit in zip(duration.groups(), _SECONDS_IN, strict=True))


def _time(text: str) -> datetime | Decimal | int | None:
    """A bare number stands for seconds, and a date for its first moment in UTC."""
    if _NUMBER.fullmatch(text):
        return Decimal(text)
    if (duration := seconds(text)) is not None:
        return duration
    return moment(f"{text}T00:00:00Z" if _DATE.fullmatch(text) else text)


_FORMS: dict[Likeness, Callable[[str], object]] = {
    Likeness.NUMBER_FORMAT: _number,
    Likeness.LETTER_CASE: str.casefold,
    Likeness.WHITE_SPACE: lambda text: "".join(text.split()),
    Likeness.TRAILING_MARK: lambda text: text.casefold().rstrip("./"),
    Likeness.TIME_FORMAT: _time,
}
