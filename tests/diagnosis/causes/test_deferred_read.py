import pytest

from tests.diagnosis.causes.test_cascade import REAL, UPSTREAM
from tests.diagnosis.support import Watcher, answer, block, replace
from tests.plans.support import UNKNOWN, entry

GHOST = entry(
    "thing.ghost", "replace", {"name": "n", "value": "x"}, {"name": "n", "value": UNKNOWN}, forces=["value"]
)
READ = entry("data.thing.d", "read", None, {"id": UNKNOWN})


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("depends_on = [thing.ghost]", "phantom"),
        ("depends_on = [thing.real]", "pending"),
        ("filter = timestamp()", "phantom"),
        ("filter = thing.real.id", "pending"),
        ("filter = [thing.real.id, thing.ghost.name]", "phantom"),
        ("filter = [thing.real.id, local.name]", "pending"),
        ("filter = local.name", "suspected"),
        ("filter = local.name\n lifecycle {\n postcondition { condition = true }\n }", "phantom"),
        ("depends_on = [thing.unchanged]", "suspected"),
    ],
)
def test_a_read_at_apply_takes_the_verdict_of_what_it_waits_for(body, verdict):
    source = UPSTREAM + block("value = data.thing.d.id") + f'data "thing" "d" {{\n {body}\n}}\n'
    source += "locals { name = thing.ghost.name }\n"
    found = Watcher(source).see(replace("x", UNKNOWN), READ, GHOST, REAL)
    assert (answer(found), found.root) == (f"{verdict} deferred_read", None)


def test_depends_on_of_a_module_holds_back_every_read_in_it():
    files = {
        "main.tf": UPSTREAM + 'module "m" {\n source = "./m"\n depends_on = [thing.ghost]\n}\n',
        "m/main.tf": 'data "thing" "d" {}\n' + block("value = data.thing.d.id"),
    }
    read = entry("module.m.data.thing.d", "read", None, {"id": UNKNOWN})
    found = Watcher(files, {"m": "m"}).see(replace("x", UNKNOWN, address="module.m.thing.a"), read, GHOST)
    assert answer(found) == "phantom deferred_read"


@pytest.mark.parametrize(
    ("given", "waits_for", "verdict"),
    [
        ("thing.real.value", "module.m", "pending"),
        ("thing.ghost.name", "module.m, thing.real", "phantom"),
        ("thing.ghost.name", "module.m.id, thing.real", "suspected"),
    ],
)
def test_to_depend_on_a_module_is_to_depend_on_what_is_behind_its_inputs(given, waits_for, verdict):
    source = UPSTREAM + block("value = data.thing.d.id") + f'module "m" {{ in = {given} }}\n'
    source += f'data "thing" "d" {{ depends_on = [{waits_for}] }}\n'
    assert Watcher(source).see(replace("x", UNKNOWN), READ, GHOST, REAL).verdict == verdict
