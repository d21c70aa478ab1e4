"""A provider may repeat any value in an error's summary, with no quotes around it."""

import json

import pytest

from tests.engine.helpers import CANARY, failure, script
from tests.support.stacks import write
from tfwatch.config.workspaces import Options
from tfwatch.engine.classify import scrub
from tfwatch.engine.known_values import known_values


def variable(default, mark="sensitive = true"):
    return f'variable "v" {{\n  {mark}\n  default = {default}\n}}\n'


@pytest.mark.parametrize(
    "files",
    [
        {"terraform.tfvars": f"v = <<EOT\nfirst\n{CANARY}\nEOT\n"},
        {"a.auto.tfvars": f"\ufeffv = [<<-EOT\r\n    {CANARY}\r\n  EOT\r\n]\r\n"},
        {"terraform.tfvars": f"v = <<YAML\ndb:\n  password: '{CANARY}'\nYAML\n"},
        {"terraform.tfvars": f'v = "first\\n{CANARY}"\n'},
        {"main.tf": variable(f'"{CANARY}"')},
        {"main.tf": variable(f'"{CANARY}"', "ephemeral = true")},
        {"main.tf": variable(f'{{ users = [{{ password = "{CANARY}" }}] }}')},
        {"main.tf": variable(f"<<-EOT\n    first\n    PASSWORD={CANARY}\n  EOT")},
        {"main.tf": variable("null"), "override.tf": variable(f'"{CANARY}"', "")},
        {"main.tf.json": json.dumps({"variable": {"v": {"sensitive": True, "default": CANARY}}})},
        {"main.tf": 'module "m" { source = "../m" }', "../m/main.tf": variable(f'"{CANARY}"')},
        {"../kept/data/modules/m/main.tf": variable(f'"{CANARY}"')},
    ],
)
def test_a_value_is_hidden_however_it_was_given(tmp_path, files):
    (root := tmp_path / "root").mkdir()
    write(root, files | {"plain.tf": 'variable "w" {\n  sensitive = false\n  default = "user"\n}\n'})
    values = known_values(Options(), root, {}, {}, tmp_path / "kept")
    assert scrub(f"No user {CANARY} here", values) == "No user ... here"


def test_a_failed_run_keeps_no_sensitive_default(planner, stack, tmp_path):
    engine = script(tmp_path / "engine", f"echo 'Error: No user {CANARY} here'; exit 1")
    stack.write(variable(f'"{CANARY}"'))
    assert failure(planner, stack, engine=str(engine)).message == "No user ... here"
