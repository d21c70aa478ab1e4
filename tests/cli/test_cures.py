"""`terraform_data` keeps what it is given. Edited before its first scan, it looks as if an API rewrote it."""

import json

import pytest

from tests.cli.test_fix import commit, git, refusal
from tests.support.stacks import PHANTOM, Stack, provider_mirror, write

ZONE = 'variable "zone" {}\nresource "terraform_data" "record" { triggers_replace = var.zone }\n'


@pytest.fixture
def stack(tmp_path):
    return Stack(tmp_path / "repo" / "stack")


def rewritten_by_the_api(stack, files, held="eu-west", asked="EU-West"):
    write(stack.path, {name: text.replace(asked, held) for name, text in files.items()})
    stack.apply()
    write(stack.path, files)
    commit(stack.path.parent)


def changed_lines(diff):
    return [line for line in diff.splitlines() if line[0] in "+-" and line[:3] not in ("+++", "---")]


def test_each_literal_is_rewritten_where_it_starts_and_its_twins_are_left_alone(cli, stack):
    main = """\
variable "zones" {}
variable "fallback" { default = "EU-West" }
locals {
  unused = "EU-West"
  zone   = "EU-West" # Nearest to the shop.
}
module "dns" {
  source   = "../dns"
  for_each = var.zones
  zone = {
    own      = "EU-West"
    local    = local.zone
    given    = each.value.zone
    fallback = var.fallback
    json     = local.generated
  }
}
"""
    files = {
        "main.tf": main,
        "../dns/main.tf": ZONE,
        "terraform.tfvars": 'zones = { shop = { zone = "EU-West" } }\n',
        "z.auto.tfvars": 'zones = {\r\n  shop = { zone = "EU-West" }\r\n}\r\n',
        "made.tf.json": json.dumps({"locals": {"other": "EU-West", "generated": "EU-West"}}, indent=2),
    }
    rewritten_by_the_api(stack, files)
    cli("scan", stack.path)
    done = cli("fix", "record")
    assert [line[1:].strip() for line in changed_lines(done.stdout) if line[0] == "+"] == [
        '"generated": "eu-west"',
        'variable "fallback" { default = "eu-west" }',
        'zone   = "eu-west" # Nearest to the shop.',
        'own      = "eu-west"',
        'shop = { zone = "eu-west" }',
    ]
    assert "Cure: Write triggers_replace" in done.stderr
    assert "eu-west" not in done.stderr.lower()
    assert "ignore_changes = [" in cli("fix", "record", "--ignore").stdout


@pytest.mark.parametrize(
    ("other_use", "reason"),
    [
        ('resource "terraform_data" "b" { input = local.zone }', "new change: update terraform_data.b"),
        ('output "zone" { value = local.zone }', "also alter the output zone"),
        ('resource "terraform_data" "b" { input = "${local.zone}${uuid()}" }', "also feeds terraform_data.b"),
    ],
)
def test_a_literal_with_another_use_is_not_rewritten(cli, stack, other_use, reason):
    main = f'locals {{ zone = "EU-West" }}\n{other_use}\n'
    record = 'resource "terraform_data" "record" {\n  triggers_replace = %s\n}\n'
    stack.write(main + record % '"eu-west"').apply().write(main + record % "local.zone")
    cli("scan", stack.path)
    done = cli("fix", "record")
    assert reason in done.stderr
    assert "ignore_changes = [triggers_replace]" in done.stdout


def test_no_cure_copies_a_secret_or_a_dropped_value_or_quotes_a_password(cli, stack):
    main = """\
variable "phrase" {
  default   = "Open-Sesame"
  sensitive = true
}
variable "zone" {}
variable "password" {}
resource "terraform_data" "masked" { triggers_replace = var.phrase }
resource "terraform_data" "dropped" { triggers_replace = 0 }
resource "terraform_data" "beside" { triggers_replace = var.zone }
"""
    values = 'zone     = "EU"\npassword = "canary-77f0"\n'
    held = main.replace("Open-Sesame", "open-sesame").replace("= 0", "= null")
    stack.write(held, **{"terraform.tfvars": values.lower()}).apply()
    stack.write(main, **{"terraform.tfvars": values})
    cli("scan", stack.path)
    for name, reason in [("masked", "never copied"), ("dropped", "No cure"), ("beside", "may hold a secret")]:
        done = cli("fix", name)
        assert reason in done.stderr
        assert "ignore_changes" in done.stdout
        assert "canary" not in done.stdout + done.stderr


