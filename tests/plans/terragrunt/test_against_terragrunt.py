"""Terragrunt is the judge: what is worked out must be what it renders, and what is proven must move."""

import json
import os
import random
import subprocess
import time

import pytest

from tests.plans.terragrunt.support import APP, ROOT, UNIT, snapshot
from tests.support.tools import tool
from tfwatch.plans.terragrunt.reader import UnitReader
from tfwatch.plans.tracing import flows

SEEDS = os.environ.get("TRACING_SEEDS", "1").split()
PLACES = """{
  dir    = get_terragrunt_dir()
  first  = get_original_terragrunt_dir()
  parent = get_parent_terragrunt_dir(LABEL)
  to     = path_relative_to_include(LABEL)
  from   = path_relative_from_include(LABEL)
  found  = find_in_parent_folders("here.hcl")
  lost   = find_in_parent_folders("nowhere.hcl", "none")
  read   = read_terragrunt_config("here.hcl").locals.folder
  unread = read_terragrunt_config("nowhere.hcl", { locals = { a = 1 } }).locals.a
  top    = get_repo_root()
  up     = get_path_to_repo_root()
  down   = get_path_from_repo_root()
  names  = [basename(dirname(get_terragrunt_dir())), dirname("a"), basename("a/b/"), abspath("/a/../b")]
}"""
LEAVES = [
    *('"a"', '""', "1", "false", "null", "timestamp()", "uuid()", '"v-${local.stamp}"', "md5(local.stamp)"),
    *('formatdate("YYYY", timestamp())', 'formatdate("hhmmss", timestamp())', "substr(timestamp(), 0, 4)"),
    *('get_env("UNSET", "b")', 'get_env("SET", timestamp())', "local.shared.locals.stamp", "length(uuid())"),
    *('get_env("SET") == "x" ? timestamp() : "c"', 'local.stamp == "" ? "d" : "e"', 'try(local.stamp, "f")'),
    *('jsondecode("{\\"a\\": 2}")', 'try(local.shared.locals.none, "g")'),
    *(
        'merge({ a = uuid() }, jsondecode("{\\"a\\": 4}"))',
        'merge(jsondecode("{\\"a\\": 5}"), { b = uuid() })',
    ),
]
LOCALS = """locals {
  stamp  = timestamp()
  shared = read_terragrunt_config("${get_repo_root()}/shared.hcl")
}
"""


def rendered(top):
    command = [tool("terragrunt"), "render", "--json", "--tf-path", tool("terraform")]
    done = subprocess.run(
        command, cwd=top / APP, env=os.environ | {"SET": "y"}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["inputs"]


def read(top, files):
    subprocess.run(["git", "init", "-q", top], check=True)
    return UnitReader(snapshot(top, files).unit).inputs


def include(label, path, strategy="shallow"):
    return f'include "{label}" {{\n  path = {path}\n  merge_strategy = "{strategy}"\n  expose = true\n}}\n'


def plain(flow):
    if isinstance(flow.parts, dict):
        return {key: plain(part) for key, part in flow.parts.items()}
    return flow.value if flow.parts is None else [*map(plain, flow.parts)]


def test_each_file_sees_the_folders_that_terragrunt_gives_it(tmp_path):
    places = f"locals {{\n  places = {PLACES.replace('LABEL', '')}\n}}\n"
    files = {
        f"{folder}/here.hcl": f'locals {{ folder = "{folder}" }}' for folder in ("live", "live/prod", APP)
    }
    files |= {
        "live/common/here.hcl": 'locals { folder = "common" }',
        "live/common/read.hcl": places,
        "live/common/db.hcl": places + "inputs = { unmerged = 1 }",
        f"{APP}/terragrunt.values.hcl": "size = 3",
        ROOT: places + "inputs = { root = local.places }",
        UNIT: include("root", 'find_in_parent_folders("root.hcl")')
        + include("db", '"../../common/db.hcl"', "no_merge")
        + f"""inputs = {{
          own     = {PLACES.replace("LABEL", '"db"')}
          exposed = [include.db.locals.places, include.db.inputs.unmerged]
          read    = read_terragrunt_config("../../common/read.hcl").locals.places
          size    = values.size
        }}""",
    }
    assert plain(read(tmp_path, files)) == rendered(tmp_path)


def value(rng, key, depth=0):
    """Terragrunt refuses to merge a list with anything else, so the key says whether it is one."""
    if key.endswith(("0", "c")):
        members = ", ".join(value(rng, "", depth + 1) for _ in range(rng.randrange(3)))
        return 'jsondecode("[3]")' if rng.random() < 0.2 else f"[{members}]"
    if rng.random() < 0.5 / (1 + depth):
        keys = rng.sample("abc", rng.randrange(3))
        return "{ " + ", ".join(f"{each} = {value(rng, each, depth + 1)}" for each in keys) + " }"
    return rng.choice(LEAVES)


def claims(flow, first, second, path=()):
    """Check all that the flow says, and yield the kind of each claim."""
    if flow.scalar:
        assert first == flow.value, path
        yield "literal"
    if flows.is_volatile(flow):
        assert first != second, path
        yield "volatile"
    if flows.size(flow) is not None:
        assert flows.size(flow) == len(first), path
    for key, part in (flows.members(flow) or flows.certain_members(flow)).items():
        if not flows.is_opaque(part) or (part.inner and any(origin.must for origin in part.inner)):
            yield from claims(part, first[key], second[key], (*path, key))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("strategies", [("deep", "shallow"), ("shallow", "deep"), ("deep", "deep")])
def test_merged_inputs_are_what_terragrunt_renders(tmp_path, seed, strategies):
    rng = random.Random(f"{seed} {strategies}")

    def inputs():
        lines = (f"  v{number} = {value(rng, str(number))}\n" for number in range(150) if rng.random() < 0.6)
        return f"{LOCALS}inputs = {{\n{''.join(lines)}}}\n"

    includes = include("a", '"../../a.hcl"', strategies[0]) + include("b", '"../../b.hcl"', strategies[1])
    files = {"shared.hcl": "locals { stamp = uuid() }", "live/a.hcl": inputs(), "live/b.hcl": inputs()}
    flow = read(tmp_path, files | {UNIT: includes + inputs()})
    first = rendered(tmp_path)
    time.sleep(1)  # For `timestamp()` to move.
    checked = list(claims(flow, first, rendered(tmp_path)))
    assert min(checked.count("literal"), checked.count("volatile")) > 20  # Saying nothing would pass too.
