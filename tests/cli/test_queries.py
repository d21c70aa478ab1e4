"""The commands that read the history, run on one that `recorder` wrote."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.cli import Cli
from tests.support.plans import FOLLOWER, STAMP, change
from tfwatch.cli.main import globals_first
from tfwatch.plans.capture import Commit

LONG = 'module.platform.module.ingress.thing.certificate["a.example.com"]'


@pytest.fixture
def estate(recorder):
    recorder.now = datetime.now(UTC) - timedelta(hours=12)
    recorder.plan(workspace="api", source="", commit=Commit("77aa012" * 5, "Start"))
    recorder.plan(STAMP, FOLLOWER, workspace="api", times=3, commit=Commit("9c1e7aa" * 5, "Stamp builds"))
    recorder.plan(workspace="db")
    recorder.plan(change(LONG, before={"length": 16}, after={"length": 24}), workspace="db")
    recorder.plan(workspace="network")
    recorder.fail(workspace="broken")


def rows(done):
    return [" ".join(line.split()) for line in done.stdout.splitlines()]


def test_status_lists_the_worst_first_and_folds_cascades(cli, estate):
    assert rows(cli("status")) == [
        "Last run 4h ago. 1 workspace clean.",
        "STATUS WORKSPACE RESOURCE AGE WHY",
        "failed broken - 4h main.tf:1: Unclosed configuration block",
        "phantom api thing.stamp (+1) 10h replace: timestamp() at main.tf:1",
        f"pending db {LONG} 6h replace: length 16 -> 24",
    ]


def test_status_as_json_has_the_promised_keys(cli, estate):
    answer = cli.json("status")
    assert answer["schema"] == 1
    assert answer["workspaces"][0].keys() >= {"name", "result", "last_run", "error"}
    finding = next(each for each in answer["findings"] if each["address"] == "thing.stamp")
    expected = {
        "workspace": "api",
        "deposed": None,
        "action": "replace",
        "verdict": "phantom",
        "root": None,
        "cause": "volatile_value",
        "attributes": ["size"],
        "hazards": [],
        "streak": 3,
        "recurring": True,
        "silenced": False,
        "location": {"file": "main.tf", "line": 1, "path": "main.tf", "url": None},
    }
    assert {key: finding[key] for key in expected} == expected
    assert finding.keys() >= {"id", "first_seen", "evidence"}
    assert datetime.strptime(finding["last_seen"], "%Y-%m-%dT%H:%M:%S%z").tzinfo == UTC


def test_history_shows_spans_with_their_commits(cli, estate):
    _, header, replaced, quiet = rows(cli("history", "stamp"))
    assert header == "FROM TO RUNS PLANNED COMMIT NOTE"
    assert replaced.endswith('now 3 replace 9c1e7aa first seen: "Stamp builds"')
    assert "1 nothing 77aa012" in quiet
    spans = cli.json("history", "stamp", "--since", "570m")["spans"]
    assert [(span["runs"], span["action"], span["from"] < span["to"]) for span in spans] == [
        (2, "replace", True)
    ]


def test_explain_gives_verdict_source_onset_cascade_and_fix(cli, estate):
    text = cli("explain", "stamp").stdout
    for expected in (
        "Phantom: applying will not settle this. Replaced in 3 of 3 plans since",
        "main.tf:1",
        'Began with commit 9c1e7aa "Stamp builds".',
        "Also replaces: thing.follower",
        "Fix: use a value",
    ):
        assert expected in text


def test_runs_lists_them_and_shows_one(cli, estate):
    failed, *_ = cli.json("runs")["runs"]
    assert (
        "Error (syntax): main.tf:1: Unclosed configuration block" in cli("runs", "show", failed["id"]).stdout
    )
    assert "2 to replace" in cli("runs", "-w", "api").stdout
    assert "replace thing.stamp size" in rows(cli("runs", "show", 2))
    assert "no run 99" in cli("runs", "show", 99, code=1).stderr


@pytest.mark.parametrize("command", ["status --all", "history certificate", "explain stamp", "runs"])
def test_output_fits_80_columns_and_loses_no_word(cli, estate, command):
    wide = cli(*command.split()).stdout
    narrow = Cli(cli.folder, {"COLUMNS": "80"})(*command.split()).stdout
    assert max(map(len, narrow.splitlines())) <= 80
    assert set(wide.split()) - set(narrow.split()) <= {"WHY", "RESOURCE", "NOTE", "WHAT"}
    assert "\x1b" not in wide


def test_users_text_cannot_steer_the_terminal(cli, recorder):
    hostile = "\x1b[2J[red]\r\u202e"
    recorder.plan(change(f'thing.a["{hostile}"]'), commit=Commit("a" * 40, hostile))
    for command in (["status"], ["history", "thing.a"], ["explain", "thing.a"], ["runs", "show", "1"]):
        assert r"\x1b[2J[red]\r\u202e" in cli(*command).stdout


def test_silences_are_added_counted_listed_and_removed(cli, estate):
    (added,) = cli.json("silence", "add", "stamp", "--for", "7d", "--reason", "fix under way")["silences"]
    status = cli("status").stdout
    assert "2 findings silenced (--all shows them)" in status
    assert "thing.stamp" not in status
    assert "fix under way" in cli("silence", "list").stdout
    cli("silence", "remove", added["id"])
    assert "thing.stamp" in cli("status").stdout


@pytest.mark.parametrize(
    ("workspace", "kinds", "code"),
    [
        ("api", "phantom", 3),
        ("api", "suspected", 3),
        ("db", "Phantom,drift", 0),
        ("broken", "any", 1),
        ("db", "x", 2),
    ],
)
def test_fail_on_sets_the_exit_code(cli, estate, workspace, kinds, code):
    assert cli("status", "-w", workspace, "--fail-on", kinds, code=code).returncode == code


def test_a_retired_workspace_leaves_status_and_keeps_its_history(cli, estate):
    cli("retire", "api")
    assert "api" not in cli("status", "--all").stdout
    assert cli.json("history", "stamp")["spans"]
    assert cli.json("status", "-w", "api")["workspaces"][0]["retired"]
    assert "Only retired" in cli("status", "-w", "ap*", "--fail-on", "phantom", code=1).stderr


def test_a_backup_is_whole_private_and_overwrites_nothing(cli, estate, tmp_path):
    cli("db", "backup", "copy.db")
    with closing(sqlite3.connect(tmp_path / "copy.db")) as copy:
        assert copy.execute("SELECT count(*) FROM run").fetchone() == (8,)
    assert (tmp_path / "copy.db").stat().st_mode & 0o077 == 0
    assert "already exists" in cli("db", "backup", "copy.db", code=1).stderr


def test_prune_follows_the_configured_retention(cli, estate):
    cli.configure(retention="1h")
    assert cli.json("db", "prune")["runs"] == 4


def test_version_and_completion(cli):
    assert cli("--version").stdout.startswith("tfwatch 0.")
    completing = {"_TFWATCH_COMPLETE": "complete_bash", "COMP_WORDS": "tfwatch hist", "COMP_CWORD": "1"}
    assert Cli(cli.folder, completing)().stdout.split() == ["history"]


def test_global_options_may_follow_the_command():
    typed = ["scan", "a", "--config", "c", "--home=h", "--", "--server"]
    assert globals_first(typed) == ["--config", "c", "--home=h", "scan", "a", "--", "--server"]


def test_an_address_that_the_terminal_cannot_encode_is_escaped(cli, recorder):
    recorder.plan(change('thing.a["日本"]'))
    assert r"\u65e5\u672c" in Cli(cli.folder, {"PYTHONIOENCODING": "latin-1"})("status").stdout


def test_queries_need_only_the_references_that_they_use(cli, recorder):
    recorder.plan(STAMP, times=2)
    settings = {
        "concurrency": "${SLOTS}",
        "workspaces": [{"name": "prod", "schedule": "${EVERY}", "env": {"KEY": "${CLOUD_KEY}"}}],
        "discover": [{"path": "nowhere"}],
        "notify": [{"type": "slack", "url": "${HOOK}"}],
    }
    cli.configure(**settings)
    for query in ("status", "history thing.stamp", "explain thing.stamp", "runs"):
        assert "prod" in cli(*query.split()).stdout
    assert cli.json("silence", "list")["silences"] == []
    assert "Backed up" in cli("db", "backup", "copy.db").stdout
    assert "HOOK is not set" in cli("retire", "prod", code=1).stderr

    cli.configure(**settings, database="${HISTORY}")
    refusal = cli("status", code=1).stderr
    assert "has a problem" in refusal
    assert "HISTORY is not set" in refusal
