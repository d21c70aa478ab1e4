import shutil

from tests.support.stacks import write
from tests.support.units import SHARED_STATE, Live, unit

MODULE = """\
variable "name" {}
resource "terraform_data" "named" { input = var.name }
output "name" { value = terraform_data.named.output }
"""
SOURCE = "${get_repo_root()}/modules//app"
DEPENDS = """
dependency "first" { config_path = values.first }
inputs = { name = dependency.first.outputs.name }
"""
STACK = """\
unit "first" {
  source = "../units/app"
  path   = "first"
  values = { name = "one" }
}
stack "nested" {
  source = "../stacks/pair"
  path   = "nested"
}
"""
NESTED = """\
unit "second" {
  source                  = "${get_repo_root()}/units/follower"
  path                    = "second"
  no_dot_terragrunt_stack = true
  values                  = { first = "../../first" }
}
"""
FILES = {
    "modules/app/main.tf": MODULE,
    "units/app/terragrunt.hcl": unit(SOURCE, "inputs = { name = values.name }\n"),
    "units/follower/terragrunt.hcl": unit(SOURCE, DEPENDS),
    "stacks/pair/terragrunt.stack.hcl": NESTED,
    "live/terragrunt.stack.hcl": STACK,
}


def applied(cli, files):
    live = Live(cli, FILES | files)
    live.terragrunt("live", "stack", "generate")
    cli.configure(discover=[{"path": live.path}])
    return live.apply("live/.terragrunt-stack/first", "live/.terragrunt-stack/nested/second")


def results(answer):
    return {each["name"]: each["result"] for each in answer["workspaces"]}


def test_a_stack_that_was_never_generated_here_is_planned_and_nothing_is_left(cli):
    live = applied(cli, {"root.hcl": SHARED_STATE})
    shutil.rmtree(live.path / "live/.terragrunt-stack")
    before = live.contents()
    assert results(cli.json("scan")) == {"live/first": "clean", "live/nested/second": "clean"}
    assert live.contents() == before

    write(live.path, {"units/follower/terragrunt.hcl": unit(SOURCE, 'inputs = { name = "two" }\n')})
    assert results(cli.json("check", live.path, "--changed", "--base", "main")) == {
        "live/nested/second": "passed"
    }
    assert results(cli.json("scan", "live/nested/second")) == {"live/nested/second": "changes"}


def test_an_edit_of_the_stack_file_is_followed_whatever_was_generated_before(cli):
    live = applied(cli, {})
    write(live.path, {"live/terragrunt.stack.hcl": STACK.replace('"one"', '"two"')})
    before = live.contents()

    answer = cli.json("scan")

    assert results(answer) == {"live/first": "changes", "live/nested/second": "clean"}
    assert [each["action"] for each in answer["findings"]] == ["update"]
    assert live.contents() == before

    cli.configure(workspaces=[{"name": "gone", "path": live.path / "live/.terragrunt-stack/nested/second"}])
    write(live.path, {"live/terragrunt.stack.hcl": STACK.partition("stack ")[0]})
    [gone] = cli.json("scan", code=1)["workspaces"]
    assert gone["error"] == "terragrunt.stack.hcl generates no unit at second"
