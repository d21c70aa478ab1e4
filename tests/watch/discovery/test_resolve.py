import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from tests.engine.git.servers import Upstream
from tests.support.stacks import CLEAN, write
from tests.watch.discovery.test_environments import BY_WORKSPACE, REMOTE, empty
from tests.watch.discovery.test_roots import calls, names


def test_discovered_workspaces_follow_the_named_ones_and_take_their_entrys_options(estate_of, top):
    write(top, {"a/main.tf": CLEAN, "b/main.tf": CLEAN})
    estate = estate_of(
        defaults={"timeout": "5m", "labels": {"org": "x"}},
        workspaces=[{"name": "mine", "path": top / "b"}],
        discover=[{"path": top, "prefix": "eu/", "labels": {"team": "y"}}],
    )
    assert names(estate) == ["mine", "eu/a"]
    found = estate.workspaces[1]
    assert (found.path, found.timeout, found.labels) == (
        top / "a",
        timedelta(minutes=5),
        {"org": "x", "team": "y"},
    )


@pytest.mark.parametrize(
    ("files", "options", "expected"),
    [
        ({"main.tf": BY_WORKSPACE}, {"terraform_workspace": "prod"}, ["mine", "infra:dev"]),
        (
            {"main.tf": REMOTE} | empty("dev.tfbackend", "prod.tfbackend"),
            {"backend_config": "prod.tfbackend"},
            ["mine", "infra:dev"],
        ),
        ({"main.tf": REMOTE}, {"terraform_workspace": "prod"}, ["mine"]),
    ],
)
def test_a_named_workspace_replaces_its_own_environment_and_any_guess(
    estate_of, top, files, options, expected
):
    write(top, files | empty("dev.tfvars", "prod.tfvars"))
    estate = estate_of(workspaces=[{"name": "mine", "path": top} | options], discover=[{"path": top}])
    assert (names(estate), estate.warnings) == (expected, ())


def test_stacks_that_come_go_and_change_are_noticed(search, top):
    assert names(search({"a/main.tf": CLEAN, "b/main.tf": CLEAN})) == ["a", "b"]
    shutil.rmtree(top / "b")
    assert names(search({"c/main.tf": CLEAN})) == ["a", "c"]
    assert names(search({"a/main.tf": calls("../c")})) == ["a"]


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ({"path": "infra/docs"}, "found no root module"),
        ({"path": "infra", "exclude": "**"}, "leave no root module"),
        ({"path": "infra", "prefix": "x", "include": ["app", "ap"]}, "pattern 'ap' matches no root module"),
        ({"path": "infra"}, "discover[0] already has a workspace 'app'"),
        ({"path": "infra", "prefix": "x" * 200}, "cannot name a workspace"),
        ({"git": {"url": "/no/such/repository"}}, "there is no such repository"),
    ],
)
def test_an_entrys_problem_names_it_and_spares_the_others(estate_of, top, monkeypatch, entry, problem):
    monkeypatch.chdir(write(top, {"app/main.tf": CLEAN, "docs/README.md": ""}).parent)
    estate = estate_of(discover=[{"path": top}, entry])
    assert names(estate)[0] == "app"
    [reported] = estate.problems
    assert reported.startswith("discover[1]: ")
    assert problem in reported


def test_a_repository_is_searched_and_its_workspaces_outlive_a_failed_fetch(estate_of, top):
    upstream = Upstream(top)
    upstream.commit({"stacks/a/main.tf": CLEAN, "stacks/b/main.tf": CLEAN})
    settings = {
        "workspaces": [{"name": "pinned", "git": {"url": f"{top}/", "ref": "v1"}, "path": "stacks/b"}],
        "discover": [{"git": {"url": str(top)}, "path": "stacks"}],
    }
    estate = estate_of(**settings)
    assert names(estate) == ["pinned", "a"]
    assert (estate.workspaces[1].git.url, estate.workspaces[1].path) == (str(top), Path("stacks/a"))

    assert estate.warnings[0].startswith("a: the repository has no backend and no state")

    shutil.rmtree(top)
    offline = estate_of(**settings)
    assert offline.workspaces == estate.workspaces
    assert offline.problems[0].startswith(f"discover[0]: Cannot fetch {top}")


def test_the_checkouts_in_a_home_below_the_searched_folder_are_not_found(estate_of, top, home):
    Upstream(top).commit({"app/main.tf": CLEAN})
    estate = estate_of(discover=[{"git": {"url": str(top)}}, {"path": home.root.parent}])
    assert names(estate) == ["app", "infra/app"]


def test_the_parser_is_not_loaded_for_named_workspaces():
    script = (
        "import sys; from tfwatch.watch.discovery.resolve import Settings, resolve;"
        "resolve(Settings(), None, fresh_since=None); sys.exit('tree_sitter' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
