from dataclasses import replace
from datetime import timedelta

import pytest

from tests.daemon.http.harness import served
from tests.support.plans import FOLLOWER, SOURCE, STAMP, change, plan_json
from tfwatch.config.errors import UserError
from tfwatch.plans.capture import Capture, Commit
from tfwatch.plans.reader import read_plan
from tfwatch.plans.snapshot import Snapshot
from tfwatch.watch.remote import scanning
from tfwatch.watch.remote.connection import Connection
from tfwatch.watch.remote.service import RemoteService
from tfwatch.watch.requests import SilenceRequest, Submission
from tfwatch.watch.runs import ingest as ingesting

ODD_NAME = "../eu west/ü?a=1&b#%2F+"
ODD = change('thing.odd["a/b c?d&e=%00+ü#\\"<"]')


@pytest.fixture
def remote(recorder):
    with served(recorder) as daemon:
        yield RemoteService(Connection(daemon.url))


def outcome(service, question, *arguments):
    try:
        return getattr(service, question)(*arguments)
    except UserError as error:
        return str(error)


def test_every_question_gets_the_local_answer(recorder, remote, monkeypatch):
    monkeypatch.setattr(scanning, "NAMES_IN_A_URL", 1)
    recorder.plan(STAMP, FOLLOWER, times=3, commit=Commit("abc1234", "Stamp <builds>"))
    recorder.plan(ODD, workspace=ODD_NAME)
    recorder.fail(workspace="broken")
    recorder.service.add_silence(SilenceRequest(resource="follower", seconds=3600))
    questions = [
        *(("status", names) for names in ([], [ODD_NAME], ["prod", "broken", ODD_NAME, "prod"], ["prud"])),
        *(("explain", resource, None) for resource in ("stamp", ODD["address"], "thing", "absent", "")),
        ("explain", "stamp", ""),
        ("history", ODD["address"], ODD_NAME, None),
        ("history", "thing.*", "prod", recorder.now - timedelta(hours=3)),
        ("runs", None, 2, 5),
        ("runs", ODD_NAME, 20, 10**30),
        *(("run", number) for number in (1, 5, 0, -1, 10**30)),
        *(("silences", name) for name in (None, "broken", "absent")),
        ("remove_silence", 9),
        ("retire", "absent"),
        ("add_silence", SilenceRequest(resource="stamp", attribute="other", seconds=1)),
    ]
    for question in questions:
        assert outcome(remote, *question) == outcome(recorder.service, *question), question


def test_silences_and_retirement_take_effect(recorder, remote):
    recorder.plan(ODD, workspace=ODD_NAME)
    added = remote.add_silence(SilenceRequest(resource=ODD["address"], seconds=60, reason="ü\n", author="me"))
    assert added == recorder.service.silences(None)
    assert recorder.findings()[ODD["address"]].silenced
    assert remote.remove_silence(added.silences[0].id) == added
    assert not recorder.service.silences(None).silences
    remote.retire(ODD_NAME)
    assert not recorder.service.status().workspaces


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_submission_arrives_whole(recorder, remote, monkeypatch, encoding):
    json = (plan_json(STAMP, FOLLOWER).decode() + "\r\n").encode(encoding)
    snapshot = Snapshot({"main.tf": SOURCE, "../modules/ü x.tf": "# \0\r\n"}, {"": "."})
    sent = Submission(
        workspace=ODD_NAME,
        capture=Capture(read_plan(json, "plan"), snapshot, 0, Commit("abc", "Stamp"), ("Mind this.",)),
        json=json,
        at=recorder.now + timedelta(microseconds=7),
        after_apply=True,
        partial=True,
        labels={"team": "a=b&c", "empty": ""},
    )
    ingest, arrived = ingesting.ingest, []
    monkeypatch.setattr(ingesting, "ingest", lambda watcher, got: arrived.append(got) or ingest(watcher, got))
    assert dict(remote.ingest(sent)) | {"repeated": True} == dict(ingest(recorder.watcher, sent))
    (got,) = arrived
    same_plan = replace(got.capture, plan=sent.capture.plan)  # Plans have no equality.
    assert replace(got, capture=same_plan) == sent
    assert recorder.findings()["thing.stamp"].verdict == "phantom"
    stale = replace(sent, at=sent.at - timedelta(days=2))
    assert "Record plans oldest first" in outcome(remote, "ingest", stale)


def test_text_that_cannot_be_sent_is_an_error_and_no_traceback(remote):
    for resource in ("\udcff", "a" * 100_000):
        assert "Check what you typed" in outcome(remote, "explain", resource, None)
