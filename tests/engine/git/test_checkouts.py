import os
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from tests.engine.git.servers import Upstream
from tests.support.stacks import write
from tests.support.tools import eventually
from tfwatch.config.errors import Stopped
from tfwatch.config.workspaces import Git, Place, Workspace
from tfwatch.engine.failures import FailureKind, RunFailed
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.plans.capture import Commit

LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


def code(tree):
    return (tree.directory / "main.tf").read_text()


def names(tree):
    return sorted(file.name for file in tree.directory.iterdir())


def test_a_ref_is_a_branch_a_tag_a_commit_or_the_default_branch(upstream, visit):
    first = upstream.git("rev-parse", "HEAD")
    upstream.git("tag", "--annotate", "--message=Release", "v1")
    upstream.git("branch", "release/1")
    second = upstream.commit({"app/main.tf": "two"}, "Größer werden")

    for ref in ("v1", "refs/tags/v1", "release/1", first, first[:8]):
        tree = visit(ref=ref, since=LONG_AGO)
        assert (tree.commit, code(tree)) == (Commit(first, "Start"), "one")
    for ref in ("HEAD", "main"):
        tree = visit(ref=ref, since=LONG_AGO)
        assert (tree.commit, code(tree)) == (Commit(second, "Größer werden"), "two")


def test_a_repository_without_a_default_branch_still_serves_its_others(upstream, visit):
    upstream.git("symbolic-ref", "HEAD", "refs/heads/unborn")
    assert code(visit(ref="main")) == "one"
    with pytest.raises(RunFailed, match="has no default branch"):
        visit()


def test_a_new_commit_keeps_the_path_and_the_times_of_unchanged_files(upstream, visit):
    before = visit(".")
    steady = before.directory / "db/main.tf"
    os.utime(steady, (1000, 1000))  # As after restoring the volume: git's index no longer matches.
    upstream.commit({"app/main.tf": "two"})

    after = visit(".")

    assert after.directory == before.directory
    assert after.directory.name == "infra"
    assert (after.directory / "app/main.tf").read_text() == "two"
    assert steady.stat().st_mtime == 1000


def test_force_pushes_moved_tags_and_deleted_branches_are_followed(upstream, visit):
    upstream.git("tag", "live")
    upstream.git("branch", "fix")
    for ref in ("main", "live", "fix"):
        visit(ref=ref)
    upstream.git("commit", "--amend", "--message=Rewritten")
    upstream.git("tag", "--force", "live")
    upstream.git("branch", "--move", "fix", "fix/again")

    assert {visit(ref=ref).commit.subject for ref in ("main", "live")} == {"Rewritten"}
    assert visit(ref="fix/again").commit.subject == "Start"
    with pytest.raises(RunFailed, match="has no branch, tag or commit 'fix'") as error:
        visit(ref="fix")
    assert (error.value.failure.kind, error.value.failure.transient) == (FailureKind.SOURCE, False)


@pytest.mark.parametrize("path", ["gone", "app/main.tf", "outside", "loop"])
def test_a_path_that_is_no_folder_of_the_commit_fails_the_run(upstream, visit, tmp_path, path):
    (upstream.path / "outside").symlink_to(tmp_path)
    (upstream.path / "loop").symlink_to("loop")
    commit = upstream.commit({})
    with pytest.raises(RunFailed, match=f"no folder {path} in commit {commit[:7]}"):
        visit(path)


def test_the_locks_of_a_killed_git_do_not_wedge_the_repository(upstream, visit, home):
    visit()
    [mirror] = home.root.glob("git/*/mirror")
    write(mirror, dict.fromkeys(["refs/heads/main.lock", "config.lock", "worktrees/infra/index.lock"], ""))
    upstream.commit({"app/main.tf": "two"})
    assert code(visit()) == "two"


@pytest.mark.parametrize("lost", ["mirror/worktrees", "plans/*/tree/infra", "plans/*/tree/infra/.git"])
def test_a_damaged_checkout_is_rebuilt_and_the_repository_around_it_is_left_alone(
    upstream, visit, home, tmp_path, lost
):
    around = Upstream(tmp_path)
    visit()
    [part] = home.root.glob(f"git/*/{lost}")
    shutil.rmtree(part) if part.is_dir() else part.unlink()

    assert code(visit()) == "one"
    upstream.commit({"app/main.tf": "two"})
    assert code(visit()) == "two"
    assert around.git("ls-files") == ""


