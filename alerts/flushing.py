"""Deliver from a command that is about to exit, where there may be no daemon to do it later."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from tfwatch.alerts.ageing import announce_aged
from tfwatch.alerts.batches import Holding
from tfwatch.alerts.digests import queue_digests
from tfwatch.alerts.notifiers import LEASE, Delivery, DeliveryStatus, Notifier, build_notifiers
from tfwatch.alerts.receivers.kinds import SCAN_LIFETIME
from tfwatch.alerts.sending import Deadline
from tfwatch.config.alerting import separately
from tfwatch.config.loader import Config
from tfwatch.storage import outbox
from tfwatch.storage.database import Database

# No attempt starts after this long. It outlasts the lease of a process that was killed.
BUDGET_SECONDS = LEASE.total_seconds() + 1
POLL_SECONDS = 0.25


def flush(
    config: Config,
    database: Database,
    now: Callable[[], datetime],
    seconds: float = BUDGET_SECONDS,
    *,
    after_scan: bool = False,
) -> list[str]:
    """Send to each receiver until it fails or time is up. Returns a sentence on each that is owed more."""
    announce_aged(config.settings, database, now())
    queue_digests(config.settings, database, now())
    holding = Holding.NOTHING if after_scan else Holding.ALL_BUT_DELETES
    notifiers = build_notifiers(config, database, now, SCAN_LIFETIME, holding)
    deadline, stop = time.monotonic() + seconds, threading.Event()
    with ThreadPoolExecutor(len(notifiers) or 1) as pool:
        try:
            deliveries = list(pool.map(lambda notifier: _drain(notifier, deadline, stop), notifiers))
        finally:
            stop.set()
    return list(_left(config, database, list(zip(notifiers, deliveries, strict=True)), now()))


def _drain(notifier: Notifier, deadline: float, stop: threading.Event) -> Delivery:
    delivery = Delivery(DeliveryStatus.DEFERRED)
    while (left := deadline - time.monotonic()) > 0 and not stop.is_set():
        delivery = notifier.attempt(Deadline(stop=stop))
        if delivery.outcome is DeliveryStatus.DONE:
            break
        if delivery.outcome in (DeliveryStatus.FAILED, DeliveryStatus.DEFERRED):
            pause = notifier.pause_asked_for()
            if pause > left or (delivery.outcome is DeliveryStatus.FAILED and not pause):
                break
            stop.wait(pause or POLL_SECONDS)
    return delivery


def _left(
    config: Config, database: Database, deliveries: list[tuple[Notifier, Delivery]], now: datetime
) -> Iterator[str]:
    with database.reading() as session:
        waiting, refused = outbox.piles(session), outbox.piles(session, set_aside=True)
        errors = {name: f" ({row.error})" for name, row in outbox.receivers(session).items() if row.error}
    later = "The next scan or a daemon tries again."
    for notifier, delivery in deliveries:
        if notifier.pushes_state and delivery.outcome is not DeliveryStatus.DONE:
            yield f"Alerts are waiting for {notifier.name}{errors.get(notifier.name, '')}. {later}"
    for name in (receiver.name for receiver in separately(*config.settings.notify)):
        if pile := waiting.get(name):
            messages = "1 message is" if pile.messages == 1 else f"{pile.messages:,} messages are"
            if pile.oldest > now and name not in errors:
                yield (
                    f"{messages} held for a summary to {name} at {pile.oldest:%H:%M:%S} UTC. "
                    "Without a daemon, the next scan sends it, or the first ingest after that time."
                )
            else:
                yield f"{messages} waiting for {name}{errors.get(name, '')}. {later}"
        if pile := refused.get(name):
            yield f"{name} has refused {pile.messages:,} of its messages. See `tfwatch doctor`."
