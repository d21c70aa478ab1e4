"""Which workspaces keep strings."""

import pytest

from tests.engine.helpers import files_holding
from tests.support.plans import change, plan_json
from tests.support.stacks import Stack, write
from tests.support.tools import eventually

TIER = change("thing.db", before={"tier": ["bronze"]}, after={"tier": ["bronze", "platinum"]})
SHOWN, HIDDEN = {"values": "unmarked"}, {"values": "hidden"}
GIT = {"git": {"url": "https://example.com/infra.git"}}
SOURCE = 'resource "terraform_data" "db" { input = ["bronze"] }'


@pytest.mark.parametrize(
    ("settings", "is_shown"),
    [
        ({}, False),
        (SHOWN, True),
        ({"defaults": SHOWN}, True),
        (SHOWN | {"defaults": HIDDEN}, False),
        (SHOWN | {"defaults": {"replan": False}, "workspaces": [{"name": "prod", **GIT}]}, True),
        (SHOWN | {"workspaces": [{"name": "prod", **GIT, **HIDDEN}]}, False),
        ({"workspaces": [{"name": "prod", **GIT, **SHOWN}]}, True),
        ({"workspaces": [{"name": "other", **GIT, **SHOWN}]}, False),
        (SHOWN | {"discover": [GIT]}, True),
        (SHOWN | {"discover": [GIT | HIDDEN]}, False),
        (SHOWN | {"discover": [GIT | HIDDEN | {"prefix": "other/"}]}, True),
        ({"discover": [GIT | SHOWN]}, False),
    ],
)
def test_a_plan_made_elsewhere_takes_the_setting_of_its_name(recorder, settings, is_shown):
    recorder.configure(**settings)
    recorder.plan(TIER)
    detail = ' ("platinum")' if is_shown else ""
    assert recorder.findings()["thing.db"].summary == f"tier: the plan adds one member{detail}"


def test_a_return_to_hidden_takes_the_strings_from_an_open_finding(recorder):
    recorder.configure(workspaces=[{"name": "prod", **GIT, **SHOWN}])
    recorder.plan(TIER)
    shown = recorder.service.explain("thing.db", None)
    recorder.configure(workspaces=[{"name": "prod", **GIT}])
    recorder.plan(TIER)
    hidden = recorder.service.explain("thing.db", None)
    assert hidden.finding.id == shown.finding.id
    assert "platinum" in shown.model_dump_json()
    assert "platinum" not in hidden.model_dump_json()


def test_discovered_workspaces_keep_their_own_setting_whoever_plans_them(cli, tmp_path):
    for folder in ("open/a", "closed/b"):
        Stack(tmp_path / folder).write(SOURCE).apply()
        write(tmp_path / folder, {"main.tf": SOURCE.replace('"]', f'", "tier of {folder[:-2]}"]')})
    cli.configure(discover=[{"path": "open", **SHOWN}, {"path": "closed"}])
    (tmp_path / "plan.json").write_bytes(plan_json(TIER))

    def summaries():
        return {each["workspace"]: each["summary"] for each in cli.json("status")["findings"]}

    with cli.start("serve") as daemon:
        eventually(lambda: len(daemon.events("run finished")) == 2)
        planned = summaries()
        for name in ("a", "b", "pushed"):
            cli("--server", daemon.url, "ingest", "plan.json", "-w", name)
    adds = "the plan adds one member"
    assert planned == {"a": f'input: {adds} ("tier of open")', "b": f"input: {adds}"}
    assert summaries() == {"a": f'tier: {adds} ("platinum")', "b": f"tier: {adds}", "pushed": f"tier: {adds}"}
    assert f'  tier: {adds} ("platinum")\n' in cli("explain", "thing.db", "-w", "a").stdout
    assert not files_holding("tier of closed", cli.home)
