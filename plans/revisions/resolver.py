"""The tracer's evaluation, for one revision: it takes nothing from the plan, and names what does not fold."""

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from tfwatch.plans import expressions as ast
from tfwatch.plans.addresses import ModulePath, module_key
from tfwatch.plans.blocks import Block
from tfwatch.plans.expressions import Expression
from tfwatch.plans.history import Lacking
from tfwatch.plans.model import Plan
from tfwatch.plans.revisions.asked import OUTSIDE, REST, UNREADABLE, Asked, Input, Opaque, plain
from tfwatch.plans.revisions.moves import Instance, Moves
from tfwatch.plans.revisions.revision import FILE, VARIABLE, Part, Revision
from tfwatch.plans.snapshot import DOWNLOADS, is_local
from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.budget import ValueBudget
from tfwatch.plans.tracing.evaluation import Scope
from tfwatch.plans.tracing.flows import UNDECIDED, UNREAD, Flow
from tfwatch.plans.tracing.functions import VOLATILE
from tfwatch.plans.tracing.instances import Instances
from tfwatch.plans.tracing.references import Resolver

_READS_A_FILE = re.compile(r"templatefile|file(base64)?(md5|sha\d+)?")
_READS_THE_MACHINE = ("abspath", "fileexists", "fileset", "pathexpand", *VOLATILE)
_HANDS_ON = ("sensitive", "nonsensitive", "tomap")

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Given:
    """What is the same for every revision."""

    plan: Plan
    instances: Instances
    budget: ValueBudget
    is_fixed: Callable[[str, str], bool]  # Whether a module's source and version always give the same code.
    variables: Mapping[str, Flow] = field(default_factory=dict)  # Those that come from outside.


@dataclass(frozen=True, eq=False)
class Named(Flow):
    """A flow that does not fold, and whose name is worked out."""

    opaque: Opaque | None = None


def named(*parts: Asked, reads: Input | None = None) -> Flow:
    return Named(opaque=Opaque(*parts, reads=reads))


