"""What names in an expression refer to: variables, locals, module outputs and resources."""

import posixpath
import re
from collections.abc import Callable, Hashable, Sequence

from tfwatch.plans.addresses import ModulePath, module_key
from tfwatch.plans.blocks import Block
from tfwatch.plans.expressions import Expression
from tfwatch.plans.model import Plan
from tfwatch.plans.source import Source
from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.budget import ExhaustedError, QuickBudget, ValueBudget
from tfwatch.plans.tracing.evaluation import Evaluator, Scope
from tfwatch.plans.tracing.flows import ABSENT, UNREAD, Flow, collection
from tfwatch.plans.tracing.instances import BlockKey, Instances
from tfwatch.plans.values import Step, Value

_UNWIND_DEPTH = 40
_MAX_INSTANCES = 10_000


class _TooDeep(Exception):  # noqa: N818 - control flow, not a fault
    """Unwinds the stack, so that a long chain of names is worked out from its far end."""


class Resolver(Evaluator):
    def __init__(self, source: Source, plan: Plan, budget: QuickBudget | ValueBudget | None = None) -> None:
        super().__init__(budget or QuickBudget())
        self.source = source
        self.instances = Instances(plan)
        self._variables = plan.variables or {}
        self._known: dict[Hashable, Flow] = {}
        self._waiting: dict[Hashable, Callable[[], Flow]] = {}  # Begun and not finished, outermost first.

    def settle(self, work: Callable[[], Flow]) -> Flow:
        """Run an evaluation, however long the chains of names behind it."""
        while True:
            try:
                while self._waiting:
                    key = next(reversed(self._waiting))
                    self._known[key] = self._waiting[key]()
                    del self._waiting[key]
                return work()
            except _TooDeep:
                continue
            except ExhaustedError:
                self._waiting.clear()
                raise

    def _once(self, key: Hashable, work: Callable[[], Flow]) -> Flow:
        if key not in self._known:
            if key in self._waiting:  # A cycle.
                return UNREAD
            self._waiting[key] = work
            if self.depth > _UNWIND_DEPTH:
                raise _TooDeep
            self._known[key] = self.attempt(work).flow
            del self._waiting[key]
        return self._known[key]

    def template_file(self, path: str) -> Expression:
        return self.source.template(posixpath.normpath(path))

    def reference(self, name: str, keys: list[Flow], scope: Scope) -> tuple[Flow, int]:
        path = scope.module
        first, second = (str(key.value) for key in [*keys, Flow(), Flow()][:2])
        match name:
            case "var":
                return self._once((path, name, first), lambda: self._variable(path, first)), 1
            case "local":
                return self._once((path, name, first), lambda: self._local(path, first)), 1
            case "module":
                return self._module_reference(path, first, keys)
            case "path" if first != "cwd":
                directory = self.source.snapshot.modules.get(module_key(path), ".")
                return Flow(directory if first == "module" else "."), 1
            case "path" | "terraform" | "tofu":
                return Flow(), 1
        block = ("data", first, second) if name == "data" else ("resource", name, first)
        return self._once((path, block), lambda: self._resource((path, block))), 2 if name == "data" else 1

    def block(self, path: ModulePath, *names: str) -> Block | None:
        module = self.source.module(module_key(path))
        return module.blocks.get(names) if module else None

    def instance_scope(self, path: ModulePath, block: Block, key: Step | None) -> Scope:
        """The scope of one instance of a resource or module call in the module at `path`."""
        if key is None:
            return Scope(path)
        if "for_each" not in block.attributes:
            return Scope(path, {"count": collection({"index": Flow(key)})})
        every = self._repetition(path, block, "for_each")
        value = Flow(key) if flows.is_list(every) else flows.select(every, key)
        return Scope(path, {"each": collection({"key": Flow(key), "value": value})})

    def _repetition(self, path: ModulePath, block: Block, argument: str) -> Flow:
        expression = block.attributes[argument].expression
        return self._once(
            (path, argument, block.type, block.labels), lambda: self.evaluate(expression, Scope(path))
        )

    def _local(self, path: ModulePath, name: str) -> Flow:
        module = self.source.module(module_key(path))
        attribute = module.locals.get(name) if module else None
        return self.evaluate(attribute.expression, Scope(path)) if attribute else UNREAD

    def _variable(self, path: ModulePath, name: str) -> Flow:
        declared = self.block(path, "variable", name)
        settings = declared.attributes if declared else {}
        flow = self._input(path, name)
        refuses_null = "nullable" in settings and settings["nullable"].literal is False
        if flow is None or (flow.value is None and refuses_null):
            default = settings.get("default")
            flow = self.evaluate(default.expression, Scope(path)) if default else UNREAD
        return self._as_declared(flow, declared)

    def _as_declared(self, flow: Flow, block: Block | None) -> Flow:
        constraint = block.attributes.get("type") if block else None
        return self.converter.convert(flow, constraint.expression) if constraint else flow

    def root_value(self, name: str, planned: Value) -> Flow:
        """A variable of the root module, whose value the plan holds."""
        return Flow(planned)

    def _input(self, path: ModulePath, name: str) -> Flow | None:
        if not path:  # An ephemeral variable is left out of the plan, but it is never unknown.
            if name not in self._variables:
                return Flow()
            return self.root_value(name, self._variables[name])
        call = self.block(path[:-1], "module", path[-1][0])
        if call is None:
            return UNREAD
        if name not in call.attributes:
            return None
        return self.evaluate(
            call.attributes[name].expression, self.instance_scope(path[:-1], call, path[-1][1])
        )

    def _module_reference(self, path: ModulePath, name: str, keys: list[Flow]) -> tuple[Flow, int]:
        """One output is followed alone where possible: two modules may each feed the other."""
        call = self.block(path, "module", name)
        if call is None:
            return UNREAD, 1
        used = 3 if _repeats(call) else 2
        steps = [flows.as_key(key) for key in keys[1:used]]
        if len(steps) == used - 1 and None not in steps:
            if not _repeats(call):
                return self._output((*path, (name, None)), str(steps[0])), used
            return self._instance_output(path, call, str(steps[0]), str(steps[1])), used
        return self._once((path, "module", name), lambda: self._whole_module(path, name, call)), 1

    def _instance_output(self, path: ModulePath, call: Block, written: str, output: str) -> Flow:
        name = call.labels[0]
        key = int(written) if "count" in call.attributes and re.fullmatch("[0-9]{1,9}", written) else written
        if self.instances.has_module(path, name, key):
            return self._output((*path, (name, key)), output)
        declared = self._declared_keys(path, call)
        if declared is not None and key not in declared:
            return ABSENT
        flow = self._output((*path, (name, key)), output)
        self.may_fail |= declared is None
        return flow

    def _declared_keys(self, path: ModulePath, call: Block) -> Sequence[Step] | None:
        """The plan lists only those instances of a module that hold a resource."""
        if "for_each" not in call.attributes:
            count = self._repetition(path, call, "count").value
            return range(count) if type(count) is int and count <= _MAX_INSTANCES else None
        every = self._repetition(path, call, "for_each")
        found = flows.members(every) if self.affords(every) else None
        if found is None or not flows.is_list(every):
            return None if found is None else list(found)
        keys = [member.value for member in found.values() if isinstance(member.value, str)]
        return keys if len(keys) == len(found) else None

    def _output(self, path: ModulePath, name: str) -> Flow:
        block = self.block(path, "output", name)
        if block is None or "value" not in block.attributes:
            return UNREAD
        value = block.attributes["value"].expression
        return self._once(
            (path, "output", name), lambda: self._as_declared(self.evaluate(value, Scope(path)), block)
        )

    def _whole_module(self, path: ModulePath, name: str, call: Block) -> Flow:
        module = self.source.module(module_key((*path, (name, None))))
        keys: Sequence[Step | None] = [None]
        if _repeats(call):
            keys = self._declared_keys(path, call) or self.instances.module_keys(path, name)
        if module is None or not keys or not self.budget.affords(len(keys)):
            return UNREAD
        outputs = [names[-1] for names in module.blocks if names[0] == "output"]
        return _repeated(
            {key: collection({o: self._output((*path, (name, key)), o) for o in outputs}) for key in keys}
        )

    def _resource(self, key: BlockKey) -> Flow:
        if found := self.instances.of(key):
            return _repeated({index: self.instances.flow(instance) for index, instance in found.items()})
        block = self.block(key[0], *key[1])
        return collection([]) if block and _repeats(block) else UNREAD


def _repeats(block: Block) -> bool:
    return "count" in block.attributes or "for_each" in block.attributes


def _repeated(instances: dict[Step | None, Flow]) -> Flow:
    if None in instances:
        return instances[None]
    if all(index in instances for index in range(len(instances))):
        return collection([instances[index] for index in range(len(instances))])
    return collection({str(key): flow for key, flow in instances.items()})
