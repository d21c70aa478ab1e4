"""No marked value reaches a report or the memory, and no plan makes the diagnosis fail."""

import json
import string
from base64 import b64encode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.diagnosis.support import Watcher, block, replace, update
from tests.plans.support import UNKNOWN, entry, on_old_engine
from tests.plans.test_properties import expressions
from tfwatch.diagnosis.advice import advice, headline

SECRET = "opensesame"
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)


@pytest.mark.parametrize(
    ("show_values", "before", "after", "summary"),
    [
        (False, 16, 24, "value 16 -> 24"),
        (False, "small", "large", "value changed"),
        (True, "small", "large", 'value "small" -> "large"'),
        (True, "small", "x" * 200, "value changed"),
        (True, "small", f"x{SECRET}x", "value changed"),
        (True, "small", SECRET.upper(), "value changed"),
        (True, "small", b64encode(f"{SECRET}:me".encode()).decode(), "value changed"),
        (True, "small", "Bearer hunter", "value changed"),
        (True, {"db_pass": "a"}, {"db_pass": "b"}, "value.db_pass: a sensitive value that has moved"),
        (True, {"bypass": "a"}, {"bypass": "b"}, 'value.bypass "a" -> "b"'),
        (True, "small", "db://me:hunter@host", "value changed"),
        (True, {"token": "a"}, {"token": "b"}, "value.token: a sensitive value that has moved"),
    ],
)
def test_a_string_is_shown_only_on_request_and_only_if_nothing_marks_it(show_values, before, after, summary):
    watcher = Watcher(show_values=show_values)
    assert (
        watcher.see(update(before, after), variables={"v": SECRET}, secret_variables=["v"]).summary == summary
    )


@pytest.mark.parametrize(
    ("line", "quoted"),
    [
        ('value = "api-${uuid()}" # remark', 'value = "api-${uuid()}"'),
        (f'value = ["{SECRET}", "kept", uuid()]', 'value = ["…", "kept", uuid()]'),
        (
            'value = { password = "hunter", pin = 1234, at = uuid() }',
            'value = { password = "…", pin = …, at = uuid() }',
        ),
        ('value = "token=hunter ${uuid()}"', 'value = "… ${uuid()}"'),
        ('value = bcrypt("hunter")', 'value = bcrypt("…")'),
        ('value = "PASS=hunter ${uuid()}"', 'value = "… ${uuid()}"'),
        ('value = "-phunter2${uuid()}"', 'value = "…${uuid()}"'),
        ('value = timeadd(timestamp(), "24h")', 'value = timeadd(timestamp(), "24h")'),
        ('value = "curl -u admin:xK#9!mQ@2z-Lp ci/${timestamp()}"', 'value = "…${timestamp()}"'),
        ('value = "correct horse ${uuid()}"', 'value = "… ${uuid()}"'),
        (
            'value = formatdate("YYYYMMDDhhmmss", timestamp())',
            'value = formatdate("YYYYMMDDhhmmss", timestamp())',
        ),
        ('value = format("%s-%s", "web", uuid())', 'value = format("%s-%s", "web", uuid())'),
        ('value = "AKIA0123456789AB${uuid()}"', 'value = "…${uuid()}"'),
    ],
)
def test_a_quoted_line_loses_the_literals_that_could_be_secrets(line, quoted):
    found = Watcher(block(line)).see(replace("x", UNKNOWN), variables={"v": SECRET}, secret_variables=["v"])
    assert found.trail[0].code == quoted


ALPHABETS = (string.ascii_lowercase, string.ascii_letters + string.digits, string.printable[:94])
PASSWORDS = st.one_of(*(st.text(alphabet, min_size=8, max_size=24) for alphabet in ALPHABETS))
PLACES = ("PASSWORD", "curl -u admin:PASSWORD ci/", "-pPASSWORD ", "a/PASSWORD/")


@settings(seeded, max_examples=150)
@given(PASSWORDS, st.sampled_from(PLACES), st.sampled_from(["string", "argument", "heredoc", "json"]))
def test_no_generated_password_is_quoted(password, place, syntax):
    text = place.replace("PASSWORD", password).replace("${", "$${").replace("%{", "%%{") + " "
    quoted = json.dumps(text)[1:-1]
    in_json = {"resource": {"thing": {"a": {"value": text + "${timestamp()}"}}}}
    source = {
        "string": block(f'value = "{quoted}${{timestamp()}}"'),
        "argument": block(f'value = join("-", ["{quoted}", timestamp()])'),
        "heredoc": block(f"value = <<EOT\n{text}${{timestamp()}}\nEOT"),
        "json": {"main.tf.json": json.dumps(in_json)},
    }[syntax]
    found = Watcher(source).see(replace("x", UNKNOWN))
    shown = "".join(line.code for line in found.trail)
    assert password not in shown
    assert json.dumps(password)[1:-1] not in shown


