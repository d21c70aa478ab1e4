"""Ways in which two different values can mean the same."""

import base64
import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal

import msgspec

from tfwatch.config.errors import UserError
from tfwatch.plans.values import Value, decode, is_empty

_NUMBER = re.compile(r"-?\d{1,40}(\.\d{1,40})?")
_DURATION = re.compile(r"(?:(\d{1,12})h)?(?:(\d{1,12})m)?(?:(\d{1,12})s)?")


def without_noise(value: Value) -> Value:
    """Providers swap null and empty freely, and reorder a set when they do."""
    if isinstance(value, dict):
        value = {key: kept for key, part in value.items() if (kept := without_noise(part)) is not None}
    elif isinstance(value, list):
        value = [kept for part in value if (kept := without_noise(part)) is not None]
        if all(isinstance(part, dict) for part in value):
            value.sort(key=encoded)
    return None if is_empty(value) else value


def encoded(value: Value) -> bytes:
    return msgspec.json.encode(value, order="sorted")


def same(one: Value, other: Value) -> bool:
    """Equal but for noise."""
    return encoded(without_noise(one)) == encoded(without_noise(other))


def likeness(before: Value, after: Value, *, parse: bool = True) -> str | None:
    """How two values that mean the same differ, as in "only in letter case". None if they really differ."""
    if same(before, after):
        return "null against empty"
    before, after = without_noise(before), without_noise(after)
    if isinstance(before, dict) and isinstance(after, dict):
        return _all_alike([(before.get(key), after.get(key)) for key in sorted(before | after)], parse)
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        ordered = (sorted(side, key=lambda part: encoded(part).lower()) for side in (before, after))
        return _all_alike(list(zip(*ordered, strict=True)), parse)
    for one, other in ((before, after), (after, before)):
        if isinstance(one, list) and len(one) == 1 and isinstance(other, str):
            return "layout" if one[0] == other else None
    if isinstance(before, dict | list) or isinstance(after, dict | list):
        return None
    return _alike_texts(_text(before), _text(after), parse)


def _all_alike(pairs: list[tuple[Value, Value]], parse: bool) -> str | None:
    ways = [likeness(one, other, parse=parse) for one, other in pairs if encoded(one) != encoded(other)]
    return None if None in ways else next(iter(ways), "order")


def _text(value: Value) -> str:
    return value if isinstance(value, str) else "" if value is None else encoded(value).decode()


def _alike_texts(before: str, after: str, parse: bool) -> str | None:
    for way, form in _FORMS.items():
        if (common := form(before)) is not None and common == form(after):
            return way
    for one, other in ((before, after), (after, before)):
        if other and one == base64.b64encode(other.encode()).decode():
            return "base64 encoding"
        if (
            other
            and one.startswith(("arn:", "https://", "projects/"))
            and one.endswith((f"/{other}", f":{other}"))
        ):
            return None if other.startswith("arn:") else "ARN against id"
    documents = [_document(text) for text in (before, after)] if parse else [None]
    return "JSON layout" if None not in documents and likeness(*documents, parse=False) else None


def _document(text: str) -> Value:
    try:
        return decode(msgspec.Raw(text)) if text.lstrip().startswith(("{", "[")) else None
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


def _time(text: str) -> datetime | int | None:
    if text and (duration := _DURATION.fullmatch(text)):
        return sum(int(part or 0) * unit for part, unit in zip(duration.groups(), (3600, 60, 1), strict=True))
    return moment(text)


_FORMS: dict[str, Callable[[str], object]] = {
    "number format": _number,
    "letter case": str.casefold,
    "white space": lambda text: "".join(text.split()),
    "a trailing dot or slash": lambda text: text.casefold().rstrip("./"),
    "time format": _time,
}
