"""A diff in the engine's own notation."""

import difflib
import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfwatch.config.text import printable
from tfwatch.plans.addresses import with_deposed
from tfwatch.watch import phrases
from tfwatch.watch.diff.views import Diff, ResourceDiff, ValueDiff

SIGNS = {"add": "+", "remove": "-", "update": "~", "none": " "}
BRACKETS = {"object": ("{", "}"), "list": ("[", "]"), "json": ("jsonencode(", ")")}
PLANNED = {
    "create": ("+", "will be created"),
    "update": ("~", "will be updated in place"),
    "replace": ("-/+", "must be replaced"),
    "delete": ("-", "will be destroyed"),
    "read": ("<=", "will be read during the apply"),
    "forget": (".", "will be forgotten, and not destroyed"),
    "no-op": (" ", "stays as it is"),
}
DRIFTED = {"update": ("~", "has changed"), "delete": ("-", "has been deleted")}
TINTS = {"+": "clean", "-": "failed", "~": "suspected", "-/+": "failed"}
SENSITIVE, UNKNOWN = "(sensitive value)", "(known after apply)"
CONTEXT_LINES = 3
MAX_COMPARED_LINES = 2000  # difflib is quadratic.
_BARE_KEY = re.compile(r"[A-Za-z_][\w-]*|\(sensitive key\)")


class Printed(NamedTuple):
    depth: int
    sign: str
    text: str

    @property
    def indented(self) -> str:
        return f"{'    ' * self.depth}{self.sign:>3} {printable(self.text)}"

    @property
    def tint(self) -> str:
        """The status whose colour it takes."""
        return TINTS.get(self.sign, "")


def sections(diff: Diff) -> dict[str, list[list[Printed]]]:
    """Under each heading that has any, the lines of each resource."""
    undoing = [each for each in diff.changes if each.undoes_drift]
    others = [each for each in diff.changes if not each.undoes_drift]
    parts = (
        ("Changed outside Terraform:", DRIFTED, diff.drift),
        ("An apply would undo that:", PLANNED, undoing),
        ("An apply would make these changes:", PLANNED, others),
    )
    return {
        heading: [list(_resource(resource, wording)) for resource in resources]
        for heading, wording, resources in parts
        if resources
    }


def summary(diff: Diff) -> str:
    at = f" at {phrases.short_commit(diff.commit)}" if diff.commit else ""
    planned = phrases.count(len(diff.changes), "planned change")
    return f"{diff.workspace}{at}: {len(diff.drift)} changed outside Terraform, {planned}."


def _resource(resource: ResourceDiff, wording: dict[str, tuple[str, str]]) -> Iterator[Printed]:
    sign, verb = wording.get(resource.action, ("~", resource.action))
    notes = [
        resource.reason and resource.reason.replace("_", " "),
        resource.previous_address and f"moved from {resource.previous_address}",
        "imported" if resource.imported else None,
    ]
    said = "".join(f" ({note})" for note in notes if note)
    yield Printed(0, sign, f"{with_deposed(resource.address, resource.deposed)} {verb}{said}")
    yield from _members(resource.attributes, resource.unchanged, "attribute", 1)


def _members(members: Sequence[ValueDiff], unchanged: int, noun: str, depth: int) -> Iterator[Printed]:
    keys = [_key(member.key) for member in members]
    width = max(map(len, keys), default=0)
    for key, member in zip(keys, members, strict=True):
        yield from _value(member, f"{key:<{width}} = " if key else "", depth)
    if unchanged:
        yield Printed(depth, " ", f"# ({phrases.count(unchanged, f'unchanged {noun}')} hidden)")


def _value(value: ValueDiff, label: str, depth: int) -> Iterator[Printed]:
    sign, comment = SIGNS[value.action], _comment(value)
    if value.shape != "value":
        opening, closing = BRACKETS[value.shape]
        yield Printed(depth, sign, f"{label}{opening}{comment}")
        noun = "element" if value.shape == "list" else "attribute"
        yield from _members(value.members, value.unchanged, noun, depth + 1)
        yield Printed(depth, " ", closing)
    elif _is_multiline(value):
        yield Printed(depth, sign, f"{label}<<-EOT{comment}")
        yield from _lines(value.before, value.after, depth + 1)
        yield Printed(depth, " ", f"EOT -> {UNKNOWN}" if value.unknown else "EOT")
    else:
        yield Printed(depth, sign, f"{label}{_sides(value)}{comment}")


def _sides(value: ValueDiff) -> str:
    before, after = (SENSITIVE if value.sensitive else _literal(side) for side in (value.before, value.after))
    after = UNKNOWN if value.unknown else after
    if value.action == "update" and (value.unknown or not value.sensitive):
        return f"{before} -> {after}"
    return before if value.action == "remove" else after


def _is_multiline(value: ValueDiff) -> bool:
    sides = [side for side in (value.before, value.after) if side is not None]
    return all(isinstance(side, str) for side in sides) and any("\n" in side.rstrip("\n") for side in sides)


def _lines(before: str | None, after: str | None, depth: int) -> Iterator[Printed]:
    old, new = ([] if text is None else text.split("\n") for text in (before, after))
    if all(lines[-1] == "" for lines in (old, new) if lines):  # Otherwise the last line break is a change.
        old, new = old[:-1], new[:-1]
    if max(len(old), len(new)) > MAX_COMPARED_LINES:
        yield from (Printed(depth, sign, line) for sign, lines in (("-", old), ("+", new)) for line in lines)
        return
    for tag, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag == "equal":
            yield from (Printed(depth, " ", line) for line in _folded(old[start:end]))
        else:
            yield from (Printed(depth, "-", line) for line in old[start:end])
            yield from (Printed(depth, "+", line) for line in new[new_start:new_end])


def _folded(lines: list[str]) -> list[str]:
    hidden = len(lines) - 2 * CONTEXT_LINES
    fold = f"# ({hidden} unchanged lines hidden)"
    return [*lines[:CONTEXT_LINES], fold, *lines[-CONTEXT_LINES:]] if hidden > 1 else lines


def _comment(value: ValueDiff) -> str:
    notes = {
        "forces replacement": value.forces_replacement,
        "undoes the drift": value.undoes_drift,
        "in another order": value.reordered,
    }
    return "".join(f" # {note}" for note, holds in notes.items() if holds)


def _key(key: str | None) -> str:
    return "" if key is None else key if _BARE_KEY.fullmatch(key) else _literal(key)


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