class RevisionResolver(Resolver):
    def __init__(self, revision: Revision, moves: Moves, given: Given) -> None:
        super().__init__(revision, given.plan, given.budget)
        self.instances = given.instances
        self.revision, self.moves, self.given = revision, moves, given
        self.reads: set[Part] = set()  # What the answer that is being worked out rests on.
        self._reads_of: dict[Hashable, set[Part]] = {}
        self._operands: list[Flow] = []  # Those of the expression that is being evaluated.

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

    def versions(self, path: ModulePath) -> list[Asked]:
        """The source and version of each call that leads into a module from outside the repository."""
        found: list[Asked] = []
        for depth, (name, _) in enumerate(path):
            call = self.block(path[:depth], "module", name)
            settings = call.attributes if call else {}
            source, version = (
                str(settings[n].literal) if n in settings else "" for n in ("source", "version")
            )
            fetched = self.revision.fetched.get(module_key(path[: depth + 1]))
            if source and not is_local(source):
                fixed = self.given.is_fixed(source, version)
                found.append(Opaque(source, version, reads=None if fixed else OUTSIDE))
            elif fetched and not fetched.directory.startswith(DOWNLOADS):  # A submodule, for one.
                found.append(Opaque(source, reads=OUTSIDE))
        return found

    def repetition(self, path: ModulePath, block: Block, name: str) -> Flow:
        """A block's `count` or `for_each`."""
        return self.settle(partial(self._repetition, path, block, name))

    def block(self, path: ModulePath, *names: str) -> Block | None:
        self.reads.add((module_key(path), *(names[:2] if names[0] == "provider" else names)))
        return super().block(path, *names)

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

    def _turn(self, loop: ast.Loop, scope: Scope, key: Flow, value: Flow) -> tuple[Flow, Flow, Flow] | None:
        if key is value and key.value is UNDECIDED and not isinstance(key, Named):
            # One turn stands for all. Which collection it is of is part of the loop's own name.
            key, value = (named(role, len(scope.names)) for role in ("key", "value"))
        return super()._turn(loop, scope, key, value)

    def _index(self, flow: Flow, key: Flow) -> Flow:
        if isinstance(flow, Named) or flows.as_key(key) is None:
            return named("index", self.asked(flow), self.asked(key))
        return super()._index(flow, key)

    def reference(self, name: str, keys: list[Flow], scope: Scope) -> tuple[Flow, int]:
        found, _ = self._with_operands(partial(self._reference, name, keys, scope))
        return found

    def _reference(self, name: str, keys: list[Flow], scope: Scope) -> tuple[Flow, int]:
        first = str(keys[0].value) if keys else ""
        match name:
            case "local":
                self.reads.add((module_key(scope.module), name, first))
            case "var" | "module":
                pass
            case "path" if first != "cwd":
                pass
            case "terraform" | "tofu":
                return named("terraform"), 0
            case "path" | "data" | "ephemeral":
                return named(name, reads=OUTSIDE), 0
            case _:
                return self._attribute(name, keys, scope)
        return super().reference(name, keys, scope)

    def _attribute(self, kind: str, keys: list[Flow], scope: Scope) -> tuple[Flow, int]:
        """Another resource's attribute is what the source asks of it, or else it comes from the state."""
        path, name = scope.module, str(keys[0].value) if keys else ""
        block = self.block(path, "resource", kind, name)
        repeats = block is not None and ("count" in block.attributes or "for_each" in block.attributes)
        used = 3 if repeats else 2
        steps = [flows.as_key(key) for key in keys[1:used]]
        if block is None or len(steps) < used - 1 or None in steps:
            today = self.moves.latest(Instance(path, kind, name, None))
            return named(today._replace(key=None).address, reads=OUTSIDE), 1
        instance, attribute = Instance(path, kind, name, steps[0] if repeats else None), str(steps[-1])
        if attribute in block.attributes:
            expression = block.attributes[attribute].expression
            flow = self._once(
                (instance, attribute),
                lambda: self.evaluate(expression, self.instance_scope(path, block, instance.key)),
            )
            if flow.value is not None and not flow.absent:
                return flow, used
        today = self.moves.latest(instance)
        planned = self.instances.of((today.module, ("resource", today.type, today.name))).get(today.key)
        value = flows.select(self.instances.flow(planned), attribute).value if planned else None
        text = value if isinstance(value, str) and value else None
        return named(today.address, attribute, reads=Input(Lacking.OUTSIDE_INPUT, text)), used

    def _file(self, path: Flow, module: ModulePath) -> Asked:
        if not isinstance(path.value, str):
            return Opaque(self.asked(path), reads=OUTSIDE)
        if path.value.startswith(DOWNLOADS):
            return [path.value.rpartition("/")[2], *self.versions(module)]
        file = self.revision.path(path.value)
        self.reads |= {(FILE, file), (FILE, self.revision.files.real(file) or file)}
        return self.revision.files.version(file) or Opaque(path.value, reads=OUTSIDE)

    def _once(self, key: Hashable, work: Callable[[], Flow]) -> Flow:
        def recorded() -> Flow:
            outer, self.reads = self.reads, set()
            try:
                return work()
            finally:
                self._reads_of[key], self.reads = self.reads, outer

        flow = super()._once(key, recorded)
        self.reads |= self._reads_of.get(key, set())
        return flow

    def _variable(self, path: ModulePath, name: str) -> Flow:
        flow, operands = self._with_operands(partial(super()._variable, path, name))
        return self._name_all(flow, "converted", operands)

    def _input(self, path: ModulePath, name: str) -> Flow | None:
        work = partial(super()._input, path, name) if path else partial(self._root_input, name)
        flow, _ = self._with_operands(work)
        self._operands += [flow] if flow else []
        return flow

    def _root_input(self, name: str) -> Flow | None:
        if name in self.given.variables:
            return self.given.variables[name]
        self.reads.add((VARIABLE, name))
        if attribute := self.revision.variables.get(name):
            return self.evaluate(attribute.expression, Scope(()))
        declared = self.block((), "variable", name)
        return None if declared and "default" in declared.attributes else named("var", name, reads=OUTSIDE)

    def _output(self, path: ModulePath, name: str) -> Flow:
        flow = super()._output(path, name)
        versions = self.versions(path)[-1:]
        return named(self.asked(flow), *versions) if versions else flow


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
