"""Durations and times as people write them: 30s, 45m, 1h30m, 2d, 1w, and a time with no zone."""

import re
from datetime import UTC, datetime, timedelta

UNITS = {"w": 604_800, "d": 86_400, "h": 3_600, "m": 60, "s": 1}
MAX_DURATION = timedelta(days=36_500)
PART = re.compile(r"([0-9]{1,10}(?:\.[0-9]+)?)\s*([wdhms])\s*", re.IGNORECASE | re.ASCII)


def is_duration(text: str) -> bool:
    return bool(text.strip()) and not PART.sub("", text.strip())


def parse_duration(text: str) -> timedelta:
    if not is_duration(text):
        raise ValueError(f"{text!r} is not a duration; write a number and a unit, as in 30s, 45m, 1h or 2d")
    if "M" in text:
        raise ValueError(f"{text!r} could mean minutes or months; write m for minutes, or count in days")
    seconds = sum(float(number) * UNITS[unit.lower()] for number, unit in PART.findall(text))
    if not 1 <= seconds <= MAX_DURATION.total_seconds():
        raise ValueError(f"{text!r} is out of range; give between one second and 100 years")
    return timedelta(seconds=seconds)


def brief(duration: timedelta) -> str:
    """The duration in its largest whole unit, up to days: 12m, 6h, 9d."""
    seconds = max(0, int(duration.total_seconds()))
    unit = next((unit for unit in "dhm" if seconds >= UNITS[unit]), "s")
    return f"{seconds // UNITS[unit]}{unit}"


def in_utc(time: datetime) -> datetime:
    """A time with no zone is in UTC."""
    try:
        return (time if time.tzinfo else time.replace(tzinfo=UTC)).astimezone(UTC)
    except OverflowError:
        raise ValueError("expected a time between the years 1 and 9999") from None
