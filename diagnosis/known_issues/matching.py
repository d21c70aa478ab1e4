"""Finds the entry that describes a blamed value."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from tfwatch.diagnosis.comparison import encoded, same
from tfwatch.diagnosis.known_issues.catalog import KnownIssue, issues_of
from tfwatch.plans.model import Change
from tfwatch.plans.values import Step, Value, ValuePath, child, marks


def match(
    change: Change, path: ValuePath, before: Value, after: Value, *, unknown: bool, module_source: str | None
) -> KnownIssue | None:
    """The known issue that accounts for all of a value's difference. An empty path is the whole resource."""
    for issue in issues_of(change.type):
        if not _fits_resource(issue, change, module_source):
            continue
        if _accounts_for(issue, change, path, before, after, unknown) if path else not issue.attributes:
            return issue
    return None


def _fits_resource(issue: KnownIssue, change: Change, module_source: str | None) -> bool:
    return (
        issue.action in (None, change.action)
        and (issue.module is None or re.search(issue.module, module_source or "") is not None)
        and all(_reads(form, _attribute(change.after, name)) for name, form in issue.given.items())
        and all(same(_attribute(change.before, n), _attribute(change.after, n)) for n in issue.unchanged)
    )


def _accounts_for(
    issue: KnownIssue, change: Change, path: ValuePath, before: Value, after: Value, unknown: bool
) -> bool:
    if _names(issue, path):
        return (
            issue.when.holds(before, after, unknown=unknown)
            and _reads(issue.before, before)
            and _reads(issue.after, after)
            and (issue.held_in is None or same(after, _attribute(change.before, issue.held_in)))
        )
    # Several blocks of one kind are blamed together, so every difference inside them has to fit.
    parts = [
        ((*path, step), child(before, step), child(after, step), marks(change.unknown, (*path, step)))
        for step in _steps(before, after)
    ]
    differing = [
        (at, one, other, hidden) for at, one, other, hidden in parts if hidden or not same(one, other)
    ]
    return bool(differing) and all(_accounts_for(issue, change, *part) for part in differing)


def _names(issue: KnownIssue, path: ValuePath) -> bool:
    """Whether the path is one of the entry's attributes, or lies within one."""
    dotted = "".join(f"{step}." for step in path if isinstance(step, str))
    return any(fnmatchcase(dotted, f"{pattern}.*") for pattern in issue.attributes)


def _steps(before: Value, after: Value) -> Iterable[Step]:
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        return range(len(after))
    if isinstance(before, dict | None) and isinstance(after, dict | None):
        return (before or {}) | (after or {})
    return ()


def _attribute(resource: Value, dotted: str) -> Value:
    value = resource
    for name in dotted.split("."):
        block = child(value, 0) if isinstance(value, list) else value
        value = child(block, name)
    return value


def _reads(form: str | None, value: Value) -> bool:
    """Null and an empty list read as empty text, and other values as their JSON."""
    if form is None:
        return True
    if isinstance(value, list) and value:
        return all(_reads(form, member) for member in value)
    text = value if isinstance(value, str) else "" if value in (None, []) else encoded(value).decode()
    return re.fullmatch(form, text, re.DOTALL) is not None
