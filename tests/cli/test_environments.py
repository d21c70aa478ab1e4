"""From `init` to `scan` and `check`, on the local backend with a file for each environment."""

import shutil

import pytest

from tests.cli.test_check import git
from tests.cli.test_check_changed import CHANGED, commit
from tests.support.stacks import Stack
from tests.support.tools import tool

CODE = """\
terraform {
  backend "local" {}
}
variable "size" {}
resource "terraform_data" "disk" { input = var.size }
"""


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("engine", ["terraform", "tofu"])
def test_each_environment_is_planned_against_its_own_state_which_is_only_read(cli, engine):
    infra, files = cli.folder / "infra", {"stacks/app/main.tf": CODE, ".gitignore": "states\n"}
    for name in ("dev", "prod", "new"):
        files[f"stacks/app/{name}.acme.backend"] = f'path = "states/{name}.tfstate"\n'
        files[f"variables/{name}/app.tfvars"] = f'size = "{name}"\n'
    infra.mkdir()
    git(infra, "init", "-b", "main")
    commit(infra, files)
    stack = Stack(infra / "stacks/app", tool(engine))
    for name in ("dev", "prod"):
        stack.run("init", "-reconfigure", f"-backend-config={name}.acme.backend")
        stack.run("apply", "-auto-approve", f"-var-file=../../variables/{name}/app.tfvars")
    shutil.rmtree(stack.path / ".terraform")
    git(infra, "checkout", "-b", "grow")
    commit(infra, {"variables/prod/app.tfvars": 'size = "large"\n'})
    before = files_in(stack.path)

    assert cli("init", "infra/stacks").stderr == ""
    config = cli.folder / "tfwatch.yaml"
    config.write_text(config.read_text().replace("# engine: tofu", f"engine: {tool(engine)}"))
    findings = cli.json("scan")["findings"]

    found = {each["workspace"]: each for each in findings}
    assert {name: each["action"] for name, each in found.items()} == {
        "app:new": "create",
        "app:prod": "update",
    }
    assert found["app:prod"]["commit"]["subject"] == "Edit"
    assert "Checked 1 workspace: app:prod." in cli(*CHANGED, "infra").stdout
    assert files_in(stack.path) == before
