import pytest

from tests.support.stacks import write
from tfwatch.engine.terragrunt.includes import with_unit
from tfwatch.plans.capture import Capture
from tfwatch.plans.model import Plan
from tfwatch.plans.snapshot import Snapshot

CAPTURE = Capture(Plan(), Snapshot({"main.tf": ""}, {"": "."}))
UNIT = """
include "root" { path = find_in_parent_folders("root.hcl") }
include "old" { path = find_in_parent_folders() }
include "common" { path = "${dirname(find_in_parent_folders("root.hcl"))}/_envcommon/db.hcl" }
include "beside" { path = "${get_terragrunt_dir()}/../beside.hcl" }
locals { env = read_terragrunt_config("${get_repo_root()}/envs/${local.name}.hcl") }
terraform { include_in_copy = [".terraform.lock.hcl", "%s.hcl"] }
inputs = { password = "hunter2" }
""" % ("x" * 400)
READ = {
    "live/prod/db/terragrunt.hcl": UNIT,
    "live/root.hcl": 'locals { region = read_terragrunt_config(find_in_parent_folders("region.hcl")) }',
    "live/prod/region.hcl": '# Included by "root.hcl"',
    "live/terragrunt.hcl": "",
    "live/_envcommon/db.hcl": "",
    "live/prod/beside.hcl": "",
    "envs/prod.hcl": "",
}
UNREAD = {
    "live/prod/web/terragrunt.hcl": "",
    "live/prod/db/.terraform.lock.hcl": "",
    "live/dev/region.hcl": "",
}


def snapshot(top):
    return with_unit(CAPTURE, top / "live/prod/db").snapshot


@pytest.mark.parametrize("file", [*READ, *UNREAD])
def test_an_edit_of_what_the_unit_reads_is_an_edit_of_the_source(tmp_path, file):
    files = READ | UNREAD
    before = snapshot(write(tmp_path, files))
    after = snapshot(write(tmp_path, {file: files[file] + "\n# Edited"}))
    assert (before.digest != after.digest) == (file in READ)
    assert "hunter2" not in repr(after)


def test_the_digest_is_the_same_in_every_clone(tmp_path):
    with_crlf = {name: text.replace("\n", "\r\n") for name, text in READ.items()}
    assert snapshot(write(tmp_path / "a", READ)).digest == snapshot(write(tmp_path / "b", with_crlf)).digest


def test_a_folder_that_is_no_unit_keeps_its_digest(tmp_path):
    assert with_unit(CAPTURE, tmp_path) is CAPTURE
