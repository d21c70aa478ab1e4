import os
import threading

import pytest

from tests.support.stacks import write
from tfwatch.config.workspaces import Workspace
from tfwatch.engine import replica
from tfwatch.engine.planner import Planner
from tfwatch.engine.replica import Replica, TooLargeError

FILES = {
    "repo/.git/HEAD": "",
    "repo/unnamed.sh": "",
    "repo/stack/.terraform/big": "",
    "repo/stack/main.tf": 'module "m" { source = "../../m" }\nlocals { a = file("../../a.txt") }\n',
    "m/main.tf": 'locals { b = file("${path.module}/../b.txt") }\n',
    **dict.fromkeys(["a.txt", "b.txt", "c.tfvars", "d.tfstate", "far/e.txt", "unnamed.txt"], ""),
}
NAMED = {"repo/stack/main.tf", "m/main.tf", "a.txt", "b.txt", "c.tfvars", "d.tfstate"}


@pytest.fixture
def copied(tmp_path, home):
    root = write(tmp_path.resolve(), FILES)
    settings = {"var_files": ["../../c.tfvars"], "backend_config": {"path": "../../d.tfstate"}}
    workspace = Workspace(name="w", path=root / "repo/stack", engine="terraform", **settings)

    def copy():
        made = Replica(home.folder("copy"), home.root)
        with Planner(home, threading.Event(), hidden=()).job(workspace, workspace.path) as job:
            made.fill(job)
        return made.of(root)

    return copy


def files(folder):
    return {str(file.relative_to(folder)) for file in folder.rglob("*") if file.is_file()}


def test_the_repository_is_copied_with_what_it_names_outside(copied):
    assert files(copied()) == NAMED | {"repo/unnamed.sh"}


def test_no_link_leads_out_of_the_copy(copied, tmp_path):
    links = {"far": tmp_path / "far", "dangling": tmp_path / "new.txt", "loop": "loop", "up": ".."}
    for name, target in links.items():
        (tmp_path / "repo/stack" / name).symlink_to(target)
    os.mkfifo(tmp_path / "repo/stack/pipe")
    copy = copied()
    for name in ("far/e.txt", "dangling", "up/unnamed.sh"):
        (copy / "repo/stack" / name).write_text("written")
    assert (copy / "far/e.txt").read_text() == "written"
    assert (tmp_path / "far/e.txt").read_text() == (tmp_path / "repo/unnamed.sh").read_text() == ""
    assert not (tmp_path / "new.txt").exists()


def test_of_a_huge_repository_only_what_is_named_is_copied(copied, tmp_path, monkeypatch):
    monkeypatch.setattr(replica, "MAX_BYTES", 1000)
    write(tmp_path, {"repo/video": "x" * 1001})
    assert files(copied()) == NAMED
    write(tmp_path, {"repo/stack/video": "x" * 1001})
    with pytest.raises(TooLargeError):
        copied()