def test_a_suspected_change_that_may_be_real_is_silenced_only_on_request(cli, stack):
    main = 'resource "terraform_data" "record" {\n  triggers_replace = "1.10"\n}\n'
    rewritten_by_the_api(stack, {"main.tf": main}, held="1.1", asked="1.10")
    cli("scan", stack.path)
    assert "may mean different things" in refusal(cli, "record")
    assert "ignore_changes = [triggers_replace]" in cli("fix", "record", "--ignore").stdout


def test_a_switch_cures_a_phantom_in_a_downloaded_module(cli, stack, tmp_path):
    module = """\
variable "trigger_on_package_timestamp" { default = true }
data "external" "prepare" { program = ["sh", "-c", "echo '{\\"at\\":\\"'$$'\\"}'"] }
resource "null_resource" "archive" {
  triggers = {
    filename  = "a.zip"
    timestamp = var.trigger_on_package_timestamp ? data.external.prepare.result.at : null
  }
}
"""
    cli.env = stack.env = provider_mirror(tmp_path)
    source = write(tmp_path / "terraform-aws-modules" / "terraform-aws-lambda", {"main.tf": module})
    stack.write(f'module "api" {{\n  source = "{source}"\n}}\n').apply()
    cli("scan", stack.path)
    assert "Planning" not in refusal(cli, "archive", "--ignore")
    done = cli("fix", "archive")
    assert changed_lines(done.stdout) == ["+", "+  trigger_on_package_timestamp = false"]
    assert "planned one last time" in done.stderr
    git(stack.path, "apply", stdin=done.stdout)
    stack.apply().run("plan", "-detailed-exitcode")


def test_a_patch_is_tried_wherever_it_reaches_and_refused_if_it_harms_one(cli, stack, tmp_path):
    repo = stack.path.parent
    module = 'resource "terraform_data" "record" {\n  triggers_replace = "%s"\n}\n'
    for name, held in [("stack", "eu-west"), ("twin", "eu-west"), ("exact", "EU-West")]:
        write(repo, {"dns/main.tf": module % held})
        backend = f'terraform {{\n  backend "local" {{ path = "{tmp_path}/state/{name}" }}\n}}\n'
        Stack(repo / name).write(backend + 'module "dns" { source = "../dns" }\n').apply()
    write(repo, {".gitignore": ".terraform\n", "apart/main.tf": ZONE})
    write(repo, {"broken/main.tf": 'variable "unset" {}\nmodule "dns" { source = "../dns" }\n'})
    commit(repo)

    def watch(*names):
        cli.configure(workspaces=[{"name": name, "git": {"url": repo}, "path": name} for name in names])

    watch("stack", "twin", "apart", "broken")
    cli("scan", "stack")
    done = cli("fix", "record", "--source", stack.path)
    assert changed_lines(done.stdout)[1] == '+  triggers_replace = "eu-west"'
    assert "in 1 other workspace:\n  twin: takes 1 change out" in done.stderr
    assert "not tried in 1 workspace that it may reach:\n  broken: it could not be planned" in done.stderr

    watch("stack", "exact")
    done = cli("fix", "record")
    assert "the workspace exact, where the patch would bring a new change" in done.stderr
    assert "exact: the same changes are planned" in done.stderr
    assert "ignore_changes" in done.stdout


def test_a_silencer_may_not_hide_a_real_change_under_another_var_file(cli, stack):
    main = """\
variable "release" {}
resource "terraform_data" "stamp" {
  triggers_replace = var.release == null ? uuid() : var.release
}
"""
    stack.write(main, **{"dev.tfvars": "release = null\n", "prod.tfvars": "release = 2\n"})
    stack.apply("-var-file=dev.tfvars").run("workspace", "new", "prod")
    stack.apply("-var=release=1")
    cli.configure(
        workspaces=[
            {
                "name": name,
                "path": stack.path,
                "var_files": [f"{name}.tfvars"],
                "terraform_workspace": selected,
            }
            for name, selected in [("dev", "default"), ("prod", "prod")]
        ]
    )
    cli("scan", "dev")
    assert "workspace prod, where the patch would take a real change with it" in refusal(cli, "stamp")


def test_workspaces_past_the_limit_are_listed_and_not_planned(cli, stack):
    stack.write(PHANTOM).apply()
    others = [{"name": f"w{n:02}", "path": stack.path, "env": {"TF_WORKSPACE": f"{n}/x"}} for n in range(12)]
    cli.configure(workspaces=[{"name": "api", "path": stack.path}, *others])
    cli("scan", "api")
    said = cli("fix", "stamp").stderr
    assert said.count("Trying it in") == 10
    assert "not tried in 12 workspaces" in said
    assert "w10: past the limit of 10 other workspaces\n  w11: past the limit" in said
