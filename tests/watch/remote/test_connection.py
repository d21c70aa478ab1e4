import socket

import httpx
import pytest

from tests.daemon.http.harness import served
from tests.support.plans import plan_json
from tfwatch.config.errors import UserError
from tfwatch.plans.capture import Capture
from tfwatch.plans.reader import read_plan
from tfwatch.watch.remote.connection import Connection
from tfwatch.watch.remote.service import RemoteService
from tfwatch.watch.requests import Submission

SECRET = "hunter2"
NOTHING = {"workspaces": [], "findings": []}
PLAN = Submission(workspace="prod", capture=Capture(read_plan(plan_json(), "plan")), json=plan_json())


class Peer(httpx.MockTransport):
    """Stands in for the network, so that no request leaves this process."""

    def __init__(self, code=200, **response):
        self.requests = []
        super().__init__(lambda request: self.requests.append(request) or httpx.Response(code, **response))

    def service(self, url):
        return RemoteService(Connection(url, self))


@pytest.fixture
def refusing_port():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield unheard.getsockname()[1]


@pytest.mark.parametrize("host", ["tfwatch.test", "localhost.test", "127.0.0.1.test", "192.0.2.1"])
def test_no_secret_goes_beyond_loopback_over_plain_http(monkeypatch, host):
    peer = Peer(json=NOTHING)
    with pytest.raises(UserError, match=r"Not sending a plan.*TFWATCH_ALLOW_HTTP=1"):
        peer.service(f"http://{host}").ingest(PLAN)
    with pytest.raises(UserError, match=f"Not sending the password to http://{host} over"):
        peer.service(f"http://me:{SECRET}@{host}").status()
    monkeypatch.setenv("TFWATCH_TOKEN", SECRET)
    monkeypatch.setenv("TFWATCH_ALLOW_HTTP", "0")
    with pytest.raises(UserError, match="Not sending the token"):
        peer.service(f"http://{host}").status()
    assert not peer.requests
    monkeypatch.setenv("TFWATCH_ALLOW_HTTP", "1")
    peer.service(f"http://{host}").status()
    assert peer.requests[0].headers["Authorization"] == f"Bearer {SECRET}"


@pytest.mark.parametrize("url", ["https://tfwatch.test/under/", "http://localhost:1", "http://[::1]:1"])
def test_https_and_loopback_carry_the_token_from_a_file(monkeypatch, tmp_path, url):
    (tmp_path / "token").write_text(f"{SECRET}\r\n")
    monkeypatch.setenv("TFWATCH_TOKEN_FILE", str(tmp_path / "token"))
    peer = Peer(json=NOTHING)
    peer.service(url).status()
    assert peer.requests[0].url.copy_with(query=None) == f"{url.rstrip('/')}/api/v1/status"
    assert peer.requests[0].headers["Authorization"] == f"Bearer {SECRET}"


def test_a_request_to_loopback_goes_through_no_proxy(recorder, monkeypatch, refusing_port):
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{refusing_port}")
    with served(recorder) as daemon:
        assert RemoteService(Connection(daemon.url)).status() == recorder.service.status()


@pytest.mark.parametrize(
    ("code", "response", "message"),
    [
        (307, {"headers": {"Location": f"https://other.test/{SECRET}"}}, "follows no redirect"),
        (413, {"text": SECRET}, "body size limit of the proxy"),
        (502, {"text": SECRET}, "answered 502 Bad Gateway"),
        (200, {"text": f"<html>{SECRET}"}, "Cannot understand the answer"),
    ],
)
def test_an_answer_that_is_not_the_daemons_is_explained_and_not_quoted(code, response, message):
    peer = Peer(code, **response)
    with pytest.raises(UserError, match=message) as caught:
        peer.service(f"https://me:{SECRET}@tfwatch.test").ingest(PLAN)
    assert SECRET not in str(caught.value)
    assert len(peer.requests) == 1


def test_a_daemon_that_is_down_is_named_without_the_password(refusing_port):
    with pytest.raises(
        UserError, match=f"^Cannot reach http://127.0.0.1:{refusing_port}: .*refused"
    ) as caught:
        RemoteService(Connection(f"http://me:{SECRET}@127.0.0.1:{refusing_port}")).status()
    assert SECRET not in str(caught.value)


@pytest.mark.parametrize(
    "url",
    [
        "localhost:9750",
        "https://",
        "http://localhost:99999",
        f"ftp://me:{SECRET}@localhost",
        f"https://me:{SECRET}/x@localhost",
        f"https://me:1/{SECRET}@localhost",
        f"https://me:1#{SECRET}@localhost",
        f"https://localhost/?token={SECRET}",
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(UserError, match="--server takes a URL") as caught:
        Peer().service(url)
    assert SECRET not in str(caught.value)


def test_a_token_that_no_header_can_hold_is_not_repeated(monkeypatch):
    monkeypatch.setenv("TFWATCH_TOKEN", f"{SECRET}\nmore")
    with pytest.raises(UserError, match="holds a line break") as caught:
        Peer().service("https://tfwatch.test")
    assert SECRET not in str(caught.value)


@pytest.mark.parametrize("name", ["SSL_CERT_FILE", "https_proxy"])
def test_a_bad_setting_in_the_environment_is_named_and_not_repeated(monkeypatch, name):
    monkeypatch.setenv(name, f"ftp://me:{SECRET}@localhost")
    for other in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(other, raising=False)
    with pytest.raises(UserError, match=name.upper()) as caught:
        Connection("https://tfwatch.test")  # It connects only when it is asked something.
    assert SECRET not in str(caught.value)
