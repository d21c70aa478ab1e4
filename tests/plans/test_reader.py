import json

import pytest

from tests.plans.support import document, entry, plan
from tfwatch.config.errors import UserError
from tfwatch.plans.reader import read_plan
from tfwatch.plans.summary import summary_warning

GOOD = json.dumps(document(entry('thing.a["é"]', "update", {"v": "hush"}, {"v": 2})), ensure_ascii=False)


def acting(address, *actions, **more):
    resource = entry(address, "no-op", {"id": "1"}, **more)
    resource["change"]["actions"] = list(actions)
    return resource


def test_changes_are_counted_from_the_list_of_resources():
    imported = acting("thing.imported", "no-op")
    imported["change"]["importing"] = {"id": "7"}
    read = plan(
        acting("thing.a", "delete", "create"),
        acting("thing.b", "create", "delete"),
        acting("thing.b", "delete", deposed="f00d"),
        acting("thing.c", "forget"),
        acting("thing.d", "teleport"),
        acting("thing.e", "no-op", previous_address="thing.old"),
        acting("data.thing.f", "read"),
        imported,
    )
    assert read.counts() == {"replace": 2, "delete": 1, "forget": 1, "teleport": 1, "move": 1, "import": 1}


@pytest.mark.parametrize(("version", "expected"), [("1.9.0", True), ("0.12.31", False)])
def test_an_output_is_a_change_except_where_every_output_is_called_new(version, expected):
    outputs = {"url": {"actions": ["create"]}}
    assert plan(output_changes=outputs, terraform_version=version).has_changes == expected


def test_a_state_whose_objects_are_all_gone_was_still_there():
    assert not plan(entry("thing.a", "create", None, {}), prior_state=None).has_state
    assert plan(entry("thing.a", "create", None, {}, stored={"id": "1"}), prior_state=None).has_state


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_plan_is_read_as_any_shell_saves_it(encoding):
    assert read_plan(f"{GOOD}\r\n".encode(encoding), "plan.json").changes[0].address == 'thing.a["é"]'


def nested(depth):
    return GOOD.replace('"hush"', "[" * depth + "]" * depth)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (" \n", "is empty"),
        ("Terraform will perform the following actions: hush", "as text"),
        ('{"@level":"info","@message":"hush"}\n{"@level":"info"}\n', "`plan -json`"),
        ('{"version": 4, "lineage": "hush", "resources": []}', "is a state file"),
        ('{"format_version": "1.0", "values": {}}', "is a state"),
        (GOOD[:-40], "cut off"),
        (GOOD + "hush", "malformed"),
        (GOOD.replace('"1.2"', '"2.0"'), "format 2"),
        ('{"format_version": "1.2", "resource_changes": "hush"}', "not in the shape of a plan"),
        ('{"hush": 1}', "not a plan"),
        (f"[command]/bin/terraform-bin show -json hush\n{GOOD}\n", "`terraform_wrapper: false`"),
        (f"{GOOD}\r\n::debug::stdout: hush", "`terraform_wrapper: false`"),
        (nested(200), "levels deep"),
        (nested(100_000), "levels deep"),
    ],
    ids=lambda value: value[:20],
)
def test_anything_else_is_named_in_one_line_that_quotes_nothing(text, named):
    with pytest.raises(UserError, match=named) as refusal:
        read_plan(text.encode(), "plan.json")
    assert "hush" not in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_totals_that_disagree_with_the_plan_give_a_warning():
    read = plan(
        acting("thing.a", "delete", "create"), acting("thing.b", "update"), acting("thing.c", "forget")
    )
    assert summary_warning(read, {"add": 1, "change": 1, "remove": 1, "forget": 1, "import": 0}) is None
    assert "2 to change, but the plan lists 1" in summary_warning(read, {"add": 1, "change": 2, "remove": 1})
