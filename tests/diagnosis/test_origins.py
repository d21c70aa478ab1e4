"""Which findings share a group's id."""

from datetime import UTC, datetime

import pytest

from tests.support.plans import change, plan_json
from tfwatch.diagnosis.diagnose import Memory, diagnose
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.plans.capture import Capture
from tfwatch.plans.reader import read_plan
from tfwatch.plans.snapshot import Snapshot

STAMPED = 'resource "thing" "a" { size = timestamp() }\n'
PASSED = 'variable "size" {}\nresource "thing" "a" { size = var.size }\n'
GIT = "git::https://example.com/acme/service.git?ref=v2"


def outcome(source=GIT, *, code=STAMPED, call="app", root="repo/prod", argument="", key=b"k" * 32, **planned):
    """Of `thing.a`, in a module that the root module calls."""
    address = f"module.{call}"
    inside = source.partition("?")[0].rpartition(".git//")[2] if ".git//" in source else ""
    directory = source if source.startswith(".") else f".terraform/modules/{call}/{inside}".rstrip("/")
    files = {
        "main.tf": f'module "{call}" {{\n  source = "{source}"\n  {argument}\n}}\n',
        f"{directory}/main.tf": code or "",
    }
    snapshot = Snapshot(files, {"": ".", call: directory}, versions={call: "2.1.0"}, root=root)
    entry = change(f"{address}.thing.a", **planned or {"unknown": ["size"]}, module_address=address)
    calls = {call: {"source": source, "version_constraint": "~> 2.0"}}
    plan = read_plan(plan_json(entry, configuration={"root_module": {"module_calls": calls}}), "plan")
    capture = Capture(plan, None if code is None else snapshot)
    report = diagnose(capture, Memory(None, {}), at=datetime.now(UTC), fingerprinter=Fingerprinter(key))
    (found,) = report.findings.values()
    return found


def group(*arguments, workspace="prod", **options):
    return outcome(*arguments, **options).group.id(workspace)


def test_an_id_never_changes_because_issues_and_silences_carry_it():
    assert group() == "91c2fd3859aa"


@pytest.mark.parametrize(
    "other",
    [
        {"call": "other_name", "root": "elsewhere/dev", "workspace": "dev"},
        {"code": "# An added line.\n\n" + STAMPED},
        {"key": b"x" * 32},
        {"source": "git::https://example.com/acme/service.git?ref=v3&depth=1"},
        {"source": "git::https://ci-bot:s3cret@example.com/acme/service?ref=v2"},
        {"source": "git::ssh://git@example.com/Acme/service.git"},
        {"source": "git@example.com:acme/service.git?ref=main"},
    ],
)
def test_one_downloaded_module_is_one_group(other):
    assert group(**other) == group()


@pytest.mark.parametrize(
    "other",
    [
        {"source": "git::https://example.com/acme/other.git?ref=v2"},
        {"source": "git::https://example.com/acme/service.git//worker?ref=v2"},
        {
            "code": STAMPED.replace("size", "zone"),
            "before": {"zone": 1},
            "after": {"zone": 1},
            "unknown": ["zone"],
        },
        {"code": STAMPED.replace("timestamp()", "2"), "action": "replace"},
    ],
)
def test_another_module_attribute_or_cause_is_another_group(other):
    assert group(**other) != group()


def test_a_local_module_is_known_by_its_place_in_its_repository():
    shared = group("../modules/service", root="repo/prod")
    assert group("../../modules/service", root="repo/eu/dev", call="x", workspace="dev") == shared
    assert group("../modules/service", root="another/prod") != shared
    assert group("./modules/service", root="repo/prod") != shared


def test_a_value_that_each_caller_passes_takes_an_edit_in_each():
    passed = {"code": PASSED, "argument": "size = timestamp()"}
    assert group(**passed, workspace="dev") == group(**passed)
    assert group(**passed, root="repo/dev") != group(**passed)
    assert group(**passed, call="second") != group(**passed)
    assert outcome(**passed).diagnosis.module_source is None


def test_a_create_and_a_delete_of_one_block_are_two_groups():
    assert group(action="create") != group(action="delete")


def test_with_no_source_only_a_downloaded_module_joins_workspaces():
    assert group(code=None, workspace="dev", call="x") == group(code=None)
    assert group("./service", code=None, workspace="dev") != group("./service", code=None)


def test_the_installed_version_is_named_where_it_is_known():
    found = [outcome("acme/service/aws", code=code).diagnosis for code in (STAMPED, None)]
    assert [each.module_version for each in found] == ["2.1.0", "~> 2.0"]
    assert group("registry.terraform.io/acme/service/aws") == group("acme/service/aws")
