"""Compare a resource's two sides value by value. A secret is left out here, before anything can print it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tfwatch.diagnosis.comparison import document, encoded, same, without_noise
from tfwatch.diagnosis.members import NAMES, Pair, pair_members
from tfwatch.diagnosis.secrets import named_like_a_secret
from tfwatch.plans.model import Change
from tfwatch.plans.values import Step, Value, ValuePath, child, marks
from tfwatch.watch.diff.secrecy import Secrecy, flag_values, names_a_secret
from tfwatch.watch.diff.views import Action, Shape, ValueDiff

HIDDEN_KEY = "(sensitive key)"
# Shown though they have not changed, since they say which object or rule this is.
IDENTIFYING = {"id", *NAMES, "from_port", "to_port", "protocol"}


@dataclass(frozen=True)
class Sides:
    before: Value
    after: Value
    unknown: Value = None
    masks: tuple[Value, ...] = ()  # Each holds for both sides.
    path: ValuePath = ()

    def attribute(self, key: str) -> "Sides":
        before, after, unknown = (child(part, key) for part in (self.before, self.after, self.unknown))
        return Sides(before, after, unknown, self._masks_at([key]), (*self.path, key))

    def member(self, pair: Pair) -> "Sides":
        indexes = [index for index in pair if index is not None]
        before = None if pair.before is None else child(self.before, pair.before)
        after, unknown = (
            None if pair.after is None else child(of, pair.after) for of in (self.after, self.unknown)
        )
        return Sides(before, after, unknown, self._masks_at(indexes), (*self.path, indexes[-1]))

    def also_masked(self, *masks: Value) -> "Sides":
        return replace(self, masks=_distinct([*self.masks, *masks]))

    @property
    def present(self) -> list[Value]:
        return [side for side in (self.before, self.after) if side is not None]

    @property
    def action(self) -> Action:
        if encoded(self.before) == encoded(self.after) and not marks(self.unknown):
            return "none"
        if self.before is None:
            return "add"
        return "remove" if self.after is None and not marks(self.unknown) else "update"

    def _masks_at(self, steps: Sequence[Step]) -> tuple[Value, ...]:
        return _distinct(child(mask, step) for mask in self.masks for step in steps)


class Comparer:
    def __init__(self, change: Change, secrecy: Secrecy, *, is_drift: bool) -> None:
        self._change, self._secrecy, self._is_drift = change, secrecy, is_drift

    def compare(self, masks: Iterable[Value]) -> ValueDiff:
        change = self._change
        sides = Sides(change.before, change.after, change.unknown).also_masked(*masks)
        if True in sides.masks:
            keys = (key for side in sides.present if isinstance(side, dict) for key in side)
            sides = sides.also_masked(dict.fromkeys(keys, True))
        return self._object(sides)

    def _value(self, sides: Sides) -> ValueDiff:
        present = sides.present
        if True in sides.masks or self._is_named_secret(sides):
            return self._leaf(sides, sensitive=True)
        if sides.unknown is not True and present:
            if all(isinstance(side, dict) for side in present):
                return self._object(sides)
            if all(isinstance(side, list) for side in present):
                return self._list(sides)
            if documents := self._documents(sides):
                return self._branch(sides, "json", [self._value(documents)], 0)
        return self._leaf(sides, sensitive=bool(sides.masks) or self._holds_a_secret(sides))

    def _leaf(self, sides: Sides, *, sensitive: bool) -> ValueDiff:
        depth = len(sides.path)
        return ValueDiff(
            action=sides.action,
            before=None if sensitive else sides.before,
            after=None if sensitive else sides.after,
            sensitive=sensitive and bool(sides.present),
            unknown=sides.unknown is True,
            forces_replacement=any(path[:depth] == sides.path for path in self._change.replace_paths),
        )

    def _object(self, sides: Sides) -> ValueDiff:
        if sides.path and any(map(names_a_secret, sides.present)):
            sides = sides.also_masked({"value": True, "Value": True})
        in_block = not sides.path or isinstance(sides.path[-1], int)
        keys = {key for part in (*sides.present, sides.unknown) if isinstance(part, dict) for key in part}
        members, unchanged = [], 0
        for key in sorted(keys):
            inner = sides.attribute(key)
            is_blank = all(without_noise(side) is None for side in inner.present) and not marks(inner.unknown)
            if is_blank and (inner.action == "none" or (in_block and sides.action != "update")):
                continue
            if not self._differs(inner) and (key not in IDENTIFYING or is_blank):
                unchanged += 1
            elif self._secrecy.hides_key(key, in_block=in_block):
                members.append(self._leaf(inner, sensitive=True).model_copy(update={"key": HIDDEN_KEY}))
            else:
                members.append(self._value(inner).model_copy(update={"key": key}))
        return self._branch(sides, "object", members, unchanged)

    def _list(self, sides: Sides) -> ValueDiff:
        before, after = (side if isinstance(side, list) else [] for side in (sides.before, sides.after))
        sides = sides.also_masked(flag_values(before), flag_values(after))
        pairs = pair_members(before, after, sides.unknown)
        changed = [inner for inner in map(sides.member, pairs) if self._differs(inner)]
        # Beside a real change, a provider's swapping of null and empty is only noise.
        changed = [
            each for each in changed if marks(each.unknown) or not same(each.before, each.after)
        ] or changed
        # The member that a secret replaces was most likely the secret before it.
        found = _distinct(self._secrecy.mask(side) for inner in changed for side in inner.present)
        spreading = _distinct([*found, *(mask for inner in changed for mask in inner.masks)])
        members = [
            self._value(inner if inner.action == "update" else inner.also_masked(*spreading))
            for inner in changed
        ]
        kept = [pair.before for pair in pairs if pair.before is not None and pair.after is not None]
        branch = self._branch(sides, "list", members, len(pairs) - len(changed))
        return branch.model_copy(update={"reordered": kept != sorted(kept)})

    def _branch(self, sides: Sides, shape: Shape, members: list[ValueDiff], unchanged: int) -> ValueDiff:
        forces = sides.path in self._change.replace_paths
        return ValueDiff(
            action=sides.action, shape=shape, members=members, unchanged=unchanged, forces_replacement=forces
        )

    def _documents(self, sides: Sides) -> Sides | None:
        """What two JSON strings hold. If that is the same, it is their text that must be seen."""
        before, after = (document(s) if isinstance(s, str) else None for s in (sides.before, sides.after))
        documents = Sides(before, after, path=(*sides.path, "json"))
        are_json = len(documents.present) == len(sides.present) and documents.action != "none"
        is_public = not sides.masks and not self._secrecy.quotes_a_secret(sides.present)
        return documents if are_json and is_public else None

    def _differs(self, sides: Sides) -> bool:
        """A refresh swaps null and empty freely, but in a plan that may be the whole of a phantom."""
        return not same(sides.before, sides.after) if self._is_drift else sides.action != "none"

    def _is_named_secret(self, sides: Sides) -> bool:
        are_switches = all(isinstance(side, bool) for side in sides.present)
        return not are_switches and named_like_a_secret(self._change, sides.path)

    def _holds_a_secret(self, sides: Sides) -> bool:
        """A collection gets here when the other side is unknown, or of another type."""
        for side in sides.present:
            parsed = document(side) if isinstance(side, str) else side
            is_collection = isinstance(parsed, dict | list)
            if is_collection and _is_partly_hidden(self._value(Sides(parsed, None, path=sides.path))):
                return True
        return any(self._secrecy.hides(side) for side in sides.present if not isinstance(side, dict | list))


def _is_partly_hidden(value: ValueDiff) -> bool:
    return value.sensitive or value.key == HIDDEN_KEY or any(map(_is_partly_hidden, value.members))


def _distinct(masks: Iterable[Value]) -> tuple[Value, ...]:
    """Those that mark anything, once each."""
    return tuple({encoded(mask): mask for mask in masks if marks(mask)}.values())
