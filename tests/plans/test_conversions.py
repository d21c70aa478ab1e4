"""A branch is decided as the engine would decide it, or not at all."""

import pytest

from tests.plans.test_tracing import LOCALS, reach, resource

TEMPLATES = """
locals {
  quoted  = "at $${used}"
  heredoc = <<-E
    %%{ if used != "" ~}
    at $${used}
    %%{ endif ~}
  E
}
"""


def decided(condition, source="", **files):
    main = LOCALS + source + resource(f'value = {condition} ? uuid() : "x"')
    return {"must": True, "never": False, "may": None}[reach({"main.tf": main, **files}, m="m")]


@pytest.mark.parametrize(
    ("kind", "given", "condition", "expected"),
    [
        ("bool", '"true"', '@ == "true"', None),
        ("bool", '"true"', "@ == true", True),
        ('"string"', "true", '@ == "true"', True),
        ("string", "1", "@ == 1", None),
        ("number", '"01"', "@ == 1", True),
        ("number", '"1e0"', "@ == 1", None),
        ("list(string)", "[1]", 'contains(@, "1")', True),
        ("list(any)", '[1, "a"]', "@[0] == 1", None),
        ("list(any)", "[1, 2]", "@[0] == 1", True),
        ("set(string)", '[1, "1"]', "length(@) == 1", True),
        ("map(bool)", '{ a = "1" }', "@.a", True),
        ("tuple([string, number])", '[1, "2"]', "@[1] == 2", True),
        ("object({ a = optional(string, 1) })", "{}", '@.a == "1"', True),
        ("map(number)", "{}", 'lookup(@, "a", "1") == "1"', None),
        ("map(string)", "{}", 'lookup(@, "a", "on") == "on"', True),
    ],
)
def test_a_value_is_converted_to_its_variables_type(kind, given, condition, expected):
    module = f'variable "v" {{ type = {kind} }}\noutput "v" {{ value = var.v }}\n'
    call = f'module "m" {{ v = {given} }}\n'
    assert decided(condition.replace("@", "module.m.v"), call, **{"m/main.tf": module}) is expected


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('coalesce(1, "a") == 1', None),
        ("coalesce(1, 2) == 1", True),
        ('(true ? 1 : "a") == 1', None),
        ("(true ? 1 : 0) == 1", True),
        ('(true ? { a = 1, b = "x" } : {}).a == 1', None),
        ('(true ? { a = true, b = "x" } : {}).a', True),
        ('contains(tolist([1, "a"]), 1)', None),
        ('length(true ? ["a", "a"] : var.zones) == 2', None),
        ("length(true ? var.zones : []) == 2", True),
        ("length(flatten([var.zones])) == 2", True),
        ('upper("straße") == "STRASSE"', None),
        ('upper("street") == "STREET"', True),
        (r'"e\u0301" == "\U000000e9"', True),
        ('format("%d", "01") == "01"', None),
        ('format("%v", 1000000) == "1000000"', None),
        ('length(regexall("a*", "baaa")) == 3', None),
        ('path.cwd == "."', None),
        ('can(tolist("a"))', None),
        ("can(coalesce(false, 1))", None),
        ("can(one([1, 2]))", None),
        ("can([1, local.map.other][0])", None),
        ("can(var.zones[0])", False),
    ],
)
def test_what_a_conversion_or_an_error_could_alter_is_undecided(condition, expected):
    assert decided(condition) is expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('join(plantimestamp(), ["a"])', "may"),
        ('join("-", ["a", plantimestamp()])', "must"),
        ('formatlist("%.4s", [plantimestamp()])', "may"),
        ('formatlist("%s%s", [], uuid())', "may"),
        ("values({ (plantimestamp()) = 1 })", "may"),
        ('{ (file("x")) = uuid(), a = 1 }', "may"),
        ('try("${null}${uuid()}", "x")', "may"),
        ('try(formatdate("YYYY", timestamp()), "x")', "must"),
        ("templatestring(local.quoted, { used = uuid() })", "must"),
        ('templatestring(local.heredoc, { used = "x", other = uuid() })', "never"),
        ("templatestring(local.heredoc, { used = uuid() })", "may"),
        ("convert(timestamp(), string)", "must"),
        ("convert(local.map, map(string)).at", "must"),
        ("convert(local.map, object({ id = string }))", "never"),
    ],
)
def test_a_function_passes_on_only_what_it_is_sure_to_use(expression, expected):
    assert reach(LOCALS + TEMPLATES + resource(f"value = {expression}")) == expected


@pytest.mark.parametrize(("count", "expected"), [("0", "never"), ("1", "must"), ('file("x")', "may")])
def test_a_module_that_is_switched_off_has_no_outputs(count, expected):
    main = f'module "m" {{ count = {count} }}\n' + resource('value = try(module.m[0].at, "x")')
    assert reach({"main.tf": main, "m/main.tf": 'output "at" { value = uuid() }'}, m="m") == expected
