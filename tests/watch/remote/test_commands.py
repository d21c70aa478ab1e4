"""The installed command, with --server, against a real daemon."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.daemon.http.harness import served
from tests.support.cli import Cli
from tests.support.plans import FOLLOWER, SOURCE, STAMP, plan_json
from tests.support.stacks import PHANTOM, Stack, write

TOKEN = "the-write-token"


@pytest.fixture
def laptop(tmp_path):
    """Runs commands beside a config that cannot be read, and checks what each of them imports."""
    elsewhere = Cli(write(tmp_path / "laptop", {"tfwatch.yaml": "{"}), {"PYTHONPROFILEIMPORTTIME": "1"})

    def run(url, *args, token=TOKEN, **options):
        elsewhere.env["TFWATCH_TOKEN"] = token
        done = elsewhere("--server", url, *args, **options)
        imported = set(re.findall(r"^import time:.*\| +(\S+)$", done.stderr, re.MULTILINE))
        assert "tfwatch.watch.remote.service" in imported
        assert not imported & {"sqlalchemy", "sqlmodel", "tfwatch.storage", "fastapi"}
        done.stderr = re.sub(r"(?m)^import time:.*\n", "", done.stderr)
        return done

    return run


def printed(done):
    return done.stdout, done.stderr


def test_commands_print_what_the_local_ones_print(cli, recorder, laptop, monkeypatch):
    recorder.now = datetime.now(UTC) - timedelta(days=9, hours=12)
    recorder.plan(STAMP, FOLLOWER, workspace="eu/prod", times=3)
    write(cli.folder, {"plan.json": plan_json(STAMP, FOLLOWER).decode(), "source/main.tf": SOURCE})
    ingest = ["ingest", cli.folder / "plan.json", "-w", "pushed", "--source", cli.folder / "source"]
    monkeypatch.setenv("TFWATCH_WRITE_TOKEN", TOKEN)
    with served(recorder) as daemon:
        added = laptop(daemon.url, "silence", "add", "follower", "--for", "30d", "--reason", "Known")
        assert printed(added) == printed(cli("silence", "list"))
        ingest += ["--at", recorder.now.isoformat(), "--serial", "4"]
        assert "Recorded as run 4" in laptop(daemon.url, *ingest).stderr
        for code, *args in (
            (3, "status", "--fail-on", "phantom"),
            (0, "history", "stamp", "--since", "30d"),
            (0, "explain", "stamp", "-w", "eu/prod"),
            (1, "explain", "thing"),
            (0, "runs", "--limit", "2"),
            (0, *ingest),
            (0, "retire", "pushed"),
        ):
            assert printed(laptop(daemon.url, *args, code=code)) == printed(cli(*args, code=code)), args
        assert recorder.service.explain("stamp", "pushed").finding.verdict == "phantom"
        refused = laptop(daemon.url, "status", token="wrong-token", code=1)
    assert refused.stderr.startswith("Error: This daemon does not know that token.")


def test_a_pipeline_reports_an_apply_and_the_daemon_plans(cli, laptop):
    stack = Stack(cli.folder / "api").write(PHANTOM).apply()
    cli.configure(workspaces=[{"name": "eu/api", "path": stack.path, "schedule": "1d"}])
    cli.env["TFWATCH_WRITE_TOKEN"] = TOKEN
    with cli.start("serve") as daemon:
        done = laptop(daemon.url, "scan", "eu/*", "--after-apply", "--fail-on", "phantom", code=3)
    assert re.fullmatch(r"Planning 1 workspace\.\n\[1/1\] eu/api: 1 .*replace.* \(\d+\.\ds\)\n", done.stderr)
    assert re.search(r"^phantom +eu/api +terraform_data\.stamp ", done.stdout, re.MULTILINE)
    assert any(run["after_apply"] for run in cli.json("runs")["runs"])
