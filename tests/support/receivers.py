"""An HTTP receiver on loopback that records what it is sent, and misbehaves on request."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.tools import eventually

SECRET_PATH = "/hooks/s3cr3t-t0ken"  # As with Slack, the URL is the credential.


@dataclass(frozen=True)
class Request:
    path: str
    headers: object
    body: bytes
    status: int | None  # None if it got no whole answer.

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Receiver:
    """Set `status` to a number or to a function of the body, and `headers` to add to the answer."""

    port: int = 0
    status: object = 200
    headers: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)
    stalling: str | None = None
    released: threading.Event = field(default_factory=threading.Event)
    server: ThreadingHTTPServer | None = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}{SECRET_PATH}"

    @property
    def messages(self):
        """The JSON bodies that it accepted, in order."""
        return [request.json for request in self.requests if request.status and request.status < 300]

    def wait_for(self, count):
        eventually(lambda: len(self.messages) >= count)
        return self.messages

    def slow(self, *, trickle=False):
        """Until `up`, never answer, or answer with headers that never end."""
        self.released = threading.Event()
        self.stalling = "trickle" if trickle else "silence"

    def up(self):
        self.stalling = None
        self.released.set()
        if not self.server:
            self.server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
            self.server.receiver, self.port = self, self.server.server_port
            threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def down(self):
        """Refuse connections, until `up`."""
        self.released.set()
        if self.server:
            self.server.shutdown()
            self.server.server_close()
            self.server = None


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server.receiver
        body = self.rfile.read(int(self.headers["Content-Length"]))
        stalling = receiver.stalling
        status = None if stalling else receiver.status(body) if callable(receiver.status) else receiver.status
        receiver.requests.append(Request(self.path, self.headers, body, status))
        with suppress(ConnectionError):
            if stalling == "trickle":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
                while not receiver.released.wait(0.05):
                    self.wfile.write(b"z")
            elif stalling:
                receiver.released.wait()
            else:
                self.send_response(status)
                for name, value in {"Content-Length": "0", **receiver.headers}.items():
                    self.send_header(name, value)
                self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def receiver():
    listening = Receiver()
    listening.up()
    try:
        yield listening
    finally:
        listening.down()
