"""What each revision in turn answers to one question. It is asked again only where the answer may differ."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tfwatch.plans.revisions.resolver import Given
from tfwatch.plans.revisions.tracer import Reply, RevisionTracer
from tfwatch.watch.history.walk import Walk


class Period(NamedTuple):
    answer: Reply
    age: int  # The position of its oldest stage in the walk, so that 0 is the newest.


class Revisions:
    def __init__(self, walk: Walk, given: Given) -> None:
        self.walk, self.given = walk, given
        self._tracers: dict[int, RevisionTracer] = {}

    def at(self, age: int) -> RevisionTracer:
        if age not in self._tracers:
            stage = self.walk.stages[age]
            self._tracers[age] = RevisionTracer(stage.revision, stage.moves, self.given)
        return self._tracers[age]

    def periods(self, ask: Callable[[RevisionTracer], Reply]) -> Iterator[Period]:
        """Newest first. Neighbours may have equal answers."""
        stages, answer = self.walk.stages, None
        for age, stage in enumerate(stages):
            if answer is None:
                answer = ask(self.at(age))
            if age == len(stages) - 1 or not answer.reads.isdisjoint(stage.changed):
                yield Period(answer, age)
                answer = None
