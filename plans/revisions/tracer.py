"""Ask one revision about a resource instance."""

from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from tfwatch.plans.addresses import ModulePath, module_key, module_path
from tfwatch.plans.blocks import Block
from tfwatch.plans.expressions import Expression
from tfwatch.plans.model import Change
from tfwatch.plans.revisions.asked import UNREADABLE, Asked, Opaque, digest, narrow
from tfwatch.plans.revisions.moves import Instance, Moves
from tfwatch.plans.revisions.resolver import Given, RevisionResolver
from tfwatch.plans.revisions.revision import LAYOUT, Part, Revision
from tfwatch.plans.source import ResourceBlock
from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.evaluation import Scope
from tfwatch.plans.tracing.tracer import Tracer
from tfwatch.plans.values import MERGED, Step, ValuePath, overlap


class Reply(NamedTuple):
    exists: bool
    asked: Asked
    versions: list[Asked]  # Of the modules that it is in.
    reads: set[Part]  # Another revision gives the same answer if it has the same of these.

    def may_exist(self, today: "Reply") -> bool:
        """Of a downloaded module only today's code is known, so another version may have made anything."""
        return self.exists or (bool(self.versions) and digest(self.versions) != digest(today.versions))


class _Found(NamedTuple):
    change: Change  # Under the address that it has in this revision.
    resource: ResourceBlock | None  # None in a module whose source is not at hand.
    conditions: list[Asked]  # What else decides whether it exists, and does not fold.


class RevisionTracer(Tracer):
    """Each may raise `ExhaustedError`."""

    def __init__(self, revision: Revision, moves: Moves, given: Given) -> None:
        super().__init__(None, given.plan)
        self.source = revision
        self._resolver: RevisionResolver = RevisionResolver(revision, moves, given)

    def value(self, change: Change, path: ValuePath) -> Reply:
        """The empty path stands for the resource as a whole."""
        return self._answer(change, lambda found: self._part(found, path) if path else self._whole(found))

    def arguments(self, change: Change, names: Container[str]) -> Reply:
        """Those of these that it sets, by name. One whose changes are ignored asks for nothing definite."""

        def every(found: _Found) -> Asked:
            if found.resource is None:
                return Opaque(reads=UNREADABLE)
            return {
                name: Opaque() if _is_ignored(found.resource, (name,)) else self._asked(found, expression)
                for name, expression in found.resource.arguments.items()
                if name in names
            }

        return self._answer(change, every)

    def variable(self, name: str) -> Asked:
        """Of the root module, converted to its declared type."""
        resolver = self._resolver
        flow = resolver.settle(lambda: resolver.reference("var", [flows.Flow(name)], Scope(()))[0])
        return resolver.asked(flow)

    def written_variable(self, name: str) -> Asked:
        resolver = self._resolver
        if assigned := resolver.assigned(name):
            return resolver.asked(assigned)
        declared = resolver.block((), "variable", name)
        default = declared and declared.attributes.get("default")
        return resolver.asked(resolver.evaluate(default.expression, Scope(()))) if default else None

    def _answer(self, change: Change, ask: Callable[[_Found], Asked]) -> Reply:
        resolver = self._resolver
        resolver.reads = {LAYOUT}
        found = next(self._find(change), None)
        path = module_path((found.change if found else change).module_address)
        versions = [*resolver.root_version(), *resolver.versions(path)]
        return Reply(found is not None, ask(found) if found else None, versions, resolver.reads)

    def _find(self, change: Change) -> Iterator[_Found]:
        for instance in self._resolver.moves.earlier(Instance.planned(change)):
            conditions: list[Asked] = []
            for depth, (name, key) in enumerate(instance.module):
                parent = instance.module[:depth]
                if not self._makes(parent, self._resolver.block(parent, "module", name), key, conditions):
                    break
                if self.source.module(module_key(instance.module[: depth + 1])) is None:
                    yield _Found(instance.of(change), None, conditions)
            else:
                block = self._resolver.block(instance.module, "resource", instance.type, instance.name)
                if block and instance.key in (None, 0):  # The engine makes this move unasked.
                    instance = instance._replace(key=0 if "count" in block.attributes else None)
                if self._makes(instance.module, block, instance.key, conditions):
                    moved = instance.of(change)
                    yield _Found(moved, self.source.resource(moved), conditions)

    def _makes(self, path: ModulePath, block: Block | None, key: Step | None, unsure: list[Asked]) -> bool:
        """Whether a block may have an instance with this key. What leaves that open is added to `unsure`."""
        if block is None:
            return False
        repeats = next((name for name in ("count", "for_each") if name in block.attributes), None)
        if repeats != {int: "count", str: "for_each"}.get(type(key)):
            return False
        if repeats is None:
            return True
        every = self._resolver.repetition(path, block, repeats)
        if isinstance(key, int) and str(every.value).isdecimal():
            return key < int(str(every.value))
        if isinstance(key, str) and flows.size(every) is not None:
            if not flows.is_list(every):
                return not flows.select(every, key).absent
            return any(member.value == key for member in (flows.members(every) or {}).values())
        unsure.append(self._resolver.asked(every))
        return True

    def _whole(self, found: _Found) -> Asked:
        replaced = found.resource and found.change.action == "replace"
        triggers = found.resource.lifecycle("replace_triggered_by") if found.resource and replaced else None
        return [found.conditions, self._asked(found, triggers.expression) if triggers else None]

    def _part(self, found: _Found, path: ValuePath) -> Asked:
        if found.resource is None:
            return Opaque(reads=UNREADABLE)
        name = str(path[0])
        own, defaults = (
            MERGED[name] if name in MERGED and name not in found.resource.arguments else (name, ())
        )
        expression = found.resource.arguments.get(own)
        asked = self._asked(found, expression) if expression else None
        if defaults:
            setting = self._provider_setting(found.change, found.resource.block, defaults)
            asked = _merged(self._resolver.asked(setting), asked)
        asked = narrow(asked, path[1:])
        return Opaque("ignored", asked) if _is_ignored(found.resource, (own, *path[1:])) else asked

    def _asked(self, found: _Found, expression: Expression) -> Asked:
        assert found.resource
        return self._resolver.asked(self._evaluate(found.change, found.resource.block, expression))


def _is_ignored(resource: ResourceBlock, path: ValuePath) -> bool:
    return any(overlap(path, ignored) for ignored in resource.ignore_changes)


def _merged(defaults: Asked, own: Asked) -> Asked:
    one, other = defaults or {}, own or {}
    return one | other if isinstance(one, dict) and isinstance(other, dict) else Opaque(one, other)
