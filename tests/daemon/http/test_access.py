import base64
import re

import pytest
from fastapi.routing import iter_route_contexts
from structlog.testing import capture_logs

from tests.daemon.http.harness import begun, served, status_of
from tests.support.plans import STAMP, plan_json
from tfwatch.config.errors import UserError
from tfwatch.daemon.http.access import Access
from tfwatch.daemon.http.gate import HEADERS
from tfwatch.watch.local import LocalService

READ, WRITE, SCRAPE = "token-that-reads", "token-that-writes", "token-that-scrapes"
PROBES = {"/metrics", "/healthz", "/readyz"}
REFUSED = (401, 403)


@pytest.fixture
def tokens(monkeypatch):
    monkeypatch.setenv("TFWATCH_READ_TOKEN", READ)
    monkeypatch.setenv("TFWATCH_WRITE_TOKEN", WRITE)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def basic(token, user="anyone"):
    return {"Authorization": f"Basic {base64.b64encode(f'{user}:{token}'.encode()).decode()}"}


def ask_every_route(daemon, headers=None, *, of_admins=False):
    """Status codes by method and path, of the admin's routes, or the rest but the probes and the actions."""
    codes = {}
    for route in iter_route_contexts(daemon.app.routes):
        for method in route.methods:
            response = daemon.http.request(method, re.sub(r"\{.*?\}", "1", route.path), headers=headers)
            assert {name: response.headers[name] for name in HEADERS} == HEADERS
            codes[method, route.path] = response.status_code
    assert {("GET", "/"), ("POST", "/api/v1/ingest"), ("GET", "/api/v1/openapi.json")} <= codes.keys()
    assert {code for key, code in codes.items() if key[1].startswith("/actions/")} <= {*REFUSED}
    return {
        key: code
        for key, code in codes.items()
        if key[1] not in PROBES and not key[1].startswith("/actions/") and ("/admin/" in key[1]) == of_admins
    }


def probe(daemon, headers=None):
    return {daemon.http.get(path, headers=headers).status_code for path in PROBES}


@pytest.mark.parametrize("beyond_loopback", [False, True])
def test_every_route_wants_a_token_that_is_strong_enough(recorder, tokens, beyond_loopback):
    with served(recorder, beyond_loopback=beyond_loopback) as daemon:
        for headers in (None, bearer("wrong"), basic("wrong")):
            assert set(ask_every_route(daemon, headers).values()) == {401}
            assert probe(daemon, headers) == {200}
        for headers in (bearer(READ), basic(READ), basic(WRITE)):
            for (method, path), code in ask_every_route(daemon, headers).items():
                assert code not in REFUSED if method in ("GET", "HEAD") else code == 403, (method, path)
        assert not set(ask_every_route(daemon, bearer(WRITE)).values()) & {*REFUSED, 500}


@pytest.mark.parametrize("beyond_loopback", [False, True])
def test_a_metrics_token_closes_the_metrics(recorder, monkeypatch, beyond_loopback):
    monkeypatch.setenv("TFWATCH_METRICS_TOKEN", SCRAPE)
    with served(recorder, beyond_loopback=beyond_loopback) as daemon:
        for headers in (None, bearer("wrong"), basic("")):
            assert daemon.http.get("/metrics", headers=headers).status_code == 401
        assert daemon.http.get("/readyz").is_success
        assert probe(daemon, bearer(SCRAPE)) == {200}


def test_the_metrics_token_opens_nothing_else(recorder, tokens, monkeypatch):
    monkeypatch.setenv("TFWATCH_METRICS_TOKEN", SCRAPE)
    with served(recorder) as daemon:
        assert set(ask_every_route(daemon, bearer(SCRAPE)).values()) == {401}
        assert probe(daemon, bearer(READ)) == probe(daemon, bearer(WRITE)) == {200}


@pytest.mark.parametrize(
    ("name", "blank"),
    [("READ_TOKEN", ""), ("WRITE_TOKEN", " \n"), ("METRICS_TOKEN", ""), ("READ_TOKEN_FILE", "")],
)
def test_an_empty_variable_does_not_pass_for_no_token(monkeypatch, name, blank):
    monkeypatch.setenv("TFWATCH_METRICS_TOKEN", SCRAPE)  # It guards none of the pages.
    monkeypatch.setenv(f"TFWATCH_{name}", blank)
    with pytest.raises(UserError, match=f"TFWATCH_{name} is set, but empty"):
        Access.from_environment("127.0.0.1")


def test_an_empty_variable_beside_a_token_is_only_logged(monkeypatch):
    monkeypatch.setenv("TFWATCH_READ_TOKEN", "")
    monkeypatch.setenv("TFWATCH_WRITE_TOKEN", WRITE)
    with capture_logs() as logs:
        assert Access.from_environment("127.0.0.1").read_token is None
    assert [entry["variable"] for entry in logs] == ["TFWATCH_READ_TOKEN"]


def test_beyond_loopback_with_no_token_only_the_probes_are_served(recorder):
    with served(recorder, beyond_loopback=True) as daemon:
        for headers in (None, bearer("anything"), basic("")):
            assert set(ask_every_route(daemon, headers).values()) == {403}
        assert probe(daemon, {"Host": "tfwatch.example.com"}) == {200}
        assert "TFWATCH_READ_TOKEN" in daemon.get("/status").json()["error"]


def test_on_loopback_with_no_token_everything_is_open_but_only_to_this_site(recorder):
    with served(recorder) as daemon:
        assert not set(ask_every_route(daemon).values()) & {*REFUSED, 500}
        for headers in ({"Host": "example.com"}, {"Origin": "https://example.com"}):
            assert set(ask_every_route(daemon, headers).values()) == probe(daemon, headers) == {403}


