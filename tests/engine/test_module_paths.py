"""A downloaded module that stores `path.module` shows what the user's own plan shows."""

import shutil
import subprocess

import pytest

from tests.engine.helpers import Spy, actions, contents, plan, requires
from tests.support.stacks import write
from tests.support.tools import tool
from tfwatch.config.home import Home

STORING = """\
variable "size" { default = 1 }
resource "terraform_data" "plain" { input = { script = "${path.module}/run.sh", size = var.size } }
resource "terraform_data" "hashed" { triggers_replace = sha256(path.module) }
resource "terraform_data" "follower" { triggers_replace = terraform_data.hashed.id }
resource "terraform_data" "keyed" { for_each = toset([path.module]) }
resource "terraform_data" "content" { triggers_replace = filemd5("${path.module}/run.sh") }
module "inner" { source = "./inner" }
output "folder" { value = path.module }
"""
INNER = 'resource "terraform_data" "both" { input = [path.module, path.root, path.cwd] }\n'
ABSOLUTE = 'resource "terraform_data" "absolute" { input = abspath(path.module) }\n'
ROOT = """\
resource "terraform_data" "here" { input = abspath(path.root) }
variable "size" { default = 1 }
output "folder" { value = module.m.folder }
"""


def publish(repository, **files):
    write(repository, files)
    command = "git init -qb main && git add . && git commit -qm Publish"
    subprocess.run(command, shell=True, cwd=repository, check=True)


@pytest.fixture
def module(tmp_path):
    publish(tmp_path / "module", **{"main.tf": STORING, "run.sh": "one", "inner/main.tf": INNER})
    return tmp_path / "module"


@pytest.fixture
def home(tmp_path):
    """Behind a link, which the engine resolves in some paths."""
    (tmp_path / "volume").mkdir()
    (tmp_path / "link").symlink_to("volume")
    return Home(tmp_path / "link" / "home")


def applied(stack, module, root=ROOT):
    call = f'module "m" {{\n  source = "git::file://{module}?ref=main"\n  size = var.size\n}}\n'
    return stack.write(root + call).apply()


def test_beside_the_users_own_download_one_plan_has_every_path_right(planner, either, module, tmp_path):
    publish(module, **{"absolute.tf": ABSOLUTE})
    write(applied(either, module).path, {".terraform/modules/m/left-by-an-apply": ""})
    before = contents(either.path)
    spy = Spy(either.engine, tmp_path)
    assert not plan(planner, either, engine=spy.path).plan.has_changes
    assert spy.take()[-2:] == ["init", "plan"]
    assert contents(either.path) == before

    # The user's copy is now stale, and must not hide the edit.
    publish(module, **{"run.sh": "two"})
    capture = plan(planner, either)
    assert actions(capture) == {
        "module.m.terraform_data.content": "replace",
        "module.m.terraform_data.absolute": "update",
    }
    (warning,) = capture.warnings
    assert "tfwatch's home is planned for module.m.terraform_data.absolute," in warning


def test_without_it_a_second_plan_drops_the_path_and_keeps_a_real_change(planner, either, module):
    applied(either, module, ROOT + requires("random") + 'resource "random_id" "a" { byte_length = 2 }\n')
    shutil.rmtree(either.path / ".terraform")
    before = contents(either.path)
    assert not plan(planner, either).plan.has_changes

    capture = plan(planner, either, vars={"size": 2})
    assert actions(capture) == {"module.m.terraform_data.plain": "update"}
    assert capture.plan.changes[0].after["input"] == {"script": ".terraform/modules/m/run.sh", "size": 2}
    assert capture.warnings == ()
    assert contents(either.path) == before


def test_a_real_change_within_a_path_is_planned_as_the_users_with_no_warning(planner, stack, module):
    named = 'resource "terraform_data" "named" { input = "${path.module}/${var.size}.zip" }\n'
    publish(module, **{"named.tf": named})
    shutil.rmtree(applied(stack, module).path / ".terraform")
    capture = plan(planner, stack, vars={"size": 2})
    assert (capture.plan.changes[0].after["input"], capture.warnings) == (".terraform/modules/m/2.zip", ())


def test_a_module_that_writes_beside_itself_is_kept_out_of_the_users_download(planner, stack, module):
    writing = """\
data "external" "build" { program = ["sh", "-c", "date +%N > ${path.module}/run.sh.out; echo {}"] }
"""
    publish(module, **{"writing.tf": requires("external") + writing})
    before = contents(applied(stack, module).path)
    assert not plan(planner, stack).plan.has_changes
    assert contents(stack.path) == before


def test_a_path_that_must_be_relative_fails_no_run(planner, stack, module):
    publish(module, **{"joined.tf": 'locals { script = file("${path.root}/${path.module}/run.sh") }\n'})
    applied(stack, module, ROOT.partition("\n")[2])
    shutil.rmtree(stack.path / ".terraform")
    assert not plan(planner, stack).plan.has_changes


@pytest.mark.parametrize("version", ["0.12", "0.13", "1.5"])
def test_an_old_engine_reads_the_users_download_too(planner, stack, tmp_path, version):
    stack.engine = tool(f"terraform-{version}", "terraform")
    publish(tmp_path / "old", **{"main.tf": 'output "folder" { value = path.module }\n'})
    call = f'module "m" {{ source = "git::file://{tmp_path}/old" }}\n'
    stack.write(call + 'output "folder" { value = module.m.folder }\n').apply()
    capture = plan(planner, stack, needs_state=True)
    assert not capture.plan.has_changes
    assert capture.snapshot.modules["m"] == ".terraform/modules/m"
