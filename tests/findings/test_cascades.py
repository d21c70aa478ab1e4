from typing import NamedTuple

from tfwatch.findings.cascades import families, family_of


class Found(NamedTuple):
    address: str
    root: str | None = None
    deposed: str | None = None
    workspace: str = "prod"


ROOT, FOLLOWER, DEPOSED = Found("a"), Found("b", root="a"), Found("a", deposed="00ab")


def test_a_cascade_takes_its_roots_place_in_the_order():
    other = Found("c")
    assert families([FOLLOWER, other, ROOT]) == [(other, []), (ROOT, [FOLLOWER])]


def test_a_deposed_object_is_no_root():
    assert families([DEPOSED, FOLLOWER]) == [(DEPOSED, []), (FOLLOWER, [])]
    assert families([ROOT, DEPOSED, FOLLOWER]) == [(ROOT, [FOLLOWER]), (DEPOSED, [])]


def test_a_root_is_in_the_same_workspace():
    elsewhere = FOLLOWER._replace(workspace="dev")
    assert families([ROOT, elsewhere], lambda each: each.workspace) == [(ROOT, []), (elsewhere, [])]


def test_any_member_finds_its_family():
    found = [DEPOSED, FOLLOWER, ROOT]
    assert [family_of(each, found).root for each in found] == [DEPOSED, ROOT, ROOT]
