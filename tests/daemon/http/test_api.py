import json
from datetime import timedelta

import pytest

from tests.daemon.http.harness import served
from tests.support.plans import FOLLOWER, STAMP, change, plan_json
from tfwatch.config.errors import UserError
from tfwatch.storage.database import Database, StorageError

SECRET = "hunter2"
JSON = {"Content-Type": "application/json"}


def test_workspaces_and_findings_are_the_halves_of_status(recorder):
    recorder.plan(STAMP, FOLLOWER, workspace="eu/prod")
    recorder.fail(workspace="broken")
    with served(recorder) as daemon:
        status = daemon.get("/status").json()
        assert status == json.loads(recorder.service.status().model_dump_json())
        assert daemon.get("/workspaces").json() == {"schema": 1, "workspaces": status["workspaces"]}
        assert daemon.get("/findings").json() == {
            key: status[key] for key in ("schema", "findings", "groups")
        }
        assert daemon.get("/findings", workspace="broken").json()["findings"] == []
        stamp = next(finding for finding in status["findings"] if finding["address"] == "thing.stamp")
        explained = daemon.get(f"/findings/{stamp['id']}").json()
        assert explained["finding"] == stamp
        assert explained == daemon.get("/explain", resource="stamp", workspace="eu/prod").json()


def test_paging_gives_every_run_once(recorder):
    recorder.plan(times=5)
    with served(recorder) as daemon:
        pages = [daemon.get("/runs", limit=2).json()]
        while pages[-1]["next"]:
            pages.append(daemon.get("/runs", limit=2, before=pages[-1]["next"]).json())
    assert [[run["id"] for run in page["runs"]] for page in pages] == [[5, 4], [3, 2], [1]]


def test_refusals_have_their_own_codes_and_the_local_message(recorder, monkeypatch):
    recorder.plan(change("thing.web_a"), change("thing.web_b"))
    with served(recorder) as daemon:
        for resource, code in (("thing.wob_a", 404), ("web", 409)):
            with pytest.raises(UserError) as local:
                recorder.service.explain(resource, None)
            response = daemon.get("/explain", resource=resource)
            assert (response.status_code, response.json()) == (code, {"error": str(local.value)})
        assert daemon.ingest(plan_json(), at="2020-01-01").status_code == 409
        assert "openapi.json" in daemon.get("/status/").json()["error"]

        def away(_):
            raise StorageError("Cannot use the database.")

        monkeypatch.setattr(Database, "reading", away)
        assert daemon.get("/status").status_code == 503


@pytest.mark.both_databases
def test_awkward_input_is_refused_and_never_echoed(recorder):
    recorder.plan(STAMP)
    nul, huge = f"{SECRET}\0", "9" * 30
    silence = {"resource": "stamp", "seconds": 60}
    bodies = [
        *(
            json.dumps(silence | {key: text})
            for key in ("resource", "workspace", "attribute", "reason", "author")
            for text in (nul, f"{SECRET}\ud800", [SECRET])
        ),
        *(
            json.dumps(silence | {"seconds": seconds})
            for seconds in (0, int(huge), float("nan"), True, SECRET)
        ),
        json.dumps(silence | {SECRET: 1}),
        json.dumps(silence | {"reason": SECRET * 200}),
        json.dumps({"workspaces": [nul]}),
        json.dumps({"workspaces": ["\udc00"]}),
        f'{{"seconds": {"9" * 5000}}}',
        f'{{"resource": "{SECRET}',
        "[" * 100_000,
        b"\xff" + SECRET.encode(),
        "",
    ]
    with served(recorder) as daemon:
        responses = [
            *(daemon.get(path, workspace=nul) for path in ("/status", "/findings", "/runs", "/silences")),
            *(daemon.get(path, resource=nul) for path in ("/history", "/explain")),
            *(
                daemon.get(f"{path}/{n}")
                for path in ("/runs", "/findings")
                for n in (huge, -1, "9" * 5000, SECRET)
            ),
            *(
                daemon.get("/history", resource="stamp", since=t)
                for t in (SECRET, huge, "0001-01-01T00:00+14:00")
            ),
            daemon.get("/runs", limit=huge),
            daemon.get("/scan", workspace=nul, since="2026-01-01"),
            daemon.http.get("/api/v1/status?workspace=%ED%A0%80"),
            daemon.http.delete(f"/api/v1/silences/{huge}"),
            daemon.http.post("/api/v1/retire", params={"workspace": nul}),
            daemon.http.post("/api/v1/silences", data=silence | {"reason": SECRET}),
            *(
                daemon.http.post(f"/api/v1/{to}", content=b, headers=JSON)
                for b in bodies
                for to in ("silences", "scan")
            ),
        ]
        assert daemon.get("/runs", before=huge).json()["runs"]
        for since, spans in (("0001-01-01", 1), ("9999-12-31T23:59:59Z", 0)):
            assert len(daemon.get("/history", resource="stamp", since=since).json()["spans"]) == spans
    for response in responses:
        assert response.is_client_error, response.request.url
        assert SECRET not in response.json()["error"]
    assert not recorder.service.silences(None).silences


