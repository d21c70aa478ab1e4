import httpx
import pytest

from tests.daemon.http import harness
from tests.daemon.http.pages.site import Shown, served
from tests.support.browser import chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def client(recorder):
    with served(recorder) as url, httpx.Client(base_url=url, timeout=90, follow_redirects=True) as opened:
        yield opened


@pytest.fixture
def visit(recorder):
    """With no scheduler behind the pages, and with the recorder's config as it is at each visit."""

    def show(address, **query):
        daemon.live.watcher = recorder.watcher
        return Shown(daemon.http, daemon.http.get(address, params=query or None))

    with harness.served(recorder) as daemon:
        yield show
