import pytest

from tests.engine.helpers import requires
from tests.plans.support import entry, plan
from tests.support.stacks import Stack, provider_mirror, write
from tests.support.tools import tool
from tfwatch.plans.credentials import without_credentials
from tfwatch.plans.reader import read_plan

ROOT = """
provider "null" { alias = "west" }
resource "null_resource" "a" {}
resource "null_resource" "b" { provider = null.west }
module "plain" { source = "./outer" }
module "west" {
  source    = "./outer"
  for_each  = toset(["x.y"])
  providers = { null = null.west }
}
"""
INNER = 'resource "null_resource" "a" {}\nresource "terraform_data" "a" {}'


@pytest.mark.parametrize("engine", ["terraform", "tofu"])
def test_a_provider_configuration_is_followed_through_module_calls(tmp_path, engine):
    stack = Stack(tmp_path / "stack", engine=tool(engine), env=provider_mirror(tmp_path))
    sources = {"main.tf": ROOT, "outer/main.tf": 'module "in" { source = "./in" }', "outer/in/main.tf": INNER}
    write(stack.path, {name: requires("null") + text for name, text in sources.items()})
    stack.run("init")
    stack.run("plan", "-out=saved")
    read = read_plan(stack.run("show", "-json", "saved").encode(), "plan")
    assert {change.address: read.provider_config(change) for change in read.changes} == {
        "null_resource.a": "null",
        "null_resource.b": "null.west",
        "module.plain.module.in.null_resource.a": "null",
        "module.plain.module.in.terraform_data.a": "terraform",
        'module.west["x.y"].module.in.null_resource.a': "null.west",
        'module.west["x.y"].module.in.terraform_data.a': "terraform",
    }


def test_the_source_is_that_of_the_nearest_downloaded_module():
    calls = {"local": {"source": "./local"}, "git": {"source": "git::https://me:hush@example.com/m?ref=v2"}}
    registry = {"source": "acme/net/aws", "version_constraint": "~> 5.0", "module": {"module_calls": calls}}
    modules = ["", "module.gone.", "module.net[0].module.local.", "module.net[0].module.git."]
    read = plan(
        *(entry(f"{module}thing.a", "delete", {"id": "1"}) for module in modules),
        configuration={"root_module": {"module_calls": {"net": registry}}},
    )
    assert [read.module_source(change) for change in read.changes] == [
        None,
        None,
        ("acme/net/aws", "~> 5.0"),
        ("git::https://example.com/m?ref=v2", None),
    ]
    assert {read.provider_config(change) for change in read.changes} == {None}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("git::https://hush@example.com/m//sub?depth=1&ref=v1", "git::https://example.com/m//sub?ref=v1"),
        ("https://me:hu@sh@example.com:8443/m@2.zip?sig=hush", "https://example.com:8443/m@2.zip"),
        ("git::ssh://git@example.com/m?sshkey=hu/sh@&xref=hush", "git::ssh://example.com/m"),
        ("git::me:hush@example.com:acme/m.git", "git::example.com:acme/m.git"),
        ("git::git@example.com:acme/m.git?ref=a@b", "git::git@example.com:acme/m.git?ref=a@b"),
        ("example.com:8443/acme/net/aws", "example.com:8443/acme/net/aws"),
    ],
)
def test_a_source_loses_its_credentials(source, expected):
    assert without_credentials(source) == expected
