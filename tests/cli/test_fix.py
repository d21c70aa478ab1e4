import shutil
import subprocess

import pytest

from tests.support.stacks import PHANTOM, Stack, provider_mirror, write
from tests.support.tools import tool

CANARY = "canary-5be01d77"
CASCADE = f"""\
resource "terraform_data" "stamp" {{
  triggers_replace = {{ at = timestamp(), size = 1 }}
  input            = "{CANARY}"
}}

resource "terraform_data" "smoke" {{
  triggers_replace = terraform_data.stamp.id
}}
"""
SHARED = """\
variable "run" {}
resource "terraform_data" "stamp" {
  triggers_replace = var.run
}
"""


def git(folder, *args, stdin=None):
    subprocess.run(["git", *args], cwd=folder, input=stdin, text=True, check=True)


def commit(folder):
    git(folder, "init", "-q")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "All")


def contents(folder):
    return {
        file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.rglob("*") if file.is_file()
    }


def refusal(cli, *args):
    done = cli("fix", *args, code=1)
    assert done.stdout == ""
    return done.stderr


def calls(source, other='"1"'):
    return "".join(
        f'module "{name}" {{\n  source = "{source}"\n  run    = {run}\n}}\n'
        for name, run in (("a", "uuid()"), ("b", other))
    )


@pytest.fixture
def stack(tmp_path):
    return Stack(tmp_path / "repo" / "stack")


@pytest.mark.parametrize("engine", ["terraform", "tofu"])
def test_the_patch_ends_a_phantom_and_its_cascade_and_nothing_else_is_written(cli, stack, engine):
    stack.engine, repo = tool(engine), stack.path.parent
    stack.write(CASCADE).apply()
    commit(repo)
    cli.configure(workspaces=[{"name": "api", "path": stack.path, "engine": stack.engine}])
    cli("scan")
    before = contents(repo)
    done = cli("fix", "smoke", "-w", "api")
    assert contents(repo) == before
    assert not any((cli.home / "scratch").iterdir())
    assert "+    ignore_changes = [triggers_replace.at]\n" in done.stdout
    assert CANARY not in done.stdout + done.stderr
    for said in ("filesha256()", "2 changes out", "replace terraform_data.smoke", "silences the diff"):
        assert said in done.stderr
    git(repo, "apply", stdin=done.stdout)
    stack.run("fmt", "-check")
    stack.run("plan", "-detailed-exitcode")
    stack.write((stack.path / "main.tf").read_text().replace("size = 1", "size = 2"))
    assert "2 to add" in stack.run("plan", "-no-color")


def test_a_map_key_joins_the_list_and_a_data_source_writes_only_to_the_copy(cli, stack, tmp_path):
    cli.env = stack.env = provider_mirror(tmp_path)
    main = """\
data "external" "packer" {
  program = ["sh", "-c", "git rev-parse HEAD >> out/log && echo {}"]
}
resource "terraform_data" "stamp" {
  input = tomap({ at = timestamp(), by = "me" })
  lifecycle {
    ignore_changes = [triggers_replace] # Mended by hand.
  }
}
"""
    stack.write(main)
    (stack.path / "out").symlink_to(write(tmp_path / "elsewhere", {"log": ""}))
    commit(stack.path.parent)
    stack.apply()
    cli("scan", stack.path)
    before = contents(tmp_path / "elsewhere")
    assert '[triggers_replace, input["at"]] # Mended by hand.\n' in cli("fix", "stamp").stdout
    assert contents(tmp_path / "elsewhere") == before


def test_a_real_update_stays_and_a_phantom_behind_the_replacement_goes_too(cli, stack):
    main = PHANTOM.replace("}", "  input = { at = uuid(), size = 1 }\n}")
    stack.write(main).apply().write(main.replace("1", "2"))
    cli("scan", stack.path)
    done = cli("fix", "stamp")
    assert "ignore_changes = [input.at, triggers_replace]" in done.stdout
    assert "update terraform_data.stamp: input (was replace)" in done.stderr


