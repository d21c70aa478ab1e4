"""Whole lives of small workspaces, planned and applied by the real engines."""

import pytest

from tests.diagnosis.support import Watcher, answer
from tests.support.stacks import Stack, provider_mirror
from tests.support.tools import tool
from tfwatch.plans.capture import Capture
from tfwatch.plans.reader import read_plan
from tfwatch.plans.saved import read_saved

MAIN = """\
variable "release" { default = "v1" }
variable "stamped" { type = bool }

locals {
  build = "api-${timestamp()}"
  sites = {
    live = { settings = { stamp = local.build } }
    calm = { settings = { extra = timestamp() } }
  }
}

resource "terraform_data" "release" { triggers_replace = var.release }

module "site" {
  source   = "./site"
  for_each = local.sites
  settings = each.value.settings
  release  = terraform_data.release.id
}

resource "terraform_data" "chosen" {
  triggers_replace = var.release == "v2" ? terraform_data.release.id : var.stamped ? uuid() : "none"
}

resource "terraform_data" "smoke" {
  count            = 2
  triggers_replace = [for name, site in module.site : site.id][count.index]
}

resource "terraform_data" "overridden" { triggers_replace = timestamp() }
"""
SITE = """\
variable "release" {}
variable "settings" { type = object({ stamp = optional(string, "fixed") }) }

resource "terraform_data" "deploy" {
  triggers_replace = templatefile("${path.module}/job.tftpl", {
    settings = var.settings
    release  = var.release
  })
}

output "id" { value = terraform_data.deploy.id }
"""
FILES = {
    "site/main.tf": SITE,
    "site/job.tftpl": "%{ for name, value in settings ~}\n${name}=${value}\n%{ endfor ~}\n${release}\n",
    "override.tf": 'resource "terraform_data" "overridden" { triggers_replace = var.release }\n',
}


def look(watcher, stack, *arguments, **options):
    saved = stack.path.parent / "plan"
    stack.run("plan", "-input=false", f"-out={saved}", *arguments)
    plan, inside = (
        read_plan(stack.run("show", "-json", saved).encode(), "plan"),
        read_saved(saved, stack.path),
    )
    return watcher.capture(Capture(plan, inside.snapshot, inside.serial), **options)


def phantoms(findings):
    return {address for address, diagnosis in findings.items() if diagnosis.verdict == "phantom"}


@pytest.mark.parametrize("engine", ["terraform", "tofu"])
def test_the_phantoms_are_exactly_what_an_apply_leaves_behind(engine, tmp_path):
    stack = Stack(tmp_path / "root", tool(engine), {"TF_VAR_stamped": "true"}).write(MAIN, **FILES).apply()
    watcher = Watcher()
    deploy = look(watcher, stack)['module.site["live"].terraform_data.deploy']
    assert deploy.summary == "timestamp() at main.tf:5"
    assert (deploy.trail[0].code, deploy.trail[-1].file) == ('build = "api-${timestamp()}"', "site/main.tf")

    stack.env["TF_VAR_release"] = "v2"
    waiting = look(watcher, stack)
    assert waiting["terraform_data.release"].onset[0] == "Began with a new value for var.release."
    assert waiting["terraform_data.smoke[0]"].root == "terraform_data.release"
    assert {str(diagnosis.verdict) for diagnosis in waiting.values()} == {"phantom", "pending"}
    assert phantoms(waiting) == set(look(watcher, stack.apply(), after_apply=True))


PROVIDED = """\
variable "password" { sensitive = true }

resource "local_file" "motd" {
  filename = "motd"
  content  = "hello"
}

resource "tls_private_key" "web" { algorithm = "ED25519" }

resource "tls_self_signed_cert" "web" {
  private_key_pem       = tls_private_key.web.private_key_pem
  validity_period_hours = 1
  early_renewal_hours   = 2
  allowed_uses          = ["server_auth"]
  dynamic "subject" {
    for_each = ["example.com"]
    content { common_name = subject.value }
  }
}

data "local_file" "stamped" { filename = substr("main.tf${timestamp()}", 0, 7) }

resource "random_id" "reader" {
  byte_length = 2
  keepers     = { text = data.local_file.stamped.id, password = var.password }
}
"""


def test_drift_renewal_and_a_deferred_read_are_told_apart_with_real_providers(tmp_path):
    env = provider_mirror(tmp_path) | {"TF_VAR_password": "canary-live-1"}
    stack = Stack(tmp_path / "root", env=env).write(PROVIDED).apply()
    watcher = Watcher(show_values=True)
    look(watcher, stack)
    look(watcher, stack.apply())
    (stack.path / "motd").unlink()

    assert {address: answer(found) for address, found in look(watcher, stack).items()} == {
        "local_file.motd": "drift external_change",
        "tls_self_signed_cert.web": "phantom decaying_value",
        "random_id.reader": "phantom deferred_read",
    }
    assert b"canary" not in watcher.everything
