"""When values began to drift lately. Unlike a finding's memory, this lasts through clean plans."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.memory import MAX_DRIFTS
from tfwatch.plans.model import Change
from tfwatch.plans.values import ValuePath

PERIOD = timedelta(days=30)
OFTEN = 3


def name_of(context: PlanContext, change: Change, path: ValuePath) -> str:
    return context.fingerprint((change.address, path))


def recent(context: PlanContext, name: str) -> tuple[datetime, ...]:
    """Before this plan."""
    return tuple(time for time in context.kept.drifts.get(name, ()) if context.now - time <= PERIOD)


def remember(context: PlanContext, beginning: Iterable[str]) -> dict[str, tuple[datetime, ...]]:
    drifts = {name: times for name in context.kept.drifts if (times := recent(context, name))}
    for name in beginning:
        drifts[name] = (*drifts.pop(name, ()), context.now)[-OFTEN:]
    return dict(list(drifts.items())[-MAX_DRIFTS:])
