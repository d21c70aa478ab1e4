"""A password in a `for_each` key is in nothing that is stored or sent, and still finds its resource."""

import json

import httpx
import pytest
from sqlalchemy import text
from sqlmodel import SQLModel

from tests.daemon.http.harness import served
from tests.engine.helpers import files_holding
from tests.support.plans import change
from tests.support.receivers import receiver as receiving
from tests.support.stacks import Stack
from tfwatch.diagnosis.masking import Mask
from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.plans.capture import Commit
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.remote.connection import Connection
from tfwatch.watch.remote.service import RemoteService
from tfwatch.watch.requests import SilenceRequest
from tfwatch.watch.watcher import Watcher

CANARY = "c4nary"
KEY = f"https://deploy:{CANARY}'*é@db.example.com"
OTHER_KEY = f"https://deploy:{CANARY}-2@db.example.com"
SOURCE = f"""\
resource "thing" "stamp" {{
  for_each = var.urls
  size     = timestamp()
}}
resource "thing" "follower" {{ size = thing.stamp["{KEY}"].id }}
"""
WEBHOOK = {"type": "webhook", "url": "http://127.0.0.1:9/never-called"}


def stamp(key, name="stamp", **extra):
    return change(f'thing.{name}["{key}"]', unknown=["size"], index=key, **extra)


STAMP, OTHER, FOLLOWER = stamp(KEY), stamp(OTHER_KEY), change("thing.follower", unknown=["size"])
ADDRESS = STAMP["address"]


def dump(database):
    with database.reading() as session:
        tables = SQLModel.metadata.sorted_tables
        return str([session.connection().execute(text(f'SELECT * FROM "{t.name}"')).all() for t in tables])


def events(database):
    with database.reading() as session:
        rows = session.connection().execute(text("SELECT message FROM outbox ORDER BY id"))
        return [json.loads(message) for (message,) in rows]


def by_id(recorder):
    return {finding.id: finding for finding in recorder.findings().values()}


def silence(resource):
    return SilenceRequest(resource=resource, seconds=86400, reason="Known", author="ci-bot")


def test_instances_stay_distinct_and_a_cascade_keeps_its_root(recorder):
    recorder.plan(STAMP, OTHER, FOLLOWER, source=SOURCE, times=3)
    found = recorder.findings()
    assert [(each.verdict, each.streak) for each in found.values()] == [("phantom", 3)] * 3
    assert found["thing.follower"].root == recorder.service.explain(ADDRESS, None).finding.address
    assert CANARY not in dump(recorder.database)


def test_a_finding_and_its_silence_follow_a_move(recorder):
    recorder.plan(STAMP, source=SOURCE)
    recorder.service.add_silence(silence(ADDRESS))
    moved = stamp(KEY, "moved", previous_address=ADDRESS)
    recorder.plan(moved, source=SOURCE.replace('"stamp"', '"moved"'), times=2)
    (finding,) = recorder.findings().values()
    assert (finding.id, finding.streak, finding.silenced) == (1, 3, True)
    assert finding.address.startswith("thing.moved")


@pytest.mark.parametrize("rule", [ADDRESS, f"*{KEY}*", "masked"])
def test_an_ignore_rule_mutes_the_instance_that_it_spells_and_no_other(recorder, rule):
    recorder.plan(STAMP, OTHER, source=SOURCE)
    masked = recorder.watcher.mask(ADDRESS)
    recorder.configure(ignore=[{"address": masked if rule == "masked" else rule}])
    assert [address for address, each in recorder.findings().items() if each.silenced] == [masked]


def test_either_spelling_is_found_and_no_url_or_error_holds_the_password(recorder):
    recorder.plan(STAMP, OTHER, source=SOURCE)
    masked, urls = recorder.watcher.mask(ADDRESS), []

    class Proxy(httpx.HTTPTransport):
        def handle_request(self, request):
            urls.append(str(request.url))
            return super().handle_request(request)

    with served(recorder) as daemon:
        for service in (recorder.service, RemoteService(Connection(daemon.url, Proxy()))):
            for typed in (ADDRESS, masked, KEY, f"thing.*{KEY}*"):
                assert service.explain(typed, None).finding.address == masked
                assert [span.address for span in service.history(typed, None, None).spans] == [masked]
                assert [each.address for each in service.reset(typed, None).unchanged] == [masked]
        assert daemon.get("/explain", resource=ADDRESS).json()["finding"]["address"] == masked
        refused = daemon.http.get("/api/v1/explain?resource=a", headers={"Tfwatch-Resource": "%00"})
        assert refused.status_code == 422
    with pytest.raises(NotFoundError) as missing:
        recorder.service.explain(ADDRESS.replace("stamp", "stump"), None)
    assert len(urls) == 12
    assert CANARY not in f"{urls} {missing.value}"


