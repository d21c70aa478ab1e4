"""What names refer to in one revision. Unlike the tracer, it takes no value from the plan."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import partial

from tfwatch.plans.addresses import ModulePath, module_key
from tfwatch.plans.blocks import Block
from tfwatch.plans.history import Lacking
from tfwatch.plans.model import Plan
from tfwatch.plans.revisions.asked import OUTSIDE, Asked, Input, Opaque
from tfwatch.plans.revisions.moves import Instance, Moves
from tfwatch.plans.revisions.naming import NamingResolver, named
from tfwatch.plans.revisions.revision import DIRECTORY, FILE, VARIABLE, Part, Revision
from tfwatch.plans.revisions.unit import NamingUnitReader, UnitRevision
from tfwatch.plans.snapshot import DOWNLOADS, is_local
from tfwatch.plans.source import ResourceBlock
from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.budget import ValueBudget
from tfwatch.plans.tracing.evaluation import Scope
from tfwatch.plans.tracing.flows import Flow
from tfwatch.plans.tracing.instances import Instances
from tfwatch.plans.values import overlap

_RESERVE = 200_000


class Budget(ValueBudget):
    """History is worth less waiting for than a verdict is."""

    def __init__(self) -> None:
        super().__init__()
        self._reserve = _RESERVE


@dataclass(frozen=True)
class Given:
    """What is the same for every revision."""

    plan: Plan
    instances: Instances
    budget: Budget
    is_fixed: Callable[[str, str], bool]  # Whether a module's source and version always give the same code.
    variables: Mapping[str, Flow] = field(default_factory=dict)  # Those that come from outside.


class RevisionResolver(NamingResolver):
    def __init__(self, revision: Revision, moves: Moves, given: Given) -> None:
        super().__init__(revision, given.plan, given.budget)
        self.instances = given.instances
        self.revision, self.moves, self.given = revision, moves, given
        self.reads: set[Part] = set()  # What the answer that is being worked out rests on.
        self._reads_of: dict[Hashable, set[Part]] = {}
        self._unit = revision if isinstance(revision, UnitRevision) and revision.is_a_unit else None
        self._unit_reader = self._unit and NamingUnitReader(self._unit.unit_files, given.budget)

    def root_version(self) -> list[Asked]:
        """Under Terragrunt, what chooses code of which only today's is known."""
        if not isinstance(self.revision, UnitRevision):
            return []
        versions = list(self.revision.versions(self.given.is_fixed))
        self.reads |= self.revision.unit_files.reads
        return versions

    def assigned(self, name: str) -> Flow | None:
        """What a var file gives a variable of the root module, or else Terragrunt's `inputs`."""
        self.reads.add((VARIABLE, name))
        if attribute := self.revision.variables.get(name):
            return self.evaluate(attribute.expression, Scope(()))
        if not (self._unit and self._unit_reader):
            return None
        inputs = self._unit_reader.inputs
        self.reads |= self._unit.unit_files.reads
        if name in (listed := flows.certain_members(inputs)):
            return listed[name]
        # It may be among those that cannot be listed, or be left at its default.
        return None if flows.size(inputs) is not None else named("var", name, reads=OUTSIDE)

    def versions(self, path: ModulePath) -> list[Asked]:
        """The source and version of each call that leads into a module from outside the repository."""
        found: list[Asked] = []
        is_in_a_download = self._unit and self._unit.is_downloaded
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
            elif fetched and not (fetched.directory.startswith(DOWNLOADS) or is_in_a_download):
                found.append(Opaque(source, reads=OUTSIDE))  # A submodule, for one.
        return found

    def repetition(self, path: ModulePath, block: Block, name: str) -> Flow:
        """A block's `count` or `for_each`."""
        return self.settle(partial(self._repetition, path, block, name))

    def block(self, path: ModulePath, *names: str) -> Block | None:
        self.reads.add((module_key(path), *(names[:2] if names[0] == "provider" else names)))
        return super().block(path, *names)

    def reference(self, name: str, keys: list[Flow], scope: Scope) -> tuple[Flow, int]:
        found, _ = self._with_operands(partial(self._reference, name, keys, scope))
        return found

    def _reference(self, name: str, keys: list[Flow], scope: Scope) -> tuple[Flow, int]:
        first = str(keys[0].value) if keys else ""
        match name:
            case "local" if flow := self._entry(scope.module, keys):
                return flow, 2
            case "local":
                self.reads.add((module_key(scope.module), name, first))
            case "var" | "module":
                pass
            case "path" if first != "cwd":
                self.reads.add((DIRECTORY, module_key(scope.module)))
            case "terraform" | "tofu":
                return named("terraform"), 0
            case "path" | "data" | "ephemeral":
                return named(name, reads=OUTSIDE), 0
            case _:
                return self._attribute(name, keys, scope)
        return super().reference(name, keys, scope)

    def _entry(self, path: ModulePath, keys: list[Flow]) -> Flow | None:
        """One entry of a local map. Some are edited in every commit, and most of their readers not at all."""
        declared = self.revision.declared.get(module_key(path))
        if declared is None or len(keys) < 2:
            return None
        name, key = str(keys[0].value), keys[1].value
        if not isinstance(key, str) or not (expression := declared.entries(name).get(key)):
            return None
        self.reads.add((module_key(path), "local", name, key))
        return self._once((path, "local", name, key), partial(self.evaluate, expression, Scope(path)))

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
        ignored = ResourceBlock(block, self.revision.declared[module_key(path)].module, 1).ignore_changes
        if attribute in block.attributes and not any(overlap((attribute,), each) for each in ignored):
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
        if flow := self.assigned(name):
            return flow
        declared = self.block((), "variable", name)
        return None if declared and "default" in declared.attributes else named("var", name, reads=OUTSIDE)

    def _output(self, path: ModulePath, name: str) -> Flow:
        flow = super()._output(path, name)
        versions = self.versions(path)[-1:]
        return named(self.asked(flow), *versions) if versions else flow
