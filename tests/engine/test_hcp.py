"""The engine creates the HCP Terraform workspace that a block names. Under tfwatch it must not."""

import json
import ssl
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace
from urllib.parse import parse_qs

import pytest
import yaml

from tests.engine.git.servers import make_certificate
from tests.engine.helpers import CANARY, actions, failure, files_holding, plan, serving, workspace_for
from tests.support.stacks import CLEAN, write
from tests.support.tools import tool
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.hcp import hcp_workspace
from tfwatch.engine.trial.planning import trial

API = "/api/v2/organizations/acme"


def document(name, changed):
    attributes = {"name": name, "execution-mode": "local", "operations": False, "terraform-version": "latest"}
    attributes |= {"permissions": {"can-queue-run": True}} | changed
    return {"id": f"ws-{name}", "type": "workspaces", "attributes": attributes}


@pytest.fixture
def hcp(tmp_path, stack):
    """Holds `.names`, all without state and with these `.attributes`, and notes `.writes`."""
    mock = SimpleNamespace(names={"app-prod", "app-prod2", "x"}, attributes={}, writes=[])

    class Api(BaseHTTPRequestHandler):
        def do_GET(self):
            path, _, query = self.path.partition("?")
            search = parse_qs(query).get("search[name]", [""])[0]
            listed = [document(name, mock.attributes) for name in mock.names if search in name]
            pages = {"pagination": {"current-page": 1, "total-pages": 1}}
            answers = {
                "/.well-known/terraform.json": {"tfe.v2": "/api/v2/", "tfe.v2.1": "/api/v2/"},
                "/api/v2/ping": {},
                f"{API}/entitlement-set": {
                    "data": {"id": "org", "type": "entitlement-sets", "attributes": {"operations": True}}
                },
                f"{API}/workspaces": {"data": listed, "meta": pages},
            } | {f"{API}/workspaces/{name}": {"data": document(name, mock.attributes)} for name in mock.names}
            if path.startswith(API) and self.headers["Authorization"] != f"Bearer {CANARY}":
                self.answer(401, {})
            else:
                self.answer(200 if path in answers else 404, answers.get(path, {}))

        def do_POST(self):
            mock.writes.append(f"{self.command} {self.path}")
            self.answer(403, {})

        do_PATCH = do_PUT = do_DELETE = do_POST  # noqa: N815

        def answer(self, status, body):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("TFP-API-Version", "2.6")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    certificate, tls = make_certificate(tmp_path), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    with serving(Api, tls) as port:
        mock.host = f"127.0.0.1:{port}"
        stack.env["SSL_CERT_FILE"] = str(certificate)
        yield mock


def source(hcp, block, name, token=CANARY):
    settings = f'hostname = "{hcp.host}"\norganization = "acme"\ntoken = "{token}"\n'
    workspaces = f'workspaces {{ name = "{name}" }}\n' if name else ""
    return f"terraform {{\n{block} {{\n{settings}{workspaces}}}\n}}\n{CLEAN}"


@pytest.mark.parametrize("block", ["cloud", 'backend "remote"'])
def test_a_missing_workspace_is_not_created(planner, either, hcp, home, block):
    found = failure(planner, either.write(source(hcp, block, "app-pro")))
    assert (found.kind, found.message) == ("missing_state", 'There is no HCP Terraform workspace "app-pro"')

    either.write(source(hcp, block, "app-prod"))
    assert actions(plan(planner, either)) == {"terraform_data.steady": "create"}

    hcp.names.remove("app-prod")
    assert failure(planner, either).kind == "missing_state"
    assert hcp.writes == files_holding(CANARY, home.root) == []


@pytest.mark.parametrize("block", ["cloud", 'backend "remote"'])
def test_a_workspace_that_variables_name_is_not_created(planner, stack, hcp, block):
    stack.engine = tool("tofu")
    stack.write(
        source(hcp, block, "app-${var.env}", "${var.token}") + 'variable "env" {}\nvariable "token" {}'
    )
    env = {"TF_VAR_token": CANARY, "TF_VAR_env": "prod"}
    found = failure(planner, stack, env=env, vars={"env": "pro"})
    assert found.message == 'There is no HCP Terraform workspace "app-pro"'
    assert plan(planner, stack, env=env).plan.has_changes
    assert hcp.writes == []


@pytest.mark.parametrize("engine", ["tofu", "terragrunt"])
def test_a_name_that_only_the_engine_can_work_out_is_refused(planner, stack, hcp, engine):
    stack.write(source(hcp, "cloud", "${md5(1)}"), **{"terragrunt.hcl": ""})
    found = failure(planner, stack, engine=str(tool(engine)), env={"TG_TF_PATH": str(tool("tofu"))})
    assert found.message.startswith("Cannot work out the HCP Terraform workspace's name")
    assert hcp.writes == []


