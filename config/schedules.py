"""When a workspace is planned: every so often, or by a cron line in UTC."""

import hashlib
import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from cronsim import CronSim, CronSimError

from tfwatch.config.durations import is_duration, parse_duration

NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


@dataclass(frozen=True)
class Interval:
    every: timedelta

    def next_after(self, moment: datetime, name: str) -> datetime:
        """The workspace's next slot. Its name fixes the phase, so starts spread out and survive restarts."""
        period = self.every.total_seconds()
        share = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) / 2**64
        phase = math.floor(share * period * 4) / 4  # Quarter seconds are exact in a float.
        slots = math.floor((moment.timestamp() - phase) / period) + 1
        return datetime.fromtimestamp(phase + slots * period, UTC)

    def resume(self, last_run: datetime, now: datetime, name: str) -> datetime:
        """When to plan next after a restart: now if overdue, else in a slot that is not too soon."""
        if last_run + self.every <= now:
            return now
        return self.next_after(max(now, min(last_run, now) + self.every / 2), name)


@dataclass(frozen=True)
class Cron:
    """APScheduler's own cron counts 0 as Monday and wants both day fields to match, so cronsim reads it."""

    line: str

    def next_after(self, moment: datetime, name: str) -> datetime:
        return next(CronSim(self.line, moment.astimezone(UTC)))

    def resume(self, last_run: datetime, now: datetime, name: str) -> datetime:
        return max(now, self.next_after(min(last_run, now), name))


Schedule = Interval | Cron


def parse_schedule(text: str) -> Schedule:
    if is_duration(text):
        return Interval(parse_duration(text))
    fields = NICKNAMES.get(text.strip().lower(), text).split()
    if len(fields) != 5:
        raise ValueError(f"{text!r} is neither a duration such as 1h nor a five-field cron line")
    cron = Cron(" ".join(fields))
    try:
        cron.next_after(datetime.now(UTC), "")
    except (CronSimError, ValueError) as error:
        raise ValueError(f"{text!r} is not a valid cron line: {str(error).lower()}") from None
    except StopIteration:
        raise ValueError(f"{text!r} never falls due; check its day and month") from None
    return cron
