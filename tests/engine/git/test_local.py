from datetime import UTC, datetime

import pytest

from tests.engine.git.servers import Upstream
from tfwatch.config.workspaces import Place
from tfwatch.engine.git.checkouts import Tree
from tfwatch.engine.git.local import at_commit, local_commit
from tfwatch.plans.capture import Capture, Commit
from tfwatch.plans.links import Checkout, Forge, Site
from tfwatch.plans.model import Plan


def test_a_local_place_is_used_where_it_is_and_nothing_is_written(upstream, checkouts):
    def times():
        return {file: file.stat().st_mtime_ns for file in upstream.path.rglob("*")}

    (upstream.path / "app/main.tf").write_text("edited")
    before = times()
    with checkouts.open(Place(path=upstream.path / "app"), fresh_since=datetime.now(UTC)) as tree:
        assert tree == Tree(upstream.path / "app", Commit(upstream.git("rev-parse", "HEAD"), "Start"), {})
    assert times() == before


def test_outside_a_repository_there_is_no_commit_and_git_is_not_started(tmp_path, home):
    assert local_commit(tmp_path, home) is None
    assert not home.root.exists()  # Starting a process would have claimed a folder there.


def test_a_repository_without_commits_has_none(tmp_path, home):
    assert local_commit(Upstream(tmp_path / "new").path, home) is None


def test_without_git_there_is_no_commit(upstream, home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert local_commit(upstream.path, home) is None


def test_the_repository_of_a_calling_git_hook_is_not_taken_for_the_folders(
    upstream, tmp_path, home, monkeypatch
):
    other = Upstream(tmp_path / "other")
    other.commit({}, "Other")
    monkeypatch.setenv("GIT_DIR", str(other.path / ".git"))
    assert local_commit(upstream.path, home).subject == "Start"


def checkout_of(directory, home):
    return at_commit(Capture(Plan.clean(None, None)), directory, local_commit(directory, home)).checkout


@pytest.mark.parametrize("in_a_worktree", [False, True])
def test_a_capture_knows_its_folder_and_its_origins_pages(upstream, tmp_path, home, in_a_worktree):
    upstream.git("remote", "add", "fork", "git@github.com:someone/infra.git")
    upstream.git("remote", "add", "origin", "https://ci:hunter2@gitlab.example.com/acme/infra.git")
    top = tmp_path / "worktree" if in_a_worktree else upstream.path
    if in_a_worktree:
        upstream.git("worktree", "add", "--detach", str(top))
    site = Site(Forge.GITLAB, "https://gitlab.example.com/acme/infra")
    assert checkout_of(top / "app", home) == Checkout("app", upstream.git("rev-parse", "HEAD"), site)


def test_a_commit_has_a_page(upstream, home):
    upstream.git("remote", "add", "upstream", "git@gitlab.com:acme/infra.git")
    checkout = checkout_of(upstream.path / "app", home)
    assert checkout.file("main.tf") == "app/main.tf"
    assert checkout.commit_url("c0") == "https://gitlab.com/acme/infra/-/commit/c0"


def test_a_clone_with_no_remote_has_paths_but_no_pages(upstream, home):
    assert checkout_of(upstream.path / "app", home) == Checkout("app", upstream.git("rev-parse", "HEAD"))


def test_a_unit_whose_source_lies_elsewhere_has_no_paths(upstream, home):
    upstream.commit({"unit/terragrunt.hcl": 'terraform { source = "../app" }'}, "Add a unit")
    assert checkout_of(upstream.path / "unit", home) is None
