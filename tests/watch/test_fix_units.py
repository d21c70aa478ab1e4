import pytest

from tfwatch.watch.fix.units import setting_that_reads

ENV = 'locals {\n  zone = "a"\n  zone_id = "b"\n}\n'


@pytest.mark.parametrize(
    ("root", "setting"),
    [
        ("inputs = { zone = local.env.locals.zone }", None),
        ("remote_state { config = { key = local.env.locals.zone_id } }", None),
        ('remote_state { config = { key = local.env.locals["zone"] } }', "remote_state"),
        ('locals { a = lookup(local.env.locals, "zone") }\niam_role = local.a', "iam_role"),
        ('generate "p" {\n  contents = <<E\nregion = "${local.env.locals.zone}"\nE\n}', "generate"),
        ('inputs = { z = local.zone }\ndependency "d" { config_path = include.root.inputs.z }', "dependency"),
        ('unit "a" { values = { z = local.zone } }', None),
        ('unit "a" { values = { z = local.zone } }\nterraform { source = values.z }', "terraform"),
        ('unit "a" { path = local.zone }', "unit"),
    ],
)
def test_a_local_is_followed_to_any_setting_but_the_inputs(root, setting):
    assert setting_that_reads(["zone"], [ENV, f"{root}\n"]) == setting
