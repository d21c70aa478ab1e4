"""Metrics about notifications. They come from the database, so every replica gives the same."""

from collections.abc import Sequence
from datetime import datetime

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily
from prometheus_client.core import GaugeMetricFamily as Gauge

from tfwatch.config.alerting import Receiver, separately
from tfwatch.storage import outbox
from tfwatch.storage.database import Session

RECEIVER = ("receiver",)


def outbox_metrics(session: Session, receivers: Sequence[Receiver], now: datetime) -> list[Metric]:
    """Only for configured receivers, so that one that has gone cannot alert for ever."""
    failures = CounterMetricFamily(
        "tfwatch_notification_failures", "Attempts to deliver that failed.", labels=RECEIVER
    )
    depth = Gauge("tfwatch_outbox_messages", "Messages that are waiting.", labels=RECEIVER)
    age = Gauge("tfwatch_outbox_oldest_age_seconds", "How long the oldest has waited.", labels=RECEIVER)
    refused = Gauge(
        "tfwatch_outbox_refused_messages", "Messages that the receiver kept refusing.", labels=RECEIVER
    )
    rows = outbox.receivers(session)
    waiting, set_aside = outbox.piles(session), outbox.piles(session, set_aside=True)
    nothing = outbox.Pile(0, now)
    for name in (receiver.name for receiver in separately(*receivers)):
        pile = waiting.get(name, nothing)
        failures.add_metric((name,), rows[name].failures if name in rows else 0)
        depth.add_metric((name,), pile.messages)
        age.add_metric((name,), max(0, (now - pile.oldest).total_seconds()))
        refused.add_metric((name,), set_aside.get(name, nothing).messages)
    return [failures, depth, age, refused]
