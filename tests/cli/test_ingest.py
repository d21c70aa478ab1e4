import os
import re

import pytest

from tests.daemon.http.harness import served
from tests.support.plans import change, plan_json
from tests.support.stacks import PHANTOM, Stack, write
from tests.support.tools import tool

PLAN = plan_json(change('thing.a["é"]'), timestamp="2026-03-02T09:00:00Z")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plan_is_read_as_any_shell_saves_it(cli, tmp_path, encoding):
    (tmp_path / "plan.json").write_text(PLAN.decode() + "\r\n", encoding=encoding)
    answer = cli.json("ingest", "plan.json", "--workspace", "ci", "--label", "team=web")
    (workspace,) = answer["workspaces"]
    assert (workspace["last_run"], workspace["labels"]) == ("2026-03-02T09:00:00Z", {"team": "web"})
    assert [finding["address"] for finding in answer["findings"]] == ['thing.a["é"]']


def test_a_plan_sent_twice_counts_once_and_an_older_one_is_refused(cli):
    for says in ("Recorded as run 1", "This plan is run 1 already"):
        assert says in cli("ingest", "-", "-w", "ci", stdin=PLAN.decode()).stderr
    assert (
        "oldest first"
        in cli("ingest", "-", "-w", "ci", "--at", "2026-03-01", stdin=PLAN.decode(), code=1).stderr
    )
    assert len(cli.json("runs")["runs"]) == 1


def test_a_saved_plan_brings_its_own_source(cli, tmp_path):
    Stack(tmp_path / "stack").write(PHANTOM).apply().run("plan", "-out=tfplan")
    (finding,) = cli.json("ingest", "stack/tfplan", "-w", "ci", "--fail-on", "phantom", code=3)["findings"]
    assert finding["location"] == {"file": "main.tf", "line": 2, "path": "main.tf", "url": None}


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (PLAN[:90], "cut off"),
        (b'{"version": 4, "lineage": "x"}', "a state file"),
        (b"Plan: 1 to add", "as text"),
    ],
)
def test_anything_else_gets_one_line_and_leaves_no_trace(cli, tmp_path, content, says):
    (tmp_path / "plan.json").write_bytes(content)
    (line,) = cli("ingest", "plan.json", "-w", "ci", code=1).stderr.splitlines()
    assert says in line
    assert "terraform show -json" in line
    assert not cli.home.exists()


@pytest.mark.parametrize(
    ("arguments", "code", "says"),
    [
        (["nowhere.json", "-w", "ci"], 1, "Cannot read nowhere.json"),
        (["-", "-w", "ci", "--source", "nowhere"], 1, "no folder at nowhere"),
        (["-", "-w", "ci", "--at", "noon"], 2, "is not a time"),
        (["-", "-w", "a\nb"], 2, "printable characters"),
        (["-", "-w", "ci", "--label", "job=x"], 2, "already use the label"),
    ],
)
def test_bad_arguments_say_what_is_wrong(cli, arguments, code, says):
    assert says in cli("ingest", *arguments, stdin=PLAN.decode(), code=code).stderr


def test_a_plan_whose_time_was_never_set_is_dated_now(cli):
    answer = cli.json(
        "ingest", "-", "-w", "ci", stdin=plan_json(timestamp="0001-01-01T00:00:00+14:00").decode()
    )
    assert answer["run"]["at"] > "2026"


@pytest.fixture
def engine_saw(cli, tmp_path):
    """A saved plan, a config with credentials, and what the engine then had in its environment."""
    Stack(tmp_path / "stack").write(PHANTOM).apply().run("plan", "-out=tfplan")
    spy = write(
        tmp_path / "bin", {"terraform": f'#!/bin/sh\nenv >>{tmp_path}/env\nexec {tool("terraform")} "$@"\n'}
    )
    (spy / "terraform").chmod(0o755)
    cli.env |= {"PATH": f"{spy}:{os.environ['PATH']}", "OWN": "own-key", "OTHERS": "others-key"}
    workspaces = [
        {"name": "ci", "path": "stack", "env": {"OWN": "${OWN}"}},
        {"name": "billing", "path": "bin", "env": {"API_TOKEN": "${OTHERS}"}},
    ]
    cli.configure(workspaces=workspaces)
    return lambda: set(re.findall(r"\w+-key", (tmp_path / "env").read_text()))


@pytest.mark.parametrize(("command", "code"), [("ingest", 0), ("check", 3)])
def test_a_saved_plan_is_read_without_other_workspaces_credentials(cli, engine_saw, command, code):
    cli(command, "stack/tfplan", "-w", "ci", code=code)
    assert engine_saw() == {"own-key"}


def test_a_discovered_workspace_gets_the_variables_of_its_own_entry(cli, engine_saw):
    cli.configure(
        discover=[
            {"path": "bin", "env": {"API_TOKEN": "${OTHERS}"}},
            {"path": ".", "env": {"OWN": "${OWN}"}},
        ]
    )
    cli("ingest", "stack/tfplan", "-w", "stack")
    assert engine_saw() == {"own-key"}


@pytest.mark.parametrize(
    ("flaw", "seen"), [("database: ${UNSET}", {"own-key"}), ("{", {"own-key", "others-key"})]
)
def test_a_saved_plan_reaches_a_daemon_from_beside_a_config_that_does_not_load(
    cli, recorder, engine_saw, flaw, seen
):
    with (cli.folder / "tfwatch.yaml").open("a") as config:
        config.write(flaw)
    with served(recorder) as daemon:
        cli("--server", daemon.url, "ingest", "stack/tfplan", "-w", "ci")
    assert engine_saw() == seen
