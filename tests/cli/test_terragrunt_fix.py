"""As in test_cures.py, a value that is edited before the first scan looks as if an API rewrote it."""

import pytest

from tests.cli.test_cures import changed_lines
from tests.cli.test_fix import commit, refusal
from tests.support.stacks import PHANTOM, provider_mirror, write
from tests.support.units import SHARED_STATE, Live, unit

ZONE = 'variable "zone" {}\nresource "terraform_data" "record" { triggers_replace = var.zone }\n'
SOURCE = "${get_repo_root()}/modules//dns"


def rewritten_by_the_api(cli, files, *units, stack=None):
    live = Live(cli, {name: text.replace("EU-West", "eu-west") for name, text in files.items()})
    if stack:
        live.terragrunt(stack, "stack", "generate")
    write(live.apply(*units).path, files)
    live.git("commit", "-qa", "--amend", "--no-edit")  # Or the history would show the edit.
    cli.configure(discover=[{"path": live.path}])
    return live


def patched(diff):
    return [line.removeprefix("+++ b/") for line in diff.splitlines() if line.startswith("+++")]


def test_each_literal_is_rewritten_where_it_starts_and_tried_where_it_reaches(cli):
    own = """
locals {
  zone = "EU-West"
  env  = read_terragrunt_config(find_in_parent_folders("env.hcl"))
}
dependency "b" { config_path = "../b" }
inputs = {
  zone = {
    own   = "EU-West"
    local = local.zone
    read  = local.env.locals.far
    other = dependency.b.outputs.id
  }
}
"""
    files = {
        "root.hcl": 'inputs = {\r\n  shared = "EU-West"\r\n}\r\n',
        "modules/dns/main.tf": ZONE.replace("var.zone", "{ zone = var.zone, shared = var.shared }")
        + 'variable "shared" {}\noutput "id" { value = "same" }\n',
        "live/env.hcl": 'locals {\n  near = "EU-West"\n  far  = "EU-West"\n}\n',
        "live/a/terragrunt.hcl": unit(SOURCE, own),
        "live/b/terragrunt.hcl": unit("../../modules/dns", "inputs = { zone = {} }\n"),
    }
    files["modules/dns/main.tf"] = files["modules/dns/main.tf"].replace(
        '"zone" {}', '"zone" { type = map(string) }'
    )
    live = rewritten_by_the_api(cli, files, "live/b", "live/a")
    cli("scan", "live/a")
    before = live.contents()

    done = cli("fix", "record")

    assert live.contents() == before
    assert patched(done.stdout) == ["live/a/terragrunt.hcl", "live/env.hcl", "root.hcl"]
    assert [line[1:].strip() for line in changed_lines(done.stdout) if line[0] == "+"] == [
        'zone = "eu-west"',
        'own   = "eu-west"',
        'far  = "eu-west"',
        'shared = "eu-west"',
    ]
    assert "live/b: takes 1 change out of the plan" in done.stderr


def test_a_value_that_also_names_the_state_is_not_rewritten_and_the_source_is_silenced(cli):
    root = 'locals {\n  zone = "EU-West"\n  key  = lower(local.zone)\n}\ninputs = { zone = local.zone }\n'
    files = {
        "root.hcl": root + SHARED_STATE.replace("/states/", "/states/${local.key}/"),
        "modules/dns/main.tf": ZONE,
        "app/terragrunt.hcl": unit(SOURCE),
    }
    live = rewritten_by_the_api(cli, files, "app")
    cli("scan")

    done = cli("fix", "record")

    assert "may also feed Terragrunt's remote_state" in done.stderr
    assert "Trying a cure" not in done.stderr
    assert patched(done.stdout) == ["modules/dns/main.tf"]
    live.git("apply", stdin=done.stdout)
    live.terragrunt("app", "run", "--", "plan", "-detailed-exitcode")


def test_a_stacks_unit_is_patched_in_its_stack_file_and_its_template(cli):
    block = """\
unit "dns" {
  source = "../units/dns"
  path   = "dns"
  values = {
    zone = "EU-West"
  }
}
"""
    files = {
        "units/dns/main.tf": ZONE.replace("var.zone", '{ given = var.zone, own = "EU-West" }'),
        "units/dns/terragrunt.hcl": "inputs = { zone = values.zone }\n",
        "live/terragrunt.stack.hcl": block,
    }
    live = rewritten_by_the_api(cli, files, "live/.terragrunt-stack/dns", stack="live")
    cli("scan")
    before = live.contents()

    done = cli("fix", "record")

    assert live.contents() == before
    assert patched(done.stdout) == ["live/terragrunt.stack.hcl", "units/dns/main.tf"]
    live.git("apply", stdin=done.stdout)
    assert cli.json("scan")["workspaces"][0]["result"] == "clean"


def test_a_remote_source_takes_a_switch_in_inputs_and_no_silencer(cli, tmp_path):
    module = """\
variable "trigger_on_package_timestamp" {
  type    = bool
  default = true
}
data "external" "prepare" { program = ["sh", "-c", "echo '{\\"at\\":\\"'$$'\\"}'"] }
resource "null_resource" "archive" {
  triggers = {
    filename  = "a.zip"
    timestamp = var.trigger_on_package_timestamp ? data.external.prepare.result.at : null
  }
}
"""
    source = write(tmp_path / "terraform-aws-modules/terraform-aws-lambda", {"main.tf": module})
    commit(source)
    live = Live(cli, {"app/terragrunt.hcl": unit(f"git::file://{source}")}, provider_mirror(tmp_path))
    cli("scan", live.apply("app").path / "app")
    assert "is in a downloaded module" in refusal(cli, "archive", "--ignore")

    done = cli("fix", "archive")

    assert changed_lines(done.stdout) == ["+", "+inputs = {", "+  trigger_on_package_timestamp = false", "+}"]
    live.git("apply", stdin=done.stdout)
    live.apply("app").terragrunt("app", "run", "--", "plan", "-detailed-exitcode")


@pytest.mark.parametrize("is_in_git", [True, False])
def test_a_units_own_file_is_silenced(cli, is_in_git):
    root = SHARED_STATE.replace("get_repo_root()", "get_parent_terragrunt_dir()")
    files = {"root.hcl": root, "app/terragrunt.hcl": unit("."), "app/main.tf": PHANTOM}
    live = Live(cli, files).apply("app")
    if not is_in_git:
        (live.path / ".git").rename(cli.folder / "git")
    cli("scan", live.path / "app")
    diff = cli("fix", "stamp").stdout
    assert patched(diff) == ["app/main.tf" if is_in_git else "main.tf"]
    assert "+    ignore_changes = [triggers_replace]" in diff


def test_a_value_that_names_a_dependencys_state_is_not_rewritten(cli):
    read = 'locals { env = read_terragrunt_config("../env.hcl").locals }\n'
    files = {
        "env.hcl": 'locals {\n  zone = "EU-West"\n}\n',
        "base/main.tf": 'output "id" { value = 1 }',
        "base/terragrunt.hcl": read + SHARED_STATE.replace("/states/", "/states/${lower(local.env.zone)}/"),
        "app/main.tf": ZONE,
        "app/terragrunt.hcl": read
        + 'dependency "base" { config_path = "../base" }\ninputs = { zone = local.env.zone }\n',
    }
    rewritten_by_the_api(cli, files, "base", "app")
    cli("scan", "app")
    assert "may also feed Terragrunt's remote_state" in cli("fix", "record").stderr
