import json

import msgspec
import pytest

from tests.support.stacks import Stack, write
from tests.support.tools import tool
from tfwatch.plans.reader import read_plan
from tfwatch.plans.saved import is_saved_plan, read_saved
from tfwatch.plans.snapshot import Snapshot, read_directory

FILES = {
    "root/main.tf": """\
variable "given" { type = number }
variable "mixed" { type = object({ sizes = set(number), other = any }) }
module "shared" { source = "../common" }
""",
    "root/terraform.tfvars": "mixed = { sizes = [0.1, 1234567890123456789012345], other = [null] }\n",
    "root/unrelated/main.tf": "",
    "common/main.tf": 'output "text" { value = templatefile("${path.module}/text.tftpl", {}) }\n',
    "common/text.tftpl": "hello\n",
}


def test_a_snapshot_holds_called_modules_and_their_templates_and_no_inputs(tmp_path):
    snapshot = read_directory(write(tmp_path, FILES) / "root")
    assert set(snapshot.files) == {"main.tf", "../common/main.tf", "../common/text.tftpl"}
    assert msgspec.json.decode(msgspec.json.encode(snapshot), type=Snapshot) == snapshot


def test_the_digest_is_blind_to_line_endings_and_byte_order_marks_but_not_to_edits(tmp_path):
    def digest(change):
        return read_directory(
            write(tmp_path, {name: change(text) for name, text in FILES.items()}) / "root"
        ).digest

    assert digest(str) == digest(lambda text: "\ufeff" + text.replace("\n", "\r\n"))
    assert digest(str) != digest(lambda text: text.replace("hello", "goodbye"))


def test_a_downloaded_module_is_filed_in_one_place_wherever_the_data_directory_is(tmp_path):
    manifest = {
        "Modules": [{"Key": "vpc", "Source": "acme/vpc/aws", "Dir": f"{tmp_path}/data/modules/vpc/sub"}]
    }
    files = {
        "root/main.tf": 'module "vpc" { source = "acme/vpc/aws//sub" }\nmodule "loop" { source = "./" }\n',
        "data/modules/modules.json": json.dumps(manifest),
        "data/modules/vpc/sub/main.tf": "",
    }
    snapshot = read_directory(write(tmp_path, files) / "root", tmp_path / "data")
    assert snapshot.modules == {"": ".", "vpc": ".terraform/modules/vpc/sub"}
    assert ".terraform/modules/vpc/sub/main.tf" in snapshot.files


@pytest.mark.parametrize("engine", [("terraform",), ("tofu",), ("terraform-0.12", "terraform")], ids=str)
def test_a_saved_plan_gives_the_serial_the_source_and_the_variables(engine, tmp_path):
    stack = Stack(write(tmp_path, FILES) / "root", tool(*engine), {"TF_VAR_given": "3"})
    stack.run("init", "-input=false")
    stack.run("plan", "-input=false", "-out=saved")
    saved = read_saved(stack.path / "saved", stack.path)

    assert is_saved_plan(stack.path / "saved")
    assert saved.serial == 0
    assert saved.snapshot.digest == read_directory(stack.path).digest
    assert saved.variables == read_plan(stack.run("show", "-json", "saved").encode(), "plan").variables


@pytest.mark.parametrize(
    ("text", "saved"),
    [
        ('{"meta":{"key":"x"},"encrypted_data":"x"}', True),
        ("PK\x03\x04cut", True),
        ('{"format_version":"1.2"}', False),
    ],
)
def test_an_opaque_file_is_no_error(text, saved, tmp_path):
    path = write(tmp_path, {"file": text}) / "file"
    assert (is_saved_plan(path), read_saved(path, None)) == (saved, None)
