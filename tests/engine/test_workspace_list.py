"""Asking a backend for its Terraform workspaces fetches nothing, creates nothing and writes nothing."""

import json
from http.server import BaseHTTPRequestHandler

import psycopg
import pytest

from tests.engine.helpers import (
    CANARY,
    Spy,
    contents,
    files_holding,
    leftovers,
    requires,
    serving,
    workspace_for,
)
from tests.support.kubernetes import kubernetes
from tests.support.stacks import CLEAN
from tests.support.tools import free_port, tool
from tfwatch.engine.failures import RunFailed

PG = 'terraform {\n  backend "pg" {}\n}\n'
ROWS = "SELECT xmin::text, * FROM terraform_remote_state.states ORDER BY id"
UNFETCHABLE = requires("missing") + 'module "a" { source = "./missing" }\nresource "missing_thing" "a" {}\n'


def listed(planner, stack, **options):
    return planner.list_workspaces(workspace_for(stack, **options), stack.path)


def rows(url):
    with psycopg.connect(url) as connection:
        return connection.execute(ROWS).fetchall()


def test_on_pg_the_default_counts_once_it_holds_something(planner, either, postgresql, home):
    url = postgresql.new_database()
    either.env["PG_CONN_STR"] = url
    either.write(PG + requires("random") + 'resource "random_id" "a" { byte_length = 1 }\n').run("init")
    assert listed(planner, either) == ["default"]
    either.run("workspace", "new", "prod")
    assert listed(planner, either) == ["prod"]
    either.run("workspace", "select", "default")
    either.apply().write(PG + UNFETCHABLE)

    before = contents(either.path), rows(url)
    settings = {"conn_str": f"{either.env.pop('PG_CONN_STR')}&application_name={CANARY}"}
    assert listed(planner, either, backend_config=settings) == ["default", "prod"]
    assert (contents(either.path), rows(url)) == before
    assert files_holding(CANARY, home.root) == leftovers(home) == list(home.root.glob("providers/*")) == []


def test_a_pg_database_without_state_is_left_empty(planner, stack, postgresql):
    url = postgresql.new_database()
    with pytest.raises(RunFailed):
        listed(planner, stack.write(PG), backend_config={"conn_str": url})
    with pytest.raises(psycopg.errors.UndefinedTable):
        rows(url)


def test_a_backend_that_is_away_fails_without_its_password(planner, stack):
    url = f"postgres://me:{CANARY}@127.0.0.1:{free_port()}/state"
    with pytest.raises(RunFailed) as raised:
        listed(planner, stack.write(PG), backend_config={"conn_str": url})
    assert (raised.value.failure.kind, CANARY in str(raised.value)) == ("backend", False)


def test_with_no_backend_block_no_engine_is_started(planner, stack, tmp_path):
    stack.write(CLEAN).apply().run("workspace", "new", "prod")
    spy = Spy(stack.engine, tmp_path)
    assert listed(planner, stack, engine=spy.path) == ["default", "prod"]
    stack.run("workspace", "select", "default")
    stack.run("destroy", "-auto-approve")
    assert (listed(planner, stack, engine=spy.path), spy.log.exists()) == (["prod"], False)


IN_STATES = 'terraform {\n  backend "local" { workspace_dir = "../states" }\n}\n'
IN_JSON = {"terraform": {"backend": {"local": {"workspace_dir": "../states"}}}, "variable": {"a": {}}}
COMPUTED = 'variable "up" {}\nlocals { folder = "${var.up}/states" }\n'


@pytest.mark.parametrize(
    ("engine", "files"),
    [
        ("terraform", {"b.tf": "\ufeff" + IN_STATES.replace("\n", "\r\n")}),
        ("terraform", {"b.tf.json": json.dumps(IN_JSON)}),
        ("terraform", {"b.tf": PG, "override.tf": IN_STATES, "broken.tf": "resource {{"}),
        ("terraform-0.13", {"b.tf": IN_STATES}),
        ("tofu", {"b.tofu": COMPUTED + IN_STATES.replace('"../states"', "local.folder")}),
    ],
)
def test_a_local_backend_is_read_wherever_its_block_is(planner, stack, engine, files):
    stack.engine = tool(engine, engine.partition("-")[0])
    stack.write(UNFETCHABLE, **files, **{"../states/prod/terraform.tfstate": "{}"})
    before = contents(stack.path.parent)
    assert listed(planner, stack, vars={"up": ".."}) == ["prod"]
    assert contents(stack.path.parent) == before


def test_a_broken_backend_block_is_not_taken_for_none(planner, stack):
    with pytest.raises(RunFailed, match="Cannot read the backend block"):
        listed(planner, stack.write(PG.replace("{}", "{")))


def test_a_backend_without_workspaces_has_the_default(planner, either):
    address = {"address": f"http://127.0.0.1:{free_port()}", "retry_max": "0"}
    assert listed(planner, either.write(PG.replace("pg", "http")), backend_config=address) == ["default"]


S3 = """\
terraform {
  backend "s3" {
    bucket                      = "states"
    key                         = "app"
    use_path_style              = true
    skip_credentials_validation = true
    skip_requesting_account_id  = true
  }
}
"""


def test_on_s3_a_denied_default_is_left_out_but_a_denied_list_is_no_answer(planner, either):
    listing = b"<ListBucketResult><Contents><Key>env:/prod/app</Key></Contents></ListBucketResult>"
    answers = {"list-type=2": listing}

    class Bucket(BaseHTTPRequestHandler):
        def do_GET(self):
            allowed = next((body for query, body in answers.items() if query in self.path), None)
            self.send_response(200 if allowed else 403)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(allowed or b"<Error><Code>AccessDenied</Code></Error>")

        do_HEAD = do_GET  # noqa: N815

    with serving(Bucket) as port:
        either.env |= dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "testing") | {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        assert listed(planner, either.write(S3)) == ["prod"]
        answers.clear()
        with pytest.raises(RunFailed) as raised:
            listed(planner, either)
    assert raised.value.failure.kind == "credentials"


def test_on_kubernetes_credentials_that_only_read_are_enough_without_a_default(planner, stack, tmp_path):
    """With any more, the engine writes the default state that it does not find."""
    (home := tmp_path / "cluster").mkdir()
    with kubernetes(home) as cluster:
        stack.env["KUBE_CONFIG_PATH"] = str(home / "kubeconfig")
        stack.write('terraform {\n  backend "kubernetes" { secret_suffix = "app" }\n}\n').run("init")
        stack.run("workspace", "new", "prod")
        for command in (
            "delete secret/tfstate-default-app lease/lock-tfstate-default-app",
            "create serviceaccount reader",
            "create role reader --verb=get,list --resource=secrets,leases",
            "create rolebinding reader --role=reader --serviceaccount=default:reader",
        ):
            cluster.must("kubectl", *command.split())
        token = cluster.must("kubectl", "create", "token", "reader").strip()
        cluster.must("kubectl", "config", "set-credentials", "admin", f"--token={token}")
        assert listed(planner, stack) == ["prod"]
        assert list(cluster.get("default", "secrets")) == ["Secret/tfstate-prod-app"]
