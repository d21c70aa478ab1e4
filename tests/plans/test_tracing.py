import json

import pytest

from tests.plans.support import UNKNOWN, entry, plan, snapshot
from tfwatch.plans.tracing.flows import Kind
from tfwatch.plans.tracing.tracer import Tracer

LOCALS = """
variable "off" {}
variable "env" {}
variable "zones" { type = set(string) }
locals {
  map  = { at = timestamp(), id = "x" }
  list = [timestamp(), "x"]
  open = fileexists("x")
}
"""
VARIABLES = {"off": "false", "env": "prod", "zones": ["a", "b"]}


def resource(body):
    return f'resource "thing" "a" {{\n{body}\n}}\n'


def volatile(source, path=("value",), address="thing.a", engine=None, **modules):
    read = plan(entry(address, "update", {}, {"value": UNKNOWN}), variables=VARIABLES, **engine or {})
    flow = Tracer(snapshot(source, **modules), read).trace(read.changes[0], path)
    return next((origin for origin in flow.origins if origin.kind is Kind.FUNCTION), None)


def reach(*arguments, **more):
    origin = volatile(*arguments, **more)
    return "never" if origin is None else "must" if origin.must else "may"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("local.map.at", "must"),
        ("local.map.id", "never"),
        ('"timestamp()"', "never"),
        ('"$${timestamp()}"', "never"),
        ('split("T", local.list[0])[0]', "must"),
        ("jsonencode(local.map)", "must"),
        ("element(local.list, 3)", "never"),
        ("length(local.list)", "never"),
        ("keys(local.map)", "never"),
        ("slice(local.list, 1, 2)", "never"),
        ("slice(local.list, 0, 1)", "must"),
        ("chunklist(local.list, 1)[1]", "may"),
        ('zipmap(["a", "b"], local.list).b', "never"),
        ("coalescelist([], local.list, [1])", "must"),
        ("coalescelist([1], local.list)", "never"),
        ("[for n in range(length(var.env) * 2 % 8) : uuid()]", "never"),
        ("[for n in range(2) : uuid()]", "must"),
        ('anytrue([var.off, split("-", "a-b")[1] == "a"]) ? uuid() : 1', "never"),
        ('local.map[format("%s%s", "a", trimspace(" t"))]', "must"),
        ('local.map[format("%.1st", "ab")]', "may"),
        ('try("${var.env}${uuid()}", 1)', "must"),
        ('try("${jsondecode(var.env).a}${uuid()}", 1)', "may"),
        ("try([local.map.other, uuid()], 1)", "may"),
        ("try(local.map, {}).id", "must"),
        ("try(local.map.id, 1)", "never"),
        ("provider::acme::pick(local.map)", "may"),
        ("var.off ? uuid() : 1", "never"),
        ("!var.off && 1 + 1 == 2 ? uuid() : 1", "must"),
        ("true ? 1 : false ? 2 : uuid()", "never"),
        ("false ? 1 : true ? uuid() : 2", "must"),
        ("local.open ? uuid() : 1", "may"),
        ('can(regex("^dev", var.env)) ? uuid() : 1', "never"),
        ('can(regex("(a+)+$", var.env)) ? uuid() : 1', "may"),
        ('contains(["dev", "prod"], var.env) ? uuid() : 1', "must"),
        ("local.map.at == null ? 1 : 2", "never"),
        ("coalesce(var.env, uuid())", "never"),
        ("coalesce(null, uuid())", "must"),
        ('lookup(local.map, "id", uuid())', "never"),
        ('lookup(local.map, "other", uuid())', "must"),
        ('try("${local.map.other}${uuid()}", 1)', "never"),
        ("merge(local.map, { at = 1 })", "never"),
        ('merge(local.map, yamldecode(file("x")))', "may"),
        ('merge(yamldecode(file("x")), local.map)', "must"),
        ("merge([local.map, { at = 1 }]...)", "never"),
        ('{ for k, v in local.map : k => v if k != "at" }', "never"),
        ("[for v in local.list : v if local.open]", "may"),
        ("[for v in [] : uuid()]", "never"),
        ('[for k, v in var.zones : k == "a" ? uuid() : 1][0]', "must"),
        ("[local.map][*].id", "never"),
        ("flatten([[1], [[local.map]]])[1].at", "must"),
        ("<<-E\n  %{ if var.off }${uuid()}%{ else }x%{ endif }\n  E", "never"),
        ('"%{ for zone in var.zones }${uuid()}%{ endfor }"', "must"),
    ],
)
def test_a_volatile_function_must_may_or_never_reaches_a_value(expression, expected):
    assert reach(LOCALS + resource(f"value = {expression}")) == expected


