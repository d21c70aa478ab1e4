"""Follow an address through `moved` blocks, also those that have since been deleted."""

import json
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from tfwatch.plans.addresses import ModulePath, module_key, module_path
from tfwatch.plans.model import Change
from tfwatch.plans.revisions.declarations import Declarations
from tfwatch.plans.values import Step


class Instance(NamedTuple):
    module: ModulePath
    type: str
    name: str
    key: Step | None

    @property
    def address(self) -> str:
        return f"{_prefix(self.module)}{self.type}.{self.name}{_key(self.key)}"

    def of(self, change: Change) -> Change:
        """The same change, at this address."""
        if self == Instance.planned(change):
            return change
        module = _prefix(self.module).removesuffix(".")
        return replace(
            change,
            address=self.address,
            module_address=module,
            type=self.type,
            name=self.name,
            index=self.key,
        )

    @classmethod
    def planned(cls, change: Change) -> "Instance":
        return cls(module_path(change.module_address), change.type, change.name, change.index)

    @classmethod
    def at(cls, address: str) -> "Instance":
        module = module_path(address)
        kind, _, rest = address.removeprefix(_prefix(module)).partition(".")
        name, key = (*module_path(f"module.{rest}"), (rest, None))[0]  # A call is keyed as a resource is.
        return cls(module, kind, name, key)


class Moves:
    """What the `moved` blocks of a revision and of all later ones say."""

    def __init__(self, declared: Mapping[str, Declarations], later: "Moves | None" = None) -> None:
        own = {key: each.moves for key, each in declared.items() if each.moves}
        self._own = own
        self._all: dict[str, dict[tuple[str, str], None]] = dict(later._all) if later else {}
        for key, moves in own.items():
            if not later or moves != later._own.get(key):
                self._all[key] = self._all.get(key, {}) | dict.fromkeys(filter(all, moves))

    def earlier(self, instance: Instance) -> Iterator[Instance]:
        """The instance, then what it was called before, latest first."""
        return self._follow(instance, backwards=True)

    def latest(self, instance: Instance) -> Instance:
        *_, last = self._follow(instance, backwards=False)
        return last

    def _follow(self, instance: Instance, *, backwards: bool) -> Iterator[Instance]:
        found = [instance]
        for each in found:
            yield each
            if self._all and len(found) < 50:
                found += (moved for moved in self._step(each, backwards) if moved not in found)

    def _step(self, instance: Instance, backwards: bool) -> Iterator[Instance]:
        address = instance.address
        for depth in range(len(instance.module) + 1):
            prefix = _prefix(instance.module[:depth])
            for move in self._all.get(module_key(instance.module[:depth]), ()):
                start, end = move[::-1] if backwards else move
                if not address.startswith(prefix + start):
                    continue
                rest = address.removeprefix(prefix + start)
                # Without a key on either side, a move takes every instance along.
                keeps_key = rest.startswith("[") and not end.endswith("]")
                if not rest or rest.startswith(".") or keeps_key:
                    yield Instance.at(prefix + end + rest)


def _prefix(module: ModulePath) -> str:
    return "".join(f"module.{name}{_key(key)}." for name, key in module)


def _key(key: Step | None) -> str:
    return "" if key is None else f"[{json.dumps(key, ensure_ascii=False)}]"
