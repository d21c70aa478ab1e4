"""What Terragrunt fetches or decrypts reaches the engine with no mark. With the real Terragrunt."""

from tests.support.units import SHARED_STATE, Live

WAYS = ("input", "unread", "environment", "var_file", "nested")
MODULE = "".join(
    f'variable "{name}" {{}}\nresource "terraform_data" "{name}" {{\n  triggers_replace = var.{name}\n}}\n'
    for name in (*WAYS, "plain")
)
TEMPLATE = """\
include "root" {
  path = find_in_parent_folders("root.hcl")
}
locals {
  far = read_terragrunt_config("${get_repo_root()}/${get_env("FAR", "far")}.hcl")
}
terraform {
  source = "${get_repo_root()}/module"
  extra_arguments "more" {
    commands = ["plan", "apply"]
    env_vars = { TF_VAR_environment = get_env("WORD") }
  }
}
generate "variables" {
  path      = "more.auto.tfvars"
  if_exists = "overwrite"
  contents  = "var_file = \\"${get_env("WORD")}\\""
}
generate "resources" {
  path      = "more.tf"
  if_exists = "overwrite"
  contents  = <<-EOF
    resource "terraform_data" "line" {
      triggers_replace = "${get_env("WORD")}"
    }
    resource "terraform_data" "block" { triggers_replace = ${jsonencode([get_env("WORD")])} }
  EOF
}
inputs = {
  input  = get_env("WORD")
  unread = local.far.locals.word
  nested = "at ${values.word}"
  plain  = "%s"
}
"""
STACK = """\
%s "app" {
  source = "${get_repo_root()}/%s"
  path   = "app"
  values = { word = %s }
}
"""


def test_no_fetched_string_is_shown_or_stored_however_it_is_handed_on(cli, tmp_path):
    files = {
        "root.hcl": SHARED_STATE.replace("${get_repo_root()}", str(tmp_path)),
        "far.hcl": 'locals {\n  word = get_env("WORD")\n}\n',
        "module/main.tf": MODULE,
        "template/terragrunt.hcl": TEMPLATE % "small",
        "inner/terragrunt.stack.hcl": STACK % ("unit", "template", "values.word"),
        "live/terragrunt.stack.hcl": STACK % ("stack", "inner", 'get_env("WORD")'),
    }
    live = Live(cli, files, {"WORD": "walrus"})
    live.terragrunt("live", "stack", "run", "apply")
    live.commit({"template/terragrunt.hcl": TEMPLATE % "large"})
    cli.env["WORD"] = "walnut"
    cli.configure(discover=[{"path": live.path}], defaults={"values": "unmarked"})

    found = {each["address"].partition(".")[2]: each for each in cli.json("scan")["findings"]}

    assert found.keys() == {*WAYS, "plain", "line", "block"}
    assert '"small" -> "large"' in found["plain"]["summary"]
    stored = b"".join(file.read_bytes() for file in cli.home.glob("*.db*"))
    assert (b"large" in stored, b"walrus" in stored, b"walnut" in stored) == (True, False, False)