def test_only_an_upload_may_be_large(recorder):
    body = [b" " * 2**19] * 3
    with served(recorder) as daemon:
        for content in (b"".join(body), iter(body)):
            assert daemon.http.post("/api/v1/silences", content=content, headers=JSON).status_code == 413
        assert daemon.ingest(b"".join([*body, plan_json()])).status_code == 200


@pytest.fixture
def estate(recorder, tmp_path):
    timeouts = {"eu/api": "5m", "eu/db": "10m", "us/api": "1m"}
    recorder.configure(workspaces=[{"name": n, "path": tmp_path, "timeout": t} for n, t in timeouts.items()])
    with served(recorder) as daemon:
        assert daemon.post("/scan").headers["Retry-After"]
        daemon.look_for_workspaces()
        yield daemon


def test_a_scan_queues_workspaces_by_name_or_glob(estate, recorder):
    queued = estate.post("/scan", workspaces=["eu/*", "eu/api"], after_apply=True).json()
    assert (queued["workspaces"], queued["timeout_seconds"]) == (["eu/api", "eu/db"], 600)
    assert [(job.workspace, job.due, job.after_apply, job.requested) for job in estate.queue.jobs] == [
        (name, recorder.now, True, True) for name in queued["workspaces"]
    ]
    assert len(estate.post("/scan").json()["workspaces"]) == 3


def test_a_scan_never_names_a_directory_and_queues_all_or_nothing(estate, tmp_path):
    for unknown in (str(tmp_path), ".", "asia/*"):
        assert estate.post("/scan", workspaces=["eu/api", unknown]).status_code == 404
    assert "Did you mean eu/db" in estate.post("/scan", workspaces=["eu/bd"]).json()["error"]
    assert not estate.queue.jobs


def test_only_a_run_that_began_after_the_request_answers_it(estate, recorder):
    recorder.now += timedelta(milliseconds=700)
    asked, since = recorder.now, estate.post("/scan", workspaces=["eu/api"]).json()["since"]

    def answers(**query):
        return [
            run["id"] for run in estate.get("/scan", workspace="eu/api", since=since, **query).json()["runs"]
        ]

    recorder.plan(workspace="eu/api", seconds=1, at=asked - timedelta(milliseconds=1))
    recorder.plan(workspace="eu/db", seconds=1)
    recorder.plan(workspace="eu/api", after_apply=True)  # Pushed.
    assert answers() == []
    failed = recorder.fail(workspace="eu/api", seconds=1)
    assert (answers(), answers(after_apply=True)) == ([failed.id], [])
    marked = recorder.plan(workspace="eu/api", seconds=1, after_apply=True)
    assert (answers(), answers(after_apply=True)) == ([failed.id], [marked.id])
