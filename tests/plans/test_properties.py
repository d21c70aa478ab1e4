"""Whatever comes in, the answer is a result or a clear refusal."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.plans.support import document, entry, plan, snapshot
from tfwatch.config.errors import UserError
from tfwatch.plans.addresses import module_path, without_keys
from tfwatch.plans.quoting import QuotableFile
from tfwatch.plans.reader import read_plan
from tfwatch.plans.tracing import functions
from tfwatch.plans.tracing.flows import MAX_ORIGINS
from tfwatch.plans.tracing.tracer import Tracer

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

ATOMS = """
0 1 1.5 007 1e9 true null "" "a" "(" [] {} uuid() plantimestamp() x var var.v local.a local.b each.value
count.index thing.a thing.b thing.b[0].id data.thing.a.id module module.m module.m.out path.module
"""
# @ stands for an expression, # for a function and ~ for a space.
FORMS = """
[@,@] {a=@,(@)=@} (@).a (@)[@] (@)[*].a (@).*.0 (@)[*][@] (@)?@:@ !(@) -(@) (@)==(@) (@)&&(@) (@)+(@)
"a${@}" [for~k,x~in~@:@~if~@] {for~x~in~@:@=>@~...} "%{for~x~in~@}${@}%{endfor}"
#(@) #(@,@) #(@,@,@) #(@~...) #()
"""
OTHER_NAMES = ["try", "can", "convert", "templatefile", "templatestring", "upper", "tostring", "other"]
NAMES = [*(name for name in functions.RULES if name.isalpha()), *OTHER_NAMES]


@st.composite
def _compound(draw, inner):
    form = draw(st.sampled_from(FORMS.split())).replace("~", " ").replace("#", draw(st.sampled_from(NAMES)))
    first, *rest = form.split("@")
    return first + "".join(draw(inner) + text for text in rest)


expressions = st.recursive(st.sampled_from(ATOMS.split()), _compound, max_leaves=8)


def damaged(texts):
    cuts = st.tuples(texts, st.integers(0, 600), st.integers(0, 3), st.text('{}[]"$%\\\n,:=é0', max_size=2))
    return texts | cuts.map(lambda cut: cut[0][: cut[1]] + cut[3] + cut[0][cut[1] + cut[2] :])


@st.composite
def files(draw):
    a, b, value = (draw(expressions) for _ in range(3))
    if draw(st.booleans()):
        body = {"for_each": "${local.b}", "value": f"${{{value}}}", "lifecycle": {"ignore_changes": [a]}}
        tree = {"locals": {"a": f"${{{a}}}", "b": f"${{{b}}}"}, "resource": {"thing": {"a": body}}}
        return {"main.tf.json": draw(damaged(st.just(json.dumps(tree))))}
    text = f"""
        locals {{\na = {a}\nb = {b}\n}}
        variable "v" {{ type = map(object({{ a = optional(set(any), {a}) }})) }}
        module "m" {{}}
        output "out" {{ value = {b} }}
        resource "thing" "a" {{\nfor_each = local.b\nvalue = {value}\n}}
    """
    return {"main.tf": draw(damaged(st.just(text))), "a": f"${{{a}}}"}


@seeded
@given(files())
def test_any_source_can_be_traced_and_quoted(source):
    others = entry("thing.b[0]", "no-op", {"id": "1"}), entry("data.thing.a", "no-op", {"id": [1]})
    read = plan(entry('thing.a["a"]', "update", {}, {}), *others, variables={"v": {"a": {}, "b": 1}})
    flow = Tracer(snapshot(source, m="."), read).trace(read.changes[0], ("value", "a", 0))
    assert len(flow.origins) <= MAX_ORIGINS
    for file, number in {line for origin in flow.origins for line in origin.trail} | set(flow.trail):
        quoted = "".join(piece for _, piece in QuotableFile(file, source[file]).pieces(number))
        assert source[file].split("\n")[number - 1].startswith(quoted.rstrip("\ufffd"))


@seeded
@given(
    damaged(st.just(json.dumps(document(entry("thing.a", "update", {"v": [1]}, {"v": 2}))))).map(str.encode)
    | st.binary()
)
def test_any_bytes_are_read_or_refused_in_one_line(data):
    try:
        outcome = str(read_plan(data, "plan.json").counts())
    except UserError as refusal:
        outcome = str(refusal)
    assert "\n" not in outcome


@seeded
@given(st.lists(st.none() | st.integers(0, 10**6) | st.text('a."[]\\ é'), max_size=4))
def test_an_address_gives_back_its_module_keys(keys):
    address = (
        "".join(f"module.m{'' if key is None else f'[{json.dumps(key)}]'}." for key in keys) + 'thing.a["]"]'
    )
    assert module_path(address) == tuple(("m", key) for key in keys)
    assert without_keys(address) == "module.m." * len(keys) + "thing.a"
