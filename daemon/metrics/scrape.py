"""Everything that one scrape returns."""

from typing import NamedTuple

from prometheus_client import PROCESS_COLLECTOR

from tfwatch.daemon.live import Live
from tfwatch.daemon.metrics.exposition import Exposition, Samples, expose
from tfwatch.daemon.metrics.findings import FINDING_GAUGES, add_finding_samples
from tfwatch.daemon.metrics.groups import Membership, group_metrics, memberships
from tfwatch.daemon.metrics.outbox import outbox_metrics
from tfwatch.daemon.metrics.process import process_metrics
from tfwatch.daemon.metrics.runs import WORKSPACE_GAUGES, add_workspace_samples, run_totals
from tfwatch.daemon.queues import Queue
from tfwatch.findings.cache import WorkspaceCache
from tfwatch.findings.current import OpenFindings
from tfwatch.storage.totals import Total


class Exported(NamedTuple):
    """One workspace's part of a scrape."""

    samples: Samples
    groups: dict[str, Membership]
    totals: dict[str, Total]


class Scraper:
    def __init__(self, live: Live, queue: Queue) -> None:
        self._live, self._queue = live, queue
        self._workspaces = WorkspaceCache(_export)

    def scrape(self) -> Exposition:
        watcher = self._live.watcher
        with watcher.database.reading() as session:
            workspaces = self._workspaces.read(session, watcher.settings.ignore, watcher.now())
            notifications = outbox_metrics(session, watcher.settings.notify, watcher.now())
        others = [
            *group_metrics(each.groups for each in workspaces),
            *run_totals([each.totals for each in workspaces]),
            *notifications,
            *process_metrics(self._live, self._queue),
            *PROCESS_COLLECTOR.collect(),
        ]
        return expose(FINDING_GAUGES | WORKSPACE_GAUGES, [each.samples for each in workspaces], others)


def scrape_process() -> Exposition:
    """Only the client library's `process_*` metrics."""
    return expose({}, [], list(PROCESS_COLLECTOR.collect()))


def _export(current: OpenFindings) -> Exported:
    workspace, samples = current.workspace, Samples()
    if workspace.retired:  # Its runs still count, or a counter would fall.
        return Exported(samples, {}, workspace.totals)
    add_finding_samples(samples, current)
    add_workspace_samples(samples, workspace)
    return Exported(samples, memberships(current), workspace.totals)