@pytest.mark.parametrize(("over", "expected"), [("[local.map]", "must"), ('[{ at = "x" }]', "never")])
def test_a_dynamic_block_is_followed_through_its_iterator(over, expected):
    body = f'dynamic "rule" {{\n for_each = {over}\n iterator = it\n content {{ at = it.value.at }}\n}}'
    assert reach(LOCALS + resource(body), ("rule", 0, "at")) == expected


@pytest.mark.parametrize(("key", "expected"), [('"a.b[\\"0\\"]"', "must"), ('"c"', "never")])
def test_each_instance_of_a_module_has_its_own_inputs(key, expected):
    files = {
        "main.tf": 'module "m" {\n for_each = { "a.b[\\"0\\"]" = uuid(), c = 1 }\n in = each.value\n}\n',
        "m/main.tf": 'variable "in" {}\n' + resource("value = var.in"),
    }
    assert reach(files, address=f"module.m[{key}].thing.a", m="m") == expected


@pytest.mark.parametrize("name", ["a_override.tf", "override.tf", "main.tofu"])
def test_an_override_or_a_tofu_file_wins(name):
    assert reach({"main.tf": resource("value = uuid()"), name: resource("value = 1")}) == "never"


@pytest.mark.parametrize(
    ("engine", "expected"),
    [
        ({"terraform_version": "1.11.5"}, "must"),
        ({"terraform_version": "1.11.5", "applyable": True}, "never"),
        ({"terraform_version": "1.5.7"}, "never"),
    ],
)
def test_only_opentofu_reads_a_tofu_file(engine, expected):
    files = {"main.tf": resource("value = 1"), "main.tofu": resource("value = uuid()")}
    assert reach(files, engine=engine) == expected


@pytest.mark.parametrize(("override", "expected"), [("[b]", "b"), ("[]", "a")])
def test_an_override_replaces_ignore_changes_unless_it_is_empty(override, expected):
    files = {
        "main.tf": resource("lifecycle { ignore_changes = [a] }"),
        "override.tf": resource(f"lifecycle {{ ignore_changes = {override} }}"),
    }
    read = plan(entry("thing.a", "update", {}, {}))
    assert Tracer(snapshot(files), read).source.resource(read.changes[0]).ignore_changes == ((expected,),)


@pytest.mark.parametrize(("over", "expected"), [("${[uuid()]}", "must"), (["x"], "never")])
def test_a_dynamic_block_is_found_inside_plain_blocks_of_json(over, expected):
    inner = {
        "dynamic": {"rule": {"for_each": over, "content": {"at": "${rule.value}", "other": "${uuid()}"}}}
    }
    source = {"resource": {"thing": {"a": {"spec": [{"template": inner}]}}}}
    path = ("spec", 0, "template", 0, "rule", 0, "at")
    assert reach({"main.tf.json": json.dumps(source)}, path) == expected


def test_an_override_that_will_not_parse_leaves_nothing_certain():
    assert reach({"main.tf": resource("value = uuid()"), "override.tf": resource("value = (")}) == "never"


def test_json_syntax_is_traced_to_its_lines():
    source = {
        "locals": {"at": "x-${uuid()}"},
        "resource": [{"thing": {"a": {"value": {"k": "${local.at}"}}}}],
    }
    origin = volatile({"main.tf.json": json.dumps(source, indent=1)}, ("value", "k"))
    assert (origin.must, [line.number for line in origin.trail]) == (True, [3, 10, 9])


def test_a_file_saved_on_windows_gives_the_same_lines_and_true_byte_ranges():
    text = "\ufeff" + resource("other = <<E\nx\nE\nvalue = uuid()\nlifecycle { ignore_changes = [tags.a] }")
    text = text.replace("\n", "\r\n")
    read = plan(entry("thing.a", "update", {}, {}))
    found = Tracer(snapshot(text), read).source.resource(read.changes[0])

    assert volatile(text).trail[0].number == 5
    assert found.ignore_changes == (("tags", "a"),)
    assert text.encode()[slice(*found.lifecycle("ignore_changes").span)] == b"ignore_changes = [tags.a]"


def test_a_long_chain_of_locals_is_followed_and_its_trail_is_short():
    links = "".join(f'l{n} = "${{local.l{n - 1}}}${{local.l{n - 1}}}"\n' for n in range(1, 3000))
    origin = volatile(f"locals {{\nl0 = uuid()\n{links}}}\n" + resource("value = local.l2999"))
    assert (origin.must, origin.trail[0].number, len(origin.trail)) == (True, 2, 8)


@pytest.mark.parametrize("expression", ["local.loop", "[" * 5000 + "]" * 5000, "1" + " + 1" * 5000], ids=len)
def test_what_cannot_be_followed_is_marked_unread(expression):
    read = plan(entry("thing.a", "update", {}, {}))
    source = "locals { loop = local.loop }\n" + resource(f"value = {expression}")
    flow = Tracer(snapshot(source), read).trace(read.changes[0], ("value",))
    assert [origin.kind for origin in flow.origins] == [Kind.UNREAD]
