"""Everything that one scrape returns."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, Metric, ProcessCollector
from prometheus_client.registry import Collector

from tfwatch.daemon.live import Live
from tfwatch.daemon.metrics.findings import finding_metrics
from tfwatch.daemon.metrics.outbox import outbox_metrics
from tfwatch.daemon.metrics.process import process_metrics
from tfwatch.daemon.metrics.runs import run_totals, workspace_metrics
from tfwatch.daemon.queues import Queue
from tfwatch.findings.current import read_open_findings
from tfwatch.storage import workspaces


@dataclass(eq=False)
class Scrape(Collector):
    live: Live
    queue: Queue

    def collect(self) -> Iterator[Metric]:
        watcher = self.live.watcher
        with watcher.database.reading() as session:
            known = workspaces.every(session)
            watched = [workspace for workspace in known if not workspace.retired]
            open_findings = read_open_findings(session, watched, watcher.settings.ignore, watcher.now())
            notifications = outbox_metrics(session, watcher.settings.notify, watcher.now())
        yield from finding_metrics(open_findings)
        yield from workspace_metrics(watched)
        yield from run_totals(known)  # Retired ones too, or a counter would fall.
        yield from notifications
        yield from process_metrics(self.live, self.queue)


def create_registry(live: Live, queue: Queue) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(Scrape(live, queue))
    ProcessCollector(registry=registry)
    return registry
