import gzip
import json
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.daemon.http.harness import begun, served, status_of
from tests.support.plans import FOLLOWER, SOURCE, STAMP, change, plan_json
from tests.support.tools import eventually
from tfwatch.daemon.http.api import uploads
from tfwatch.watch.remote.wire import PREFACED_PLAN

SECRET = "hunter2-hunter2"
PREFACED = {"Content-Type": PREFACED_PLAN}
TARGET = "/api/v1/ingest?workspace=prod"


def prefaced(plan, files=None, modules=None, **preface):
    snapshot = {"files": files or {"main.tf": SOURCE}, "modules": modules or {"": "."}}
    return json.dumps({"snapshot": snapshot} | preface).encode() + b"\n" + plan


def test_a_bare_plan_is_taken_once_however_it_is_sent(recorder):
    plan = plan_json(change("thing.a"), timestamp="2026-03-01T00:00:00Z")
    with served(recorder) as daemon:
        answers = [
            daemon.ingest(plan, {"Content-Type": "application/x-www-form-urlencoded"}, label="team=a=b"),
            daemon.ingest(gzip.compress(plan), {"Content-Encoding": "gzip"}),
            daemon.ingest(gzip.compress(plan)),
            daemon.ingest(iter([plan[:10], plan[10:]])),
            daemon.ingest(prefaced(plan), PREFACED),
        ]
    assert [answer.json()["run"]["id"] for answer in answers] == [1] * 5
    assert recorder.service.status().workspaces[0].labels == {"team": "a=b"}


def test_source_that_comes_with_a_plan_proves_a_phantom(recorder):
    files = {"main.tf": 'module "m" { source = "../modules/m" }', "../modules/m/x.tf": SOURCE}
    inside = [
        each | {"address": f"module.m.{each['address']}", "module_address": "module.m"}
        for each in (STAMP, FOLLOWER)
    ]
    with served(recorder) as daemon:
        daemon.ingest(
            prefaced(plan_json(*inside), files, {"": ".", "m": "../modules/m"}), PREFACED
        ).raise_for_status()
    found = recorder.findings()
    assert found["module.m.thing.stamp"].verdict == "phantom"
    assert found["module.m.thing.stamp"].location.file == "../modules/m/x.tf"
    assert found["module.m.thing.follower"].root == "module.m.thing.stamp"


def test_uploaded_names_are_never_looked_up_on_this_disk(recorder, tmp_path, monkeypatch):
    (tmp_path / "main.tf").write_text(SOURCE)
    monkeypatch.chdir(tmp_path)
    with served(recorder) as daemon:
        daemon.ingest(prefaced(plan_json(STAMP), {"other.tf": "# nothing"}), PREFACED).raise_for_status()
    assert recorder.findings()["thing.stamp"].location is None
    assert not (tmp_path / "other.tf").exists()


def test_nothing_of_a_plan_stays_on_disk(recorder, home):
    with served(recorder) as daemon:
        daemon.ingest(plan_json(change("thing.kept", after={"size": SECRET}))).raise_for_status()
    kept = b"".join(file.read_bytes() for file in home.root.rglob("*") if file.is_file())
    assert b"thing.kept" in kept
    assert SECRET.encode() not in kept


@pytest.mark.both_databases
def test_a_bad_upload_is_named_for_what_it_is_and_records_nothing(recorder):
    plan, deep = plan_json(change("thing.a", after={"size": SECRET})), b"[" * 100_000
    paths = [
        "/etc/main.tf",
        "C:\\main.tf",
        "\\\\host\\share\\a.tf",
        "",
        "a\0.tf",
        "a\n.tf",
        "a/../../b.tf",
        "a" * 2000,
    ]
    cases = [
        (b"", None, "is empty"),
        (SECRET.encode(), None, "is not JSON"),
        (plan[:-20], None, "cut off"),
        (b"PK\x03\x04...", None, "saved plan file"),
        (b'{"planned_values":' + deep, None, "levels deep"),
        (gzip.compress(plan)[:-9], None, "damaged or cut off"),
        (gzip.compress(plan) + b"more", None, "damaged or cut off"),
        (plan, {"Content-Encoding": "br"}, "compressed with gzip"),
        (plan_json(change('thing.a["\0"]')), None, "a NUL in a name"),
        (plan_json(change("thing.a", deposed="\0")), None, "a NUL in a name"),
        (plan_json(change('thing.a["\ud800"]')), None, "JSON"),
        (plan_json(change("thing.a", action="\0")), None, "a NUL in a name"),
        (plan_json(terraform_version="\0"), None, "a NUL in a name"),
        (prefaced(plan, commit={"id": "a", "subject": "\0"}), PREFACED, "not a preface"),
        (prefaced(plan, warnings=[1]), PREFACED, "not a preface"),
        (b'{"a":' + deep, PREFACED, "not a preface"),
        *((prefaced(plan, {path: ""}), PREFACED, "unreasonable path") for path in paths),
        (prefaced(plan, modules={"": "/"}), PREFACED, "unreasonable path"),
        (prefaced(plan, modules=dict.fromkeys(range(10_001), ".")), PREFACED, "10,000 modules"),
    ]
    queries = [
        *({"workspace": name} for name in ("", " a", "a\0", SECRET * 20)),
        *({"label": label} for label in (SECRET, "a b=c", "a=\0", "verdict=x")),
        *({"serial": serial} for serial in (-1, 2**63)),
        {"at": "9999-12-31T23:59:59-14:00"},
        {"partail": True},
    ]
    with served(recorder) as daemon:
        refusals = [(daemon.ingest(body, headers), message) for body, headers, message in cases]
        refusals += [(daemon.ingest(plan, **query), "not valid") for query in queries]
    for response, message in refusals:
        assert response.is_client_error, (message, response.text)
        assert message in response.json()["error"]
        assert SECRET not in response.text
    assert not recorder.service.status().workspaces


