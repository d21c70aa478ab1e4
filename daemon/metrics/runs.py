"""Metrics about workspaces and their runs."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import accumulate
from typing import get_args

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.utils import floatToGoString

from tfwatch.storage.tables import WorkspaceRow
from tfwatch.storage.totals import BUCKET_SECONDS, Total
from tfwatch.watch.views import Result

# A reading of None leaves the series out.
GAUGES: dict[str, tuple[str, Callable[[WorkspaceRow], float | datetime | None]]] = {
    "tfwatch_last_run_success": (
        "1 if the latest run made a plan.",
        lambda row: row.last_result != "failed" if row.last_result else None,
    ),
    "tfwatch_failure_streak_runs": ("Runs in a row that failed.", lambda row: row.failure_streak),
    "tfwatch_last_success_timestamp_seconds": (
        "When a run last made a plan.",
        lambda row: row.last_success_at,
    ),
    "tfwatch_next_run_timestamp_seconds": ("When the next run falls due.", lambda row: row.next_run_at),
    "tfwatch_plan_timeout_seconds": ("The longest that a run may take.", lambda row: row.timeout_seconds),
}


def workspace_metrics(workspaces: Sequence[WorkspaceRow]) -> Iterator[Metric]:
    info = Gauge("tfwatch_workspace_info", "A watched workspace, with its labels.")
    for row in workspaces:
        info.add_sample(info.name, {**row.labels, "workspace": row.name}, 1)
    yield info
    for name, (meaning, read) in GAUGES.items():
        gauge = Gauge(name, meaning, labels=("workspace",))
        for row in workspaces:
            if (value := read(row)) is not None:
                gauge.add_metric((row.name,), value.timestamp() if isinstance(value, datetime) else value)
        yield gauge


def run_totals(workspaces: Sequence[WorkspaceRow]) -> list[Metric]:
    runs = CounterMetricFamily("tfwatch_runs", "Runs recorded.", labels=("result",))
    duration = HistogramMetricFamily(
        "tfwatch_plan_duration_seconds", "How long runs took.", labels=("result",)
    )
    for result in get_args(Result):
        totals = [Total(), *(row.totals[result] for row in workspaces if result in row.totals)]
        runs.add_metric((result,), sum(total.runs for total in totals))
        counts = accumulate(map(sum, zip(*(total.buckets for total in totals), strict=True)))
        buckets = list(zip(map(floatToGoString, BUCKET_SECONDS), counts, strict=True))
        duration.add_metric((result,), buckets, sum(total.seconds for total in totals))
    return [runs, duration]
