"""A real PostgreSQL on loopback, for the length of a `with` block."""

import os
import pwd
import signal
import subprocess
import uuid
from contextlib import suppress

import psycopg

from tests.support.servers import running
from tests.support.tools import eventually, free_port, tool

SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "fsync": "off",
    "shared_buffers": "16MB",
}


def unprivileged():
    """PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


class Postgres:
    def __init__(self, folder):
        self.folder = folder
        self.log = folder / "postgres.log"
        self.port = free_port()
        self.process = None
        if owner := unprivileged():
            os.chown(folder, owner["user"], owner["group"])
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        command = [tool("postgresql", "initdb"), "--pgdata=data", *options]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **owner)
        assert done.returncode == 0, done.stderr

    def url(self, database="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}?sslmode=disable"

    def new_database(self):
        """The URL of a new, empty database."""
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        settings = [f"--{name}={value}" for name, value in (SETTINGS | {"port": self.port}).items()]
        command = [tool("postgresql", "postgres"), "-D", "data", *settings]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, stdout=log, stderr=log, **unprivileged()
            )
        eventually(self._answers)

    def stop(self):
        """Shut down, dropping every connection. The data and the port are kept for `start`."""
        if self.process:
            self.process.send_signal(signal.SIGINT)
            self.process.wait()
            self.process = None

    def restart(self):
        self.stop()
        self.start()

    def _answers(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True
        return False


def postgres():
    return running(Postgres, "postgres")