@pytest.mark.both_databases
def test_the_ends_of_time_and_of_serials_are_recorded(recorder):
    with served(recorder) as daemon:
        for at in ("0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"):
            daemon.ingest(prefaced(plan_json(STAMP)), PREFACED, at=at, serial=2**63 - 1).raise_for_status()
        assert len(daemon.get("/runs").json()["runs"]) == 2


def test_the_limit_is_exact_and_counted_after_decompression(recorder):
    recorder.configure(max_upload="4KB")
    with served(recorder) as daemon:
        for size, code in ((4096, 200), (4097, 413)):
            plan = plan_json().ljust(size)
            for body in (
                plan,
                iter([plan]),
                gzip.compress(plan),
                gzip.compress(plan[:9]) + gzip.compress(plan[9:]),
            ):
                assert daemon.ingest(body).status_code == code
        with begun(daemon.url, TARGET, {"Content-Length": 4097}) as connection:
            assert status_of(connection) == 413


def test_a_bomb_is_refused_without_being_held(recorder):
    recorder.configure(max_upload="64MB")
    bomb = gzip.compress(b" " * 2**20) * 1000
    with served(recorder) as daemon:
        daemon.ingest(b"")  # So that what is set up on first use is not counted.
        tracemalloc.start()
        try:
            response = daemon.ingest(bomb)
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert response.status_code == 413
    assert "max_upload" in response.json()["error"]
    assert peak < 16 * 2**20


def test_a_small_upload_of_countless_entries_is_refused(recorder):
    countless = b"{}," * 5_000_000 + b"{}"
    plan = b'{"format_version": "1.2", "resource_changes": [], "checks": [%s]}' % countless
    preface = b'{"warnings": [%s]}\n' % countless.replace(b"{}", b'""')
    with served(recorder) as daemon:
        of_plan = daemon.ingest(gzip.compress(plan))
        of_source = daemon.ingest(gzip.compress(preface + plan_json()), PREFACED)
    assert (of_plan.status_code, of_source.status_code) == (413, 413)
    assert "Split the root module" in of_plan.json()["error"]
    assert "Send the plan without it" in of_source.json()["error"]
    assert recorder.service.status().workspaces == []


def test_few_uploads_are_parsed_at_once_and_the_daemon_answers_meanwhile(recorder, monkeypatch):
    unpack, inside, proceed = uploads.unpack, [], threading.Event()

    def slowly(*arguments):
        inside.append(True)
        proceed.wait()
        return unpack(*arguments)

    monkeypatch.setattr(uploads, "unpack", slowly)
    with served(recorder) as daemon, ThreadPoolExecutor(5) as pool, ExitStack() as stack:
        stack.callback(proceed.set)
        sent = [pool.submit(daemon.ingest, plan_json(), workspace=f"w{number}") for number in range(5)]
        eventually(lambda: len(inside) >= uploads.AT_ONCE)
        assert all(daemon.get("/status").is_success for _ in range(10))
        assert len(inside) == uploads.AT_ONCE
        proceed.set()
        assert [future.result().status_code for future in sent] == [200] * 5


def test_a_sender_that_stalls_loses_its_slot(recorder, monkeypatch):
    with served(recorder) as daemon:
        with monkeypatch.context() as patch:
            patch.setattr(uploads, "STALL_SECONDS", 0.05)
            for _ in range(uploads.AT_ONCE + 1):
                with begun(daemon.url, TARGET, {"Content-Length": 1000}) as connection:
                    assert status_of(connection) == 408
        assert daemon.ingest(plan_json()).status_code == 200
