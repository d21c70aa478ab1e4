"""Gauges about the daemon itself."""

from importlib.metadata import version

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily as Gauge

from tfwatch.daemon.live import Live
from tfwatch.daemon.queues import Queue

VERSION = version("tfwatch")


def process_metrics(live: Live, queue: Queue) -> list[Metric]:
    build = Gauge("tfwatch_build_info", "The running version.", labels=("version",))
    build.add_metric((VERSION,), 1)
    depth, oldest_due = queue.backlog()
    lag = max(0, (live.watcher.now() - oldest_due).total_seconds()) if oldest_due else 0
    return [
        build,
        Gauge(
            "tfwatch_recurrence_runs",
            "The streak at which a change is recurring.",
            live.watcher.settings.recurrence,
        ),
        Gauge("tfwatch_queue_depth", "Runs that are due and have not started.", depth),
        Gauge("tfwatch_queue_lag_seconds", "How long the oldest of them has been due.", lag),
        Gauge(
            "tfwatch_discovery_problems", "Entries of discover that went wrong.", len(live.estate.problems)
        ),
        Gauge("tfwatch_recording_up", "1 if this process can write to the history.", live.recording.is_up),
        Gauge(
            "tfwatch_config_last_reload_successful",
            "1 if the config in the file is in use.",
            live.reload_succeeded,
        ),
        Gauge(
            "tfwatch_config_last_reload_success_timestamp_seconds",
            "When the config in use was loaded.",
            live.reloaded_at.timestamp(),
        ),
    ]
