"""Ask a daemon to plan, and wait for the runs. Any replica can answer any of these requests."""

import time
from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta

from pydantic import ValidationError

from tfwatch.config.durations import brief
from tfwatch.config.errors import UserError
from tfwatch.config.lists import in_a_line
from tfwatch.watch.errors import NotReadyError
from tfwatch.watch.remote.connection import Connection, OutageError
from tfwatch.watch.remote.polling import pause, persist
from tfwatch.watch.remote.tasks import WholeErrors
from tfwatch.watch.remote.wire import clone_header
from tfwatch.watch.requests import Applied, ScanRequest
from tfwatch.watch.service import Progress
from tfwatch.watch.views import Finished, Queued

NAMES_IN_A_URL = 25
MAX_NAMED = 5
GRACE_SECONDS = 60


def batches(names: Collection[str]) -> list[list[str]]:
    ordered = sorted(set(names))
    return [ordered[start : start + NAMES_IN_A_URL] for start in range(0, len(ordered), NAMES_IN_A_URL)]


def scan(
    daemon: Connection, names: Sequence[str], after_apply: bool, progress: Progress, applied: Applied
) -> list[str]:
    """Returns the names of the workspaces that were planned."""
    errors = WholeErrors(daemon)
    queued = _request(daemon, names, after_apply, applied, errors.header)
    errors.expect(queued)
    progress.began(len(queued.workspaces), queued.warnings, queued.problems)
    # A run that is under way has to end before the one that was asked for can begin.
    max_wait = 2 * queued.timeout_seconds + GRACE_SECONDS
    waiting, last_news = set(queued.workspaces), time.monotonic()
    while waiting:
        if time.monotonic() - last_news > max_wait:
            raise _gave_up(waiting, max_wait)
        pause(last_news)
        answers, was_away = persist(lambda: _finished(daemon, waiting, queued, after_apply), OutageError)
        idle = {name for answer in answers for name in answer.idle}
        for run in (run for answer in answers for run in answer.runs):
            waiting.discard(run.workspace)
            if run.workspace in idle:
                progress.idle(run.workspace)
            else:
                progress.finished(run, errors.of(run))
            last_news = time.monotonic()
        # A restart may have emptied the queue. But an apply reported twice could prove a false phantom.
        if was_away and waiting and not after_apply:
            _request(daemon, sorted(waiting), after_apply, applied)
    return queued.workspaces


def _request(
    daemon: Connection, names: Sequence[str], after_apply: bool, applied: Applied, key: Mapping[str, str] = {}
) -> Queued:
    try:
        request = ScanRequest(workspaces=list(names), after_apply=after_apply, commit=applied.commit)
    except ValidationError:
        raise UserError("A name is not Unicode text. Check what you typed.") from None
    headers = clone_header(applied.clone) | dict(key)
    queued, _ = persist(lambda: daemon.post(Queued, "/scan", request, headers), NotReadyError)
    return queued


def _finished(
    daemon: Connection, names: Collection[str], queued: Queued, after_apply: bool
) -> list[Finished]:
    since = queued.since.isoformat()
    return [
        daemon.get(Finished, "/scan", workspace=batch, since=since, after_apply=after_apply)
        for batch in batches(names)
    ]


def _gave_up(waiting: Collection[str], max_wait: float) -> UserError:
    return UserError(
        f"Gave up on {in_a_line(sorted(waiting), MAX_NAMED)}: no run ended in "
        f"{brief(timedelta(seconds=max_wait))}. The request may still be queued; `tfwatch runs` will show. "
        "Check the daemon's log, and that its workers are running."
    )