def test_the_environment_may_name_the_workspace(planner, stack, hcp):
    stack.write(source(hcp, "cloud", None))
    assert failure(planner, stack, terraform_workspace="a").kind == "missing_state"
    assert plan(planner, stack, terraform_workspace="x").plan.has_changes
    assert hcp.writes == []


def test_a_prefix_without_a_workspace_fails_in_a_whole_sentence(planner, stack, hcp):
    stack.write(source(hcp, 'backend "remote"', "app-").replace('{ name = "', '{ prefix = "'))
    assert failure(planner, stack).message == "The selected Terraform workspace does not exist"
    assert hcp.writes == []


def test_a_refused_token_is_not_taken_for_a_missing_workspace(planner, stack, hcp):
    assert failure(planner, stack.write(source(hcp, "cloud", "app-prod", "expired"))).kind == "credentials"


def test_an_old_engine_creates_none(planner, stack, hcp):
    stack.engine = tool("terraform-0.13", "terraform")
    stack.write(source(hcp, 'backend "remote"', "app-pro").removesuffix(CLEAN))
    assert (failure(planner, stack).kind, hcp.writes) == ("missing_state", [])


def test_a_terragrunt_unit_creates_none(planner, stack, hcp):
    options = {"engine": str(tool("terragrunt")), "env": {"TG_TF_PATH": str(stack.engine)}}
    stack.write(source(hcp, "cloud", "app-pro"), **{"terragrunt.hcl": ""})
    assert failure(planner, stack, **options).message == "There is no HCP Terraform workspace app-pro"
    assert plan(planner, stack.write(source(hcp, "cloud", "app-prod")), **options).plan.has_changes
    assert hcp.writes == []


REMOTE = {"execution-mode": "remote", "operations": True}
NOT_LOCAL = "The workspace has remote or agent execution on HCP Terraform"


def test_left_to_itself_the_engine_starts_a_run(stack, hcp):
    hcp.attributes = REMOTE
    stack.write(source(hcp, "cloud", "app-prod")).run("init")
    with pytest.raises(AssertionError):
        stack.run("plan", "-out=plan")
    assert hcp.writes == ["POST /api/v2/workspaces/ws-app-prod/configuration-versions"]


@pytest.mark.parametrize("block", ["cloud", 'backend "remote"'])
def test_no_run_is_started_once_a_workspace_turns_to_remote_execution(planner, either, hcp, block):
    assert plan(planner, either.write(source(hcp, block, "app-prod"))).plan.has_changes
    for attributes in (
        REMOTE,
        REMOTE | {"execution-mode": "agent"},
        REMOTE | {"permissions": {"can-queue-run": False}},
    ):
        hcp.attributes = attributes
        found = failure(planner, either)
        assert (found.kind, found.message, found.transient) == ("backend", NOT_LOCAL, False)
        assert "`hcp`" in found.advice
    assert hcp.writes == []


def test_a_workspace_with_a_vcs_connection_gets_advice_of_its_own(planner, stack, hcp):
    hcp.attributes = REMOTE | {"vcs-repo": {"identifier": "acme/infra"}}
    found = failure(planner, stack.write(source(hcp, "cloud", "app-prod")))
    assert ("connected to a VCS" in found.message, "`hcp`" in found.advice, hcp.writes) == (True, True, [])


def test_an_engine_that_cannot_save_a_remote_plan_starts_no_run(planner, stack, hcp):
    hcp.attributes, stack.engine = REMOTE, tool("terraform-1.5", "terraform")
    found = failure(planner, stack.write(source(hcp, "cloud", "app-prod")))
    assert (found.message, hcp.writes) == (NOT_LOCAL, [])


def test_a_terragrunt_unit_starts_no_run_whatever_its_arguments(planner, stack, hcp):
    hcp.attributes = REMOTE
    unit = 'terraform {\nextra_arguments "a" {\ncommands = ["plan"]\narguments = ["-parallelism=10"]\n}\n}'
    stack.write(source(hcp, "cloud", "app-prod"), **{"terragrunt.hcl": unit})
    found = failure(planner, stack, engine=str(tool("terragrunt")), env={"TG_TF_PATH": str(stack.engine)})
    assert (found.message, hcp.writes) == (NOT_LOCAL, [])


def test_a_trial_of_a_patch_starts_no_run(planner, stack, hcp):
    hcp.attributes = REMOTE
    workspace = workspace_for(stack.write(source(hcp, "cloud", "app-prod")))
    with (
        planner.job(workspace, stack.path) as job,
        trial(job) as copy,
        pytest.raises(RunFailed, match="`hcp`"),
    ):
        copy.plan()
    assert hcp.writes == []


