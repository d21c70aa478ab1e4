"""What the rules may need beyond one plan. A report asks for it, and the next diagnosis is given it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple, TypeAlias

from tfwatch.diagnosis.model import Key
from tfwatch.plans.history import ValueHistory
from tfwatch.plans.model import Change
from tfwatch.plans.values import ValuePath

# Even a busy data source does not have three answers in so short a time.
REPLAN_WINDOW = timedelta(seconds=30)

WantedHistory: TypeAlias = Mapping[Key, Sequence[ValuePath]]
Histories: TypeAlias = Mapping[Key, Mapping[ValuePath, ValueHistory]]
HistoryReader: TypeAlias = Callable[[WantedHistory], Histories | None]


@dataclass(frozen=True)
class Questions:
    """About values that are new, or whose inputs have changed. Most reports have none."""

    history: WantedHistory = field(default_factory=dict)
    replan: Sequence[Key] = ()


class Replan(NamedTuple):
    at: datetime  # When it began, by the clock that timed the run's own plan.
    changes: Mapping[Key, Change]


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """None is a question that nobody tried to answer, and it is asked again. An empty answer stands."""

    history: Histories | None = None
    replans: Sequence[Replan] | None = None  # In the order in which they were made.
