import json

from tests.plans.terragrunt.support import MODULE, SOURCE, UNIT, snapshot
from tfwatch.plans.capture import Capture
from tfwatch.plans.reader import read_plan
from tfwatch.watch.diff.decrypted import decrypted

FILES = {
    UNIT: SOURCE + 'inputs = {\n  word = yamldecode(sops_decrypt_file("a.yaml")).word\n  size = "large"\n}\n',
    MODULE: """\
variable "word" {}
variable "size" {}
resource "thing" "a" {
  settings = { motto = var.word, size = var.size }
  size     = var.size
}
""",
}


def test_both_sides_of_a_decrypted_value_are_secret_and_nothing_beside_it(tmp_path):
    before, after = (
        {"settings": {"motto": word, "size": size}, "size": size}
        for word, size in (("walrus", "small"), ("walnut", "large"))
    )
    change = {"actions": ["update"], "before": before, "after": after}
    plan = {
        "format_version": "1.2",
        "planned_values": {},
        "variables": {"word": {"value": "walnut"}, "size": {"value": "large"}},
        "resource_changes": [
            {"address": "thing.a", "mode": "managed", "type": "thing", "name": "a", "change": change}
        ],
    }
    capture = Capture(read_plan(json.dumps(plan).encode(), "plan"), snapshot(tmp_path, FILES))
    assert set(decrypted(capture)) == {"walrus", "walnut"}
