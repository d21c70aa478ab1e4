"""Evaluate an expression as far as the source allows, keeping track of where its value comes from."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from tfwatch.plans import expressions as ast
from tfwatch.plans.addresses import ModulePath
from tfwatch.plans.expressions import Expression
from tfwatch.plans.tracing import flows, functions
from tfwatch.plans.tracing.budget import QuickBudget, ValueBudget
from tfwatch.plans.tracing.flows import UNREAD, Flow, Kind, Origin, blend, collection, maybe, members, select
from tfwatch.plans.values import Step, ValuePath

_MAX_DEPTH = 120
_MAX_TEXT = 4096


@dataclass(frozen=True)
class Scope:
    module: ModulePath
    names: Mapping[str, Flow] = field(default_factory=dict)  # `each`, `count` and loop variables.

    def binding(self, names: Mapping[str, Flow]) -> "Scope":
        return Scope(self.module, {**self.names, **names})


class Evaluator(ABC):
    """Knows the language. What names refer to is left to a subclass."""

    def __init__(self, budget: QuickBudget | ValueBudget) -> None:
        self.depth = 0
        self._budget = budget
        self._splats: dict[tuple[int, ValuePath], tuple[Flow, Flow]] = {}

    @abstractmethod
    def reference(self, name: str, keys: list[Flow], scope: Scope) -> tuple[Flow, int]:
        """What a name stands for, and how many of the keys after it were used to find that."""

    @abstractmethod
    def template_file(self, path: str) -> Expression: ...

    def evaluate(self, expression: Expression, scope: Scope) -> Flow:
        if self.depth > _MAX_DEPTH:
            return UNREAD
        self._budget.affords(1)
        self.depth += 1
        try:
            return self._evaluate(expression, scope)
        finally:
            self.depth -= 1

    def affords(self, flow: Flow) -> bool:
        return self._budget.affords(flows.size(flow) or 0)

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
            case ast.Template(parts, exact):
                return _text([self.evaluate(part, scope) for part in parts], exact)
            case ast.Conditional():
                return self._conditional(expression, scope)
            case ast.Tuple(items):
                return collection([self.evaluate(item, scope) for item in items])
            case ast.Object(entries):
                return _object([(self.evaluate(k, scope), self.evaluate(v, scope)) for k, v in entries])
            case ast.Loop():
                return self._loop(expression, scope)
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
            step = flows.as_key(key)
            flow = blend([key, maybe([flow])]) if step is None else select(flow, step)
        return flow

    def _splat(self, base: Flow, path: ValuePath) -> Flow:
        # Each instance of a counted resource tends to ask for the same splat of another.
        key = (id(base), path)
        if key not in self._splats:
            if base.value is None:
                result = collection([])
            elif flows.size(base) is None and not base.scalar:
                result = base if base.parts is None else maybe([base])
            elif self.affords(base):
                items = list((members(base) or {}).values()) if flows.is_list(base) else [base]
                result = collection([flows.narrow(item, path) for item in items])
            else:
                result = maybe([base])
            self._splats[key] = base, result  # Holding the base keeps its id from being reused.
        return self._splats[key][1]

    def _conditional(self, expression: ast.Conditional, scope: Scope) -> Flow:
        condition = self.evaluate(expression.condition, scope)
        if condition.truth is not None:
            branch = expression.then if condition.truth else expression.otherwise
            return flows.chosen(self.evaluate(branch, scope), [condition])
        branches = [self.evaluate(branch, scope) for branch in (expression.then, expression.otherwise)]
        return blend([condition, maybe(branches)])

    def _call(self, call: ast.Call, scope: Scope) -> Flow:
        if call.name in functions.VOLATILE:
            unknown = call.name in functions.UNKNOWN_UNTIL_APPLY
            return Flow(inner=(Origin(Kind.FUNCTION, call.name, trail=(call.line,), unknown=unknown),))
        arguments = [self.evaluate(argument, scope) for argument in call.arguments]
        if (call.expands or functions.visits_members(call.name)) and not all(map(self.affords, arguments)):
            return maybe(arguments)
        if call.expands and arguments:
            if (expanded := members(arguments[-1])) is None:
                return maybe(arguments)
            arguments[-1:] = expanded.values()
        if call.name == "templatefile" and len(arguments) == 2:
            return self._render(arguments[0], arguments[1], scope)
        result = functions.call(call.name, arguments)
        picks = call.name in functions.CHOOSING or not result.inner
        return flows.chosen(result, arguments) if picks else result

    def _render(self, path: Flow, variables: Flow, scope: Scope) -> Flow:
        template = self.template_file(path.value) if isinstance(path.value, str) else ast.Unparsed()
        names = members(variables)
        if names is None or isinstance(template, ast.Unparsed) or "templatefile" in scope.names:
            return maybe([variables, path, UNREAD])
        # A template sees only its own variables. The extra name stops one that includes itself.
        inside = {str(name): flow for name, flow in names.items()} | {"templatefile": UNREAD}
        return blend([self.evaluate(template, Scope(scope.module, inside))])

    def _loop(self, loop: ast.Loop, scope: Scope) -> Flow:
        source = self.evaluate(loop.collection, scope)
        found = members(source) if self.affords(source) else None
        if found is None:
            member = maybe([source])
            body = maybe(self._turn(loop, scope, member, member) or ())
            return blend([source if source.parts is None else member, body])
        turns = [turn for key, value in found.items() if (turn := self._turn(loop, scope, Flow(key), value))]
        if any(condition.truth is None for condition, _, _ in turns):
            return maybe(flow for turn in turns for flow in turn)
        if loop.key is None:
            return collection([value for _, _, value in turns])
        return _object([(key, value) for _, key, value in turns], loop.groups)

    def _turn(self, loop: ast.Loop, scope: Scope, key: Flow, value: Flow) -> tuple[Flow, Flow, Flow] | None:
        """One member's condition, key and value, or None if it is filtered out."""
        if loop.dynamic:
            value = collection({"key": key, "value": value})
        scope = scope.binding(dict(zip(reversed(loop.names), (value, key), strict=False)))
        condition = self.evaluate(loop.condition, scope) if loop.condition else Flow(True)
        if condition.truth is False:
            return None
        return (
            condition,
            self.evaluate(loop.key, scope) if loop.key else Flow(),
            self.evaluate(loop.value, scope),
        )


def _text(parts: list[Flow], exact: bool) -> Flow:
    if any(part.absent for part in parts):
        return flows.ABSENT
    pieces = [flows.as_key(part) for part in parts]
    flow = blend(parts)
    if exact and None not in pieces and len(text := "".join(map(str, pieces))) <= _MAX_TEXT:
        return replace(flow, value=text)
    return flow


def _object(entries: list[tuple[Flow, Flow]], groups: bool = False) -> Flow:
    grouped: dict[Step, list[Flow]] = defaultdict(list)
    for key, value in entries:
        if (step := flows.as_key(key)) is None:
            return flows.jumble([flow for entry in entries for flow in entry])
        grouped[step].append(value)
    return collection(
        {str(key): collection(values) if groups else values[-1] for key, values in grouped.items()}
    )
