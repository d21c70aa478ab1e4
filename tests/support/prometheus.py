"""A real Prometheus and a real Alertmanager on loopback, for the length of a `with` block."""

import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import httpx
import yaml

from tests.support.tools import ROOT, eventually, free_port, tool

RULES = ROOT / "monitoring" / "rules.yaml"


def program(name):
    return tool("prometheus", name)


@contextmanager
def running(command, log, is_ready, **options):
    """Keep a server up. If it exits before `is_ready()`, the failure shows its log."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)

    def started():
        assert process.poll() is None, log.read_text()
        with suppress(httpx.TransportError):
            return is_ready()

    try:
        eventually(started)
        yield process
    finally:
        process.kill()
        process.wait()


@dataclass(frozen=True)
class Server:
    address: str

    @property
    def url(self):
        return f"http://{self.address}"

    def get(self, path, **params):
        response = httpx.get(self.url + path, params=params, timeout=60, trust_env=False)
        assert response.is_success, f"{params}: {response.text}"
        return response.json()

    def is_ready(self):
        return httpx.get(f"{self.url}/-/ready", trust_env=False).is_success


class Prometheus(Server):
    def query(self, expression):
        """The result of an instant query, as [{"metric": {...}, "value": [time, "1"]}]."""
        return self.get("/api/v1/query", query=expression)["data"]["result"]

    def firing(self):
        alerts = self.get("/api/v1/alerts")["data"]["alerts"]
        return [alert["labels"] for alert in alerts if alert["state"] == "firing"]


class Alertmanager(Server):
    def alerts(self, **filters):
        """The alerts that have not ended. `inhibited=False` leaves out the inhibited ones."""
        return self.get("/api/v2/alerts", **filters)


@contextmanager
def prometheus(folder, targets, rules=None, alertmanagers=()):
    """Scrape HOST:PORT targets as the job tfwatch, and evaluate a rule document, every second."""
    folder.mkdir(parents=True, exist_ok=True)
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "scrape_configs": [{"job_name": "tfwatch", "static_configs": [{"targets": list(targets)}]}],
        "rule_files": ["rules.yaml"],
        "alerting": {
            "alertmanagers": [{"static_configs": [{"targets": [a.address for a in alertmanagers]}]}]
        },
    }
    (folder / "prometheus.yaml").write_text(yaml.safe_dump(config))
    (folder / "rules.yaml").write_text(yaml.safe_dump(rules or {"groups": []}))
    server = Prometheus(f"127.0.0.1:{free_port()}")
    command = [
        program("prometheus"),
        f"--config.file={folder / 'prometheus.yaml'}",
        f"--storage.tsdb.path={folder / 'data'}",
        f"--web.listen-address={server.address}",
        "--rules.alert.resend-delay=1s",
    ]
    with running(command, folder / "prometheus.log", server.is_ready):
        yield server


@contextmanager
def alertmanager(folder, config):
    """Run one Alertmanager, with clustering off. `to_webhook` makes the simplest config."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "alertmanager.yaml").write_text(yaml.safe_dump(config))
    server = Alertmanager(f"127.0.0.1:{free_port()}")
    command = [
        program("prometheus-alertmanager"),
        f"--config.file={folder / 'alertmanager.yaml'}",
        f"--storage.path={folder / 'data'}",
        f"--web.listen-address={server.address}",
        "--cluster.listen-address=",
    ]
    unpacked_in = command[0].parents[2]  # It looks for its templates from there.
    with running(command, folder / "alertmanager.log", server.is_ready, cwd=unpacked_in):
        yield server


def to_webhook(url):
    """An Alertmanager config that posts each alert on its own, at once, and again when it resolves."""
    return {
        "route": {"receiver": "hook", "group_by": ["..."], "group_wait": "0s", "group_interval": "1s"},
        "receivers": [{"name": "hook", "webhook_configs": [{"url": url, "send_resolved": True}]}],
    }


def hurried_rules():
    """The shipped rules for a test that cannot wait: no `for`, and five seconds for ten minutes' memory."""
    rules = yaml.safe_load(RULES.read_text().replace("[10m", "[5s"))
    for group in rules["groups"]:
        for rule in group["rules"]:
            rule.pop("for", None)
    return rules
