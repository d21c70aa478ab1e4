"""A real Gitea on loopback, for the length of a `with` block."""

import os
import subprocess
import uuid
from contextlib import suppress
from dataclasses import dataclass

import httpx

from tests.support.forges import BOT, PERSON, SeenIssue
from tests.support.postgres import unprivileged
from tests.support.servers import running
from tests.support.tools import eventually, free_port, tool

PASSWORD = "only-on-loopback"
SETTINGS = """\
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = warn
"""


class GiteaServer:
    def __init__(self, folder):
        self.folder, self.log, port = folder, folder / "gitea.log", free_port()
        self.url, self.process = f"http://127.0.0.1:{port}", None
        settings = folder / "app.ini"
        settings.write_text(SETTINGS.format(folder=folder, port=port))
        if owner := unprivileged():
            for path in (folder, settings):
                os.chown(path, owner["user"], owner["group"])
        program = tool("gitea")
        environment = {"HOME": str(folder), "PATH": f"{program.parent}{os.pathsep}{os.defpath}"}
        self._command = [program, "--config", settings]
        self._options = {"cwd": folder, "env": environment, **owner}
        self._run("migrate")
        for name in (BOT, PERSON):
            account = [f"--username={name}", f"--password={PASSWORD}", f"--email={name}@example.com"]
            self._run("admin", "user", "create", *account, "--must-change-password=false")

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen([*self._command, "web"], stdout=log, stderr=log, **self._options)
        eventually(self._answers)
        self.token = self.new_token(BOT, "write:issue", "read:user")
        headers = {"Authorization": f"token {self.new_token(PERSON, 'all')}"}
        self.person = httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=60)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def new_token(self, name, *scopes):
        body = {"name": uuid.uuid4().hex, "scopes": scopes}
        made = httpx.post(
            f"{self.url}/api/v1/users/{name}/tokens", json=body, auth=(name, PASSWORD), timeout=60
        )
        return made.raise_for_status().json()["sha1"]

    def call(self, method, path, **body):
        answer = self.person.request(method, path, json=body or None).raise_for_status()
        return answer.json() if answer.content else None

    def new_repository(self):
        """A private one, to which tfwatch's account may write."""
        path = self.call("POST", "/user/repos", name=uuid.uuid4().hex, private=True)["full_name"]
        self.call("PUT", f"/repos/{path}/collaborators/{BOT}", permission="write")
        return GiteaRepository(self, path)

    def _run(self, *args):
        done = subprocess.run([*self._command, *args], capture_output=True, text=True, **self._options)
        assert done.returncode == 0, done.stdout + done.stderr

    def _answers(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/api/v1/version").is_success
        return False


@dataclass
class GiteaRepository:
    server: GiteaServer
    path: str

    @property
    def url(self):
        return f"{self.server.url}/{self.path}"

    @property
    def account(self):
        return {"type": "gitea", "url": self.server.url, "token": self.server.token}

    @property
    def issues(self):
        """Oldest first."""
        return [
            SeenIssue(
                each["number"],
                each["title"],
                each["body"],
                each["user"]["login"],
                [label["name"] for label in each["labels"]],
                each["state"] == "open",
            )
            for each in reversed(self.call("GET", "/issues?state=all&limit=50"))
        ]

    def call(self, method, path, **body):
        return self.server.call(method, f"/repos/{self.path}{path}", **body)

    def add(self, title, body):
        self.call("POST", "/issues", title=title, body=body)

    def change(self, number, is_open=None, body=None, labels=None):
        state = None if is_open is None else "open" if is_open else "closed"
        self.call("PATCH", f"/issues/{number}", state=state, body=body)
        if labels is not None:
            self.call("PUT", f"/issues/{number}/labels", labels=labels)

    def delete(self, number):
        self.call("DELETE", f"/issues/{number}")


def gitea():
    return running(GiteaServer, "gitea")
