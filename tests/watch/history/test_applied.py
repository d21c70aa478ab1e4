"""Which later commits the stored state shows to have been applied."""

import pytest

from tests.plans.support import entry
from tests.watch.history.conftest import block, update


def db(size, more=""):
    return block(f'size = "{size}"\n  {more}')


def holding(**values):
    return update(before={"size": "large", **values}, after={"size": "small", **values})


@pytest.mark.parametrize(
    ("before", "later", "state", "counts"),
    [
        ("n = 1", "n = 2", {"n": 2}, True),
        ("n = 1", "n = 2", {"n": "2"}, True),
        ("n = 1", "n = 2", {"n": 1}, False),
        ("", "n = false", {"n": False}, False),  # It may be the provider's default.
        ('n = "ABC"', 'n = "abc"', {"n": "abc"}, False),  # The API may have written it so.
        ("n = data.x.y.n", "n = 2", {"n": 2}, False),
        ('n = ["a", "b"]', 'n = ["b", "a"]', {"n": ["b", "a"]}, False),
        ('n = ["a", "b"]', 'n = ["c", "a"]', {"n": ["a", "c"]}, True),
        ("", 'tags = { a = "b" }', {"tags": {"a": "b"}}, True),
        ("r {\n n = 1\n }", "r {\n n = 2\n }", {"r": [{"n": 2, "default": 0}]}, True),
        ("r {\n n = 1\n }", "r {\n n = 1\n default = 0\n }", {"r": [{"n": 1, "default": 0}]}, False),
    ],
)
def test_a_later_edit_counts_if_only_it_explains_the_state(repo, before, later, state, counts):
    repo.edit("Add", db("large", before))
    repo.edit("Shrink", db("small", before))
    repo.edit("Later", db("small", later))
    own = repo.ask(holding(**state)).later_own_edit
    assert (own and own.subject) == ("Later" if counts else None)


def test_going_back_to_what_the_state_always_held_shows_no_apply(repo):
    for size, n in (("large", 1), ("large", 2), ("small", 2), ("small", 1)):
        repo.edit("Edit", db(size, f"n = {n}"))
    assert repo.ask(holding(n=1)).later_own_edit is None


def test_an_edit_by_hand_that_is_copied_into_the_code_was_not_applied(repo):
    for size, n in (("large", 1), ("small", 1), ("small", 2)):
        repo.edit("Edit", db(size, f"n = {n}"))
    assert repo.ask(holding(n=2) | {"stored": {"size": "large", "n": 1}}).later_own_edit is None


def test_other_resources_count_once_for_each_later_commit(repo):
    def others(*names):
        return {"others.tf": "".join(block(name=name) for name in names)}

    applied = [entry(f"thing.{name}", "no-op", {"id": name}) for name in "abcd"]
    waiting = entry("thing.e", "create", None, {})
    repo.edit("Add", {"main.tf": db("large")})
    repo.edit("Shrink", {"main.tf": db("small")} | others("a"))
    counts = []
    for names in ("abc", "abce", "abcde"):
        repo.edit("More", others(*names))
        counts.append(repo.ask(update(), *applied, waiting).later_other_edits)
    assert counts == [1, 1, 2]
