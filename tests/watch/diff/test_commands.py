"""The installed command, with real engines: here, over --server, and with a worker."""

import boto3
import httpx
import psutil
import pytest

from tests.daemon.workers.fleet import KEY, Fleet
from tests.support.cli import Cli
from tests.support.engines import hanging_engine
from tests.support.moto import PROVIDER, moto
from tests.support.stacks import CLEAN, Stack
from tests.support.tools import eventually
from tfwatch.watch.sealing import Recipient

TOKENS = {"TFWATCH_WRITE_TOKEN": "the-write-token", "TFWATCH_ADMIN_TOKEN": "the-admin-token"}
SOURCE = """
variable "login" {
  default   = "%s"
  sensitive = true
}
resource "terraform_data" "app" {
  input            = { banner = "%s", login = var.login }
  triggers_replace = %d
}
"""
OLD, NEW = SOURCE % ("hunter-one", "marmalade", 1), SOURCE % ("swordfish", "quince\\u001b[2J", 2)
BROKEN = """
resource "terraform_data" "ipam" {
  input = tonumber(upper("ipam: lease ran out"))
}
"""
VALUES = ("marmalade", "quince", "hunter", "swordfish", "LEASE RAN OUT")
GROUP = """
resource "aws_security_group" "web" {
  name = "web"
  ingress {
    from_port   = 443
    to_port     = 443
    protocol    = "tcp"
    cidr_blocks = ["10.0.0.0/8"]
  }
}
"""


def check_printed(text):
    assert '"marmalade" -> "quince\\u001b[2J"' in text
    assert "1 -> 2 # forces replacement" in text
    assert "(sensitive value)" in text
    assert not any(secret in text for secret in ("hunter", "swordfish", "\x1b"))


def leaked(*texts):
    return [value for value in VALUES for text in texts if value in text]


def files_in(*folders):
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return [file.read_bytes().decode("latin-1") for file in files]


def ask_as_users(laptop, url):
    laptop.env |= {"TFWATCH_SERVER": url, "TFWATCH_TOKEN": "the-write-token"}
    assert "TFWATCH_ADMIN_TOKEN" in laptop("diff", "app", code=1).stderr
    assert not leaked(laptop("scan", "broken", "--verbose", code=1).stderr)
    laptop.env["TFWATCH_ADMIN_TOKEN"] = "the-admin-token"
    check_printed(laptop("diff", "app").stdout)
    assert "IPAM: LEASE RAN OUT" in laptop("scan", "broken", "--verbose", code=1).stderr


@pytest.fixture
def estate(tmp_path):
    Stack(tmp_path / "app").write(OLD).apply().write(NEW)
    Stack(tmp_path / "broken").write(BROKEN)
    return [{"name": name, "path": name} for name in ("app", "broken")]


def test_a_directory_is_planned_and_nothing_is_recorded(cli, estate):
    check_printed(cli("diff", "app").stdout)
    assert "Did you mean terraform_data.app?" in cli("diff", "app", "terraform_data.apps", code=1).stderr
    assert cli.json("runs")["runs"] == []
    assert not leaked(*files_in(cli.home))


def test_only_an_admin_sees_values_over_the_server(cli, estate):
    cli.configure(workspaces=estate)
    cli.env |= TOKENS
    with cli.start("serve") as daemon:
        ask_as_users(Cli(cli.folder), daemon.url)
    assert not leaked(daemon.log, *files_in(cli.home))


def test_a_worker_answers_through_the_database_in_cipher(tmp_path, estate, postgresql, monkeypatch):
    for name, value in {"TFWATCH_KEY": KEY, **TOKENS}.items():
        monkeypatch.setenv(name, value)
    fleet = Fleet(tmp_path, postgresql.new_database())
    fleet.configure(workspaces=estate)
    try:
        serve, worker = fleet.start("serve", "serve"), fleet.start("worker", "worker")
        monkeypatch.delenv("TFWATCH_ADMIN_TOKEN")
        ask_as_users(Cli(tmp_path), serve.url)
        headers = {"Authorization": "Bearer the-admin-token", "Tfwatch-Public-Key": Recipient().public_key}
        httpx.post(
            f"{serve.url}/api/v1/admin/diff", json={"workspace": "app"}, headers=headers
        ).raise_for_status()
        eventually(lambda: fleet.sql("SELECT 1 FROM task WHERE result IS NOT NULL"))
        tables = fleet.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        rows = [str(fleet.sql(f'SELECT * FROM "{table}"')) for (table,) in tables]
        assert not leaked(serve.log, worker.log, *rows, *files_in(tmp_path / "serve", tmp_path / "worker"))
        fleet.sql("UPDATE task SET expires_at = expires_at - interval '2 minutes'")
        eventually(lambda: not fleet.sql("SELECT 1 FROM task"))
    finally:
        fleet.close()


def test_a_task_waits_for_a_slot_and_ends_when_it_is_cancelled(cli):
    engine = hanging_engine(cli.folder)
    Stack(cli.folder / "app").write(CLEAN)
    workspaces = [{"name": name, "path": "app", "schedule": "0 0 29 2 *"} for name in ("a", "b")]
    cli.configure(workspaces=workspaces, concurrency=1, defaults={"engine": engine.path})
    cli.env |= TOKENS
    headers = {"Authorization": "Bearer the-admin-token", "Tfwatch-Public-Key": Recipient().public_key}
    with cli.start("serve") as daemon, httpx.Client(base_url=f"{daemon.url}/api/v1", headers=headers) as http:
        engine.release()
        Cli(cli.folder, {"TFWATCH_SERVER": daemon.url, "TFWATCH_TOKEN": "the-write-token"})("scan")
        eventually(lambda: daemon.metric("tfwatch_queue_depth") == 0)
        (engine.folder / "released").unlink()
        before = len(engine.started())
        first, second = (http.post("/admin/diff", json={"workspace": name}).json()["id"] for name in "ab")
        eventually(lambda: len(engine.started()) > before)
        assert http.get(f"/admin/tasks/{second}").json()["result"] is None
        assert len(engine.started()) == before + 1
        http.delete(f"/admin/tasks/{first}")
        eventually(lambda: len(engine.started()) == before + 2)
        assert not psutil.pid_exists(engine.started()[-2])
        assert http.get(f"/admin/tasks/{first}").status_code == 404


def test_someone_opened_port_22(cli):
    with moto() as env:
        Stack(cli.folder / "network", env=env).write(PROVIDER + GROUP).apply()
        keys = {"aws_access_key_id": "testing", "aws_secret_access_key": "testing"}
        ec2 = boto3.client("ec2", "us-east-1", endpoint_url=env["AWS_ENDPOINT_URL"], **keys)
        ec2.authorize_security_group_ingress(
            GroupName="web", IpProtocol="tcp", FromPort=22, ToPort=22, CidrIp="0.0.0.0/0"
        )
        cli.configure(workspaces=[{"name": "network", "path": "network", "env": env}])
        printed = cli("diff", "network").stdout
    drift, undoing = " ".join(printed.split()).split("An apply would undo that:")
    assert '+ cidr_blocks = [ + "0.0.0.0/0" ] + from_port = 22' in drift
    assert "- from_port = 22" in undoing
    assert "from_port = 443" not in drift + undoing
