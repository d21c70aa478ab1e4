import subprocess

import pytest

from tests.engine.helpers import Spy, actions, plan
from tests.support.stacks import write
from tfwatch.engine.modules import is_moving


def commit(repository, name):
    write(repository, {"main.tf": f'resource "terraform_data" "{name}" {{}}\n'})
    subprocess.run(
        f"git init -qb main && git add . && git commit -qm {name}", shell=True, cwd=repository, check=True
    )


def test_a_module_on_a_branch_is_refreshed_and_one_on_a_tag_is_not_fetched_again(planner, either, tmp_path):
    repository = tmp_path / "module"
    commit(repository, "first")
    subprocess.run(["git", "tag", "v1.0.0"], cwd=repository, check=True)
    tagged = f'module "tagged" {{ source = "git::file://{repository}?ref=v1.0.0" }}\n'
    either.write(tagged + f'module "moving" {{ source = "git::file://{repository}?ref=main" }}\n')
    spy = Spy(either.engine, tmp_path)
    plan(planner, either, engine=spy.path)
    spy.take()

    commit(repository, "second")
    capture = plan(planner, either, engine=spy.path)
    assert set(actions(capture)) == {
        "module.tagged.terraform_data.first",
        "module.moving.terraform_data.second",
    }
    assert spy.take() == ["get", "plan", "show"]

    commit(repository, "third")
    assert "module.moving.terraform_data.third" in actions(plan(planner, either, vars={"new": "input"}))


@pytest.mark.parametrize(
    ("source", "moving"),
    [
        ("git::https://example.com/m.git", True),
        ("git::ssh://git@example.com/m.git//vpc?depth=1&ref=main", True),
        ("github.com/example/m?ref=v2", True),
        ("git::https://example.com/m.git?ref=release-1.2", True),
        ("git::https://example.com/m.git?ref=v1.2.0", False),
        ("git::https://example.com/m.git?ref=vpc/v1.2.0-rc.1", False),
        ("git::https://example.com/m.git?ref=51d462976d84fdea54b47d80dcabbf680badcdb8", False),
        ("registry.terraform.io/example/vpc/aws", False),
        ("../vpc", False),
    ],
)
def test_a_source_moves_unless_it_names_a_commit_or_a_version(source, moving):
    assert is_moving(source) is moving
