"""Ask where the values of a planned resource come from."""

from collections.abc import Callable, Iterator
from functools import partial

from tfwatch.plans import expressions as ast
from tfwatch.plans.addresses import ModulePath, module_path
from tfwatch.plans.blocks import Block
from tfwatch.plans.expressions import Expression
from tfwatch.plans.model import Change, Plan
from tfwatch.plans.snapshot import Snapshot
from tfwatch.plans.source import ResourceBlock, Source, arguments
from tfwatch.plans.terragrunt.inputs import UnderTerragrunt, UnitInputs
from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.budget import ExhaustedError, QuickBudget, ValueBudget
from tfwatch.plans.tracing.evaluation import Scope
from tfwatch.plans.tracing.flows import ABSENT, MAX_ORIGINS, UNREAD, Flow, Kind, Origin
from tfwatch.plans.tracing.references import Resolver
from tfwatch.plans.values import MERGED, ValuePath, marks


class Tracer:
    """Answers for one plan. Where the source is missing, the answer is `UNREAD`."""

    def __init__(self, snapshot: Snapshot | None, plan: Plan) -> None:
        self.source = Source(snapshot, tofu_files=plan.tofu_files)
        self._quick_budget, self._value_budget = QuickBudget(), ValueBudget(len(plan.resources))
        unit = self.source.snapshot.unit
        self.inputs = UnitInputs(unit) if unit else None
        resolver = partial(UnderTerragrunt, self.inputs) if self.inputs else Resolver
        self._resolver: Resolver = resolver(self.source, plan, self._quick_budget)
        self._thorough = resolver(self.source, plan, self._value_budget)
        self._exhausted: set[str] = set()
        self._arguments: dict[tuple[str, str], Flow] = {}

    def trace(self, change: Change, path: ValuePath) -> Flow:
        """The value that the source gives to a path, `absent` if it is left to the provider."""
        if (resource := self.source.resource(change)) is None:
            return UNREAD
        name = str(path[0])
        if name not in resource.arguments and name not in MERGED:
            return ABSENT
        if (key := (change.address, name)) not in self._arguments:
            self._arguments[key] = self._argument(change, resource, name)
        return flows.narrow(self._arguments[key], path[1:])

    def exhausted(self, change: Change) -> bool:
        """Whether the budget ran out for any of its values that were traced so far."""
        return change.address in self._exhausted

    def triggers(self, change: Change) -> Flow:
        """What `replace_triggered_by` names."""
        resource = self.source.resource(change)
        attribute = resource.lifecycle("replace_triggered_by") if resource else None
        return (
            self._evaluate(change, resource.block, attribute.expression) if resource and attribute else UNREAD
        )

    def waits_for(self, change: Change) -> Flow:
        """What holds back a data source: an unknown argument, or any change to what it depends on."""
        resource = self.source.resource(change)
        if resource is None:
            return UNREAD
        path = module_path(change.module_address)
        given = flows.blend([self.trace(change, (name,)) for name in resource.arguments])
        found = [Flow(inner=tuple(each for each in given.inner if each.unknown or each.kind is Kind.UNREAD))]
        if resource.block.nested("lifecycle"):  # With a condition to check, indirect dependencies count too.
            found.append(_behind(given))
        found += self._depends_on(change, path, resource.block)
        # Newer engines count any resource that the block names, though not one behind a local or a variable.
        for expression in arguments(resource.block).values() if change.has_masks else ():
            named = {
                steps[:2]: None for steps in ast.references(expression) if steps[0] not in ("data", "module")
            }
            for steps in named:
                found += (flow.through((resource.block.line,)) for flow in self._changing(path, steps))
        for depth, (name, _) in enumerate(path):
            if call := self._resolver.block(path[:depth], "module", name):
                found += self._depends_on(change, path[:depth], call)
        return flows.blend(found)

    def _depends_on(self, change: Change, path: ModulePath, block: Block) -> Iterator[Flow]:
        if not (attribute := block.attributes.get("depends_on")):
            return
        for steps in map(ast.static_path, ast.elements(attribute.expression)):
            found = list(self._changing(path, steps))
            if steps[:1] == ("module",) and (call := self._resolver.block(path, *map(str, steps[:2]))):
                found += self._feeding(change, path, call)
                if steps[2:]:  # For one output or instance, engines differ in how much of the module counts.
                    found = [flows.maybe(found)]
            yield from (flow.through((attribute.line,)) for flow in found)

    def _changing(self, path: ModulePath, reference: ValuePath) -> Iterator[Flow]:
        """Every change in the block, or below the module call, that a reference leads into."""
        steps = tuple(map(str, reference))
        names = steps[:3] if steps[:1] == ("data",) else steps[:2]
        names = names if steps[:1] in (("data",), ("module",)) else ("resource", *names)
        for change in self._resolver.instances.changing_in(path, names)[: MAX_ORIGINS + 1]:
            yield Flow(inner=(Origin(Kind.RESOURCE, change.address),))

    def _feeding(self, change: Change, path: ModulePath, call: Block) -> Iterator[Flow]:
        """To depend on a module is also to depend on the resources behind its inputs."""
        for attribute in call.attributes.values():
            yield _behind(self._follow(change, attribute.expression, lambda _: Scope(path)))

    def _argument(self, change: Change, resource: ResourceBlock, name: str) -> Flow:
        if name in resource.arguments:
            unknown = marks(change.unknown, (name,))
            return self._evaluate(change, resource.block, resource.arguments[name], unknown=unknown)
        return self._provider_setting(change, resource.block, MERGED[name][1])

    def _evaluate(
        self, change: Change, block: Block, expression: Expression, *, unknown: bool = False
    ) -> Flow:
        path = module_path(change.module_address)
        return self._follow(
            change,
            expression,
            lambda resolver: resolver.instance_scope(path, block, change.index),
            unknown=unknown,
        )

    def _follow(
        self,
        change: Change,
        expression: Expression,
        scope: Callable[[Resolver], Scope],
        *,
        unknown: bool = False,
    ) -> Flow:
        """A quick look finds all that may reach a value. Only what changes is worth a closer one."""

        def look(resolver: Resolver) -> Flow:
            return resolver.settle(lambda: resolver.evaluate(expression, scope(resolver)))

        quick = look(self._resolver)
        changing = any(origin.changing and origin.kind is not Kind.NULL for origin in quick.inner)
        if not (self._quick_budget.refused and (changing or unknown)):
            return quick
        self._value_budget.renew()
        try:
            return look(self._thorough)
        except ExhaustedError:
            self._exhausted.add(change.address)
            return quick

    def _provider_setting(self, change: Change, block: Block, setting: tuple[str, ...]) -> Flow:
        chosen = block.attributes.get("provider")
        name = ast.static_path(chosen.expression) if chosen else (change.type.partition("_")[0],)
        path = module_path(change.module_address)
        while not (provider := self._resolver.block(path, "provider", *map(str, name))):
            if not path:
                return ABSENT
            name = _passed_as(self._resolver.block(path[:-1], "module", path[-1][0]), name)
            path = path[:-1]
        if (expression := arguments(provider).get(setting[0])) is None:
            return ABSENT
        return flows.narrow(self._follow(change, expression, lambda _: Scope(path)), setting[1:])


def _behind(flow: Flow) -> Flow:
    """The changing resources that a value depends on, whichever of their attributes it reads."""
    changing = (origin for origin in flow.inner if origin.kind is Kind.RESOURCE and origin.changing)
    return Flow(inner=tuple(Origin(Kind.RESOURCE, origin.name) for origin in changing))


def _passed_as(call: Block | None, name: ValuePath) -> ValuePath:
    """The caller's name for a provider configuration."""
    passed = call.attributes.get("providers") if call else None
    mapping = ast.bare(passed.expression) if passed else None
    entries = mapping.entries if isinstance(mapping, ast.Object) else ()
    return next((ast.static_path(outer) for inner, outer in entries if ast.static_path(inner) == name), name)
