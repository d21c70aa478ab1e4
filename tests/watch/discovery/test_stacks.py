import pytest

UNIT = 'terraform { source = "${get_repo_root()}/modules//app" }\ninputs = { name = values.name }\n'
CATALOG = {
    ".git/HEAD": "",
    "modules/app/main.tf": 'resource "terraform_data" "a" {}',
    "units/app/terragrunt.hcl": UNIT,
    "units/unused/terragrunt.hcl": UNIT,
    "units/plain/terragrunt.hcl": "",
    "units/plain/main.tf": 'resource "terraform_data" "a" {}',
    "stacks/env/terragrunt.stack.hcl": """
        locals { units = find_in_parent_folders("units") }
        unit "inner" {
          source = "${local.units}/plain"
          path   = "in-${values.region}"
        }
    """,
}


def block(kind, source, path, more=""):
    return f'{kind} "it" {{\n  source = "{source}"\n  path = {path}\n  {more}\n}}\n'


LIVE = (
    block("unit", "../units/app", '"app"')
    + block(
        "unit", "git::https://example.com/catalog.git//units/app", '"db"', "no_dot_terragrunt_stack = true"
    )
    + block("stack", "../stacks/env", '"eu"', 'values = { region = "west" }')
)


def places(estate, top):
    return {each.name: each.path.relative_to(top).as_posix() for each in estate.workspaces}


@pytest.mark.parametrize(
    "text", [LIVE, "\ufeff" + LIVE.replace("\n", "\r\n")], ids=["plain", "as on Windows"]
)
@pytest.mark.parametrize(
    "generated", [{}, {"live/db/terragrunt.hcl": UNIT, "live/db/terragrunt.values.hcl": ""}]
)
def test_a_stacks_units_are_found_and_its_templates_are_not(search, top, text, generated):
    estate = search(CATALOG | generated | {"live/terragrunt.stack.hcl": text})
    assert places(estate, top) == {
        "live/app": "live/.terragrunt-stack/app",
        "live/db": "live/db",
        "live/eu/in-west": "live/.terragrunt-stack/eu/.terragrunt-stack/in-west",
    }
    assert {each.engine for each in estate.workspaces} == {"terragrunt"}
    assert estate.problems == estate.warnings == ()


def test_a_unit_whose_short_name_is_taken_keeps_its_whole_path(search, top):
    files = {"live/terragrunt.stack.hcl": LIVE, "live/app/terragrunt.hcl": 'terraform { source = "x" }'}
    assert {"live/app", "live/.terragrunt-stack/app"} < places(search(CATALOG | files), top).keys()


@pytest.mark.parametrize(
    ("more", "why"),
    [
        (block("unit", "../units/app", 'get_env("NAME")'), "has a computed path"),
        (block("unit", "../units/app", "local.a") + "locals { a = local.a }", "has a computed path"),
        (block("stack", "git::https://example.com/c.git", '"far"'), "has a remote or computed source"),
    ],
)
def test_units_that_the_text_does_not_name_are_warned_of(search, more, why):
    estate = search(CATALOG | {"live/terragrunt.stack.hcl": LIVE + more})
    assert len(estate.workspaces) == 3
    assert [why in warning for warning in estate.warnings] == [True]


def test_a_remote_stack_is_read_where_it_was_generated(search, top):
    files = {
        "live/terragrunt.stack.hcl": block("stack", "git::https://example.com/c.git", '"far"'),
        "live/.terragrunt-stack/far/terragrunt.stack.hcl": block("unit", "x", '"app"'),
    }
    assert list(places(search(files), top)) == ["live/far/app"]


@pytest.mark.parametrize("text", ["unit {", 2 * block("stack", "${get_repo_root()}/loop", '"again"')])
def test_a_stack_that_cannot_be_read_is_a_problem_so_that_no_unit_is_retired(search, text):
    live = block("stack", "../loop", '"s"')
    estate = search(CATALOG | {"live/terragrunt.stack.hcl": live, "loop/terragrunt.stack.hcl": text})
    assert "loop/terragrunt.stack.hcl cannot be read" in estate.problems[0]
