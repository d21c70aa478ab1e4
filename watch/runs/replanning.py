"""Plan again, seconds after a run's own plan, to see whether a value holds still. These are no runs."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from tfwatch.config.errors import Stopped, UserError
from tfwatch.config.stop import Stop
from tfwatch.diagnosis.context import key_of
from tfwatch.diagnosis.evidence import REPLAN_WINDOW, Replan
from tfwatch.diagnosis.model import Key
from tfwatch.engine.failures import RunFailed
from tfwatch.plans.capture import Capture
from tfwatch.plans.model import Change, Plan

log = logging.getLogger(__name__)

PAUSE = timedelta(seconds=2)  # After one plan and before the next, so that a clock of whole seconds ticks.
MAX_TARGETS = 100


@dataclass
class Replanner:
    own: Capture
    began: datetime
    ended: datetime  # The latest plan, which at first is the run's own.
    plan: Callable[[Sequence[str]], Capture]  # Narrowed to these targets, if there are any.
    now: Callable[[], datetime]
    stop: Stop
    _asked: frozenset[Key] | None = field(default=None, init=False)
    _answer: list[Replan] | None = field(default=None, init=False)

    def __call__(self, keys: Sequence[Key]) -> list[Replan] | None:
        """A run that is diagnosed afresh asks again, and gets no more plans for that."""
        if self._asked is None:
            self._asked = frozenset(keys)
            self._answer = self._replan(self._asked)
        return self._answer if self._asked.issuperset(keys) else None

    def _replan(self, keys: Collection[Key]) -> list[Replan] | None:
        """None leaves the question to the next run, which may have better luck."""
        replans: list[Replan] = []
        starts = [self.began]
        moving = _changes(self.own.plan, keys)
        while moving and self._wants_another(starts):
            if self.stop.wait(self._pause().total_seconds()):
                raise Stopped
            starts.append(self.now())
            try:
                capture = self.plan(_targets(self.own.plan, moving))
            except (RunFailed, UserError, OSError) as error:
                log.warning("Could not plan again, to test whether a value keeps changing: %s", error)
                will_recur = isinstance(error, RunFailed) and not error.failure.transient
                return replans if will_recur else None
            self.ended = self.now()
            if _basis(capture) != _basis(self.own):
                return None
            changes = _changes(capture.plan, moving)
            # A plan that hung may have read its data at any time up to its end.
            at = self.ended if self.ended - starts[-1] > REPLAN_WINDOW else starts[-1]
            replans.append(Replan(at, changes))
            moving = {key: change for key, change in changes.items() if _differs(change, moving[key])}
        return replans

    def _wants_another(self, starts: Sequence[datetime]) -> bool:
        """It takes three plans. A fourth stands in for a run's own that began too long ago, if it can."""
        match starts:
            case [own, first, second]:
                return second - own > REPLAN_WINDOW >= self.ended + PAUSE - first
        return len(starts) < 3

    def _pause(self) -> timedelta:
        return min(max(self.ended + PAUSE - self.now(), timedelta()), PAUSE)


def _changes(plan: Plan, keys: Collection[Key]) -> dict[Key, Change]:
    return {key: change for change in plan.changes if (key := key_of(change)) in keys}


def _targets(plan: Plan, changes: Mapping[Key, Change]) -> list[str]:
    """Whole blocks and module calls, since an instance's key is a value and stays off the command line.

    An engine refuses to leave out a move, and a plan that Terragrunt narrows must keep its own flags.
    """
    targets = sorted({key.address.partition("[")[0] for key in changes})
    can_narrow = plan.complete and not any(change.moved for change in plan.resources)
    return targets if can_narrow and len(targets) <= MAX_TARGETS else []


def _basis(capture: Capture) -> tuple[object, ...]:
    """After a commit, an edit or an apply, a new target says nothing of the value itself."""
    return capture.commit, capture.serial, capture.snapshot.digest if capture.snapshot else None


def _differs(one: Change, other: Change) -> bool:
    return (one.before, one.after) != (other.before, other.after)
