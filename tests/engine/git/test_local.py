from datetime import UTC, datetime

from tests.engine.git.servers import Upstream
from tfwatch.config.workspaces import Place
from tfwatch.engine.git.checkouts import Tree
from tfwatch.engine.git.local import local_commit
from tfwatch.plans.capture import Commit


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
