"""`for` expressions and directives, and `dynamic` blocks."""

from typing import TYPE_CHECKING, NamedTuple

from tfwatch.plans import expressions as ast
from tfwatch.plans.tracing import flows, literals
from tfwatch.plans.tracing.flows import Container, Flow, blend, collection, maybe, members
from tfwatch.plans.values import Step

if TYPE_CHECKING:
    from tfwatch.plans.tracing.evaluation import Evaluator, Scope


class _Iteration(NamedTuple):
    condition: Flow
    key: Flow
    value: Flow


def evaluate(evaluator: "Evaluator", loop: ast.Loop, scope: "Scope") -> Flow:
    source = evaluator.evaluate(loop.collection, scope)

    def bind(key: Step, member: Flow) -> "Scope":
        return _bound(loop, scope, _key(source, key, member), member)

    def iterate(inside: "Scope") -> _Iteration | None:
        """None if the member is filtered out."""
        condition = evaluator.evaluate(loop.condition, inside) if loop.condition else Flow(True)
        if condition.truth is False:
            return None
        new_key = evaluator.evaluate(loop.key, inside) if loop.key else Flow()
        new_value = evaluator.evaluate(loop.value, inside)
        return _Iteration(condition, new_key, flows.chosen(new_value, [condition]))

    candidates = evaluator.filters.candidates(evaluator, loop, source, scope, bind)
    if candidates is not None and evaluator.budget.affords(len(candidates)):
        found: dict[Step, Flow] | None = {key: flows.select(source, key) for key in candidates}
    else:
        found = members(source) if evaluator.affords(source) else None
    if found is None:
        evaluator.may_fail = True
        any_member = maybe([source])
        body = maybe(iterate(_bound(loop, scope, any_member, any_member)) or ())
        # A loop over an unknown collection is unknown. One over known members may drop any of them.
        return blend([source if flows.is_opaque(source) else any_member, body])

    iterations = (iterate(bind(key, member)) for key, member in found.items())
    kept = [iteration for iteration in iterations if iteration]
    if any(iteration.condition.truth is None for iteration in kept):
        evaluator.may_fail = True
        return maybe(flow for iteration in kept for flow in iteration)
    if loop.key is None:
        return collection([iteration.value for iteration in kept])
    result = literals.looped_object([(each.key, each.value) for each in kept], groups=loop.groups)
    evaluator.may_fail |= flows.size(result) != len(kept)  # A key may come twice.
    return result


def _bound(loop: ast.Loop, scope: "Scope", key: Flow, value: Flow) -> "Scope":
    if loop.dynamic:
        value = collection({"key": key, "value": value})
    return scope.binding(dict(zip(reversed(loop.names), (value, key), strict=False)))


def _key(source: Flow, key: Step, member: Flow) -> Flow:
    """A set's members are their own keys."""
    if source.container is Container.SET:
        return member
    may_be_set = source.planned and source.container is None and flows.is_list(source)
    return Flow() if may_be_set else Flow(key)
