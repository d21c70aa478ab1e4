import pytest

from tests.plans.support import UNKNOWN, entry, plan
from tfwatch.diagnosis.known_issues import match
from tfwatch.diagnosis.known_issues.catalog import all_issues
from tfwatch.plans.values import at, marks

each_issue = pytest.mark.parametrize("issue", all_issues(), ids=lambda issue: issue.id)


def matches(resource_type, state, planned, action="update", module_source=None):
    """What each attribute in `planned` matches."""
    planned = {name: UNKNOWN if value == "(known after apply)" else value for name, value in planned.items()}
    (change,) = plan(entry(f"{resource_type}.a", action, state, state | planned)).changes
    return [
        match(
            change,
            path,
            at(change.before, path),
            at(change.after, path),
            unknown=marks(change.unknown, path),
            module_source=module_source,
        )
        for path in [(name,) for name in planned]
    ]


@each_issue
def test_an_entry_matches_its_example_and_its_near_miss_is_no_sign(issue):
    example = issue.example
    rest = issue.action or "update", example.module_source
    for resource_type in issue.types:
        assert issue in matches(resource_type, example.state, example.planned, *rest)
        near = matches(resource_type, example.state, example.near_miss, *rest)
        assert not any(found and found.is_sign for found in near)
