"""Evaluate an expression as far as the source allows, keeping track of where its value comes from."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from tfwatch.plans import expressions as ast
from tfwatch.plans.addresses import ModulePath
from tfwatch.plans.expressions import Expression
from tfwatch.plans.tracing import flows, functions, literals, loops, templates
from tfwatch.plans.tracing.budget import QuickBudget, ValueBudget
from tfwatch.plans.tracing.containers import items, walk
from tfwatch.plans.tracing.conversion import Converter
from tfwatch.plans.tracing.filters import FilterIndexes
from tfwatch.plans.tracing.flows import (
    ABSENT,
    UNREAD,
    Container,
    Flow,
    Kind,
    Origin,
    blend,
    collection,
    maybe,
)
from tfwatch.plans.tracing.unification import unified
from tfwatch.plans.values import ValuePath

_MAX_DEPTH = 120
_UNTYPED = (ast.Literal(None), ast.Tuple(()), ast.Object(()))


@dataclass(frozen=True)
class Scope:
    module: ModulePath
    names: Mapping[str, Flow] = field(default_factory=dict)  # `each`, `count` and loop variables.

    def binding(self, names: Mapping[str, Flow]) -> "Scope":
        return Scope(self.module, {**self.names, **names})


class Evaluator(ABC):
    """Knows the language. What names refer to is left to a subclass."""

    unknown_until_apply: tuple[str, ...] = functions.UNKNOWN_UNTIL_APPLY

    def __init__(self, budget: QuickBudget | ValueBudget) -> None:
        self.depth = 0
        self.may_fail = False  # Whether anything since the innermost `attempt` began could be an error.
        self.budget = budget
        self.filters = FilterIndexes()
        self._splats: dict[tuple[int, ValuePath], tuple[Flow, functions.Result]] = {}

    @property
    def converter(self) -> Converter:
        """Not kept, as that cycle would keep all that was traced until the next full collection."""
        return Converter(partial(self.evaluate, scope=Scope(())), self.affords)

    @abstractmethod
    def reference(self, name: str, keys: list[Flow], scope: Scope) -> tuple[Flow, int]:
        """What a name stands for, and how many of the keys after it were used to find that."""

    @abstractmethod
    def template_file(self, path: str) -> Expression: ...

    def evaluate(self, expression: Expression, scope: Scope) -> Flow:
        if self.depth > _MAX_DEPTH:
            self.may_fail = True
            return UNREAD
        self.budget.affords(1)
        self.depth += 1
        try:
            flow = self._evaluate(expression, scope)
        finally:
            self.depth -= 1
        self.may_fail |= flow.absent or flow is UNREAD
        return flow

    def attempt(self, work: Callable[[], Flow]) -> functions.Result:
        """Evaluate something whose errors are not those of the expression around it."""
        around, self.may_fail = self.may_fail, False
        try:
            return functions.Result(work(), self.may_fail)
        finally:
            self.may_fail = around

    def affords(self, flow: Flow) -> bool:
        return self.budget.affords(flows.size(flow) or 0)

    def _evaluate(self, expression: Expression, scope: Scope) -> Flow:
        match expression:
            case ast.Literal(value):
                return Flow(value)
            case ast.Located(inner, line):
                return self.evaluate(inner, scope).through((line,))
            case ast.Name() | ast.Traversal():
                return self._access(expression, scope)
            case ast.Splat(base, path):
                return self._splat(self.evaluate(base, scope), path)
            case ast.Call():
                return self._call(expression, scope)
            case ast.Template():
                return self._template(expression, scope)
            case ast.Conditional():
                return self._conditional(expression, scope)
            case ast.Tuple(written):
                return collection([self.evaluate(item, scope) for item in written])
            case ast.Object(entries):
                flow = literals.written_object(
                    [(self.evaluate(k, scope), self.evaluate(v, scope)) for k, v in entries]
                )
                self.may_fail |= flows.size(flow) is None
                return flow
            case ast.Loop():
                return loops.evaluate(self, expression, scope)
        return UNREAD

    def _access(self, expression: Expression, scope: Scope) -> Flow:
        base, written = ast.unwind(expression)
        keys = [self.evaluate(key, scope) for key in written]
        if not isinstance(base, ast.Name):
            flow, used = self.evaluate(base, scope), 0
        elif base.name in scope.names:
            flow, used = scope.names[base.name], 0
        else:
            flow, used = self.reference(base.name, keys, scope)
        for key in keys[used:]:
            flow = self._index(flow, key)
        return flow

    def _index(self, flow: Flow, key: Flow) -> Flow:
        if flow.container is Container.SET:
            return ABSENT
        step = flows.as_key(key)
        self.may_fail |= step is None or not flows.answers_for(flow, step)
        if step is None:
            return blend([flows.cut_down(key), maybe([flow])])
        return flows.chosen(flows.select(flow, step), [key])

    def _splat(self, base: Flow, path: ValuePath) -> Flow:
        # Each instance of a counted resource tends to ask for the same splat of another.
        key = (id(base), path)
        if key not in self._splats:  # Holding the base keeps its id from being reused.
            self._splats[key] = base, self.attempt(partial(self._each_at, base, path))
        flow, may_fail = self._splats[key][1]
        self.may_fail |= may_fail
        return flow

    def _each_at(self, base: Flow, path: ValuePath) -> Flow:
        if base.value is None:
            self.may_fail = True  # A null list is an error, and any other null is an empty list.
            return collection([])
        if not (flows.worked_out(base) and self.affords(base)):
            self.may_fail = True
            return base if flows.is_opaque(base) else maybe([base])
        found = [base] if (listed := items(base)) is None else listed
        for step in path:
            found = [self._index(item, Flow(step)) for item in found]
        self.may_fail |= any(item.absent for item in found)
        return collection(found)

    def _template(self, template: ast.Template, scope: Scope) -> Flow:
        parts = [self.evaluate(part, scope) for part in template.parts]
        self.may_fail |= not all(map(literals.is_text, parts))
        return literals.text(parts, exact=template.exact)

    def _conditional(self, expression: ast.Conditional, scope: Scope) -> Flow:
        condition = self.evaluate(expression.condition, scope)
        taken, other = expression.then, expression.otherwise
        if condition.truth is None:
            self.may_fail = True
            return _either(condition, [self.evaluate(taken, scope), self.evaluate(other, scope)])
        if not condition.truth:
            taken, other = other, taken
        flow = self.evaluate(taken, scope)
        if literals.is_string(flow):
            self.may_fail |= not isinstance(other, ast.Literal | ast.Template)
        elif other in _UNTYPED:  # An empty one still makes a list of a tuple, and a map of an object.
            self.may_fail |= not isinstance(other, ast.Literal)
            flow = flow if flow.scalar else flows.loosened(flow)
        else:
            peer = self.attempt(partial(self.evaluate, other, scope)).flow
            self.may_fail |= not (flow.scalar and peer.scalar and type(flow.value) is type(peer.value))
            flow = unified(flow, [peer]) if self.affords(flow) else maybe([flow])
        return flows.chosen(flow, [condition])

    def _call(self, call: ast.Call, scope: Scope) -> Flow:
        match call.name, call.arguments, call.expands:
            case name, given, _ if name in functions.VOLATILE:
                self.may_fail |= bool(given)
                unknown = name in self.unknown_until_apply
                return Flow(inner=(Origin(Kind.FUNCTION, name, trail=(call.line,), unknown=unknown),))
            case "try", given, False:
                return self._try(given, scope)
            case "can", (given_one,), False:
                return self._can(given_one, scope)
            case "convert", (value, constraint), False:
                self.may_fail = True
                return self.converter.convert(self.evaluate(value, scope), constraint)
            case "templatefile" | "templatestring", (_, _), False:
                return templates.render(self, call, scope)
        return self._function(call, [self.evaluate(argument, scope) for argument in call.arguments])

    def _function(self, call: ast.Call, arguments: list[Flow]) -> Flow:
        costly = call.expands or functions.visits_members(call.name)
        visited = walk(arguments) if call.name == "flatten" else arguments
        affordable = not costly or all(map(self.affords, visited))
        last = items(arguments[-1]) if affordable and call.expands and arguments else arguments[-1:]
        if not affordable or last is None:
            self.may_fail = True
            return maybe(arguments)
        flow, may_fail = functions.call(call.name, [*arguments[:-1], *last])
        self.may_fail |= may_fail
        return flow

    def _try(self, arguments: tuple[Expression, ...], scope: Scope) -> Flow:
        tried = []
        for argument in arguments:
            flow, may_fail = self.attempt(partial(self.evaluate, argument, scope))
            tried.append(flow)
            if not may_fail:
                break
        else:
            self.may_fail = True
        match [flow for flow in tried if not flow.absent]:
            case []:
                result = ABSENT
            case [only]:  # One unknown member makes the whole result unknown.
                partly_unknown = any(origin.unknown and origin.must for origin in only.inner)
                result = blend([only]) if partly_unknown and only.parts is not None else only
            case candidates:
                result = maybe(candidates)
        return flows.chosen(result, tried)

    def _can(self, argument: Expression, scope: Scope) -> Flow:
        flow, may_fail = self.attempt(partial(self.evaluate, argument, scope))
        if flow.absent or (flow.value is not flows.UNDECIDED and not may_fail):
            return flows.chosen(Flow(not flow.absent), [flow])
        return maybe([flow])


def _either(condition: Flow, branches: list[Flow]) -> Flow:
    """An unknown condition still leaves a number's range known, a collection's length, and two nulls."""
    bounded = any(type(each.value) in (int, float) or flows.size(each) is not None for each in branches)
    if bounded or all(branch.value is None for branch in branches):
        return maybe([condition, *branches])
    return blend([condition, maybe(branches)])
