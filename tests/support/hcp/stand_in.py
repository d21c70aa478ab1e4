"""A stand-in for HCP Terraform's API, with TLS on loopback. It keeps a list of whatever it should not see."""

import json
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.hcp.description import check_document, operation_of
from tests.support.hcp.records import Record, Workspace

TOKEN = "t0ken.atlasv1.of-the-team"
SIGNED = "/archivist/s1gned"
NOT_FOUND = 404, {}, b'{"errors": [{"status": "404", "title": "not found"}]}'


def certificate(folder):
    """One file, with the key and a certificate for localhost that signs itself."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    unsigned = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
    )
    signed = unsigned.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False).sign(
        key, hashes.SHA256()
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "localhost.pem").write_bytes(signed.public_bytes(pem) + secret)
    return folder / "localhost.pem"


class StandIn:
    """Set `interfere` to a function of the path, which may return an answer of its own."""

    def __init__(self, port):
        self.hostname = f"localhost:{port}"
        self.workspaces, self.projects, self.links = {}, {}, {}
        self.paths, self.faults = [], []
        self.is_admin = True
        self.interfere = lambda path: None

    def entry(self, **keys):
        return {"organization": "acme", "hostname": self.hostname, "token": TOKEN, **keys}

    def add(self, name, project="Default Project", **attributes):
        record = self.projects.setdefault(project, Record("projects", {"name": project}))
        self.workspaces[name] = Workspace(name, record, **attributes)
        return self.workspaces[name]

    def answer(self, target, headers):
        parts = urlsplit(target)
        path, query = parts.path, dict(parse_qsl(parts.query))
        self.paths.append(path)
        if path.startswith(SIGNED):
            assert not {"authorization", "cookie"} & set(map(str.lower, headers)), (
                "a credential followed a redirect"
            )
            return self.interfere(path) or (200, {}, self.links[path])
        if interference := self.interfere(path):
            return interference
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {}, b'{"errors": [{"status": "401", "title": "unauthorized"}]}'
        if path.startswith("/api/state-versions/"):
            return self._redirect(self._records("state-versions").get(path.split("/")[3]), 302)
        template, operation = operation_of(path.removeprefix("/api/v2"), query)
        key = path.split("/")[4] if "{}" in template else None
        if "redirect" in operation:
            is_allowed = self.is_admin or "json-output" not in template
            record = self._records(template.split("/")[1]).get(key)
            return self._redirect(record, operation["redirect"]) if is_allowed else NOT_FOUND
        if (found := self._find(template, key, query)) is None:
            return NOT_FOUND
        document = _document(found, query)
        check_document(document, operation)
        return 200, {"Content-Type": "application/vnd.api+json"}, json.dumps(document).encode()

    def _find(self, template, key, query):
        if template == "/state-versions":
            named = {("acme", each.record.attributes["name"]): each for each in self.workspaces.values()}
            workspace = named.get((query["filter[organization][name]"], query["filter[workspace][name]"]))
            return workspace and workspace.states[::-1]
        if template.startswith("/organizations"):
            if key != "acme":
                return None
            if template.endswith("projects"):
                return [
                    each
                    for name, each in self.projects.items()
                    if name.lower() == query["filter[names]"].lower()
                ]
            return [each.record for each in self.workspaces.values() if _passes(each, query)]
        if not (
            workspace := next((each for each in self.workspaces.values() if each.record.id == key), None)
        ):
            return None
        last = template.rpartition("/")[2]
        if last == "all-vars":
            return [Record("vars", {"key": key, "category": "terraform"}) for key in workspace.variables]
        if last == "runs":
            return [run for run in reversed(workspace.runs) if not run.attributes.get("plan-only")]
        found = workspace.record if last == "{}" else workspace.record.related[last]
        if found and found.type == "state-versions":
            link = f"https://{self.hostname}/api/state-versions/{found.id}/hosted_state"
            found.attributes.setdefault("hosted-state-download-url", link)
        return found

    def _records(self, kind):
        runs = [run for workspace in self.workspaces.values() for run in workspace.runs]
        holders = (*runs, *(workspace.record for workspace in self.workspaces.values()))
        related = [other for holder in holders for other in holder.related.values() if other]
        return {each.id: each for each in (*runs, *related) if each.type == kind}

    def _redirect(self, record, status):
        if record is None or record.download is None:
            return NOT_FOUND
        if not record.download:
            return 204, {}, b""
        self.links[link := f"{SIGNED}-{record.id}"] = record.download
        return status, {"Location": f"https://{self.hostname}{link}", "Set-Cookie": "session=1; Path=/"}, b""


def _passes(workspace, query):
    record = workspace.record
    names = set(filter(None, query.get("search[tags]", "").split(",")))
    keys = {name.removesuffix("[key]"): key for name, key in query.items() if name.endswith("[key]")}
    bound = all(
        key in workspace.bindings and query.get(f"{name}[value]") in (None, workspace.bindings[key])
        for name, key in keys.items()
    )
    in_project = query.get("filter[project][id]") in (None, record.related["project"].id)
    return bound and in_project and names <= set(record.attributes["tag-names"])


def _document(found, query):
    records, document = [found], {}
    if isinstance(found, list):
        number, size = int(query.get("page[number]", 1)), int(query.get("page[size]", 20))
        records = found[(number - 1) * size : number * size]
        following = number + 1 if number * size < len(found) else None
        document["meta"] = {"pagination": {"next-page": following, "total-count": len(found)}}
    included = {}
    for path in filter(None, query.get("include", "").replace("_", "-").split(",")):
        reached = records
        for name in path.split("."):
            reached = [other for each in reached if (other := each.related.get(name))]
            included |= {each.id: each.json() for each in reached}
    data = [each.json() for each in records] if isinstance(found, list) else found.json()
    return document | {"data": data, "included": list(included.values())}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        try:
            status, headers, body = self.server.stand_in.answer(self.path, self.headers)
        except Exception as error:
            self.server.stand_in.faults.append(repr(error))
            status, headers, body = 500, {}, b""
        with suppress(OSError):
            self.send_response(status)
            for name, value in {"Content-Length": str(len(body)), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def send_error(self, *args):
        """As for any method but GET."""
        self.server.stand_in.faults.append(self.requestline)
        super().send_error(*args)

    def log_message(self, *_):
        pass


@contextmanager
def stand_in(certificate_file):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate_file)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.stand_in = StandIn(server.server_port)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield server.stand_in
    finally:
        server.shutdown()
        server.server_close()
    assert server.stand_in.faults == []
