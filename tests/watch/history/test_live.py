"""A real engine's plan, and the source that it saved with it."""

from tests.support.stacks import Stack
from tfwatch.diagnosis.model import Key
from tfwatch.plans.capture import Capture
from tfwatch.plans.reader import read_plan
from tfwatch.plans.saved import read_saved
from tfwatch.watch.history.reader import read_history

ROOT = """
variable "db" { type = object({ size = string, zones = optional(set(string), ["b", "a"]), port = number }) }
module "db" {
  source = "../../modules/db"
  db     = var.db
}
"""
MODULE = """
variable "db" {}
resource "terraform_data" "db" {
  input            = var.db.port
  triggers_replace = [var.db.size, var.db.zones]
}
"""


def test_an_edit_that_waits_behind_one_that_was_applied(repo, home):
    def settings(size, port):
        return {"envs/prod/terraform.tfvars": f'db = {{ size = "{size}", port = {port} }}'}

    stack = Stack(repo.path / "envs/prod").write(ROOT)
    ignored = {".gitignore": ".terraform\n*.tfstate*\n"}
    repo.edit("Add the db", ignored | {"modules/db/main.tf": MODULE} | settings("large", 1))
    repo.edit("Move the port", settings("large", 2))
    stack.apply()
    repo.edit("Shrink the db", settings("small", 2))
    repo.edit("Fix typo in README", {"README.md": "Hello"})
    stack.run("plan", "-out=plan")

    directory, key = repo.path / "envs/prod", Key("module.db.terraform_data.db")
    plan = read_plan(stack.run("show", "-json", "plan").encode(), "plan")
    capture = Capture(plan, read_saved(directory / "plan", directory).snapshot)
    found = read_history(capture, directory, {key: [("triggers_replace", 0), ("input",)]}, home)[key]
    assert [(each.edit.subject, each.lacking, each.later_own_edit) for each in found.values()] == [
        ("Shrink the db", None, None),
        ("Move the port", None, None),
    ]
