"""Keep each backend's list of Terraform workspaces fresh, one at a time and away from the search."""

import random
from collections.abc import Mapping
from contextlib import AbstractContextManager
from datetime import datetime, timedelta

from tfwatch.config.schedules import Interval
from tfwatch.daemon.live import Live
from tfwatch.daemon.loops import repeating
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.watch.discovery.listed import ListedRoot, WorkspaceList
from tfwatch.watch.workspaces import backends

TICK_SECONDS = 2
WITH_CRON = timedelta(hours=1)
AFTER_FAILURE = timedelta(minutes=5)


def asking_backends(live: Live, labels: Mapping[str, str] | None) -> AbstractContextManager[None]:
    """A worker gives its labels. With None, as in a `serve` that has workers, answers are only read."""
    return repeating("asking backends", BackendPoller(live, labels).tick, TICK_SECONDS, live.stop)


class BackendPoller:
    def __init__(self, live: Live, labels: Mapping[str, str] | None) -> None:
        self._live, self._labels = live, labels
        self._asked_under: dict[str, datetime] = {}  # The reload whose settings each was last asked with.

    def tick(self) -> None:
        live = self._live
        while not live.stop.is_set() and (root := self._next()):
            watcher, self._asked_under[root.key] = live.watcher, live.reloaded_at
            backends.ask(watcher.config, Checkouts(watcher.home, live.stop), live.stop, root, watcher.now())

    def _next(self) -> ListedRoot | None:
        roots = self._live.estate.listed
        answers = backends.share(self._live.watcher, roots)
        if any(_said(root.answer) != _said(answers[root.key]) for root in roots):
            self._live.rediscover_soon()
        own = [root for root in roots if self._labels is not None and root.may_have(self._labels)]
        due = [root for root in own if self._is_due(root, answers[root.key])]
        new = [root for root in due if answers[root.key].asked_at is None]
        return random.choice(new or due) if due else None  # So that workers share them out.

    def _is_due(self, root: ListedRoot, answer: WorkspaceList) -> bool:
        """As often as it is planned, and after a start or a reload, which may have changed its settings."""
        if answer.asked_at is None:
            return True
        reloaded_at, schedule = self._live.reloaded_at, root.workspace.schedule
        if answer.asked_at < reloaded_at != self._asked_under.get(root.key):
            return True
        every = schedule.every if isinstance(schedule, Interval) else WITH_CRON
        age = abs(self._live.watcher.now() - answer.asked_at)
        return age >= (min(every, AFTER_FAILURE) if answer.error else every)


def _said(answer: WorkspaceList) -> tuple[object, ...]:
    return answer.names, answer.error
