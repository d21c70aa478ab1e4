from datetime import UTC, datetime

import pytest

from tests.support.plans import change, plan_json
from tfwatch.diagnosis.lookahead import outlook
from tfwatch.diagnosis.model import Key
from tfwatch.plans.capture import Capture
from tfwatch.plans.reader import read_plan
from tfwatch.plans.snapshot import Snapshot

NEW = change("thing.a", "create", unknown=["size"])
CROWDED = change("thing.a", "create", after={f"a{n}": n + 1 for n in range(50)}, unknown=["size"])
RENAMED = change("thing.a", before={"name": 1, "size": 1}, after={"name": 2}, unknown=["size"])
RENAMED["change"]["replace_paths"] = [["name"]]


@pytest.mark.parametrize(
    ("planned", "body", "verdict"),
    [
        (NEW, "size = timestamp()", "phantom"),
        (CROWDED, "size = uuid()", "phantom"),
        (RENAMED, "name = 2\nsize = uuid()", "phantom"),
        (NEW, "size = timestamp()\nlifecycle { ignore_changes = [size] }", "pending"),
        (NEW, "size = timestamp()\nlifecycle { ignore_changes = all }", "pending"),
        (NEW, "size = thing.other.id", "pending"),
        (NEW, 'provisioner "local-exec" { command = timestamp() }', "pending"),
    ],
)
def test_a_volatile_value_is_caught_before_its_first_apply(planned, body, verdict):
    source = Snapshot({"main.tf": f'resource "thing" "a" {{\n{body}\n}}\n'}, {"": "."})
    found = outlook(Capture(read_plan(plan_json(planned), "plan"), source), datetime.now(UTC)).findings
    diagnosis = found[Key("thing.a")]
    assert (diagnosis.verdict, diagnosis.action) == (verdict, "replace" if planned is RENAMED else "create")