def test_no_command_starts_a_run_and_each_names_hcp(cli, stack, hcp):
    hcp.attributes = REMOTE
    stack.write(source(hcp, "cloud", "app-prod"))
    cli.configure(workspaces=[{"name": "app", "path": stack.path, "env": stack.env}])
    for command in (["scan"], ["diff", "app"], ["check", stack.path]):
        done = cli(*command, code=1)
        assert "`hcp`" in done.stdout + done.stderr
    assert hcp.writes == []


def test_doctor_proposes_an_entry_until_a_plan_has_worked(cli, stack, hcp):
    def remedies():
        return [check["remedy"] for check in cli.json("doctor")["checks"] if "HCP" in check["detail"]]

    stack.write(source(hcp, 'backend "remote"', "app-prod").replace('organization = "acme"', ""))
    options = {"env": stack.env, "backend_config": {"organization": "acme"}}
    cli.configure(discover=[{"path": stack.path.parent} | options])
    (remedy,) = remedies()
    proposed = {"organization": "acme", "hostname": hcp.host, "token": "${TFE_TOKEN}"}
    assert yaml.safe_load(remedy.split("`")[1]) == {"hcp": [proposed]}
    cli("scan")
    assert remedies() == []


@pytest.mark.parametrize("command", [["ingest", "-w", "app"], ["check"]])
def test_a_bookmark_gets_advice_that_makes_no_other_run(cli, command):
    write(cli.folder, {"tfplan": '{"remote_plan_format":1,"run_id":"run-1","hostname":"tfe.example.com"}'})
    said = " ".join(cli(*command, "tfplan", code=1).stderr.split())
    assert ("bookmark" in said, "`hcp`" in said, "plan -out" in said) == (True, True, False)


@pytest.mark.parametrize(
    ("block", "selector", "names"),
    [
        ("cloud", 'name = "app-missing"', ["default"]),
        ('backend "remote"', 'prefix = "app-"', ["prod", "prod2"]),
    ],
)
def test_listing_workspaces_creates_none(planner, either, hcp, block, selector, names):
    either.write(source(hcp, block, "?").replace('name = "?"', selector))
    assert (planner.list_workspaces(workspace_for(either), either.path), hcp.writes) == (names, [])


def test_workspaces_that_tags_choose_are_left_to_hcp(planner, stack, hcp):
    stack.write(source(hcp, "cloud", "?").replace('name = "?"', 'tags = ["app"]'))
    with pytest.raises(RunFailed, match="`hcp` entry"):
        planner.list_workspaces(workspace_for(stack), stack.path)
    assert hcp.writes == []


NAMED = 'terraform {\ncloud {\norganization = "acme"\nworkspaces { name = "app" }\n}\n}\n'
VALUES = """\
variable "env" { default = "default" }
variable "token" { default = null }
locals {
  names = { prefix = "app" }
  name  = var.env == "prod" ? "app" : "${local.names.prefix}-${lower(var.env)}"
}
"""
COMPUTED = VALUES + NAMED.replace('"app"', "local.name").replace(
    "organization", "token = var.token\norganization"
)
IN_JSON = {"terraform": [{"cloud": {"organization": "acme", "workspaces": [{"name": "app"}]}}]}


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"main.tf": "\ufeff" + NAMED.replace("\n", "\r\n")}, "app"),
        ({"main.tf.json": json.dumps(IN_JSON)}, "app"),
        ({"main.tf": 'terraform {\nbackend "remote" {}\n}', "b.hcl": 'workspaces { name = "app" }'}, "app"),
        ({"main.tf": NAMED, "a_override.tf": 'terraform {\nbackend "local" {}\n}'}, None),
        ({"main.tf": NAMED.replace('name = "app"', 'tags = ["app"]')}, None),
        ({"main.tf": COMPUTED}, "app-default"),
        ({"main.tf": COMPUTED, "terraform.tfvars": 'env = "a"', "b.auto.tfvars": 'env = "B"'}, "app-b"),
        ({"main.tf": COMPUTED, "terraform.tfvars.json": '{"env": "prod"}'}, "app"),
        (
            {"main.tf": VALUES, "a.tf.json": json.dumps(IN_JSON).replace('"app"', '"${local.name}"')},
            "app-default",
        ),
    ],
)
def test_the_name_is_found_wherever_it_is_written(tmp_path, files, name):
    found = hcp_workspace(write(tmp_path, files), ["b.hcl", "organization=acme"], {"TF_WORKSPACE": "other"})
    assert (found and (found.name, found.connection)) == (name and (name, {"organization": "acme"}))
