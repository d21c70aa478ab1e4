"""Moving a root module is no edit of it."""

import pytest

from tests.support.plans import change
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.diagnosis.relocation import code_digest
from tfwatch.plans.snapshot import Snapshot

ROOT = """\
terraform {
  backend "s3" {
    key = "%s"
  }
}
module "app" {
  source = "%s"
  size   = %s
}
"""


def digest(key="a", source="../modules/app", size='"../big"', module='variable "size" {}'):
    files = {"main.tf": ROOT % (key, source, size), f"{source}/main.tf": module}
    return code_digest(Snapshot(files, {"": ".", "app": source}), Fingerprinter(b"key"))


@pytest.mark.parametrize("moved", [{"key": "apps/a"}, {"source": "../../modules/app"}])
def test_what_a_move_rewrites_is_no_part_of_the_code(moved):
    assert digest(**moved) == digest()


@pytest.mark.parametrize("edit", [{"size": '"../../big"'}, {"module": 'variable "size" { default = 1 }'}])
def test_any_other_edit_is(edit):
    assert digest(**edit) != digest()


@pytest.mark.parametrize(("size", "is_proven"), [("1", True), ("2", False)])
def test_a_proof_about_an_unknown_value_outlasts_a_move_and_no_edit(recorder, size, is_proven):
    unknown = change("thing.stubborn", "update", unknown=["size"])
    source = ROOT % ("a", "../modules/app", 1)
    for serial in (1, 2, 3):
        recorder.plan(unknown, source=source, serial=serial, after_apply=serial > 1)
    assert recorder.findings()["thing.stubborn"].verdict == "phantom"

    recorder.plan(unknown, source=ROOT % ("b", "../../modules/app", size), serial=3, times=2)
    assert (recorder.findings()["thing.stubborn"].verdict == "phantom") is is_proven
