"""GitHub and GitLab on loopback, each with one repository. Whatever strays from the API fails the test."""

import json
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from tests.support.forges import BOT, PERSON, SeenIssue
from tests.support.forges.description import Description

TOKEN = "s3cr3t-t0ken"


class Call(NamedTuple):
    method: str
    path: str
    query: dict
    body: dict
    at: datetime


class StandIn:
    """Set `intercept` to a function of a call and of `serve`, to answer with (status, body, headers)."""

    def __init__(self, server):
        self.root = f"http://127.0.0.1:{server.server_port}"
        self.url = f"{self.root}/{self.path}"
        self.account = {"type": self.type, "url": self.root, "token": TOKEN}
        self.description, self.login, self.page_size = Description(self.type), BOT, 100
        self.now, self.intercept = lambda: datetime.now(UTC), lambda call, serve: serve(call)
        self.issues, self.calls, self.faults, self._changed_at = [], [], [], {}

    @property
    def writes(self):
        return [call for call in self.calls if call.method != "GET" and "/issues" in call.path]

    def add(self, title, body, author=PERSON, labels=()):
        number = len(self._changed_at) + 1
        self.issues.append(SeenIssue(number, title, body, author, list(labels)))
        return self.change(number)

    def change(self, number, **fields):
        issue, self._changed_at[number] = self._find(number), self.now()
        vars(issue).update({name: value for name, value in fields.items() if value is not None})
        return issue

    def delete(self, number):
        self.issues.remove(self._find(number))

    def answer(self, method, target, headers, body):
        parts = urlsplit(target)
        self.calls.append(call := Call(method, parts.path, dict(parse_qsl(parts.query)), body, self.now()))
        if headers[self.header] != self.scheme + TOKEN:
            return 401, {"message": "Bad credentials"}, {}
        return self.intercept(call, self.serve)

    def serve(self, call):
        assert call.path.startswith(self.prefix)
        call = call._replace(path=call.path.removeprefix(self.prefix))
        operation = self.description.operation(call.method, call.path)
        self.description.check_query(operation, call.query)
        self.description.check_fields(operation, call.body)
        status, body, headers = self._route(
            call, self.description.errors(call.body, operation.get("body", {}))
        )
        assert not self.description.errors(body, operation["answers"][status])
        return status, body, headers

    def _route(self, call, errors):
        if call.path == "/user":
            return 200, self.user(self.login), {}
        repository, _, number = call.path.partition("/issues")
        assert repository == self.api_path
        title, text = call.body.get("title"), call.body.get(self.body_field)
        if errors or len(title or "") > self.max_title or len(text or "") > self.max_body:
            return self.invalid, {"message": "Validation Failed", "documentation_url": ""}, {}
        if not number and call.method == "GET":
            return self._list(call.query)
        if not number:
            return 201, self.shown(self.add(title, text, self.login, call.body.get("labels", ()))), {}
        if not (issue := self._find(int(number[1:]))):
            return self.gone, {"message": "Gone"}, {}
        if call.method != "GET":
            self.change(issue.number, title=title, body=text, is_open=self.asks_open(call.body))
        return 200, self.shown(issue), {}

    def _list(self, query):
        since = datetime.fromisoformat(query.get(self.since_filter, "1970-01-01T00:00:00Z"))
        found = [
            issue
            for issue in reversed(self.issues)
            if self._changed_at[issue.number] >= since
            and query.get(self.author_filter, issue.author) == issue.author
            and (issue.is_open or query.get("state") == "all")
        ]
        return self.page([self.shown(issue) for issue in found], query)

    def page(self, found, query):
        page, size = int(query.get("page", 1)), min(int(query.get("per_page", 20)), self.page_size)
        headers = self.next_page(page + 1) if len(found) > page * size else {}
        return 200, found[(page - 1) * size : page * size], headers

    def _find(self, number):
        return next((issue for issue in self.issues if issue.number == number), None)


class GitHubStandIn(StandIn):
    type, prefix, path, api_path = "github", "/api/v3", "acme/infra", "/repos/acme/infra"
    header, scheme = "Authorization", "Bearer "
    body_field, author_filter, since_filter = "body", "creator", "since"
    max_title, max_body, invalid, gone = 256, 65_536, 422, 410

    def user(self, login):
        return self.description.filled("public-user", login=login)

    def shown(self, issue):
        return self.description.filled(
            "issue",
            number=issue.number,
            title=issue.title,
            body=issue.body,
            labels=issue.labels,
            state="open" if issue.is_open else "closed",
            user=self.description.filled("nullable-simple-user", login=issue.author),
        )

    def asks_open(self, body):
        return {"open": True, "closed": False}.get(body.get("state"))

    def next_page(self, page):
        return {"Link": f'<{self.root}{self.prefix}{self.api_path}/issues?page={page}>; rel="next"'}


class GitLabStandIn(StandIn):
    type, prefix, path, api_path = "gitlab", "/api/v4", "acme/cloud/infra", "/projects/acme%2Fcloud%2Finfra"
    header, scheme = "PRIVATE-TOKEN", ""
    body_field, author_filter, since_filter = "description", "author_username", "updated_after"
    max_title, max_body, invalid, gone = 255, 1 << 20, 400, 404

    def user(self, login):
        return self.description.filled("user", username=login)

    def shown(self, issue):
        return self.description.filled(
            "issue",
            iid=issue.number,
            title=issue.title,
            description=issue.body,
            labels=issue.labels,
            state="opened" if issue.is_open else "closed",
            author=self.user(issue.author),
        )

    def asks_open(self, body):
        return {"reopen": True, "close": False}.get(body.get("state_event"))

    def next_page(self, page):
        return {"X-Next-Page": str(page)}


class ForgeHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        forge = self.server.forge
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        try:
            status, body, headers = forge.answer(self.command, self.path, self.headers, sent)
        except Exception as error:
            forge.faults.append(error)
            raise
        with suppress(ConnectionError):
            self.send_response_only(status)
            for name, value in {"Date": format_datetime(forge.now(), usegmt=True), **headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    do_POST = do_PATCH = do_PUT = do_GET  # noqa: N815 - http.server's names


def stand_in(name):
    return serving({"github": GitHubStandIn, "gitlab": GitLabStandIn}[name])


@contextmanager
def serving(kind):
    with ThreadingHTTPServer(("127.0.0.1", 0), ForgeHandler) as server:
        server.forge = kind(server)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.forge
        finally:
            server.shutdown()
    assert not server.forge.faults
