"""The entries of `issues.toml`, read when the first one is asked for."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from tfwatch.diagnosis.known_issues.conditions import Condition
from tfwatch.diagnosis.model import Cause


class Example(Struct, frozen=True, forbid_unknown_fields=True):
    """A resource's attributes in the state, and what two plans would set on top of them."""

    state: dict[str, Any]
    planned: dict[str, Any]
    near_miss: dict[str, Any]  # A real change.
    module_source: str | None = None


class Recipe(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A cure that takes no judgement. A name with dots is that of an argument in a nested block."""

    copy: bool = False  # Write the value as the state holds it.
    refer: dict[str, str] = {}  # Take it from another attribute of the same resource.
    rename: dict[str, str] = {}
    set: dict[str, Any] = {}
    unset: tuple[str, ...] = ()
    on_module: bool = False  # The arguments are those of the call that downloads the module.
    needs_apply: bool = False  # The change is planned one last time.

    @property
    def arguments(self) -> list[str]:
        return [
            name.partition(".")[0] for name in (*self.rename, *self.rename.values(), *self.set, *self.unset)
        ]

    @property
    def sentence(self) -> str:
        steps = [
            *(f"refer to {new} in place of {' or '.join(old)}" for new, old in self._referred.items()),
            *(f"rename {old} to {new}" for old, new in self.rename.items()),
            *(f"set {name} = {json.dumps(value)}" for name, value in self.set.items()),
            *(f"leave {name} unset" for name in self.unset),
        ]
        text = " and ".join(steps) + " on the module" * self.on_module
        return f"{text[:1].upper()}{text[1:]}."

    @property
    def _referred(self) -> dict[str, list[str]]:
        return {new: [old for old in self.refer if self.refer[old] == new] for new in self.refer.values()}


class KnownIssue(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: str
    provider: str
    types: tuple[str, ...]
    module: str | None = None  # A regular expression that is found in the module's source.
    action: str | None = None
    attributes: tuple[str, ...] = ()  # Globs over paths without list indexes. Empty for a whole resource.
    when: Condition = Condition.DIFFERS
    before: str | None = None  # Regular expressions for a whole side.
    after: str | None = None
    apart_from: str | None = None  # The sides are the same once this expression's matches are taken out.
    held_as: str | None = None  # The planned value, made of attributes in the state: "{name}:{qualifier}".
    given: dict[str, str] = {}  # Regular expressions for other planned attributes.
    unchanged: tuple[str, ...] = ()
    is_sign: bool = False  # The conditions above rule out a real change.
    cause: Cause
    summary: str  # A clause without its subject, which is the value.
    cure: str
    patch: Recipe | None = None
    url: str
    reproduced: bool = False
    example: Example


@cache
def all_issues() -> tuple[KnownIssue, ...]:
    text = Path(__file__).with_name("issues.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, tuple[KnownIssue, ...]])["issue"]


def issues_of(resource_type: str) -> Sequence[KnownIssue]:
    """Signs come first, because they say more."""
    return _by_type().get(resource_type, ())


@cache
def _by_type() -> Mapping[str, Sequence[KnownIssue]]:
    index = defaultdict(list)
    for issue in sorted(all_issues(), key=lambda issue: not issue.is_sign):
        for resource_type in issue.types:
            index[resource_type].append(issue)
    return index
