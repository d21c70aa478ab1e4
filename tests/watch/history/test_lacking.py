"""What history cannot tell, and repositories of every kind."""

import threading
from datetime import UTC, datetime

import msgspec
import pytest

from tests.plans.support import UNKNOWN, entry
from tests.support.stacks import write
from tests.watch.history.conftest import Repository, block, subject, update
from tfwatch.config.errors import Stopped
from tfwatch.config.workspaces import Git, Place
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.plans.history import Lacking, ValueHistory
from tfwatch.watch.history import walk

VARIABLE = 'variable "size" {\n  default = "small"\n}\n' + block("size = var.size")


@pytest.mark.parametrize(
    "value",
    ["data.x.y.size", 'file("untracked")', "thing.other.id", "thing.other.n", "path.cwd", "plantimestamp()"],
)
def test_inputs_from_outside(repo, value):
    repo.edit(
        "Add",
        block("n = 1\n  lifecycle {\n    ignore_changes = [n]\n  }", "other") + block(f"size = {value}"),
    )
    write(repo.path, {"untracked": ""})
    history = repo.ask()
    assert (subject(history), history.lacking) == ("Add", Lacking.OUTSIDE_INPUT)


@pytest.mark.parametrize(("held", "lacking"), [("key/k-1", None), ("key/k-12", Lacking.OUTSIDE_INPUT)])
def test_another_resources_id_is_no_unknown_if_the_state_has_it(repo, held, lacking):
    repo.edit("Add", block(name="key") + block('size = "KEY/${thing.key.id}"'))
    key = entry("thing.key", "no-op", {"id": "k-1"})
    assert repo.ask(update(before={"size": held}), key).lacking is lacking


def test_a_variable_is_from_outside_unless_tracked_files_give_its_value(repo):
    repo.edit("Add", VARIABLE)
    assert repo.ask(variables={"size": "small"}).lacking is None
    write(repo.path, {"untracked.auto.tfvars": 'size = "tiny"'})
    assert repo.ask(variables={"size": "tiny"}).lacking is Lacking.OUTSIDE_INPUT


@pytest.mark.parametrize(
    ("kind", "written", "planned"),
    [
        ("number", "-1", -1),
        ("string", "0.5", "0.5"),
        ("set(string)", '["b", "a"]', ["a", "b"]),
        ("set(object({ a = number }))", "[{ a = 1 }, { a = 2 }]", [{"a": 1}, {"a": 2}]),
        ("object({ a = optional(number, 1), b = optional(bool) })", "{}", {"a": 1, "b": None}),
    ],
)
def test_a_variables_type_does_not_make_it_foreign(repo, kind, written, planned):
    source = f'variable "size" {{\n  type = {kind}\n}}\n' + block("size = var.size")
    repo.edit("Add", {"main.tf": source, "terraform.tfvars": f"size = {written}"})
    assert repo.ask(variables={"size": planned}).lacking is None


def test_an_outside_variable_still_picks_the_edit(repo):
    for name, prod, dev in (("Add", 1, 1), ("Prod", 2, 1), ("Dev", 2, 2)):
        repo.edit(name, 'variable "env" {}\n' + block(f"size = {{ prod = {prod}, dev = {dev} }}[var.env]"))
    history = repo.ask(variables={"env": "prod"})
    assert (subject(history), history.lacking) == ("Prod", Lacking.OUTSIDE_INPUT)


def test_what_the_source_never_decided(repo):
    repo.edit("Add", block())
    tainted = entry(
        "thing.db", "replace", {"id": 1}, {"id": UNKNOWN}, action_reason="replace_because_tainted"
    )
    stray = entry("thing.stray", "delete", {"id": 1})
    histories = [repo.ask(), repo.ask(tainted, path=()), repo.ask(stray, path=())]
    assert {history.lacking for history in histories} == {Lacking.OUTSIDE_INPUT}
    unset = repo.ask(update(after={"size": None}))
    assert (unset.since_added, unset.lacking) == (True, None)


def test_only_the_values_own_uncommitted_edits_matter(shrunk):
    write(shrunk.path, {"main.tf": block('size = "small"\n  n = 1').replace("\n", "\r\n")})
    assert shrunk.ask().lacking is None
    write(shrunk.path, {"main.tf": block('size = "tiny"')})
    assert shrunk.ask().lacking is Lacking.UNCOMMITTED


def test_an_import_block_counts_after_it_is_deleted(repo):
    repo.edit("Adopt", block('size = "small"') + 'import {\n  to = thing.db\n  id = "1"\n}\n')
    repo.edit("Tidy", block('size = "small"'))
    assert repo.ask().lacking is Lacking.IMPORT_BLOCK


