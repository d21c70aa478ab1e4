"""Get what is owed to one receiver there. Any number of processes may try; a lease lets one at a time."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import ClassVar, NamedTuple

from tfwatch.alerts import receivers
from tfwatch.alerts.batches import Batch, Batcher, Holding, SummaryBatcher
from tfwatch.alerts.receivers import slack
from tfwatch.alerts.receivers.kinds import NOTHING, NewsReceiver, StateReceiver
from tfwatch.alerts.sending import MAX_RETRY_AFTER, TIMEOUT_SECONDS, Deadline, UndeliveredError
from tfwatch.config.alerting import Chat, Issues, Receiver, Slack, separately
from tfwatch.config.loader import Config
from tfwatch.config.settings import Settings
from tfwatch.findings.current import read_open_findings
from tfwatch.storage import outbox, workspaces
from tfwatch.storage.database import Database, Session
from tfwatch.storage.tables import ReceiverRow

LEASE = timedelta(seconds=2 * TIMEOUT_SECONDS)  # It covers one attempt, so it needs no renewing.
MAX_BACKOFF_SECONDS = 60
MAX_REFUSALS = 5
RESEND_EVERY = timedelta(minutes=1)  # A receiver may forget its state when it restarts.


class DeliveryStatus(Enum):
    DONE = auto()  # Nothing is owed, or only what is held for a summary.
    SENT = auto()  # More may be.
    DEFERRED = auto()  # Another process is sending, or it is too soon to.
    FAILED = auto()
    SET_ASIDE = auto()


class Delivery(NamedTuple):
    outcome: DeliveryStatus
    error: str | None = None


@dataclass(kw_only=True)
class Notifier(ABC):
    """Backoff is this object's own, so a reload or a `scan` tries at once. Retry-After binds everyone."""

    pushes_state: ClassVar[bool] = False  # What it owes is then in no outbox.

    name: str
    database: Database
    now: Callable[[], datetime]
    _holder: str = field(default_factory=lambda: uuid.uuid4().hex)
    _failures: int = 0
    _rest: tuple[datetime, datetime] | None = None

    @abstractmethod
    def attempt(self, deadline: Deadline) -> Delivery:
        """Make one attempt, whether or not it is resting."""

    @abstractmethod
    def is_due(self, *, has_messages: bool, findings_changed: bool) -> bool:
        """Whether a daemon should make an attempt now."""

    @property
    def is_resting(self) -> bool:
        return self._rest is not None and self._rest[0] <= self.now() < self._rest[1]

    def pause_asked_for(self) -> float:
        """The seconds that are left of the receiver's Retry-After."""
        with self.database.reading() as session:
            row = outbox.receivers(session).get(self.name)
        return _pause(row, self.now()) if row else 0

    def _rest_for(self, pause: timedelta) -> None:
        now = self.now()
        self._rest = now, now + pause

    def _lease(self, session: Session) -> ReceiverRow | None:
        row = outbox.lock_receiver(session, self.name)
        now = self.now()
        return row if not _pause(row, now) and outbox.lease(row, self._holder, now, LEASE) else None

    @contextmanager
    def _settling(self, error: UndeliveredError | None) -> Iterator[tuple[Session, ReceiverRow]]:
        """Record how an attempt went, and give up the lease, in one transaction with the block."""
        self._failures, self._rest = self._failures + 1 if error else 0, None
        if error:
            self._rest_for(timedelta(seconds=min(2 ** (self._failures - 1), MAX_BACKOFF_SECONDS)))
        with self.database.writing() as session:
            row = outbox.lock_receiver(session, self.name)
            yield session, row
            row.error = str(error) if error else None
            row.failures += error is not None
            if error and error.retry_after:
                row.quiet_until = self.now() + timedelta(seconds=error.retry_after)
            outbox.release(row, self._holder)


@dataclass(kw_only=True)
class OutboxNotifier(Notifier):
    receiver: NewsReceiver
    batcher: Batcher
    pace: timedelta | None = None  # From one message to the next, whichever process sends it.

    def is_due(self, *, has_messages: bool, findings_changed: bool) -> bool:
        return has_messages and not self.is_resting

    def attempt(self, deadline: Deadline) -> Delivery:
        with self.database.reading() as session:
            if not self.batcher.is_due(session, self.now()):
                return Delivery(DeliveryStatus.DONE)
        with self.database.writing() as session:
            if not (leased := self._lease(session)):
                return Delivery(DeliveryStatus.DEFERRED)
            if not (batch := self.batcher.take(session, leased, self.now())):
                outbox.release(leased, self._holder)
                return Delivery(DeliveryStatus.DONE)
        try:
            self.receiver.send(batch.message, deadline)
        except UndeliveredError as error:
            return self._failed(batch, error)
        with self._settling(None) as (session, row):
            outbox.remove(session, *(waiting.id for waiting in batch.rows))
            self.batcher.note_sent(batch, row, self.now())
            if self.pace:
                row.quiet_until = self.now() + self.pace
        return Delivery(DeliveryStatus.SENT)

    def _failed(self, batch: Batch, error: UndeliveredError) -> Delivery:
        refused = batch.rows if error.refused else []
        given_up = [row.id for row in refused if row.refusals + 1 >= MAX_REFUSALS]
        kept = [row.id for row in refused if row.refusals + 1 < MAX_REFUSALS]
        with self._settling(error) as (session, _):
            outbox.count_refusal(session, *given_up, set_aside=True)
            outbox.count_refusal(session, *kept, set_aside=False)
        if given_up:
            self._failures, self._rest = 0, None
        return Delivery(DeliveryStatus.SET_ASIDE if given_up else DeliveryStatus.FAILED, str(error))


