import threading
from dataclasses import dataclass

import pytest

from tests.support.hcp.stand_in import certificate, stand_in
from tests.support.plans import Recorder
from tfwatch.alerts import sending
from tfwatch.cli.scan import ScanProgress
from tfwatch.watch.hcp import api
from tfwatch.watch.hcp.limits import RateLimits
from tfwatch.watch.runs.scan import scan
from tfwatch.watch.watcher import Watcher


class Time(threading.Event):
    """A clock that moves only while someone waits."""

    now = 1000.0

    def wait(self, timeout):
        self.now += timeout
        return self.is_set()


@pytest.fixture(scope="session")
def trusted(tmp_path_factory):
    return certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture
def hcp(trusted, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(trusted))
    sending._trusted.cache_clear()
    with stand_in(trusted) as served:
        yield served
    sending._trusted.cache_clear()


@pytest.fixture
def time(monkeypatch):
    passing = Time()
    limits = RateLimits(lambda: passing.now)
    monkeypatch.setattr(api, "limits_of", lambda *_: limits)
    return passing


@dataclass
class Poller:
    """Scans in the test's own process, by the real date."""

    recorder: Recorder
    stop: Time

    def configure(self, *entries, **settings):
        self.recorder.configure(hcp=entries, **settings)

    def scan(self, *names):
        recorder = self.recorder
        config = type(recorder.config)(recorder.config.settings, recorder.home.root / "tfwatch.yaml")
        watcher = Watcher(config, recorder.home, recorder.database, recorder.database.now)
        self.stop.clear()
        scan(watcher, names, ScanProgress(), self.stop, after_apply=False)
        return self

    @property
    def verdicts(self):
        return {address: finding.verdict for address, finding in self.recorder.findings().items()}

    @property
    def runs(self):
        """Oldest first."""
        return self.recorder.service.runs(None, 1000, None).runs[::-1]

    @property
    def workspaces(self):
        return {each.name: each for each in self.recorder.service.status().workspaces}


@pytest.fixture
def poller(recorder, hcp, time):
    polling = Poller(recorder, time)
    polling.configure(hcp.entry())
    return polling


@pytest.fixture
def prod(hcp):
    return hcp.add("prod")
