"""The tracer's evaluation, with a name for whatever does not fold: a digest of what it is made from."""

import re
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from tfwatch.plans import expressions as ast
from tfwatch.plans.addresses import ModulePath
from tfwatch.plans.expressions import Expression
from tfwatch.plans.model import Plan
from tfwatch.plans.revisions.asked import OUTSIDE, REST, UNREADABLE, Asked, Input, Opaque, plain
from tfwatch.plans.source import Source
from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.budget import ValueBudget
from tfwatch.plans.tracing.evaluation import Scope
from tfwatch.plans.tracing.filters import FilterIndexes
from tfwatch.plans.tracing.flows import UNDECIDED, UNREAD, Flow
from tfwatch.plans.tracing.functions import VOLATILE
from tfwatch.plans.tracing.references import Resolver

_READS_A_FILE = re.compile(r"templatefile|file(base64)?(md5|sha\d+)?")
_READS_THE_MACHINE = ("abspath", "fileexists", "fileset", "pathexpand", *VOLATILE)
_HANDS_ON = ("sensitive", "nonsensitive", "tomap")

_Result = TypeVar("_Result")


class Named(Flow, frozen=True, eq=False):
    """A flow that does not fold, and whose name is worked out."""

    opaque: Opaque | None = None


def named(*parts: Asked, reads: Input | None = None) -> Flow:
    return Named(opaque=Opaque(*parts, reads=reads))


class _NoIndexes(FilterIndexes):
    """With an index, what a loop evaluates would depend on what was asked before."""

    def candidates(self, *_: object, **__: object) -> None:
        return None


class NamingResolver(Resolver):
    def __init__(self, source: Source, plan: Plan, budget: ValueBudget) -> None:
        super().__init__(source, plan, budget)
        self.filters = _NoIndexes()
        self._operands: list[Flow] = []  # Those of the expression that is being evaluated.

    @abstractmethod
    def _file(self, path: Flow, module: ModulePath) -> Asked:
        """Stands for a file's content."""

    def asked(self, flow: Flow) -> Asked:
        self.budget.affords(1)
        if isinstance(flow.parts, list):
            return [self.asked(part) for part in flow.parts]
        if flow.parts is not None:
            parts = flow.parts | ({REST: flow.rest} if flow.rest else {})
            return {key: asked for key, part in parts.items() if (asked := self.asked(part)) is not None}
        if flow.value is not UNDECIDED:
            return plain(flow.value)
        if flow.absent:
            return None
        return flow.opaque if isinstance(flow, Named) else Opaque(reads=UNREADABLE)

    def evaluate(self, expression: Expression, scope: Scope) -> Flow:
        while isinstance(expression, ast.Located):
            expression = expression.expression
        flow, operands = self._with_operands(partial(super().evaluate, expression, scope))
        flow = self._name_result(expression, flow, operands, scope)
        self.may_fail |= isinstance(flow, Named)
        self._operands.append(flow)
        return flow

    def _with_operands(self, work: Callable[[], _Result]) -> tuple[_Result, list[Flow]]:
        outer, self._operands = self._operands, []
        self.depth += 1
        try:
            return work(), self._operands
        finally:
            self.depth -= 1
            self._operands = outer

    def _name_result(self, expression: Expression, flow: Flow, operands: list[Flow], scope: Scope) -> Flow:
        match expression:
            case _ if flow is UNREAD:
                return named(reads=UNREADABLE)
            case ast.Call(name) if _READS_A_FILE.fullmatch(name) and operands:
                # Of a template's variables, only those that it uses count.
                rendered = self.asked(operands[-1]) if len(operands) > 1 else None
                return named(name, self._file(operands[0], scope.module), rendered)
            case ast.Call(name, arguments) if name in _READS_THE_MACHINE:
                _, operands = self._with_operands(lambda: [self.evaluate(each, scope) for each in arguments])
                return named(name, *map(self.asked, operands), reads=OUTSIDE)
            case ast.Call("-", (ast.Literal(int(number) | float(number)),)):
                return Flow(-number)
            case ast.Literal() | ast.Tuple() | ast.Object() if not flow.rest:
                return flow
            case ast.Name() | ast.Traversal():
                return flow  # It was named where it was made.
            case ast.Call(name) if name not in _HANDS_ON:
                flow = Flow() if isinstance(flow, Named) and flow in operands else flow
            case ast.Splat() if isinstance(flow, Named):
                flow = Flow()
        return self._name_all(flow, _label(expression), operands)

    def _name_all(self, flow: Flow, label: Asked, operands: list[Flow]) -> Flow:
        """Name whatever is undecided in a result after what the result was made from."""
        made_from: list[Asked] = []

        def name(part: Flow, path: list[Asked]) -> Flow:
            self.budget.affords(1)
            if isinstance(part.parts, list):
                return replace(part, parts=[name(each, [*path, n]) for n, each in enumerate(part.parts)])
            if part.parts is not None:
                parts = {key: name(each, [*path, key]) for key, each in part.parts.items()}
                return replace(part, parts=parts, rest=part.rest and name(part.rest, [*path, REST]))
            if part.value is not UNDECIDED or part.absent or isinstance(part, Named):
                return part
            if not made_from:
                made_from.append(Opaque(label, *map(self.asked, operands)))
            return named(*made_from, *path)

        return name(flow, [])

    def _access(self, expression: Expression, scope: Scope) -> Flow:
        """Where a collection does not fold, one member stands for all. The loop's name says of what."""
        base, _ = ast.unwind(expression)
        if isinstance(base, ast.Name) and base.name in scope.names and base.name != "each":
            position = list(scope.names).index(base.name)
            scope = scope.binding({base.name: self._name_all(scope.names[base.name], position, [])})
        return super()._access(expression, scope)

    def _index(self, flow: Flow, key: Flow) -> Flow:
        if isinstance(flow, Named) or flows.as_key(key) is None:
            return named("index", self.asked(flow), self.asked(key))
        return super()._index(flow, key)


def _label(expression: Expression) -> Asked:
    """What sets an expression apart, besides its operands."""
    match expression:
        case ast.Call(name, expands=expands):
            return [name, expands]
        case ast.Splat(path=path):
            return ["*", *path]
        case ast.Loop(groups=groups):
            return ["for", groups]
    return type(expression).__name__
