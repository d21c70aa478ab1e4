"""The real application on a real loopback port, over a history that a test records for itself."""

import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx

from tfwatch.daemon.http.app import create_app
from tfwatch.daemon.http.server import serving
from tfwatch.daemon.live import Live
from tfwatch.watch.workspaces.sync import enrol_estate


@dataclass
class HeldQueue:
    """Keeps its jobs, so that a test decides what becomes of them."""

    jobs: list = field(default_factory=list)

    def put(self, job):
        self.jobs.append(job)

    def backlog(self):
        return len(self.jobs), None


@dataclass
class Served:
    app: object
    live: Live
    queue: HeldQueue
    url: str
    http: httpx.Client

    def look_for_workspaces(self):
        self.live.refresh()
        with self.live.watcher.database.writing() as session:
            enrol_estate(self.live.watcher, session, self.live.estate, sole=True)

    def get(self, path, **query):
        return self.http.get(f"/api/v1{path}", params=query)

    def post(self, path, **body):
        return self.http.post(f"/api/v1{path}", json=body)

    def ingest(self, content, headers=None, **query):
        params = {"workspace": "prod"} | query
        return self.http.post("/api/v1/ingest", params=params, content=content, headers=headers)


@contextmanager
def served(recorder, *, beyond_loopback=False, port=0):
    """`beyond_loopback` tells the app so with a socket that is never bound, and exposes nothing."""
    live, queue = Live(recorder.watcher, threading.Event()), HeldQueue()
    with socket.create_server(("127.0.0.1", port)) as listener, socket.socket() as unbound:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        app = create_app(live, queue, unbound if beyond_loopback else listener)
        with serving(app, listener), httpx.Client(base_url=url, trust_env=False, timeout=90) as http:
            yield Served(app, live, queue, url, http)


@contextmanager
def begun(url, target, headers):
    """A POST whose body has not been sent."""
    address = httpx.URL(url)
    with socket.create_connection((address.host, address.port), timeout=90) as connection:
        lines = [f"POST {target} HTTP/1.1", "Host: localhost", *(f"{k}: {v}" for k, v in headers.items())]
        connection.sendall("\r\n".join([*lines, "", ""]).encode())
        yield connection


def status_of(connection):
    with connection.makefile("rb") as stream:
        return int(stream.readline().split()[1])