def test_no_patch_hides_a_real_change(cli, stack):
    main = """\
resource "terraform_data" "real" { triggers_replace = 1 }
resource "terraform_data" "beside" { triggers_replace = { at = uuid(), size = 1 } }
resource "terraform_data" "blended" { triggers_replace = "${uuid()}${terraform_data.real.id}" }
resource "terraform_data" "odd_key" { input = { "a.t" = uuid(), size = 1 } }
"""
    stack.write(main).apply().write(main.replace("1", "2"))
    cli("scan", stack.path)
    assert "has a real change pending" in refusal(cli, "real")
    assert "also replaced for a real change to triggers_replace.size" in refusal(cli, "beside")
    assert "take a real change with it, to triggers_replace" in refusal(cli, "blended")
    assert "take a real change with it, to input.size" in refusal(cli, "odd_key")


def test_a_shared_module_is_patched_with_a_warning_unless_another_call_has_a_real_change(cli, stack):
    write(stack.path.parent, {"common/main.tf": SHARED})
    stack.write(calls("../common")).apply()
    cli("scan", stack.path)
    done = cli("fix", "stamp")
    assert "affects each of its 2 calls:\n  module.a\n  module.b\n" in done.stderr
    stack.write(calls("../common", '"2"'))
    assert "to triggers_replace of module.b.terraform_data.stamp" in refusal(cli, "stamp")
    assert "git apply --unsafe-paths" in done.stderr
    git(stack.path, "apply", "--unsafe-paths", stdin=done.stdout)
    stack.run("plan", "-detailed-exitcode")


def test_a_downloaded_module_gets_advice_and_no_patch(cli, stack, tmp_path):
    stack.write(calls(write(tmp_path / "vendor", {"main.tf": SHARED}))).apply()
    cli("scan", stack.path)
    said = refusal(cli, "stamp")
    assert "filesha256()" in said
    assert "is in a downloaded module" in said


def test_a_patch_that_does_not_remove_the_change_is_not_offered(cli, stack, tmp_path):
    cli.env = stack.env = provider_mirror(tmp_path)
    stack.write("""\
resource "tls_private_key" "web" { algorithm = "ED25519" }
resource "tls_self_signed_cert" "web" {
  private_key_pem       = tls_private_key.web.private_key_pem
  validity_period_hours = 1
  early_renewal_hours   = 2
  allowed_uses          = []
}
""").apply()
    cli("scan", stack.path)
    stack.run("apply", "-auto-approve")
    cli("scan", stack.path, "--after-apply")
    assert "ignore_changes cannot help" in refusal(cli, "cert")


def test_a_git_source_is_patched_from_the_root_of_a_clone(cli, stack, tmp_path):
    backend = f'terraform {{\n  backend "local" {{ path = "{tmp_path}/state/api" }}\n}}\n'
    stack.write(PHANTOM, **{"backend.tf": backend}).apply()
    shutil.rmtree(stack.path / ".terraform")
    commit(stack.path.parent)
    cli.configure(discover=[{"git": {"url": stack.path.parent}}])
    cli("scan")
    before = contents(tmp_path / "state")
    git(stack.path.parent, "apply", stdin=cli("fix", "stamp").stdout)
    assert "ignore_changes" in (stack.path / "main.tf").read_text()
    assert contents(tmp_path / "state") == before


def test_a_workspace_that_only_receives_plans_needs_its_source(cli, stack):
    stack.write(PHANTOM).apply().run("plan", "-out=plan")
    cli("ingest", "-", "-w", "ci", "--source", stack.path, stdin=stack.run("show", "-json", "plan"))
    assert "Pass --source DIR" in refusal(cli, "stamp")
    assert "--- a/main.tf\n" in cli("fix", "stamp", "--source", stack.path).stdout