def test_a_changed_mask(shrunk):
    change = update()
    change["change"]["after_sensitive"] = {"size": True}
    assert shrunk.ask(change).lacking is Lacking.CHANGED_MASK
    assert shrunk.ask(update(sensitive={"size": True})).lacking is None


@pytest.mark.parametrize(("depth", "named"), [(1, None), (2, None), (3, "Shrink the db")])
def test_a_shallow_clone_does_not_blame_its_first_commit(shrunk, tmp_path, depth, named):
    shrunk.git("clone", f"--depth={depth}", shrunk.path.as_uri(), tmp_path / "clone")
    history = shrunk.ask(directory=tmp_path / "clone")
    assert (subject(history), history.lacking) == (named, None if named else Lacking.SHALLOW_CLONE)


def test_a_partial_clone_fetches_nothing(shrunk, tmp_path):
    shrunk.git("config", "uploadpack.allowFilter", "true")
    shrunk.git("clone", "--filter=blob:none", shrunk.path.as_uri(), tmp_path / "clone")
    files = set((tmp_path / "clone").rglob("*"))
    assert shrunk.ask(directory=tmp_path / "clone") == ValueHistory(lacking=Lacking.SHALLOW_CLONE)
    assert set((tmp_path / "clone").rglob("*")) == files


@pytest.mark.parametrize("limit", ["MAX_COMMITS", "MAX_DEPTH"])
def test_the_walk_has_limits(shrunk, monkeypatch, limit):
    shrunk.edit("Later", {"other.tf": block(name="other")})
    monkeypatch.setattr(walk, limit, 1)
    assert shrunk.ask() == ValueHistory(lacking=Lacking.WALK_LIMIT)


def test_applies_are_seen_though_the_edit_lies_beyond_the_walk(shrunk, monkeypatch):
    for number in (1, 2):
        shrunk.edit(f"Set {number}", block(f'size = "small"\n  n = {number}'))
    monkeypatch.setattr(walk, "MAX_COMMITS", 1)
    history = shrunk.ask(update(before={"size": "large", "n": 2}))
    assert (history.edit, history.lacking, history.later_own_edit.subject) == (
        None,
        Lacking.WALK_LIMIT,
        "Set 2",
    )


def test_a_git_source_has_its_history(shrunk, home):
    place = Place(git=Git(url=str(shrunk.path)), path=".")
    with Checkouts(home, threading.Event()).open(place, fresh_since=datetime.now(UTC)) as tree:
        assert subject(shrunk.ask(directory=tree.directory)) == "Shrink the db"


def test_a_module_in_a_submodule_is_from_outside(repo, tmp_path):
    library = Repository(tmp_path / "library")
    library.edit("Start", block('size = "small"'))
    repo.add_submodule(library, "db", str(library.path))
    repo.edit("Add", 'module "m" {\n  source = "./db"\n}\n')
    history = repo.ask(update("module.m.thing.db"))
    assert (subject(history), history.lacking) == ("Add", Lacking.OUTSIDE_INPUT)


def test_the_users_settings_do_not_alter_the_log(shrunk):
    settings = {"log.showRoot": "false", "color.ui": "always", "log.diffMerges": "cc", "core.abbrev": "5"}
    for name, value in settings.items():
        shrunk.git("config", name, value)
    assert subject(shrunk.ask(path=())) == "Add the db"


def test_trouble_with_git_gives_no_history(repo, tmp_path, monkeypatch):
    source = {"main.tf": block("size = 1")}
    assert repo.ask(directory=write(tmp_path / "plain", source)) is None
    write(repo.path, source)
    assert repo.ask() is None  # Nothing is committed yet.
    repo.edit("Add")
    tree = repo.git("rev-parse", "HEAD^{tree}")
    (repo.path / ".git/objects" / tree[:2] / tree[2:]).unlink()
    assert repo.ask() is None
    monkeypatch.setenv("PATH", str(tmp_path))
    assert repo.ask() is None


def test_a_stop_is_heeded(shrunk):
    stop = threading.Event()
    stop.set()
    with pytest.raises(Stopped):
        shrunk.ask(stop=stop)


def test_no_credentials_or_values_are_kept(repo):
    repo.git("remote", "add", "origin", "https://me:s3cret@github.com/acme/infra.git")
    pulled = "Merge of https://me:s3cret@example.com/x?token=s3cret \x1b[31m"
    commit = repo.edit(pulled + "long " * 100, block('size = "s3cret"'))
    history = repo.ask()
    assert history.edit.url == f"https://github.com/acme/infra/commit/{commit}"
    assert subject(history).startswith("Merge of https://example.com/x [31mlong")
    assert len(subject(history)) == 200
    sent = msgspec.json.encode(history)
    assert b"s3cret" not in sent
    assert msgspec.json.decode(sent, type=ValueHistory) == history
