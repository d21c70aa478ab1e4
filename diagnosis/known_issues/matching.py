"""Finds the entry that describes a blamed value."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from tfwatch.diagnosis.comparison import same
from tfwatch.diagnosis.known_issues.catalog import KnownIssue, issues_of
from tfwatch.diagnosis.known_issues.conditions import reads, same_apart_from, text
from tfwatch.plans.model import Change
from tfwatch.plans.values import Step, Value, ValuePath, at, child, marks


class _Sides(NamedTuple):
    path: ValuePath
    before: Value
    after: Value
    unknown: bool


def match(
    change: Change, path: ValuePath, before: Value, after: Value, *, unknown: bool, module_source: str | None
) -> KnownIssue | None:
    """The known issue that accounts for all of a value's difference. An empty path is the whole resource."""
    blamed = _Sides(path, before, after, unknown)
    for issue in issues_of(change.type):
        fits_value = _accounts_for(issue, change, blamed) if path else not issue.attributes
        if fits_value and _fits_resource(issue, change, module_source):
            return issue
    return None


def _fits_resource(issue: KnownIssue, change: Change, module_source: str | None) -> bool:
    return (
        issue.action in (None, change.action)
        and (issue.module is None or re.search(issue.module, module_source or "") is not None)
        and all(reads(form, _attribute(change.after, name)) for name, form in issue.given.items())
        and all(same(_attribute(change.before, n), _attribute(change.after, n)) for n in issue.unchanged)
    )


def _accounts_for(issue: KnownIssue, change: Change, value: _Sides) -> bool:
    """The conditions are asked of the entry's attribute, whether the value is part of it or holds it."""
    if path := _attribute_around(issue, value.path):
        return _fits(issue, change, value if path == value.path else _sides(change, path))
    if not _leads_to_attribute(issue, value.path):
        return False
    parts = (_sides(change, (*value.path, step)) for step in _steps(value.before, value.after))
    differing = [part for part in parts if part.unknown or not same(part.before, part.after)]
    return bool(differing) and all(_accounts_for(issue, change, part) for part in differing)


def _fits(issue: KnownIssue, change: Change, value: _Sides) -> bool:
    return (
        issue.when.holds(value.before, value.after, unknown=value.unknown)
        and reads(issue.before, value.before)
        and reads(issue.after, value.after)
        and (issue.apart_from is None or same_apart_from(issue.apart_from, value.before, value.after))
        and (issue.held_as is None or _filled(issue.held_as, change.before) == text(value.after))
    )


def _attribute_around(issue: KnownIssue, path: ValuePath) -> ValuePath:
    """The start of the path that is one of the entry's attributes. Empty if there is none."""
    for length in range(1, len(path) + 1):
        if any(fnmatchcase(_dotted(path[:length]), pattern) for pattern in issue.attributes):
            return path[:length]
    return ()


def _leads_to_attribute(issue: KnownIssue, path: ValuePath) -> bool:
    return any(pattern.startswith(f"{_dotted(path)}.") for pattern in issue.attributes)


def _dotted(path: ValuePath) -> str:
    return ".".join(step for step in path if isinstance(step, str))


def _sides(change: Change, path: ValuePath) -> _Sides:
    return _Sides(path, at(change.before, path), at(change.after, path), marks(change.unknown, path))


def _steps(before: Value, after: Value) -> Iterable[Step]:
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        return range(len(after))
    if isinstance(before, dict | None) and isinstance(after, dict | None):
        return (before or {}) | (after or {})
    return ()


def _attribute(resource: Value, dotted: str) -> Value:
    """Of several blocks, the first is read."""
    value = resource
    for name in dotted.split("."):
        block = child(value, 0) if isinstance(value, list) else value
        value = child(block, name)
    return value


def _filled(template: str, resource: Value) -> str:
    return re.sub(r"\{([\w.]+)\}", lambda name: text(_attribute(resource, name[1])), template)
