"""The service, answered from the database that this machine's settings name."""

import logging
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from tfwatch.watch import silences
from tfwatch.watch.queries import explain, history, runs, status
from tfwatch.watch.requests import UNKNOWN_COMMIT, Applied, SilenceRequest, Submission
from tfwatch.watch.service import Progress
from tfwatch.watch.views import (
    Explanation,
    History,
    Ingested,
    Renamed,
    Reported,
    Reset,
    Retired,
    RunDetail,
    Runs,
    Silences,
    Status,
)
from tfwatch.watch.watcher import Watcher


@dataclass(frozen=True)
class LocalService:
    watcher: Watcher

    def status(self, workspaces: Sequence[str] = (), labels: Mapping[str, str] | None = None) -> Status:
        return status.status(self.watcher, workspaces, labels)

    def report(self, since: datetime | None, labels: Mapping[str, str]) -> Reported:
        from tfwatch.watch.queries.report import report

        return report(self.watcher, since, labels)

    def history(self, resource: str, workspace: str | None, since: datetime | None) -> History:
        return history.history(self.watcher, resource, workspace, since)

    def explain(self, resource: str, workspace: str | None) -> Explanation:
        return explain.explain(self.watcher, resource, workspace)

    def runs(self, workspace: str | None, limit: int, before: int | None) -> Runs:
        return runs.list_runs(self.watcher, workspace, limit, before)

    def run(self, run_id: int) -> RunDetail:
        return runs.show_run(self.watcher, run_id)

    def silences(self, workspace: str | None) -> Silences:
        return silences.list_silences(self.watcher, workspace)

    def add_silence(self, request: SilenceRequest) -> Silences:
        return silences.add_silence(self.watcher, request)

    def remove_silence(self, silence_id: int) -> Silences:
        return silences.remove_silence(self.watcher, silence_id)

    def reset(self, resource: str, workspace: str | None) -> Reset:
        from tfwatch.watch.reset import reset

        answer = reset(self.watcher, resource, workspace)
        self._deliver()
        return answer

    def retire(self, workspace: str) -> Retired:
        from tfwatch.watch.workspaces.retirement import retire

        answer = retire(self.watcher, workspace)
        self._deliver()
        return answer

    def rename(self, old: str, new: str) -> Renamed:
        from tfwatch.watch.workspaces.rename import rename

        answer = rename(self.watcher, old, new)
        self._deliver()
        return answer

    def ingest(self, submission: Submission) -> Ingested:
        from tfwatch.watch.runs.ingest import ingest  # Queries need neither the parser nor the diagnosis.

        ingested = ingest(self.watcher, submission)
        self._deliver()
        return ingested

    def scan(
        self, names: Sequence[str], after_apply: bool, progress: Progress, applied: Applied = UNKNOWN_COMMIT
    ) -> Status:
        from tfwatch.watch.runs.scan import scan

        scanned = scan(
            self.watcher, names, progress, threading.Event(), after_apply=after_apply, applied=applied
        )
        self._deliver(after_scan=True)
        return self.status(scanned)

    def _deliver(self, *, after_scan: bool = False) -> None:
        watcher = self.watcher
        if watcher.settings.notify:
            from tfwatch.alerts.flushing import flush  # Only now is httpx worth its import.

            for sentence in flush(watcher.config, watcher.database, watcher.now, after_scan=after_scan):
                logging.getLogger(__name__).warning("Warning: %s", sentence)  # To stderr.