def test_what_a_plan_wrote_is_gone_by_the_next_run_but_for_the_lock_file(upstream, visit):
    upstream.commit({".gitignore": "*.zip\n"})
    write(visit().directory, {"code.zip": "", "main.tf": "edited", ".terraform.lock.hcl": "generated"})

    tree = visit()

    assert (names(tree), code(tree)) == ([".terraform.lock.hcl", "main.tf"], "one")


def test_a_generated_lock_file_gives_way_to_the_next_commit(upstream, visit):
    write(
        visit(".").directory, {"app/.terraform.lock.hcl": "generated", "db/.terraform.lock.hcl": "generated"}
    )
    upstream.commit({"app/.terraform.lock.hcl": "committed"})

    assert (visit().directory / ".terraform.lock.hcl").read_text() == "committed"
    assert names(visit("db")) == ["main.tf"]


def test_tidying_spares_the_files_of_a_plan_that_is_running(opened, visit):
    with opened("db") as running:
        write(running.directory, {"code.zip": ""})
        write(visit("app").directory, {"code.zip": ""})
        assert names(visit("app")) == ["main.tf"]
        visit("db")
        visit(".")
        assert names(running) == ["code.zip", "main.tf"]


def is_taken(home, kind):
    at_once = threading.Event()
    at_once.set()
    [slot] = home.root.glob("git/*/plans/*")
    try:
        with home.lock(f"git {kind} {slot.relative_to(home.root / 'git')}", at_once):
            return False
    except Stopped:
        return True


def test_an_update_waits_for_running_plans_and_later_runs_wait_for_it(upstream, opened, visit, home):
    with ThreadPoolExecutor() as pool:
        with opened() as running:
            upstream.commit({"app/main.tf": "two"}, "Second")
            update = pool.submit(visit)
            eventually(lambda: is_taken(home, "gate"))
            latecomer = pool.submit(visit, since=LONG_AGO)
            assert code(running) == "one"
            assert not update.done()
        assert update.result().commit.subject == latecomer.result().commit.subject == "Second"


def test_shutting_down_ends_the_wait_for_a_checkout(upstream, opened, visit, home, stop):
    with ThreadPoolExecutor() as pool, opened():
        upstream.commit({"app/main.tf": "two"})
        update = pool.submit(visit)
        eventually(lambda: is_taken(home, "gate"))
        stop.set()
        assert isinstance(update.exception(), Stopped)


def test_browsing_sees_a_new_commit_while_a_plan_holds_the_old_one(upstream, opened, checkouts):
    with opened() as running:
        upstream.commit({"app/main.tf": "two"})
        with checkouts.browse(Place(git=Git(url=str(upstream.path))), fresh_since=datetime.now(UTC)) as top:
            assert (code(running), (top / "app/main.tf").read_text()) == ("one", "two")


def test_a_server_that_never_answers_costs_the_workspaces_timeout(checkouts):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        git = Git(url=f"git://127.0.0.1:{silent.getsockname()[1]}/infra")
        workspace = Workspace(name="app", git=git, timeout="1s")
        with pytest.raises(RunFailed) as error, checkouts.open(workspace, fresh_since=datetime.now(UTC)):
            pass
    assert error.value.failure.kind is FailureKind.TIMEOUT


def test_every_run_sees_one_whole_commit_while_commits_keep_coming(upstream, home):
    def run(_):
        place = Place(git=Git(url=str(upstream.path)))
        with Checkouts(home, threading.Event()).open(place, fresh_since=datetime.now(UTC)) as tree:
            return {tree.commit.subject, *((tree.directory / name).read_text() for name in "ab")}

    with ThreadPoolExecutor(4) as pool:
        runs = []
        for number in "12345":
            upstream.commit({"a": number, "b": number}, number)
            runs += [pool.submit(run, index) for index in range(3)]
    assert [len(run.result()) for run in runs] == [1] * 15


def test_sweeping_removes_what_is_neither_configured_nor_in_use(upstream, opened, visit, checkouts, home):
    kept, dropped = visit(ref="main"), visit()
    checkouts.sweep([Git(url=str(upstream.path), ref="main")])
    assert (kept.directory.exists(), dropped.directory.exists()) == (True, False)

    with opened() as running:
        checkouts.sweep([])
        assert code(running) == "one"
    checkouts.sweep([])
    assert list((home.root / "git").iterdir()) == []
    assert code(visit(since=LONG_AGO)) == "one"
