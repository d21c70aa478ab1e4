"""What `init` proposes for estates in the shapes of real ones, and what its proposal then finds."""

import random
import threading
from datetime import UTC, datetime
from typing import NamedTuple

import pytest

from tests.engine.git.servers import Upstream
from tests.support.stacks import CLEAN, write
from tests.watch.discovery.test_environments import BY_WORKSPACE, REMOTE, empty, pairs
from tests.watch.discovery.test_patterns import CONFIGURED
from tfwatch.config.loader import load_config
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.watch.discovery.initial import MAX_LISTED, initialise
from tfwatch.watch.discovery.resolve import resolve

KEY = 'key = "a.tfstate"\n'
SIZE = 'variable "size" {}\n'
HOSTED = CLEAN + 'terraform {\n  cloud {\n    workspaces {\n      tags = ["a"]\n    }\n  }\n}\n'


class Outcome(NamedTuple):
    entries: tuple
    found: dict
    warnings: list


@pytest.fixture
def init(top, home):
    def write_and_initialise(files, source=top):
        file = write(top, files) / "tfwatch.yaml"
        written = initialise(str(source), file, home, ref=None, token_variable=None, force=True)
        settings = load_config(file).settings
        estate = resolve(settings, Checkouts(home, threading.Event()), fresh_since=datetime.now(UTC))
        assert estate.problems == ()
        assert written.workspaces + written.to_ask == len(estate.workspaces) + len(estate.listed)
        return Outcome(settings.discover, pairs(estate), written.warnings)

    return write_and_initialise


def valued(*names):
    return dict.fromkeys(names, "size = 1\n")


def test_code_that_reads_the_terraform_workspace_has_its_backend_asked(init):
    [entry], _, warnings = init({"accounts/a/main.tf": BY_WORKSPACE, "github/main.tf": CONFIGURED})
    assert (entry.terraform_workspaces, entry.environments, warnings) == (True, None, [])


def test_a_cloud_block_with_tags_is_never_asked(init):
    (asking, other), _, _ = init({"a/main.tf": BY_WORKSPACE, "b/main.tf": HOSTED})
    assert (asking.terraform_workspaces, asking.exclude) == (True, ("b",))
    assert (other.terraform_workspaces, other.include) == (False, ("b",))


def test_a_backend_file_beside_each_project(init):
    files = {f"projects/{name}/main.tf": REMOTE for name in ("app-backend", "vpc")}
    files |= empty("projects/app-backend/live.acme.backend")
    files |= empty("projects/vpc/live.acme.backend", "projects/vpc/training.acme.backend")

    [entry], found, warnings = init(files)
    assert (entry.environments, warnings) == ("{env}.acme.backend", [])
    assert found == {
        "projects/app-backend:live": (None, "live.acme.backend"),
        "projects/vpc:live": (None, "live.acme.backend"),
        "projects/vpc:training": (None, "training.acme.backend"),
    }

    [entry], found, warnings = init(empty("projects/vpc/live.blue.backend"))
    assert (entry.environments, len(found), warnings) == ("{env}.backend", 4, [])


@pytest.mark.parametrize("source", ["folder", "subfolder", "git"])
def test_a_folder_of_var_files_for_each_environment(init, top, source):
    files = {f"deployments/{name}/main.tf": HOSTED for name in ("search", "search-index", "ecr")}
    files |= {"deployments/github/main.tf": CONFIGURED}
    files |= empty("variables/common.tfvars", "variables/prod/ecr.tfvars")
    files |= empty(
        *(f"variables/{e}/{n}.tfvars" for e in ("prod", "qa") for n in ("common", "search", "search-index"))
    )
    Upstream(top).commit(files)

    sources = {"folder": top, "subfolder": top / "deployments", "git": f"file://{top}"}
    [entry, _], found, warnings = init({}, sources[source])

    assert entry.environments == "../../variables/{env}/{stack}.tfvars"
    found = {name.removeprefix("deployments/"): inputs for name, inputs in found.items()}
    assert set(found) == {
        "ecr:prod",
        "github",
        "search:prod",
        "search:qa",
        "search-index:prod",
        "search-index:qa",
    }
    given = [f"../../variables/{name}.tfvars" for name in ("common", "qa/common", "qa/search")]
    assert (found["search:qa"], found["github"]) == (("search-qa", *given), (None,))
    assert "has a TODO: `terraform_workspace` is a guess at their names" in warnings[0]
    assert not any("no workspace uses" in warning for warning in warnings)


