import pytest

from tests.daemon.http.harness import served
from tests.support.plans import STAMP, change
from tfwatch.config.errors import UserError
from tfwatch.watch.remote.connection import Connection
from tfwatch.watch.remote.service import RemoteService

SOURCE = """\
resource "thing" "stamp" { size = timestamp() }
resource "thing" "db" { size = 2 }
resource "thing" "app" { size = thing.db.id }
"""
PLANNED = (STAMP, change("thing.db"), change("thing.app", unknown=["size"]))


def report_wrongly(recorder, workspace="prod"):
    """Applies that never happened, which make a real change a phantom."""
    recorder.plan(*PLANNED, source=SOURCE, workspace=workspace)
    for serial in (2, 3, 4):
        recorder.plan(*PLANNED, source=SOURCE, workspace=workspace, after_apply=True, serial=serial)


def verdicts(recorder):
    return {address: finding.verdict for address, finding in recorder.findings().items()}


@pytest.fixture
def misled(recorder):
    report_wrongly(recorder)
    assert set(verdicts(recorder).values()) == {"phantom"}
    return recorder


@pytest.mark.both_databases
def test_a_finding_and_its_cascade_lose_their_proof_and_keep_their_history(misled):
    history, before = misled.service.history("*", None, None), misled.findings()["thing.db"]
    answer = misled.service.reset("db", None)
    assert ({each.address for each in answer.reset}, answer.unchanged) == ({"thing.db", "thing.app"}, [])
    assert misled.service.history("*", None, None) == history

    assert verdicts(misled) == {"thing.stamp": "phantom", "thing.db": "pending", "thing.app": "pending"}
    misled.plan(*PLANNED, source=SOURCE, serial=4)
    assert [address for address, verdict in verdicts(misled).items() if verdict == "phantom"] == [
        "thing.stamp"
    ]
    after = misled.findings()["thing.db"]
    assert (after.id, after.streak) == (before.id, before.streak + 1)


def test_a_run_that_was_diagnosed_before_a_reset_does_not_undo_it(misled, while_diagnosing):
    with while_diagnosing(*PLANNED, source=SOURCE, serial=4):
        misled.service.reset("db", None)
    assert verdicts(misled)["thing.db"] != "phantom"


def test_a_proof_from_the_source_stays(misled):
    misled.service.reset("*", "prod")
    assert verdicts(misled)["thing.stamp"] == "phantom"


def test_the_command_says_what_it_did_and_when_there_is_nothing_to_forget(misled, cli):
    assert "Reset thing.db in prod. Its verdict is pending." in cli("reset", "db").stdout
    assert cli("reset", "db").stdout.startswith("Nothing to forget about thing.db in prod")
    answer = cli.json("reset", "db")
    assert (answer["reset"], [each["address"] for each in answer["unchanged"]]) == ([], ["thing.db"])
    assert "No open finding matches absent" in cli("reset", "absent", code=1).stderr


def test_a_daemon_resets_one_workspace_and_only_for_the_write_token(misled, monkeypatch):
    report_wrongly(misled, "test")
    monkeypatch.setenv("TFWATCH_READ_TOKEN", "reader")
    monkeypatch.setenv("TFWATCH_WRITE_TOKEN", "writer")

    def reset(token, workspace):
        monkeypatch.setenv("TFWATCH_TOKEN", token)
        return RemoteService(Connection(daemon.url)).reset("thing.db", workspace)

    with served(misled) as daemon:
        with pytest.raises(UserError, match="can only read"):
            reset("reader", "test")
        with pytest.raises(UserError, match="matches in prod, test"):
            reset("writer", None)
        assert {each.workspace for each in reset("writer", "test").reset} == {"test"}
    assert misled.service.explain("thing.db", "prod").finding.verdict == "phantom"
