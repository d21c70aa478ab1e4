"""An index for loops that pick members by a string, as with `if user.team == each.key`.

Every instance of a resource runs such a loop over the same collection, and without an index the work is
the product of their sizes.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from tfwatch.plans import expressions as ast
from tfwatch.plans.expressions import Expression
from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.containers import items
from tfwatch.plans.tracing.flows import Container, Flow
from tfwatch.plans.values import Step

if TYPE_CHECKING:
    from tfwatch.plans.tracing.evaluation import Evaluator, Scope

_WORTH_INDEXING = 20


@dataclass
class _Index:
    held: tuple[ast.Loop, Flow]  # So that their ids are not reused.
    by_string: dict[str, list[Step]] = field(default_factory=lambda: defaultdict(list))
    undecided: list[Step] = field(default_factory=list)


class FilterIndexes:
    def __init__(self) -> None:
        self._indexes: dict[tuple[int, int, Container | None], _Index] = {}

    def candidates(
        self,
        evaluator: "Evaluator",
        loop: ast.Loop,
        source: Flow,
        scope: "Scope",
        bind: Callable[[Step, Flow], "Scope"],
    ) -> list[Step] | None:
        """The keys of the members that may pass the loop's condition, or None if any of them may."""
        if (flows.size(source) or 0) < _WORTH_INDEXING or not (sides := _sides(loop)):
            return None
        strings_of_member, outside = sides
        wanted, may_fail = evaluator.attempt(partial(evaluator.evaluate, outside, scope))
        if may_fail or not isinstance(wanted.value, str):
            return None
        # The same members come in a new flow each time that they are selected from something.
        key = (
            id(loop),
            id(source.planned[0] if source.planned else source.parts or source.value),
            source.container,
        )
        if key not in self._indexes:
            if not evaluator.affords(source):
                return None
            self._indexes[key] = _index(evaluator, loop, source, strings_of_member, bind)
        index = self._indexes[key]
        return sorted({*index.by_string.get(wanted.value, ()), *index.undecided})


def _index(
    evaluator: "Evaluator",
    loop: ast.Loop,
    source: Flow,
    strings: Expression,
    bind: Callable[[Step, Flow], "Scope"],
) -> _Index:
    index = _Index((loop, source))
    for key, member in (flows.members(source) or {}).items():
        flow, may_fail = evaluator.attempt(partial(evaluator.evaluate, strings, bind(key, member)))
        found = items(flow) if evaluator.affords(flow) else None
        if may_fail or found is None or not all(isinstance(each.value, str) for each in found):
            index.undecided.append(key)
            continue
        for each in found:
            index.by_string[str(each.value)].append(key)
    return index


def _sides(loop: ast.Loop) -> tuple[Expression, Expression] | None:
    """The condition as a list that depends only on the member, and a value that does not depend on it."""
    readings: list[tuple[Expression, Expression]] = []
    match loop.condition:
        case ast.Call("==", (left, right)):
            readings = [(ast.Tuple((left,)), right), (ast.Tuple((right,)), left)]
        case ast.Call("contains", (strings, wanted), expands=False):
            readings = [(strings, wanted)]
    for strings, wanted in readings:
        if _names(strings) <= set(loop.names) and _names(wanted).isdisjoint(loop.names):
            return strings, wanted
    return None


def _names(expression: Expression) -> set[Step]:
    return {steps[0] for steps in ast.references(expression)}