SHAPES = {
    "one root module, with its files beside its folder": (
        {"code/main.tf": REMOTE + SIZE}
        | valued("env/a.tfvars", "env/common.tfvars")
        | {"backends/a.hcl": KEY},
        {"code:a": (None, "../env/common.tfvars", "../env/a.tfvars", "../backends/a.hcl")},
    ),
    "files named after the stack and the environment": (
        {"backend/main.tf": BY_WORKSPACE} | valued("vars/backend-dev.tfvars", "vars/backend-prod.tfvars"),
        {
            "backend:dev": ("dev", "../vars/backend-dev.tfvars"),
            "backend:prod": ("prod", "../vars/backend-prod.tfvars"),
        },
    ),
    "a tree of values that mirrors the tree of code": (
        {"src/eu/app/main.tf": BY_WORKSPACE}
        | valued("live/qa/src/eu/app.tfvars", "live/b/src/eu/app.tfvars"),
        {
            "src/eu/app:b": ("b", "../../../live/b/src/eu/app.tfvars"),
            "src/eu/app:qa": ("qa", "../../../live/qa/src/eu/app.tfvars"),
        },
    ),
    "a shared file beside those of Terraform workspaces": (
        {"main.tf": BY_WORKSPACE} | empty("common.tfvars", "prod.tfvars"),
        {"infra:prod": ("prod", "common.tfvars", "prod.tfvars")},
    ),
    "a shared backend file": (
        {"main.tf": REMOTE} | empty("common.s3.tfbackend", "global.s3.tfbackend", "prod.s3.tfbackend"),
        {
            "infra:global": (None, "common.s3.tfbackend", "global.s3.tfbackend"),
            "infra:prod": (None, "common.s3.tfbackend", "prod.s3.tfbackend"),
        },
    ),
    "its own backend files, and var files that all stacks share": (
        {"a/main.tf": REMOTE + SIZE, "a/qa.backend": KEY} | valued("env/qa.tfvars"),
        {"a:qa": (None, "../env/qa.tfvars", "qa.backend")},
    ),
    "a partial backend block, and .backend files": (
        {"a/main.tf": CONFIGURED, "a/qa.backend": KEY} | valued("a/qa.tfvars"),
        {"a:qa": (None, "qa.tfvars", "qa.backend")},
    ),
    "a web server's settings are no backend file": (
        {"main.tf": CONFIGURED, "files/backend/nginx.conf": "listen 80;\n"},
        {"infra": (None,)},
    ),
    "a lone file that a plan cannot do without": (
        {"prod/main.tf": CONFIGURED + SIZE} | valued("prod/prod.tfvars"),
        {"prod:prod": (None, "prod.tfvars")},
    ),
}


@pytest.mark.parametrize(("files", "expected"), SHAPES.values(), ids=SHAPES)
def test_other_shapes_are_watched_whole(init, files, expected):
    assert init(files)[1:] == (expected, [])


def test_files_that_nothing_ties_to_a_state_are_only_mentioned(init):
    entries, found, [warning] = init({"main.tf": CONFIGURED} | empty("dev.tfvars", "prod.tfvars"))
    assert (entries, found) == ((), {"infra": (None,)})
    assert warning.startswith("no workspace uses 2 var files: infra/dev.tfvars, infra/prod.tfvars.")


def test_one_backend_file_is_not_given_to_two_root_modules(init):
    _, found, [warning] = init({"a/main.tf": REMOTE, "b/main.tf": REMOTE, "backends/prod.hcl": KEY})
    assert found == {"a": (None,), "b": (None,)}
    assert warning.startswith("no workspace uses 1 backend file")


def test_an_environment_is_not_planned_without_the_var_file_that_it_lacks(init):
    _, found, [warning] = init({"main.tf": REMOTE} | empty("a.tfbackend", "a.tfvars", "b.tfbackend"))
    assert found["infra:b"] == (None, "b.tfvars", "b.tfbackend")
    assert warning.startswith("infra:b: there is no file b.tfvars")


def test_a_long_list_becomes_one_entry_and_its_warnings_one_line(init):
    [_], found, [warning] = init({f"s{n:02}/main.tf": CLEAN + SIZE for n in range(MAX_LISTED + 1)})
    assert len(found) == MAX_LISTED + 1
    assert warning.startswith(f"s00, s01, s02 and {MAX_LISTED - 2} more: no value for size")


@pytest.mark.parametrize("seed", range(20))
def test_however_layouts_are_nested_each_environment_is_found_once(init, seed):
    chance = random.Random(seed)
    kinds = [
        (REMOTE, ["a.backend", "b.backend"]),
        (REMOTE, ["backend-a.conf", "backend-b.conf"]),
        (BY_WORKSPACE, ["a.tfvars", "b.tfvars", "common.tfvars"]),
        (CONFIGURED, []),
    ]
    files, expected = {}, set()
    for folder in sorted(
        {"/".join(chance.choices(["x", "[y]", "z z"], k=chance.randint(0, 3))) for _ in range(12)}
    ):
        code, own = chance.choice(kinds)
        files |= {f"./{folder}/main.tf": code} | {f"./{folder}/{name}": f'key = "{name}"' for name in own}
        expected |= {(folder or "infra") + ending for ending in ([":a", ":b"] if own else [""])}
    _, found, warnings = init(files)
    assert (set(found), warnings) == (expected, [])


def test_owners_are_proposed_where_there_is_a_codeowners_file(init, top):
    init({".git/HEAD": "", ".github/CODEOWNERS": "* @acme/platform\n", "a/main.tf": CLEAN})
    assert "#     owners: true" in (top / "tfwatch.yaml").read_text()
    [entry], _, warnings = init({"b/main.tf": BY_WORKSPACE})
    assert (entry.owners, warnings) == (True, [])


def test_hcp_is_proposed_for_root_modules_that_are_there(init, top):
    tags, runs = init({"main.tf": HOSTED.replace("cloud {", 'cloud {\n    organization = "acme"')}).warnings
    assert ("needs `terraform_workspace`" in tags, "would leave a run" in runs) == (True, True)
    assert "\n\n# Workspaces with" in (text := (top / "tfwatch.yaml").read_text())
    assert '# hcp:\n#   - {organization: "acme"' in text
