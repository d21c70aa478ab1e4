"""Which of a receiver's waiting messages go next. A program gets each by itself; people get summaries."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple

import msgspec

from tfwatch.alerts.messages import Message, summed_up
from tfwatch.alerts.throttle import FLOOD_INTERVALS, Throttle
from tfwatch.config.alerting import Chat, separately
from tfwatch.config.settings import Settings
from tfwatch.storage import outbox
from tfwatch.storage.database import Session
from tfwatch.storage.outbox import Waiting
from tfwatch.storage.tables import ReceiverRow


class Holding(Enum):
    """What a process may leave for a later summary."""

    ANYTHING = auto()  # A daemon, which will be there to send it.
    ALL_BUT_DELETES = auto()
    NOTHING = auto()


class Batch(NamedTuple):
    """Rows of the outbox that go as one message."""

    rows: Sequence[Waiting]
    messages: Sequence[Message]
    is_summary: bool = False  # It takes all that was held.

    @classmethod
    def of(cls, rows: Sequence[Waiting], *, is_summary: bool = False) -> "Batch | None":
        in_order = sorted(rows, key=lambda row: row.id)
        return cls(in_order, [_decoded(row) for row in in_order], is_summary) if rows else None

    @property
    def message(self) -> Message:
        return summed_up(self.messages)


@dataclass(frozen=True)
class Batcher:
    """One message at a time, in order."""

    name: str

    def is_due(self, session: Session, now: datetime) -> bool:
        """Cheap, and writes nothing."""
        return outbox.first_waiting(session, self.name) is not None

    def take(self, session: Session, receiver: ReceiverRow, now: datetime) -> Batch | None:
        """The rows stay in the outbox until they have been sent."""
        row = outbox.first_waiting(session, self.name)
        return Batch.of([row] if row else [])

    def note_sent(self, batch: Batch, receiver: ReceiverRow, now: datetime) -> None:
        return


@dataclass(frozen=True)
class SummaryBatcher(Batcher):
    """A row that it has held is not read again until it is sent, so many cost no more each than few."""

    interval: timedelta
    holding: Holding

    def is_due(self, session: Session, now: datetime) -> bool:
        if not super().is_due(session, now):
            return False
        if outbox.fresh(session, self.name, limit=1) or self._is_summary_due(session, now):
            return True
        recent = outbox.recent(session, self.name)
        return _has_scan_ended(session, Throttle.load(recent, self.interval, now))

    def take(self, session: Session, receiver: ReceiverRow, now: datetime) -> Batch | None:
        fresh = [(row, _decoded(row)) for row in outbox.fresh(session, self.name)]
        if about_no_workspace := [row for row, message in fresh if message.workspace is None]:
            return Batch.of(about_no_workspace[:1])
        throttle = Throttle.load(receiver.recent, self.interval, now)
        has_scan_ended = _has_scan_ended(session, throttle)
        if has_scan_ended or self._is_summary_due(session, now):
            rows = [*outbox.held(session, self.name), *(row for row, _ in fresh)]
            if has_scan_ended:
                throttle.scanning.clear()
                outbox.hold(session, [row.id for row in rows], now)  # Still due, if this attempt fails.
            batch = Batch.of(rows, is_summary=True)
        else:
            batch = Batch.of(self._send_or_hold(session, fresh, throttle))
        receiver.recent = throttle.dump()
        return batch

    def _send_or_hold(
        self, session: Session, fresh: Sequence[tuple[Waiting, Message]], throttle: Throttle
    ) -> list[Waiting]:
        """Returns those to send, with all else about their workspaces, so that each stays in order."""
        urgent = {
            message.workspace or "" for row, message in fresh if self._is_urgent(row, message, throttle)
        }
        held = defaultdict(list)
        for row, message in fresh:
            if message.workspace not in urgent:
                held[throttle.hold(message)].append(row.id)
        for until, ids in held.items():
            outbox.hold(session, ids, until)
        sent = [row for row, message in fresh if message.workspace in urgent]
        return [*outbox.held_about(session, self.name, list(urgent)), *sent]

    def note_sent(self, batch: Batch, receiver: ReceiverRow, now: datetime) -> None:
        throttle = Throttle.load(receiver.recent, self.interval, now)
        throttle.note_sent(batch.messages, is_summary=batch.is_summary)
        receiver.recent = throttle.dump()

    def _is_summary_due(self, session: Session, now: datetime) -> bool:
        if self.holding is Holding.NOTHING:
            return True
        due = outbox.first_held_until(session, self.name)
        # Any further ahead, and the clock has been set back or the interval shortened.
        return due is not None and not now < due <= now + FLOOD_INTERVALS * self.interval

    def _is_urgent(self, row: Waiting, message: Message, throttle: Throttle) -> bool:
        if row.workspace is None:  # An earlier release queued it, and `held_about` would not find it.
            return True
        if message.deletes and self.holding is Holding.ALL_BUT_DELETES:
            return True
        return throttle.lets_through(message)


def expect_scan(session: Session, settings: Settings, workspaces: Collection[str], now: datetime) -> None:
    """Have whoever delivers keep the news of these workspaces for one summary, until each has run."""
    if len(workspaces) < 2:  # One run is recorded all at once.
        return
    chats = [each for each in separately(*settings.notify) if isinstance(each, Chat)]
    for chat in sorted(chats, key=lambda chat: chat.name):
        receiver = outbox.lock_receiver(session, chat.name)
        throttle = Throttle.load(receiver.recent, chat.group_interval, now)
        throttle.scanning.update(dict.fromkeys(workspaces, now))
        receiver.recent = throttle.dump()


def _has_scan_ended(session: Session, throttle: Throttle) -> bool:
    if not throttle.scanning:
        return False
    last_runs = outbox.last_runs(session)
    return all(name in last_runs and last_runs[name] >= since for name, since in throttle.scanning.items())


def _decoded(row: Waiting) -> Message:
    return msgspec.json.decode(row.message, type=Message)
