"""A reverse proxy on loopback that serves tfwatch under a path, as an ingress would."""

import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

PREFIX = "/tools/tfwatch"
HOP_BY_HOP = {"connection", "keep-alive", "transfer-encoding"}


@dataclass
class Proxy:
    url: str  # With the prefix, and no slash after it.
    upstream: str | None  # It may be set later, by a test that needs `url` to configure the daemon.
    strays: list = field(default_factory=list)  # What was asked for outside the prefix.


@contextmanager
def proxied(upstream=None):
    """It takes the prefix off, passes the Host header on, and rewrites nothing in the answer."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as server:
        server.proxy = Proxy(f"http://127.0.0.1:{server.server_port}{PREFIX}", upstream)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.proxy
        finally:
            server.shutdown()


class Forwarder(BaseHTTPRequestHandler):
    def forward(self):
        proxy = self.server.proxy
        if not self.path.startswith(f"{PREFIX}/"):
            proxy.strays.append(self.path)
            self.send_error(404)
            return
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with closing(HTTPConnection(urlsplit(proxy.upstream).netloc, timeout=90)) as connection:
            connection.request(self.command, self.path.removeprefix(PREFIX), body or None, dict(self.headers))
            answer = connection.getresponse()
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                if name.lower() not in HOP_BY_HOP:
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.read())

    do_GET = do_HEAD = do_POST = do_DELETE = forward  # noqa: N815

    def log_message(self, *_):
        pass
