"""What a run learns of the state, however its plan is read."""

import json
import threading

import pytest

from tests.support.stacks import Stack
from tests.support.tools import tool
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.planner import Planner

SOURCE = """\
resource "terraform_data" "many" { count = 2 }
data "terraform_remote_state" "other" {
  backend = "local"
  config  = { path = "other.json" }
}
"""
ENCRYPTED_PLANS = """\
terraform {
  encryption {
    key_provider "pbkdf2" "key" { passphrase = "long enough for the engine" }
    method "aes_gcm" "method" { keys = key_provider.pbkdf2.key }
    plan { method = method.aes_gcm.method }
  }
}
"""
OTHER = '{"version": 4, "terraform_version": "1.0.0", "serial": 1, "lineage": "other", "outputs": {}}'


@pytest.mark.parametrize(
    ("engine", "settings"), [("terraform", ""), ("tofu", ENCRYPTED_PLANS)], ids=["open", "opaque"]
)
def test_a_clean_plan_knows_the_lineage_and_counts_what_is_managed(tmp_path, home, engine, settings):
    stack = Stack(tmp_path / "app", tool(engine)).write(SOURCE + settings, **{"other.json": OTHER})
    workspace = Workspace(name="app", path=stack.path, engine=str(stack.engine))

    def planned():
        capture = Planner(home, threading.Event(), ()).plan(workspace, stack.path, needs_state=False)
        return capture.lineage, capture.managed

    assert planned() == ("", 0)
    stack.apply()
    assert planned() == (json.loads(stack.run("state", "pull"))["lineage"], 2)
