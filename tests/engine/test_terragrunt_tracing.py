"""A unit's findings name the files that its owners would edit. With the real Terragrunt."""

import re
import shutil

import pytest

from tests.engine.git.servers import Upstream
from tests.support.stacks import Stack, write
from tests.support.tools import tool

MODULE = """\
variable "build" {}
variable "size" { type = number }
resource "terraform_data" "app" {
  triggers_replace = var.build
}
resource "terraform_data" "db" {
  input = var.size
}
"""
ROOT = """\
locals {
  stamp = timestamp()
}
inputs = {
  build = local.stamp
  size  = 1
}
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_repo_root()}/../${basename(get_terragrunt_dir())}.tfstate" }
}
generate "extra" {
  path      = "extra.tf"
  if_exists = "overwrite"
  contents  = <<-EOF
    resource "terraform_data" "generated" {
      triggers_replace = uuid()
    }
    resource "terraform_data" "interpolated" {
      triggers_replace = "at ${local.stamp}"
    }
  EOF
}
"""
UNIT = """\
include "root" {
  path = find_in_parent_folders("root.hcl")
}
terraform {
  source = "%s"
}
inputs = {
  size = %d
}
"""
APP = "live/app/terragrunt.hcl"
LOCAL = "../../modules//app"


@pytest.fixture
def infra(cli, tmp_path):
    def applied(source):
        repository = Upstream(tmp_path / "infra")
        files = {"modules/app/main.tf": MODULE, "live/root.hcl": ROOT, APP: UNIT % (source, 2)}
        repository.commit({".gitignore": ".terra*\n", **files}, "Add the app")
        env = {"TG_TF_PATH": str(tool("terraform"))}
        Stack(repository.path / "live/app", tool("terragrunt"), env).run(
            "run", "--", "apply", "-auto-approve"
        )
        unit = {"name": "app", "path": "infra/live/app", "engine": tool("terragrunt"), "env": env}
        cli.configure(workspaces=[unit])
        return repository

    return applied


def scanned(cli):
    return {each["address"].partition(".")[2]: each for each in cli.json("scan")["findings"]}


def place(finding):
    return f"{finding['location']['path']}:{finding['location']['line']}"


def test_each_finding_names_its_real_line(cli, infra):
    infra(LOCAL).commit({APP: UNIT % (LOCAL, 3)}, "Grow the db")
    found = scanned(cli)
    assert {name: (each["verdict"], place(each)) for name, each in found.items()} == {
        "app": ("phantom", "live/root.hcl:2"),
        "generated": ("phantom", "live/root.hcl:18"),
        "interpolated": ("phantom", "live/root.hcl:2"),
        "db": ("pending", f"{APP}:8"),
    }
    assert re.fullmatch(
        r'input 2 -> 3, edited in \w{7} "Grow the db" and not applied', found["db"]["summary"]
    )
    explained = cli("explain", "terraform_data.app").stdout
    assert all(
        line in explained for line in ("live/root.hcl:5", "build = local.stamp", "modules/app/main.tf:4")
    )


def test_an_uncommitted_edit_is_put_down_to_no_commit(cli, infra):
    write(infra(LOCAL).path, {APP: UNIT % (LOCAL, 3)})
    found = scanned(cli)
    assert (found["db"]["commit"], found["app"]["commit"]["subject"]) == (None, "Add the app")


def test_a_time_that_may_be_overridden_is_proven_by_planning_again_and_never_by_luck(cli, infra):
    root = (
        ROOT.partition('generate "extra"')[0]
        .replace("inputs = {", "inputs = merge({")
        .replace("= 1\n}", '= 1\n}, jsondecode(file("more.json")))')
    )
    infra(LOCAL).commit({"live/root.hcl": root, "live/more.json": "{}"})
    summary = scanned(cli)["app"]["summary"]
    assert summary == "timestamp() at live/root.hcl:2 was new in three plans, seconds apart"


def test_a_downloaded_module_is_named_by_its_source(cli, infra, tmp_path):
    modules = Upstream(tmp_path / "modules")
    modules.commit({"app/main.tf": MODULE.replace("var.build", "uuid()")})
    infra(f"git::file://{modules.path}//app?ref=main")
    finding = scanned(cli)["app"]
    assert (finding["location"]["file"], place(finding)) == ("main.tf", f"{modules.path}/app/main.tf:4")
    said = cli("check", "-w", "app", "infra/live/app", "--format", "github").stdout
    assert said.startswith(f"::notice file={APP},line=5,")


STACK = """\
unit "app" {
  source = "../units/app"
  path   = "app"
  values = {
    build = uuid()
    size  = %d
  }
}
"""


def test_a_stacks_unit_is_traced_to_its_values_through_its_template(cli, tmp_path):
    template = UNIT.replace("size = %d", "size  = values.size\n  build = values.build")
    repository = Upstream(tmp_path / "infra")
    files = {
        ".gitignore": ".terra*\n",
        "modules/app/main.tf": MODULE,
        "live/root.hcl": ROOT.replace("${get_repo_root()}/..", str(tmp_path)),
        "units/app/terragrunt.hcl": template % "../../../modules//app",
    }
    repository.commit({**files, "live/terragrunt.stack.hcl": STACK % 2}, "Add the app")
    env = {"TG_TF_PATH": str(tool("terraform"))}
    Stack(repository.path / "live", tool("terragrunt"), env).run("stack", "run", "apply", "--non-interactive")
    shutil.rmtree(repository.path / "live/.terragrunt-stack")
    repository.commit({"live/terragrunt.stack.hcl": STACK % 3}, "Grow the db")
    path = "infra/live/.terragrunt-stack/app"
    cli.configure(workspaces=[{"name": "app", "path": path, "engine": tool("terragrunt"), "env": env}])

    assert '"Grow the db" and not applied' in scanned(cli)["db"]["summary"]
    explained = cli.json("explain", "terraform_data.app")
    assert explained["finding"]["verdict"] == "phantom"
    assert [f"{line['path']}:{line['line']}" for line in explained["trail"]] == [
        "live/terragrunt.stack.hcl:5",
        "units/app/terragrunt.hcl:9",
        "modules/app/main.tf:4",
    ]
