import json
import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.plans.support import UNKNOWN, entry, plan
from tfwatch.diagnosis.known_issues import match
from tfwatch.diagnosis.known_issues.catalog import all_issues
from tfwatch.plans.values import at, marks

ISSUES = {issue.id: issue for issue in all_issues()}
LAMBDA = ISSUES["lambda-module-package-timestamp"]

each_issue = pytest.mark.parametrize("issue", ISSUES.values(), ids=ISSUES)


def with_unknowns(values):
    def convert(table):
        return {name: UNKNOWN if value == "(known after apply)" else value for name, value in table.items()}

    return json.loads(json.dumps(values), object_hook=convert)


def change_of(resource_type, state, planned, action="update"):
    after = state | with_unknowns(planned)
    return plan(entry(f"{resource_type}.a", action, state or None, after)).changes[0]


def match_at(change, *path, module_source=None):
    sides = at(change.before, path), at(change.after, path)
    return match(change, path, *sides, unknown=marks(change.unknown, path), module_source=module_source)


def matches(issue, resource_type, planned):
    """What is found for each attribute that is planned anew, or for the whole of a resource to create."""
    change = change_of(resource_type, issue.example.state, planned, issue.action or "update")
    paths = [()] if change.action == "create" else [(name,) for name in planned]
    found = (match_at(change, *path, module_source=issue.example.module_source) for path in paths)
    return [each for each in found if each]


@each_issue
def test_an_entry_matches_its_example_and_its_near_miss_is_no_sign(issue):
    example = issue.example
    assert example.planned.keys() <= example.near_miss.keys() or not issue.attributes
    assert example.state | example.near_miss != example.state
    for resource_type in issue.types:
        assert matches(issue, resource_type, example.planned) == [issue]
        assert not any(found.is_sign for found in matches(issue, resource_type, example.near_miss))


@each_issue
def test_an_entry_is_well_formed(issue):
    assert all(name.startswith(issue.provider.partition("/")[2] + "_") for name in issue.types)
    assert re.fullmatch(r"https://\S+/(issues|pull)/\d+", issue.url)
    assert re.fullmatch(r"[a-z].*[^.]", issue.summary)
    assert re.fullmatch(r"[A-Z].*\.", issue.cure)
    assert issue.attributes or issue.given or not issue.is_sign, "Any object can be deleted by hand."


def test_ids_are_unique():
    assert [name for name, count in Counter(issue.id for issue in all_issues()).items() if count > 1] == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("terraform-aws-modules/lambda/aws", LAMBDA),
        ("git::https://github.com/terraform-aws-modules/terraform-aws-lambda.git?ref=v8.0.0", LAMBDA),
        ("acme/lambda/aws", None),
        (None, None),
    ],
)
def test_an_entry_for_a_module_holds_only_inside_it(source, expected):
    change = change_of("null_resource", LAMBDA.example.state, LAMBDA.example.planned)
    assert match_at(change, "triggers", "timestamp", module_source=source) == expected


def test_turning_the_package_timestamp_off_is_a_real_change():
    assert matches(LAMBDA, "null_resource", {"triggers": {"filename": "builds/5a1c.zip"}}) == []


def test_a_part_of_an_attribute_is_judged_by_the_whole():
    issue = ISSUES["aws-route-table-nat-as-gateway"]
    state, path = issue.example.state, ("route", 0, "nat_gateway_id")
    assert match_at(change_of("aws_route_table", state, issue.example.planned), *path) == issue
    assert match_at(change_of("aws_route_table", state, issue.example.near_miss), *path) is None


def test_a_real_change_in_another_of_the_blamed_blocks_is_not_covered():
    def subnet(*services):
        return {"delegation": [{"service_delegation": [{"name": n, "actions": [a]}]} for n, a in services]}

    state = subnet(("web", "join"), ("sql", "join"))
    actions_only = change_of("azurerm_subnet", state, subnet(("web", "read"), ("sql", "read")))
    new_service = change_of("azurerm_subnet", state, subnet(("web", "read"), ("batch", "read")))
    assert match_at(actions_only, "delegation").is_sign
    assert match_at(new_service, "delegation") is None


def test_an_entry_covers_neither_other_attributes_nor_the_whole_resource():
    change = change_of(
        "aws_ecs_service", {"desired_count": 7, "name": "a"}, {"desired_count": 2, "name": "b"}
    )
    assert match_at(change, "desired_count")
    assert match_at(change, "name") is None
    assert match_at(change) is None


@pytest.mark.parametrize(
    ("name", "planned"),
    [
        ("aws-security-group-inline-rules", {"ingress": [{"to_port": 443}, {"to_port": 22}]}),
        ("aws-rds-automatic-minor-upgrade", {"engine_version": "15.11"}),
        ("aws-rds-automatic-minor-upgrade", {"engine_version": "14.20"}),
        ("azurerm-id-letter-case", {"resource_group_name": "rg-shops"}),
        ("restapi-server-additions", {"data": '{"name": "disk", "limit": 90}'}),
        ("vault-mount-kv-v2", {"type": "kv-v1"}),
    ],
)
def test_an_entry_that_is_no_sign_still_keeps_to_its_condition(name, planned):
    issue = ISSUES[name]
    assert matches(issue, issue.types[0], planned) == []


def test_an_unknown_value_is_never_a_sign():
    for issue in ISSUES.values():
        unknown = dict.fromkeys(issue.example.planned, "(known after apply)")
        assert not any(found.is_sign for found in matches(issue, issue.types[0], unknown)), issue.id


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 10**12) | st.text('{}[]":,.a1\né', max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "id"]), inner),
    max_leaves=4,
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(ISSUES)), VALUES, VALUES)
def test_values_of_a_shape_that_no_entry_expects_are_no_sign(name, before, after):
    issue = ISSUES[name]
    attribute = next(iter(issue.example.planned))
    found = match_at(change_of(issue.types[0], {attribute: before}, {attribute: after}), attribute)
    assert not (found and found.is_sign)
