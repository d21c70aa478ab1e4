import pytest

from tests.support.plans import change, plan_json
from tests.support.stacks import PHANTOM, Stack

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
    assert finding["location"] == {"file": "main.tf", "line": 2}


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
