"""The twin of `LocalService`: the same questions and the same answers, from a daemon."""

import gzip
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import msgspec

from tfwatch.config.errors import UserError
from tfwatch.diagnosis.evidence import WantedHistory
from tfwatch.plans.history import ValueHistory
from tfwatch.watch.remote.connection import UPLOAD_TIMEOUT, Connection
from tfwatch.watch.remote.scanning import batches, scan
from tfwatch.watch.remote.wire import PREFACED_PLAN, HistoryWantedError, Preface, SentHistory, clone_header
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


@dataclass(frozen=True)
class RemoteService:
    daemon: Connection

    def status(self, workspaces: Sequence[str] = (), labels: Mapping[str, str] | None = None) -> Status:
        parts = [
            self.daemon.get(Status, "/status", workspace=names, label=_pairs(labels or {}))
            for names in batches(workspaces) or [[]]
        ]
        return Status.of(
            (workspace for part in parts for workspace in part.workspaces),
            (finding for part in parts for finding in part.findings),
        )

    def report(self, since: datetime | None, labels: Mapping[str, str]) -> Reported:
        start = since.isoformat() if since else None
        return self.daemon.get(Reported, "/report", since=start, label=_pairs(labels))

    def history(self, resource: str, workspace: str | None, since: datetime | None) -> History:
        start = since.isoformat() if since else None
        return self.daemon.get(History, "/history", resource=resource, workspace=workspace, since=start)

    def explain(self, resource: str, workspace: str | None) -> Explanation:
        return self.daemon.get(Explanation, "/explain", resource=resource, workspace=workspace)

    def runs(self, workspace: str | None, limit: int, before: int | None) -> Runs:
        return self.daemon.get(Runs, "/runs", workspace=workspace, limit=limit, before=before)

    def run(self, run_id: int) -> RunDetail:
        return self.daemon.get(RunDetail, f"/runs/{run_id}")

    def silences(self, workspace: str | None) -> Silences:
        return self.daemon.get(Silences, "/silences", workspace=workspace)

    def add_silence(self, request: SilenceRequest) -> Silences:
        return self.daemon.post(Silences, "/silences", request)

    def remove_silence(self, silence_id: int) -> Silences:
        return self.daemon.ask(Silences, "DELETE", f"/silences/{silence_id}")

    def reset(self, resource: str, workspace: str | None) -> Reset:
        return self.daemon.ask(Reset, "POST", "/reset", {"resource": resource, "workspace": workspace})

    def retire(self, workspace: str) -> Retired:
        return self.daemon.ask(Retired, "POST", "/retire", {"workspace": workspace})

    def rename(self, old: str, new: str) -> Renamed:
        return self.daemon.ask(Renamed, "POST", "/rename", {"old": old, "new": new})

    def ingest(self, submission: Submission) -> Ingested:
        self.daemon.require_privacy("a plan, which holds secrets,")
        try:
            return self._upload(submission, history=None)
        except HistoryWantedError as asked:
            return self._upload(submission, _history(submission, asked.wanted))

    def scan(
        self, names: Sequence[str], after_apply: bool, progress: Progress, applied: Applied = UNKNOWN_COMMIT
    ) -> Status:
        return self.status(scan(self.daemon, names, after_apply, progress, applied))

    def _upload(self, submission: Submission, history: tuple[SentHistory, ...] | None) -> Ingested:
        query = {
            "workspace": submission.workspace,
            "at": submission.at.isoformat() if submission.at else None,
            "serial": submission.capture.serial,
            "after_apply": submission.after_apply,
            "commit": submission.applied.commit,
            "partial": submission.partial,
            "label": _pairs(submission.labels),
        }
        headers = {"Content-Type": PREFACED_PLAN, "Content-Encoding": "gzip"}
        headers |= clone_header(submission.applied.clone)
        body = _pack(submission, history)
        return self.daemon.ask(Ingested, "POST", "/ingest", query, body, headers, UPLOAD_TIMEOUT)


def _pairs(labels: Mapping[str, str]) -> list[str]:
    return [f"{name}={value}" for name, value in labels.items()]


def _history(submission: Submission, wanted: WantedHistory) -> tuple[SentHistory, ...]:
    """An answer to every question, if only an empty one, or the daemon would ask again with each plan."""
    found = (submission.read_history(wanted) if submission.read_history else None) or {}
    return tuple(
        SentHistory(key.address, path, found.get(key, {}).get(path, ValueHistory()))
        for key, paths in wanted.items()
        for path in paths
    )


def _pack(submission: Submission, history: tuple[SentHistory, ...] | None) -> bytes:
    capture = submission.capture
    preface = Preface(
        capture.snapshot,
        capture.commit,
        capture.warnings,
        capture.checkout,
        reads_history=submission.read_history is not None,
        history=history,
    )
    try:
        first_line = msgspec.json.encode(preface)
    except UnicodeError:
        raise UserError("The name of a source file is not UTF-8. Rename the file.") from None
    packed = io.BytesIO()
    with gzip.open(packed, "wb", compresslevel=3) as stream:
        stream.writelines([first_line, b"\n", submission.json])
    return packed.getvalue()