def test_host_and_origin_are_loopback_or_the_external_url(recorder):
    recorder.configure(external_url="https://Watch.example.com/tfwatch")
    cases = {
        ("localhost:9750", None): 200,
        ("LOCALHOST", None): 200,
        ("[::1]:9750", None): 200,
        ("localhost:9750", "http://localhost:9750"): 200,
        ("watch.example.com", "https://watch.example.com"): 200,
        ("127.0.0.1:9750", "https://watch.example.com"): 200,
        ("localhost:9750", "http://localhost:3000"): 403,
        ("localhost:9750", "null"): 403,
        ("localhost.example.com", None): 403,
        ("127.0.0.1.example.com", None): 403,
        ("[", None): 403,
    }
    with served(recorder) as daemon:
        for (host, origin), code in cases.items():
            headers = {"Host": host} | ({"Origin": origin} if origin else {})
            assert daemon.http.get("/api/v1/status", headers=headers).status_code == code, headers


def test_near_misses_are_no_token(recorder, tokens):
    near = [
        READ,
        f"Token {READ}",
        f"Bearer {READ[:-1]}",
        f"Bearer {READ}s",
        "Bearer",
        "Basic",
        "Basic !",
        "Basic ü",
    ]
    with served(recorder) as daemon:
        for value in (*near, basic("", user=READ)["Authorization"]):
            response = daemon.http.get("/api/v1/status", headers={"Authorization": value.encode()})
            assert response.status_code == 401, value
            assert response.headers["WWW-Authenticate"].startswith("Basic ")
            assert READ[:-1] not in response.text
        for path in ("/nowhere", "/metrics/", "/healthz%2F..%2Fapi/v1/status"):
            assert daemon.http.get(path).status_code == 401


@pytest.mark.parametrize(("name", "code"), [("READ", 403), ("WRITE", 200)])
def test_one_token_is_enough_to_close_the_rest(recorder, monkeypatch, tmp_path, name, code):
    (tmp_path / "token").write_bytes("\ufeffpäss:word\r\n".encode())
    monkeypatch.setenv(f"TFWATCH_{name}_TOKEN_FILE", str(tmp_path / "token"))
    with served(recorder) as daemon:
        assert daemon.ingest(plan_json(STAMP)).status_code == 401
        assert daemon.http.get("/api/v1/status", headers=basic("")).status_code == 401
        assert daemon.http.get("/api/v1/status", headers=basic("päss:word")).status_code == 200
        assert (
            daemon.ingest(plan_json(STAMP), {"Authorization": "bearer päss:word".encode()}).status_code
            == code
        )


def test_a_token_file_that_cannot_be_read_stops_the_start(recorder, monkeypatch, tmp_path):
    monkeypatch.setenv("TFWATCH_READ_TOKEN_FILE", str(tmp_path / "absent"))
    with pytest.raises(UserError, match="Check TFWATCH_READ_TOKEN_FILE"), served(recorder):
        pass


def test_the_token_is_checked_before_any_of_the_body_is_read(recorder, tokens):
    target = "/api/v1/ingest?workspace=prod"
    with served(recorder) as daemon, begun(daemon.url, target, {"Content-Length": 1000}) as connection:
        assert status_of(connection) == 401


def test_a_fault_keeps_the_headers_and_tells_nothing(recorder, monkeypatch):
    monkeypatch.setattr(LocalService, "status", lambda *_: {}["hunter2"])
    with served(recorder) as daemon, capture_logs() as logs:
        response = daemon.get("/status")
    assert [entry["event"] for entry in logs] == ["request failed"]
    assert response.status_code == 500
    assert "log has the details" in response.json()["error"]
    assert "hunter2" not in response.text
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_only_the_admin_token_as_a_bearer_opens_the_admins_routes(recorder, tokens, monkeypatch):
    monkeypatch.setenv("TFWATCH_ADMIN_TOKEN", "token-of-admins")
    with served(recorder) as daemon:
        assert set(ask_every_route(daemon, of_admins=True).values()) == {401}
        for headers in (bearer(READ), bearer(WRITE), basic("token-of-admins")):
            assert set(ask_every_route(daemon, headers, of_admins=True).values()) == {403}
        for of_admins in (False, True):
            codes = ask_every_route(daemon, bearer("token-of-admins"), of_admins=of_admins)
            assert not set(codes.values()) & {*REFUSED, 500}


def test_an_open_daemon_has_no_admin(recorder):
    with served(recorder) as daemon:
        assert set(ask_every_route(daemon, of_admins=True).values()) == {403}


def test_the_admin_token_must_differ_from_the_others(tokens, monkeypatch):
    monkeypatch.setenv("TFWATCH_ADMIN_TOKEN", WRITE)
    with pytest.raises(UserError, match="is the same as TFWATCH_WRITE_TOKEN"):
        Access.from_environment("127.0.0.1")


def test_diff_of_an_ingested_workspace_says_what_to_do(recorder, cli, monkeypatch):
    monkeypatch.setenv("TFWATCH_ADMIN_TOKEN", "token-of-admins")
    with served(recorder) as daemon:
        daemon.ingest(plan_json(STAMP), bearer("token-of-admins")).raise_for_status()
        cli.env["PATH"] = ""
        for where in ([], ["--server", daemon.url]):
            assert "only receives plans of prod" in cli(*where, "diff", "prod", code=1).stderr
