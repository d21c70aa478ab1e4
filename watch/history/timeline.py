"""What each revision in turn answers to one question. It is asked again only where the answer may differ."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tfwatch.plans.revisions.questions import Answer, Questions
from tfwatch.plans.revisions.resolver import Given
from tfwatch.watch.history.walk import Walk


class Period(NamedTuple):
    answer: Answer
    age: int  # The position of its oldest stage in the walk, so that 0 is the newest.


class Timeline:
    def __init__(self, walk: Walk, given: Given) -> None:
        self.walk, self.given = walk, given
        self._questions: dict[int, Questions] = {}

    def at(self, age: int) -> Questions:
        if age not in self._questions:
            stage = self.walk.stages[age]
            self._questions[age] = Questions(stage.revision, stage.moves, self.given)
        return self._questions[age]

    def periods(self, ask: Callable[[Questions], Answer]) -> Iterator[Period]:
        """Newest first. Neighbours may have equal answers."""
        stages, answer = self.walk.stages, None
        for age, stage in enumerate(stages):
            if answer is None:
                answer = ask(self.at(age))
            if age == len(stages) - 1 or not answer.reads.isdisjoint(stage.changed):
                yield Period(answer, age)
                answer = None