@pytest.mark.parametrize(
    ("expression", "elsewhere"),
    [
        ("var.value", entry("data.external.x", "no-op", {"result": {"token": SECRET}})),
        ("var.value", on_old_engine(entry("random_password.x", "no-op", {"result": SECRET}))),
        ("thing.b.settings.password", entry("thing.b", "no-op", {"settings": {"password": SECRET}})),
    ],
)
def test_an_unmarked_secret_stays_one_under_another_name(expression, elsewhere):
    watcher = Watcher(block(f"value = {expression}"), show_values=True)
    assert watcher.see(update("small", SECRET), elsewhere).summary == "value changed"


def test_the_keys_of_a_sensitive_map_are_withheld():
    watcher = Watcher(block(f"value = sensitive({{ {SECRET} = 2 }})"), show_values=True)
    found = watcher.see(replace({SECRET: 1}, {SECRET: 2}, sensitive={"value": True}))
    assert found.blames[0].path == ("value",)
    assert SECRET.encode() not in watcher.everything


def values(leaves, keys):
    nested = lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3)  # noqa: E731
    return st.recursive(leaves, nested, max_leaves=6)


KEYS = st.sampled_from(["a", "id", "name", "tags", "0", "", "rotation"])
PLAIN = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=4)
)
HIDDEN = values(st.sampled_from([SECRET, f"{SECRET}-2", f"x {SECRET}", 73914628]), KEYS | st.just(SECRET))


@st.composite
def resources(draw):
    address = draw(
        st.sampled_from(["thing.a", "thing.b", "thing.b[0]", 'module.m["x.y"].thing.a', "data.thing.a"])
    )
    action = draw(st.sampled_from(["update", "replace", "create", "delete", "no-op", "read", "teleport"]))
    before, stored = (
        draw(st.dictionaries(KEYS | st.just("value"), values(PLAIN, KEYS), max_size=3)) for _ in "ab"
    )
    after = draw(st.dictionaries(KEYS | st.just("value"), values(PLAIN | st.just(UNKNOWN), KEYS), max_size=3))
    for side in (before, after):
        side["extra"] = [SECRET, draw(HIDDEN)] if side is before else draw(HIDDEN)
    forces = draw(
        st.lists(st.lists(KEYS | st.sampled_from(["value", "extra", 0, SECRET]), max_size=2), max_size=2)
    )
    reason = draw(st.sampled_from([None, None, "replace_by_triggers", "replace_because_tainted"]))
    forces = [path for path in forces if path[:1] != [SECRET]]
    more = {"forces": forces, "stored": stored, "action_reason": reason, "depends_on": ["thing.a", "thing.b"]}
    return entry(address, action, before, after, sensitive={"extra": True}, **more)


@seeded
@given(
    st.lists(st.tuples(st.lists(resources(), max_size=3), st.booleans()), min_size=1, max_size=3),
    expressions,
    st.booleans(),
)
def test_any_run_of_plans_is_diagnosed_and_keeps_its_secrets(runs, expression, show_values):
    body = f'value = [{expression}, "{SECRET}"]\n extra = <<E\n{SECRET} ${{uuid()}} 73914628\nE\n'
    watcher = Watcher(block(body) + block(body, "b"), show_values=show_values)
    for changes, told in runs:
        findings = watcher.apply().all(*changes, told=told, variables={"v": SECRET}, secret_variables=["v"])
        for found in findings.values():
            assert headline(found) and found.summary and found.evidence  # noqa: PT018
            assert all(advice(found))
            assert found.root not in findings or findings[found.root].root is None
    assert SECRET.encode() not in watcher.everything
    assert b"73914628" not in watcher.everything


@seeded
@given(st.sampled_from(["password", "api_key", "client_secret"]), HIDDEN, HIDDEN)
def test_without_masks_a_secret_like_name_is_enough(name, before, after):
    watcher = Watcher(show_values=True)
    watcher.see(on_old_engine(entry("thing.a", "replace", {name: before}, {name: after})))
    assert SECRET.encode() not in watcher.everything
    assert b"73914628" not in watcher.everything
