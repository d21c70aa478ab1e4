"""Queue a report for each receiver whose `digest` has fallen due."""

from datetime import UTC, datetime, timedelta

import msgspec
from cronsim import CronSim

from tfwatch.alerts.messages import Event, Message
from tfwatch.config.alerting import Feed, separately
from tfwatch.config.schedules import Interval, Schedule
from tfwatch.config.settings import Settings
from tfwatch.config.stop import Stop
from tfwatch.findings.report.read import read_report
from tfwatch.storage import outbox
from tfwatch.storage.database import Database
from tfwatch.storage.tables import OutboxRow

MAX_LISTED = 50
# A last digest further ahead than this was dated by a wrong clock. Within it, waiting avoids a repeat.
MAX_CLOCK_STEP = timedelta(days=1)


def queue_digests(settings: Settings, database: Database, now: datetime, stop: Stop | None = None) -> None:
    """Any number of processes may call this, at any time. Ticks that all of them missed make one digest."""
    feeds = [each for each in separately(*settings.notify) if isinstance(each, Feed)]
    if not feeds:
        return
    with database.reading() as session:
        queued_at = {name: row.digest_at for name, row in outbox.receivers(session).items()}
    for feed in feeds:
        if stop and stop.is_set():
            return
        last = queued_at.get(feed.name)
        if feed.digest is None:
            if last:  # Forget it, or the key's return would send one at once.
                _advance(database, feed, last, None)
        elif last is None or last > now + MAX_CLOCK_STEP:
            _advance(database, feed, last, now)
        elif feed.digest.next_after(last, feed.name) <= now:
            since, next_at = (
                _latest_tick(feed.digest, last, feed.name),
                feed.digest.next_after(now, feed.name),
            )
            with database.reading() as session:
                report = read_report(
                    session, since, now, feed.match, settings.ignore, limit=MAX_LISTED, next_at=next_at
                )
            digest = Message(event=Event.DIGEST, at=report.until, url=settings.external_url, report=report)
            _advance(database, feed, last, now, digest)


def _latest_tick(schedule: Schedule, moment: datetime, name: str) -> datetime:
    following = schedule.next_after(moment, name)
    if isinstance(schedule, Interval):
        return following - schedule.every
    return next(CronSim(schedule.line, following.astimezone(UTC), reverse=True))


def _advance(
    database: Database, feed: Feed, last: datetime | None, to: datetime | None, digest: Message | None = None
) -> None:
    """Unless another process has got there first."""
    with database.writing() as session:
        receiver = outbox.lock_receiver(session, feed.name)
        if receiver.digest_at != last:
            return
        receiver.digest_at = to
        if digest:
            text = msgspec.json.encode(digest).decode()
            outbox.add(session, OutboxRow(receiver=feed.name, created_at=digest.at, message=text))
