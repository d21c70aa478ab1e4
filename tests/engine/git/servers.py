"""A repository to push to, and real git servers on loopback: HTTPS with a token, and SSH."""

import base64
import getpass
import os
import pwd
import socket
import ssl
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.stacks import write
from tests.support.tools import eventually, free_port, installed, tool

TOKEN = "s3cr3t-t0ken"


@dataclass
class Upstream:
    path: Path

    def __post_init__(self):
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--initial-branch=main")

    def git(self, *args):
        return subprocess.check_output(
            ["git", *args], cwd=self.path, text=True, stderr=subprocess.PIPE
        ).strip()

    def commit(self, files, subject="Change"):
        write(self.path, files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", subject)
        return self.git("rev-parse", "HEAD")

    def add_submodule(self, other, at, url):
        self.git("clone", str(other.path), at)
        return self.commit({".gitmodules": f'[submodule "{at}"]\npath = {at}\nurl = {url}\n'})


class Backend(BaseHTTPRequestHandler):
    """Checks the login, then hands the request to `git http-backend`."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        login = base64.b64decode(self.headers.get("Authorization", "Basic ").removeprefix("Basic ")).decode()
        self.server.logins.append(login)
        if self.server.outage or self.server.token not in login.split(":", 1):
            self.send_response(503 if self.server.outage else 401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        path, _, query = self.path.partition("?")
        self.server.fetches += path.endswith("/info/refs")
        env = os.environ | {
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        reply = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True).stdout
        head, _, content = reply.partition(b"\r\n\r\n")
        self.send_response(404 if head.startswith(b"Status: 404") else 200)
        self.send_header("Content-Length", str(len(content)))
        self.flush_headers()
        self.wfile.write(head + b"\r\n\r\n" + content)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *args):
        pass


def make_certificate(folder):
    """A file that holds a key and a certificate for 127.0.0.1, signed by itself."""
    file = folder / "server.pem"
    command = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=tests"
    options = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", file, "-out", file]
    subprocess.run([tool("openssh", "openssl"), *command.split(), *options], check=True, capture_output=True)
    return file


@contextmanager
def https_server(root, certificate):
    """Serves the repositories in `root` at `.url`, and counts `.fetches` and remembers `.logins`."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    with ThreadingHTTPServer(("127.0.0.1", 0), Backend) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.root, server.token, server.outage, server.fetches, server.logins = root, TOKEN, False, 0, []
        server.url = f"https://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.shutdown()


def make_key(file, passphrase=""):
    command = [tool("openssh", "ssh-keygen"), "-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-f", file]
    subprocess.run(command, check=True)
    return file


@dataclass
class Sshd:
    url: str
    root: Path
    key: Path
    known_hosts: Path
    authorized_keys: Path


def account(folder):
    """A login name, and how to start sshd for it. As root, sshd would want a system user of its own."""
    if os.geteuid() != 0:
        return getpass.getuser(), {}
    wrapper = installed("nss_wrapper") / "lib" / "libnss_wrapper.so"
    nobody = pwd.getpwnam("nobody")
    write(folder, {"passwd": f"git:x:{nobody.pw_uid}:{nobody.pw_gid}::{folder}:/bin/sh\n", "group": ""})
    write(folder, {".gitconfig": "[safe]\ndirectory = *\n"})  # The repositories it serves are root's.
    for file in (folder, *folder.iterdir()):
        os.chown(file, nobody.pw_uid, nobody.pw_gid)
    env = {
        "LD_PRELOAD": wrapper,
        "NSS_WRAPPER_PASSWD": folder / "passwd",
        "NSS_WRAPPER_GROUP": folder / "group",
    }
    return "git", {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": [], "env": env}


@contextmanager
def ssh_server():
    """Lets one key in, to read the repositories that are put in `.root`."""
    with tempfile.TemporaryDirectory(prefix="tfwatch-sshd-") as name:  # pytest's are closed to others.
        folder, port = Path(name), free_port()
        host_key, key = make_key(folder / "host"), make_key(folder / "deploy key 100%")
        allowed, known_hosts = folder / "allowed", folder / "known hosts"
        known_hosts.write_text(f"[127.0.0.1]:{port} {host_key.with_suffix('.pub').read_text()}")
        allowed.write_text(key.with_suffix(".pub").read_text())
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {host_key}\nAuthorizedKeysFile {allowed}\n"
            "StrictModes no\nPidFile none\nPerSourcePenalties no\n"
        )
        user, options = account(folder)
        log = folder / "sshd.log"
        command = [tool("openssh", "sshd"), "-D", "-f", folder / "sshd_config", "-E", log]
        with subprocess.Popen(command, cwd=folder, **options) as process:

            def listening():
                assert process.poll() is None, log.read_text()
                with socket.socket() as probe:
                    return probe.connect_ex(("127.0.0.1", port)) == 0

            try:
                eventually(listening)
                yield Sshd(f"ssh://{user}@127.0.0.1:{port}", folder, key, known_hosts, allowed)
            finally:
                process.terminate()
