"""With --server the client reads git history, when the daemon asks for it."""

import json
from dataclasses import replace

import pytest

from tests.daemon.http.harness import served
from tests.daemon.http.test_uploads import PREFACED, prefaced
from tests.engine.git.servers import Upstream
from tests.support.plans import change, plan_json
from tfwatch.config.loader import Config
from tfwatch.watch.remote.connection import Connection
from tfwatch.watch.remote.service import RemoteService
from tfwatch.watch.requests import Submission
from tfwatch.watch.runs.plan_files import history_reader, read_supplied

PLAN = plan_json(change("thing.db"))
COMMIT = {"id": "c" * 40, "subject": "Fix a typo"}
EDIT = {"id": "e" * 40, "subject": "Grow", "author": "infra-bot", "at": "2026-01-01T00:00:00Z"}
CHECKOUT = {"path": "db", "commit": "c" * 40, "site": {"forge": "github", "url": "https://github.com/a/b"}}


def test_the_client_reads_history_for_a_new_finding_and_not_again(recorder, tmp_path, home):
    repository = Upstream(tmp_path / "infra")
    repository.git("remote", "add", "origin", "git@github.com:acme/infra.git")
    repository.commit({"db/main.tf": 'resource "thing" "db" { size = 1 }'}, "Start")
    grown = repository.commit({"db/main.tf": 'resource "thing" "db" { size = 2 }'}, "Grow the db")
    repository.commit({}, "Fix a typo")
    (tmp_path / "plan.json").write_bytes(PLAN)
    source, asked = repository.path / "db", []
    capture, _ = read_supplied(tmp_path / "plan.json", source, Config(), home, None)
    read = history_reader(capture, source, Config(), home, "db")
    sent = Submission(
        workspace="db",
        capture=capture,
        json=PLAN,
        read_history=lambda wanted: asked.append(wanted) or read(wanted),
    )
    with served(recorder) as daemon:
        remote = RemoteService(Connection(daemon.url))
        answers = [remote.ingest(replace(sent, json=PLAN + b" " * number)) for number in range(2)]
    assert [answer.run.id for answer in answers] == [1, 2]
    assert len(asked) == 1
    for (finding,) in (answer.findings for answer in answers):
        assert finding.commit.url == f"https://github.com/acme/infra/commit/{grown}"
        assert finding.location.path == "db/main.tf"


def upload(daemon, edit=EDIT, path=("size",), **preface):
    history = [{"address": "thing.db", "path": path, "history": {"edit": edit}}]
    return daemon.ingest(
        prefaced(PLAN, commit=COMMIT, **{"history": history, "checkout": CHECKOUT} | preface), PREFACED
    )


def test_only_a_client_that_offers_is_asked(recorder):
    with served(recorder) as daemon:
        asked = upload(daemon, history=None, reads_history=True)
        assert (asked.status_code, asked.json()["values"]) == (428, {"thing.db": [["size"]]})
        assert not recorder.service.status().workspaces
        assert upload(daemon, history=None).json()["findings"][0]["commit"] is None


def test_an_answer_to_another_question_leaves_this_one_open(recorder):
    with served(recorder) as daemon:
        assert upload(daemon, path=["name"], reads_history=True).is_success
        again = daemon.ingest(prefaced(PLAN + b" ", commit=COMMIT, reads_history=True), PREFACED)
    assert again.status_code == 428


@pytest.mark.parametrize(
    "flaw",
    [
        {"id": "main"},
        {"subject": "x" * 201},
        {"author": "infra-bot\0"},
        {"at": "2026-01-01T00:00:00"},
        {"at": "0001-01-01T00:00:00+14:00"},
    ],
    ids=json.dumps,
)
def test_history_that_git_could_not_have_said_is_left_out(recorder, flaw):
    with served(recorder) as daemon:
        assert upload(daemon, EDIT | flaw).json()["findings"][0]["commit"] is None


@pytest.mark.parametrize(
    ("flaw", "link"),
    [
        ({}, f"https://github.com/a/b/commit/{EDIT['id']}"),
        ({"path": "../db"}, None),
        ({"commit": "HEAD"}, None),
        ({"site": {"forge": "github", "url": "file:///a/b"}}, None),
        ({"site": {"forge": "github", "url": "https://me:token@github.com/a/b"}}, None),
    ],
)
def test_links_are_made_by_the_daemon_and_lead_only_to_a_forge(recorder, flaw, link):
    with served(recorder) as daemon:
        answer = upload(daemon, EDIT | {"url": "https://example.com/"}, checkout=CHECKOUT | flaw).json()
    assert answer["findings"][0]["commit"]["url"] == link
