"""Providers are downloaded once, and no lock file is written or has to be perfect."""

import hashlib
import json
import shutil
import ssl
import subprocess
import zipfile
from dataclasses import dataclass
from http.server import SimpleHTTPRequestHandler

import pytest

from tests.engine.helpers import actions, contents, failure, plan, requires, serving
from tests.support.stacks import CLEAN, Stack, write
from tests.support.tools import installed, tool
from tfwatch.engine.failures import FailureKind
from tfwatch.engine.providers.lockfile import write_overrides
from tfwatch.plans.snapshot import LOCK_FILE

NULL = "registry.terraform.io/hashicorp/null"
SOURCE = requires("null") + 'resource "null_resource" "x" {}\n'
CREATED = {"null_resource.x": "create"}
OTHER_PLATFORM = "h1:" + "A" * 43 + "="


def lock_file(*hashes, address=NULL, version="3.3.0"):
    return f'provider "{address}" {{\n  version = "{version}"\n  hashes = {json.dumps(hashes)}\n}}\n'


@dataclass
class Mirror:
    env: dict
    zh: str
    downloads: list


@pytest.fixture(scope="module")
def network_mirror(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mirror")
    (program,) = (installed("providers") / "plugins" / NULL).glob("3.3.0/*/terraform-provider-*")
    archives = {"archives": {program.parent.name: {"url": "null.zip"}}}
    write(folder / NULL, {"index.json": '{"versions": {"3.3.0": {}}}', "3.3.0.json": json.dumps(archives)})
    with zipfile.ZipFile(folder / NULL / "null.zip", "w") as archive:
        archive.write(program, program.name)
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=mirror -addext subjectAltName=IP:127.0.0.1"
    openssl = tool("postgresql", "openssl")
    subprocess.run([openssl, *request.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    downloads = []

    class Files(SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=folder)

        def log_request(self, *_):
            downloads.extend([self.path] * self.path.endswith(".zip"))

    with serving(Files, tls) as port:
        settings = f'provider_installation {{\n  network_mirror {{ url = "https://127.0.0.1:{port}/" }}\n}}\n'
        write(folder, {"mirror.tfrc": settings})
        env = {"TF_CLI_CONFIG_FILE": str(folder / "mirror.tfrc"), "SSL_CERT_FILE": str(certificate)}
        yield Mirror(
            env, "zh:" + hashlib.sha256((folder / NULL / "null.zip").read_bytes()).hexdigest(), downloads
        )


@pytest.fixture
def mirror(network_mirror):
    network_mirror.downloads.clear()
    return network_mirror


def packages(home):
    return list(home.root.glob("providers/**/terraform-provider-*"))


@pytest.mark.parametrize(
    ("engine", "locks"),
    [
        ("terraform", "none"),
        ("terraform", "complete"),
        ("terraform", "from another platform"),
        ("tofu", "none"),
    ],
)
def test_ten_cold_workspaces_five_at_a_time_share_one_download(
    planner, home, pool, mirror, tmp_path, engine, locks
):
    stacks = [Stack(tmp_path / "repo" / str(n), tool(engine), mirror.env).write(SOURCE) for n in range(10)]
    lock = {"none": "", "from another platform": lock_file(OTHER_PLATFORM, mirror.zh)}.get(locks)
    if lock is None:
        stacks[0].run("init")
        lock = (stacks[0].path / LOCK_FILE).read_text()
        mirror.downloads.clear()
    for stack in stacks if lock else []:
        write(stack.path, {LOCK_FILE: lock})
    before = contents(tmp_path / "repo")

    captures = list(pool.map(lambda stack: plan(planner, stack, name=stack.path.name), stacks))

    assert [actions(capture) for capture in captures] == [CREATED] * 10
    assert [capture.snapshot.providers for capture in captures] == [{NULL: "3.3.0"}] * 10
    assert (len(mirror.downloads), len(packages(home))) == (1, 1)
    assert contents(tmp_path / "repo") == before


def test_terragrunt_units_share_the_download_too(planner, home, mirror, tmp_path):
    env = mirror.env | {"TG_TF_PATH": str(tool("terraform"))}
    units = [
        Stack(tmp_path / name, tool("terragrunt"), env).write(SOURCE, **{"terragrunt.hcl": ""})
        for name in "ab"
    ]
    for unit in [*units, units[0]]:
        assert actions(plan(planner, unit, name=unit.path.name)) == CREATED
        planner.sweep(keep="ab")
    assert (len(mirror.downloads), len(packages(home))) == (1, 1)


def test_a_stored_provider_does_not_get_past_a_lock_file_that_refuses_it(planner, stack, mirror):
    stack.env = mirror.env
    plan(planner, stack.write(SOURCE))
    write(stack.path, {LOCK_FILE: lock_file(OTHER_PLATFORM, "zh:" + "0" * 64)})
    assert failure(planner, stack).kind is FailureKind.SOURCE


def test_a_sweep_removes_what_only_removed_workspaces_used(planner, stack, mirror, home):
    stack.env = mirror.env
    for name in ("kept", "removed"):
        plan(planner, stack.write(SOURCE), name=name)

    planner.sweep(keep=["kept"])
    assert len(list(home.root.glob("workspaces/*"))) == 1
    assert actions(plan(planner, stack, name="kept")) == CREATED
    assert len(mirror.downloads) == 1

    planner.sweep(keep=[])
    assert (list(home.root.glob("workspaces/*")), packages(home)) == ([], [])


def test_a_provider_that_was_deleted_from_the_home_is_fetched_again(planner, stack, mirror, home):
    stack.env = mirror.env
    plan(planner, stack.write(SOURCE))
    shutil.rmtree(home.root / "providers")
    assert actions(plan(planner, stack)) == CREATED


def test_a_lock_file_that_lists_an_unused_provider_is_left_as_it_is(planner, either):
    either.write(SOURCE).apply()
    with (either.path / LOCK_FILE).open("a") as lock:
        lock.write(
            lock_file(OTHER_PLATFORM, address="registry.terraform.io/hashicorp/time", version="0.14.0")
        )
    before = contents(either.path)
    assert actions(plan(planner, either, needs_state=True)) == {}
    assert contents(either.path) == before


def test_a_provider_that_only_local_state_needs_is_installed(planner, stack):
    stack.write(SOURCE).apply().write(CLEAN)
    assert actions(plan(planner, stack)) == {"null_resource.x": "delete", "terraform_data.steady": "create"}


def test_it_is_also_installed_for_a_state_that_is_named_like_the_default(planner, stack):
    backend = 'terraform {\n  backend "local" { path = "terraform.tfstate.prod" }\n}\n'
    stack.write(SOURCE + backend).apply().write(backend)
    before = contents(stack.path)
    assert actions(plan(planner, stack)) == {"null_resource.x": "delete"}
    assert contents(stack.path) == before


def test_without_a_lock_file_a_new_constraint_is_noticed(planner, stack):
    plan(planner, stack.write(SOURCE))
    stack.write(SOURCE.replace('null" }', 'null", version = "99" }'))
    assert failure(planner, stack).kind is FailureKind.SOURCE


def test_overrides_carry_the_users_credentials_along(tmp_path):
    login = {"credentials": {"app.example.com": {"token": "from-login"}}}
    own = 'credentials "tfe.example.com" { token = "from-file" }\nprovider_installation {\n}\n'
    write(tmp_path, {".terraformrc": own, ".terraform.d/credentials.tfrc.json": json.dumps(login)})
    text = write_overrides({NULL: tmp_path}, {"HOME": str(tmp_path)}, False, tmp_path / "out").read_text()
    assert 'credentials "app.example.com" { token = "from-login" }' in text
    assert "from-file" in text
    assert text.count("provider_installation") == 1


@pytest.mark.parametrize(
    ("tofu", "in_home", "tokens"),
    [
        (True, {}, {"from-file", "from-login"}),
        (True, {".terraformrc": ""}, {"from-login"}),
        (True, {".terraform.d/checkpoint": ""}, {"from-file"}),
        (False, {}, set()),
    ],
)
def test_overrides_carry_opentofus_xdg_credentials_where_it_would_read_them(tmp_path, tofu, in_home, tokens):
    login = json.dumps({"credentials": {"app.example.com": {"token": "from-login"}}})
    own = 'credentials "tfe.example.com" { token = "from-file" }\n'
    write(tmp_path, {"xdg/opentofu/tofurc": own, "xdg/opentofu/credentials.tfrc.json": login} | in_home)
    env = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path / "xdg")}
    text = write_overrides({NULL: tmp_path}, env, tofu, tmp_path / "out").read_text()
    assert {token for token in ("from-file", "from-login") if token in text} == tokens
