"""Metrics about workspaces and their runs."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import get_args

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from tfwatch.daemon.metrics.exposition import Samples, labels
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.storage.totals import BUCKET_SECONDS, Total
from tfwatch.watch.views import Result

WORKSPACE_GAUGES = {
    "tfwatch_workspace_info": "A watched workspace, with its labels.",
    "tfwatch_last_run_success": "1 if the latest run made a plan.",
    "tfwatch_failure_streak_runs": "Runs in a row that failed.",
    "tfwatch_last_success_timestamp_seconds": "When a run last made a plan.",
    "tfwatch_next_run_timestamp_seconds": "When the next run falls due.",
    "tfwatch_plan_timeout_seconds": "The longest that a run may take.",
}


def add_workspace_samples(samples: Samples, row: WorkspaceRow) -> None:
    workspace = labels(workspace=row.name)
    samples.add("tfwatch_workspace_info", labels(**row.labels | {"workspace": row.name}), 1)
    samples.add("tfwatch_failure_streak_runs", workspace, row.failure_streak)
    is_skipped = row.last_result == "skipped"  # It has not failed, and no plan of it is overdue.
    if row.last_result and not is_skipped:
        samples.add("tfwatch_last_run_success", workspace, row.last_result != "failed")
    if row.last_success_at and not is_skipped:
        samples.add("tfwatch_last_success_timestamp_seconds", workspace, row.last_success_at.timestamp())
    if row.next_run_at:
        samples.add("tfwatch_next_run_timestamp_seconds", workspace, row.next_run_at.timestamp())
    if row.timeout_seconds is not None:
        samples.add("tfwatch_plan_timeout_seconds", workspace, row.timeout_seconds)


def run_totals(workspaces: Sequence[Mapping[str, Total]]) -> list[Metric]:
    runs = CounterMetricFamily("tfwatch_runs", "Runs recorded.", labels=("result",))
    duration = HistogramMetricFamily(
        "tfwatch_plan_duration_seconds", "How long runs took.", labels=("result",)
    )
    for result in (*get_args(Result), "skipped"):
        totals = [Total(), *(each[result] for each in workspaces if result in each)]
        runs.add_metric((result,), sum(total.runs for total in totals))
        counts = accumulate(map(sum, zip(*(total.buckets for total in totals), strict=True)))
        buckets = list(zip(map(floatToGoString, BUCKET_SECONDS), counts, strict=True))
        duration.add_metric((result,), buckets, sum(total.seconds for total in totals))
    return [runs, duration]
