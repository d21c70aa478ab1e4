"""What the command line asks of tfwatch, whether it runs here or behind `--server`."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Protocol

from tfwatch.watch.requests import UNKNOWN_COMMIT, Applied, SilenceRequest, Submission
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
    RunView,
    Silences,
    Status,
)


class Progress(Protocol):
    def began(self, total: int, warnings: Sequence[str], problems: Sequence[str]) -> None: ...

    def finished(self, run: RunView, detail: str) -> None:
        """`detail` is the rest of a failure, and may quote secrets."""

    def idle(self, workspace: str) -> None:
        """It is on HCP Terraform, and has had no plan to read."""


class Service(Protocol):
    def status(self, workspaces: Sequence[str] = (), labels: Mapping[str, str] | None = None) -> Status: ...

    def report(self, since: datetime | None, labels: Mapping[str, str]) -> Reported: ...

    def history(self, resource: str, workspace: str | None, since: datetime | None) -> History: ...

    def explain(self, resource: str, workspace: str | None) -> Explanation: ...

    def runs(self, workspace: str | None, limit: int, before: int | None) -> Runs: ...

    def run(self, run_id: int) -> RunDetail: ...

    def silences(self, workspace: str | None) -> Silences: ...

    def add_silence(self, request: SilenceRequest) -> Silences: ...

    def remove_silence(self, silence_id: int) -> Silences: ...

    def reset(self, resource: str, workspace: str | None) -> Reset: ...

    def retire(self, workspace: str) -> Retired: ...

    def rename(self, old: str, new: str) -> Renamed: ...

    def ingest(self, submission: Submission) -> Ingested: ...

    def scan(
        self, names: Sequence[str], after_apply: bool, progress: Progress, applied: Applied = UNKNOWN_COMMIT
    ) -> Status: ...
