"""Backends that live on a server: tfwatch only ever reads from them."""

from http.server import BaseHTTPRequestHandler

import boto3
import psycopg
import pytest

from tests.engine.helpers import CANARY, Spy, actions, failure, files_holding, plan, requires, serving
from tests.support.moto import PROVIDER, moto
from tests.support.postgres import postgres
from tests.support.stacks import CLEAN, PHANTOM, Stack
from tfwatch.engine.failures import FailureKind

PG = 'terraform {\n  backend "pg" {}\n}\n'
HTTP = 'terraform {\n  backend "http" {}\n}\n'
ADVISORY_LOCKS = "SELECT * FROM pg_locks WHERE locktype = 'advisory'"
# A row's xmin changes with any write, even of the same content.
ROWS = "SELECT xmin::text, * FROM terraform_remote_state.states ORDER BY id"


@pytest.fixture(scope="module")
def server():
    with postgres() as server:
        yield server


@pytest.fixture
def database(server):
    return server.new_database().replace("postgres@", f"postgres:{CANARY}@")


def query(database, statement):
    with psycopg.connect(database) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def test_postgresql_gets_no_row_and_no_lock(planner, either, database, gate, pool, home):
    either.write(PG + gate.source + PHANTOM).run("init", f"-backend-config=conn_str={database}")
    either.run("workspace", "new", "prod")
    either.run("apply", "-auto-approve")
    options = {"backend_config": {"conn_str": database}, "terraform_workspace": "prod"}
    rows = query(database, ROWS)

    planning = pool.submit(plan, planner, either, **options)
    gate.await_plan(planning)
    assert query(database, ADVISORY_LOCKS) == []
    gate.open()
    assert actions(planning.result()) == {"terraform_data.stamp": "replace"}
    misspelt = failure(planner, either, name="other", **options | {"terraform_workspace": "prdo"})
    assert (misspelt.kind, misspelt.message) == ("missing_state", 'There is no Terraform workspace "prdo"')
    assert plan(planner, either, name="default", backend_config={"conn_str": database}).serial == 0
    assert query(database, ROWS) == rows
    assert files_holding(CANARY, home.root) == []

    query(database, "DELETE FROM terraform_remote_state.states")
    assert failure(planner, either, **options).kind is FailureKind.MISSING_STATE
    assert query(database, ROWS) == []


def test_a_misspelt_workspace_is_not_created_where_only_the_default_one_exists(planner, either, database):
    either.env["PG_CONN_STR"] = database
    either.write(PG + CLEAN).apply()
    rows = query(database, ROWS)
    assert failure(planner, either, terraform_workspace="prdo").kind is FailureKind.MISSING_STATE
    assert query(database, ROWS) == rows


def test_a_misspelt_schema_is_not_created(planner, either, database):
    found = failure(planner, either.write(PG + CLEAN), backend_config={"conn_str": database})
    assert found.kind is FailureKind.MISSING_STATE
    assert query(database, "SELECT * FROM pg_namespace WHERE nspname LIKE 'terraform%'") == []


def test_local_state_left_from_before_a_migration_is_not_touched(planner, stack, database, tmp_path):
    state = stack.write(CLEAN).apply().path / "terraform.tfstate"
    old = state.read_bytes()
    stack.write(PG + CLEAN).run("init", "-force-copy", f"-backend-config=conn_str={database}")
    state.write_bytes(old)
    rows, spy = query(database, ROWS), Spy(stack.engine, tmp_path)

    for _ in range(2):
        assert actions(plan(planner, stack, engine=spy.path, backend_config={"conn_str": database})) == {}
        assert CANARY not in spy.log.read_text()
        commands = spy.take()

    assert commands == ["plan"]
    assert (state.read_bytes(), query(database, ROWS)) == (old, rows)


@pytest.mark.parametrize(
    ("status", "kind", "transient"), [(401, "credentials", False), (503, "backend", True)]
)
def test_a_backend_that_says_no_is_told_from_one_that_is_down(planner, either, status, kind, transient):
    class Backend(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(status)

    with serving(Backend) as port:
        settings = {"address": f"http://user:{CANARY}@127.0.0.1:{port}/state", "retry_max": "0"}
        found = failure(planner, either.write(HTTP + CLEAN), backend_config=settings)
    assert (found.kind, found.transient) == (kind, transient)
    assert CANARY not in found.message


PARAMETER = """
terraform {
  backend "s3" {
    bucket                      = "states"
    key                         = "app.tfstate"
    use_lockfile                = true
    use_path_style              = true
    skip_credentials_validation = true
    skip_requesting_account_id  = true
  }
}
resource "aws_ssm_parameter" "greeting" {
  name  = "greeting"
  type  = "String"
  value = "hello"
}
"""


def test_the_aws_provider_reports_drift_and_the_s3_backend_is_only_read(planner, stack):
    with moto() as env:
        session = boto3.Session("testing", "testing", region_name=env["AWS_REGION"])
        s3, ssm = (session.client(name, endpoint_url=env["AWS_ENDPOINT_URL"]) for name in ("s3", "ssm"))
        s3.create_bucket(Bucket="states")
        s3.put_bucket_versioning(Bucket="states", VersioningConfiguration={"Status": "Enabled"})
        stack.env |= env
        stack.write(requires("aws") + PROVIDER + PARAMETER).apply()
        ssm.delete_parameter(Name="greeting")
        versions = s3.list_object_versions(Bucket="states")["Versions"]

        capture = plan(planner, stack)

        assert actions(capture) == {"aws_ssm_parameter.greeting": "create"}
        assert [change.address for change in capture.plan.drift] == ["aws_ssm_parameter.greeting"]
        assert s3.list_object_versions(Bucket="states")["Versions"] == versions


@pytest.mark.parametrize("place", ["block", "file", "environment"])
def test_a_backends_password_is_not_kept_between_runs(planner, stack, database, home, tmp_path, place):
    setting = f'conn_str = "{database}"\n'
    stack.write(PG.replace("{}", f"{{\n{setting}}}") if place == "block" else PG, **{"pg.hcl": setting})
    options = {"file": {"backend_config": ["pg.hcl"]}, "environment": {"env": {"PG_CONN_STR": database}}}
    Stack(tmp_path / "owner", env={"PG_CONN_STR": database}).write(PG + CLEAN).apply()

    for _ in range(2):
        assert plan(planner, stack, **options.get(place, {})).serial > 0
        assert files_holding(CANARY, home.root) == []
