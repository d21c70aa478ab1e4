"""`tfwatch init && tfwatch scan` on a messy monorepo, from a folder and from a git URL."""

import os
import socket

import pytest

from tests.engine.git.servers import TOKEN, Upstream, https_server, make_certificate
from tests.support.cli import Cli
from tests.support.stacks import CLEAN, PHANTOM, Stack, write
from tests.support.tools import tool

SIZED = 'variable "size" {}\nresource "terraform_data" "server" { triggers_replace = var.size }\n'
ROOT_UNIT = """\
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "STATES/${path_relative_to_include()}.tfstate" }
}
"""
UNIT = """\
include "root" { path = find_in_parent_folders("root.hcl") }
terraform { source = "../../catalog//sized" }
"""
DEPENDENT = """\
dependency "network" { config_path = "../network" }
inputs = { size = dependency.network.outputs.size }
"""
HANGING = """\
data "terraform_remote_state" "never" {
  backend = "http"
  config  = { address = "http://127.0.0.1:PORT/state" }
}
"""
FILES = {
    ".gitignore": ".terraform/\n.terragrunt-cache/\n*.backup\n",
    "modules/stamp/main.tf": PHANTOM,
    "modules/stamp/examples/basic/main.tf": 'module "stamp" { source = "../.." }\n',
    "modules/unused/main.tf": SIZED,
    "catalog/sized/main.tf": SIZED + 'output "size" { value = var.size }\n',
    "stacks/api/main.tf": 'module "stamp" { source = "../../modules/stamp" }\n',
    "stacks/web/main.tf": SIZED,
    "stacks/web/env/dev.tfvars": 'size = "small"\n',
    "stacks/web/env/prod.tfvars": 'size = "large"\n',
    "stacks/broken/main.tf": CLEAN + 'resource "terraform_data" "open" {\n',
    "stacks/needy/main.tf": SIZED,
    "live/network/terragrunt.hcl": UNIT + 'inputs = { size = "wide" }\n',
    "live/service/terragrunt.hcl": UNIT + DEPENDENT,
}


@pytest.fixture(scope="module")
def silent_port():
    """Connections are queued, and never answered."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.fixture(scope="module")
def monorepo(tmp_path_factory, silent_port):
    """All is applied, and then a change to prod is committed."""
    repository = Upstream(tmp_path_factory.mktemp("served") / "infra")
    top = write(repository.path, FILES)
    write(top, {"live/root.hcl": ROOT_UNIT.replace("STATES", str(tmp_path_factory.mktemp("states")))})
    write(top, {"stacks/hanging/main.tf": HANGING.replace("PORT", str(silent_port))})
    Stack(top / "stacks/api").apply()
    web = Stack(top / "stacks/web")
    for name in ("dev", "prod"):
        web.run("workspace", "new", name)
        web.run("apply", "-auto-approve", f"-var-file=env/{name}.tfvars")
    for name in ("network", "service"):
        unit = Stack(top / "live" / name, tool("terragrunt"), {"TG_TF_PATH": str(tool("terraform"))})
        unit.run("apply", "-auto-approve")
    repository.commit({}, "Start")
    repository.commit({"stacks/web/env/prod.tfvars": 'size = "huge"\n'}, "Grow prod")
    return repository


@pytest.fixture
def cli(tmp_path):
    path = os.pathsep.join(
        [str(tool("terraform").parent), str(tool("terragrunt").parent), os.environ["PATH"]]
    )
    return Cli(tmp_path, {"PATH": path, "TG_TF_PATH": "terraform", "no_proxy": "127.0.0.1"})


def check_init_and_scan(cli, *source):
    assert "stacks/needy: no value for size" in cli("init", *source).stderr
    config, entry = cli.folder / "tfwatch.yaml", "  - name: stacks/hanging\n"
    config.write_text(config.read_text().replace(entry, f"{entry}    timeout: 3s\n"))

    status = cli.json("scan", code=1)

    errors = {each["name"]: each["error"] for each in status["workspaces"]}
    assert {each["name"]: each["result"] for each in status["workspaces"]} == {
        "live/network": "clean",
        "live/service": "clean",
        "stacks/api": "changes",
        "stacks/broken": "failed",
        "stacks/hanging": "failed",
        "stacks/needy": "failed",
        "stacks/web:dev": "clean",
        "stacks/web:prod": "changes",
    }, errors
    assert "main.tf:2: Unclosed configuration block" in errors["stacks/broken"]
    assert "Timed out" in errors["stacks/hanging"]
    assert "No value for required variable" in errors["stacks/needy"]
    assert {(f["workspace"], f["address"], f["action"], f["verdict"]) for f in status["findings"]} == {
        ("stacks/api", "module.stamp.terraform_data.stamp", "replace", "phantom"),
        ("stacks/web:prod", "terraform_data.server", "replace", "pending"),
    }
    assert "Grow prod" in cli("history", "terraform_data.server", "-w", "stacks/web:prod").stdout


def test_from_a_folder_which_is_left_as_it_was(cli, monorepo):
    def contents():
        return {file: file.is_file() and file.read_bytes() for file in monorepo.path.rglob("*")}

    before = contents()
    check_init_and_scan(cli, monorepo.path)
    assert contents() == before


def test_from_a_git_url_with_one_fetch_and_no_token_left_behind(cli, monorepo):
    certificate = make_certificate(cli.folder)
    cli.env |= {"GIT_SSL_CAINFO": str(certificate), "GIT_TOKEN": TOKEN}
    with https_server(monorepo.path.parent, certificate) as server:
        check_init_and_scan(cli, f"{server.url}/infra", "--token-env", "GIT_TOKEN")
    assert server.fetches == 2  # One for `init`, and one for `scan`.
    assert not [
        file for file in cli.folder.rglob("*") if file.is_file() and TOKEN.encode() in file.read_bytes()
    ]