@dataclass(kw_only=True)
class StateNotifier(Notifier):
    pushes_state = True

    receiver: StateReceiver
    settings: Settings
    lifetime: timedelta
    _tried: str | None = None

    def is_due(self, *, has_messages: bool, findings_changed: bool) -> bool:
        return findings_changed or not self.is_resting

    def attempt(self, deadline: Deadline) -> Delivery:
        """While it is resting, it pushes only if the state has changed."""
        with self.database.writing() as session:
            if not (leased := self._lease(session)):
                self._rest = None
                return Delivery(DeliveryStatus.DEFERRED)
        state = self._state(leased.pushed or NOTHING)
        with self.database.writing() as session:
            if not (row := self._lease(session)) or row.pushed != leased.pushed:
                self._rest = None
                return Delivery(DeliveryStatus.DEFERRED)
            row.pushed = state  # Before the push, so that a crash leaves no alert that nobody will resolve.
            if state == NOTHING:
                outbox.release(row, self._holder)
                self._rest_for(RESEND_EVERY)
                return Delivery(DeliveryStatus.DONE)
            if self.is_resting and state == self._tried:
                outbox.release(row, self._holder)
                return Delivery(DeliveryStatus.DEFERRED)
        return self._push(state, deadline)

    def _push(self, state: str, deadline: Deadline) -> Delivery:
        pushed = self.receiver.push(state, self.now(), self.lifetime, deadline)
        self._tried = pushed.held
        with self._settling(pushed.error) as (_, row):
            if row.pushed == state:
                row.pushed = pushed.held
            if pushed.pause:
                row.quiet_until = self.now() + timedelta(seconds=pushed.pause)
        if pushed.error:
            return Delivery(DeliveryStatus.FAILED, str(pushed.error))
        if pushed.more or pushed.pause:
            return Delivery(DeliveryStatus.SENT if pushed.more else DeliveryStatus.DEFERRED)
        self._rest_for(RESEND_EVERY)
        return Delivery(DeliveryStatus.DONE)

    def _state(self, held: str) -> str:
        now = self.now()
        with self.database.reading() as session:
            watched = [workspace for workspace in workspaces.every(session) if not workspace.retired]
            current = read_open_findings(session, watched, self.settings.ignore, now)
        return self.receiver.state(current, held, self.settings, now)


def reachable(config: Config) -> list[Receiver]:
    """The receivers whose secrets this machine has. With workers, that may not be all."""
    unset = {problem.path[:2] for problem in config.unset}
    entries = (entry for index, entry in enumerate(config.settings.notify) if ("notify", index) not in unset)
    return [each for each in separately(*entries) if config.has_forges or not isinstance(each, Issues)]


def build_notifiers(
    config: Config,
    database: Database,
    now: Callable[[], datetime],
    lifetime: timedelta,
    holding: Holding = Holding.ANYTHING,
) -> list[Notifier]:
    """`lifetime` is that of a pushed state."""

    def build(entry: Receiver, receiver: NewsReceiver | StateReceiver) -> Notifier:
        name = entry.name
        if isinstance(receiver, NewsReceiver):
            batcher = (
                SummaryBatcher(name, entry.group_interval, holding)
                if isinstance(entry, Chat)
                else Batcher(name)
            )
            pace = slack.PACE if isinstance(entry, Slack) else None
            return OutboxNotifier(
                name=name, database=database, now=now, receiver=receiver, batcher=batcher, pace=pace
            )
        return StateNotifier(
            name=name,
            database=database,
            now=now,
            receiver=receiver,
            settings=config.settings,
            lifetime=lifetime,
        )

    return [build(each, receivers.build(each, config.settings.forges)) for each in reachable(config)]


def _pause(row: ReceiverRow, now: datetime) -> float:
    seconds = (row.quiet_until - now).total_seconds() if row.quiet_until else 0
    # Any longer, and it was asked for before the clock was set back.
    return seconds if 0 < seconds <= MAX_RETRY_AFTER else 0
