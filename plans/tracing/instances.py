"""A plan's resource instances, found the way that source refers to them."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import TypeAlias

from tfwatch.plans.addresses import ModulePath, module_path, without_keys
from tfwatch.plans.model import Change, Plan, StateResource
from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.flows import Flow, Kind, Origin
from tfwatch.plans.values import Step, decode

# A module instance, and a block in it: ("resource" or "data", type, name).
BlockKey: TypeAlias = tuple[ModulePath, tuple[str, ...]]


def block_key(change: Change) -> BlockKey:
    return module_path(change.module_address), (
        "data" if change.mode == "data" else "resource",
        change.type,
        change.name,
    )


class Instances:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def of(self, key: BlockKey) -> Mapping[Step | None, Change | StateResource]:
        """The instances of a block that will exist after the apply, by instance key."""
        return self._by_block.get(key, {})

    def module_keys(self, parent: ModulePath, name: str) -> list[Step | None]:
        return list(self._module_keys.get((parent, name), ()))

    def has_module(self, parent: ModulePath, name: str, key: Step) -> bool:
        return key in self._module_keys.get((parent, name), ())

    def changing_in(self, module: ModulePath, names: tuple[str, ...]) -> list[Change]:
        """What is changed or read in a block, or anywhere below a call if `names` is ("module", NAME)."""
        return self._changing.get((module, names), [])

    @staticmethod
    def flow(instance: Change | StateResource) -> Flow:
        if isinstance(instance, StateResource):
            return flows.resource(
                Origin(Kind.LOOKUP, instance.address, changing=False), decode(instance.values), None
            )
        origin = Origin(Kind.RESOURCE, instance.address, changing=instance.action != "no-op")
        return flows.resource(origin, instance.after, instance.unknown)

    @cached_property
    def _by_block(self) -> Mapping[BlockKey, dict[Step | None, Change | StateResource]]:
        found: dict[BlockKey, dict[Step | None, Change | StateResource]] = defaultdict(dict)
        for address, stored in self._plan.state.items():
            if stored.mode == "data":  # One that was read while planning is only in the state.
                names = without_keys(address).split(".")[-2:]
                found[module_path(address), ("data", *names)][stored.index] = stored
        for change in self._plan.resources:
            if not change.deposed and change.action not in ("delete", "forget"):
                found[block_key(change)][change.index] = change
        return found

    @cached_property
    def _module_keys(self) -> Mapping[tuple[ModulePath, str], dict[Step | None, None]]:
        found: dict[tuple[ModulePath, str], dict[Step | None, None]] = defaultdict(dict)
        for module, _ in self._by_block:
            for depth, (name, key) in enumerate(module):
                found[module[:depth], name][key] = None
        return found

    @cached_property
    def _changing(self) -> Mapping[BlockKey, list[Change]]:
        found = defaultdict(list)
        for change in self._plan.resources:
            if change.action != "no-op" and not change.deposed:
                module, names = block_key(change)
                found[module, names].append(change)
                for depth, (name, _) in enumerate(module):
                    found[module[:depth], ("module", name)].append(change)
        return found