@pytest.mark.both_databases
def test_what_was_stored_in_clear_goes_on_masked_and_is_no_news(recorder, database_url, monkeypatch):
    recorder.configure(notify=[WEBHOOK], database=database_url)
    with monkeypatch.context() as release:
        release.setattr(Mask, "_fingerprint", lambda _, password: password)
        release.setattr("tfwatch.storage.masking.mark_masked", lambda _: None)
        recorder.plan(STAMP, OTHER, FOLLOWER, source=SOURCE, times=2)
        recorder.plan(STAMP, FOLLOWER, source=SOURCE)
        recorder.service.add_silence(silence(ADDRESS))
        recorder.plan(STAMP, FOLLOWER, source=SOURCE)
        before, said = by_id(recorder), len(events(recorder.database))
    assert ADDRESS in recorder.findings()

    Watcher.open(recorder.config, recorder.home).database.close()
    assert CANARY not in dump(recorder.database)
    assert files_holding(CANARY, recorder.home.root) == []
    assert recorder.service.explain(OTHER["address"], None).finding.id not in before

    recorder.plan(STAMP, FOLLOWER, source=SOURCE)
    after = by_id(recorder)
    assert {key: (each.streak, each.silenced) for key, each in after.items()} == dict.fromkeys(
        before, (5, True)
    )
    assert len(events(recorder.database)) == said


@pytest.mark.parametrize("plans", [0, 1])
def test_stored_errors_and_subjects_lose_their_tokens(recorder, database_url, monkeypatch, plans):
    recorder.configure(notify=[WEBHOOK], database=database_url)
    error = "Cannot fetch https://example.com/infra.git{}: see https://example.com/help?page=2"
    commit = Commit("a" * 40, f"Use https://ci-bot:{CANARY}@example.com/a")
    with monkeypatch.context() as release:
        release.setattr("tfwatch.storage.masking.mark_masked", lambda _: None)
        for _ in range(plans):
            recorder.plan(commit=commit)
        failure = Failure(FailureKind.SOURCE, error.format(f"?private_token={CANARY}"), "Check `url`.")
        recorder.fail(failure, commit=commit)

    Watcher.open(recorder.config, recorder.home).database.close()
    assert CANARY not in dump(recorder.database)
    assert "Use https://example.com/a" in dump(recorder.database)
    assert events(recorder.database)[-1]["failure"]["error"] == error.format("")
    assert files_holding(CANARY, recorder.home.root) == []


def test_after_a_lost_key_a_finding_goes_on_under_its_new_fingerprint(recorder):
    recorder.configure(notify=[WEBHOOK])
    recorder.plan(STAMP, FOLLOWER, source=SOURCE, times=2)
    recorder.service.add_silence(silence(ADDRESS))
    before = by_id(recorder)
    (recorder.home.root / "fingerprint.key").unlink()
    recorder.plan(STAMP, FOLLOWER, source=SOURCE)
    after = by_id(recorder)
    assert {key: (each.streak, each.silenced) for key, each in after.items()} == dict.fromkeys(
        before, (3, True)
    )
    assert after[1].address == recorder.watcher.mask(ADDRESS) != before[1].address
    assert [message["event"] for message in events(recorder.database)] == ["new"]


ROOT = """\
variable "urls" { type = set(string) }
module "site" {
  source   = "./site"
  for_each = var.urls
  url      = each.key
}
"""
SITE = """\
variable "url" {}
resource "terraform_data" "stamp" {
  for_each         = toset(["${var.url}/hook?token=${split("@", split(":", var.url)[2])[0]}"])
  triggers_replace = "${each.key} ${timestamp()}"
}
resource "terraform_data" "smoke" {
  triggers_replace = [for each in terraform_data.stamp : each.id]
}
"""


def test_with_a_real_engine_no_output_and_no_file_holds_the_password(cli, tmp_path):
    urls = json.dumps([OTHER_KEY, f"https://backup:{CANARY}@db.example.com"])
    stack = Stack(tmp_path / "stack").write(ROOT, **{"site/main.tf": SITE, "a.auto.tfvars": f"urls = {urls}"})
    stack.apply()
    typed = f'module.site["{OTHER_KEY}"].terraform_data.stamp*'
    with receiving() as receiver:
        workspaces = [{"name": "prod", "path": stack.path}]
        cli.configure(
            workspaces=workspaces, notify=[{"type": "webhook", "url": receiver.url}], values="unmarked"
        )
        cli("scan")
        with cli.start("serve") as daemon:
            paths = ("/metrics", "/", "/workspaces/prod", "/findings/1", "/api/v1/status")
            said = [httpx.get(daemon.url + path).raise_for_status().text for path in paths]
            said.append(cli("--server", daemon.url, "explain", typed).stdout)
        said.append(json.dumps(receiver.wait_for(1)))
    checked, fixed = cli.json("check", stack.path), cli("fix", typed)
    assert [finding["new"] for finding in checked["findings"]] == [False] * 4
    assert "+    ignore_changes = [triggers_replace]" in fixed.stdout
    said += [json.dumps(checked), fixed.stderr]
    assert all("hidden-" in each for each in said)
    assert [each for each in (*said, daemon.log, fixed.stdout) if CANARY in each] == []
    assert files_holding(CANARY, cli.home) == []
