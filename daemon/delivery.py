"""One thread watches the database, and starts another for each receiver that is owed something."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import timedelta

import structlog

from tfwatch.alerts.ageing import announce_aged
from tfwatch.alerts.digests import queue_digests
from tfwatch.alerts.notifiers import Delivery, DeliveryStatus, Notifier, build_notifiers
from tfwatch.alerts.receivers.kinds import DAEMON_LIFETIME
from tfwatch.alerts.sending import Deadline
from tfwatch.config.alerting import separately
from tfwatch.config.errors import UserError
from tfwatch.daemon.live import Live
from tfwatch.daemon.loops import repeating
from tfwatch.storage import outbox
from tfwatch.watch.watcher import Watcher

TICK_SECONDS = 1
TIDY_EVERY_SECONDS = 3600
AGE_EVERY_SECONDS = 60
KEEP_UNDELIVERABLE = timedelta(days=7)
# A push reads every workspace's open findings. In a busy estate, it takes no more than this share of a core.
PUSH_DUTY = 0.05

log = structlog.get_logger()


@contextmanager
def delivering(live: Live, stop: threading.Event) -> Iterator[None]:
    with (
        closing(Dispatcher(stop)) as dispatcher,
        repeating("delivery", lambda: dispatcher.tick(live.watcher), TICK_SECONDS, stop),
        # Reports take a while in a large estate, and no other message should wait for them.
        repeating("digests", lambda: _queue_digests(live.watcher, stop), TICK_SECONDS, stop),
    ):
        yield


def _queue_digests(watcher: Watcher, stop: threading.Event) -> None:
    queue_digests(watcher.settings, watcher.database, watcher.now(), stop)


@dataclass
class DeliveryWorker:
    """One receiver's deliveries, which wait for no other's."""

    notifier: Notifier
    revision: object = None  # Of the database, when the latest round began.
    free_at: float = 0
    dismissed: bool = False  # By a reload, which may have changed the URL.
    error: str | None = None

    def is_due(self, waiting: bool, revision: object) -> bool:
        changed = revision != self.revision and time.monotonic() > self.free_at
        return self.notifier.is_due(has_messages=waiting, findings_changed=changed)

    def deliver(self, stop: threading.Event) -> None:
        began = time.thread_time()
        while not stop.is_set() and not self.dismissed:
            delivery = self._attempt(stop)
            self._log(delivery)
            if delivery.outcome not in (DeliveryStatus.SENT, DeliveryStatus.SET_ASIDE):
                break
        self.free_at = time.monotonic() + (time.thread_time() - began) / PUSH_DUTY

    def _attempt(self, stop: threading.Event) -> Delivery:
        try:
            return self.notifier.attempt(Deadline(stop=stop))
        except Exception as error:  # Most often the database is away. The next tick tries again.
            self.revision = None
            return Delivery(
                DeliveryStatus.FAILED, str(error) if isinstance(error, UserError) else type(error).__name__
            )

    def _log(self, delivery: Delivery) -> None:
        name = self.notifier.name
        if delivery.outcome is DeliveryStatus.SET_ASIDE:
            log.error("notification set aside; see `tfwatch doctor`", receiver=name, error=delivery.error)
        elif delivery.outcome is DeliveryStatus.FAILED and delivery.error != self.error:
            log.warning("notification failed; it will be retried", receiver=name, error=delivery.error)
        elif delivery.outcome is DeliveryStatus.SENT:
            log.info("notification sent", receiver=name)
        if delivery.outcome is not DeliveryStatus.DEFERRED:
            self.error = delivery.error


class Dispatcher:
    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._watcher: Watcher | None = None
        self._workers: list[DeliveryWorker] = []
        self._threads: dict[str, threading.Thread] = {}
        self._tidy_at = self._age_at = 0.0

    def tick(self, watcher: Watcher) -> None:
        if watcher is not self._watcher:
            self._follow(watcher)
        if self._workers:
            self._dispatch(watcher)
        if time.monotonic() >= self._age_at:
            self._age(watcher)
        if time.monotonic() >= self._tidy_at:
            self._tidy(watcher)

    def close(self) -> None:
        for thread in self._threads.values():
            thread.join()

    def _follow(self, watcher: Watcher) -> None:
        for worker in self._workers:
            worker.dismissed = True
        notifiers = build_notifiers(watcher.config, watcher.database, watcher.now, DAEMON_LIFETIME)
        self._watcher, self._workers = watcher, [DeliveryWorker(notifier) for notifier in notifiers]
        self._age_at = 0.0
        for problem in watcher.config.unset:
            if problem.path[0] == "notify":
                log.error("this process cannot deliver to a receiver", error=str(problem))

    def _dispatch(self, watcher: Watcher) -> None:
        pushes = any(worker.notifier.pushes_state for worker in self._workers)
        with watcher.database.reading() as session:
            waiting = outbox.piles(session)
            revision = outbox.revision(session, watcher.now()) if pushes else None
        for worker in self._workers:
            name = worker.notifier.name
            busy = name in self._threads and self._threads[name].is_alive()
            if not busy and worker.is_due(name in waiting, revision):
                worker.revision = revision
                self._threads[name] = threading.Thread(target=worker.deliver, args=[self._stop], name=name)
                self._threads[name].start()

    def _age(self, watcher: Watcher) -> None:
        ages = [each.older_than.total_seconds() for each in watcher.settings.notify if each.older_than]
        self._age_at = time.monotonic() + min([AGE_EVERY_SECONDS, *ages])
        announce_aged(watcher.settings, watcher.database, watcher.now())

    def _tidy(self, watcher: Watcher) -> None:
        self._tidy_at = time.monotonic() + TIDY_EVERY_SECONDS
        names = [receiver.name for receiver in separately(*watcher.settings.notify)]
        with watcher.database.writing() as session:
            dropped = outbox.drop_undeliverable(session, names, watcher.now() - KEEP_UNDELIVERABLE)
        if dropped:
            log.warning("dropped notifications that were refused, or whose receiver has gone", count=dropped)
