"""The entries of `issues.toml`, read when the first one is asked for."""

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
