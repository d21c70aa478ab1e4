import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfwatch.diagnosis.members import pair_members


def rule(port, *cidrs, **more):
    return {"from_port": port, "to_port": port, "protocol": "tcp", "cidr_blocks": list(cidrs), **more}


@pytest.mark.parametrize(
    ("before", "after", "pairs"),
    [
        (["a", "b", "c"], ["a", "c", "d"], [(0, 0), (1, None), (2, 1), (None, 2)]),
        (["a", "b"], ["b", "a"], [(1, 0), (0, 1)]),
        (["a", "a"], ["a"], [(0, 0), (1, None)]),
        ([1], [True], [(0, None), (None, 0)]),
        ([rule(22, "a"), rule(443, "a")], [rule(443, "a")], [(0, None), (1, 0)]),
        ([rule(22, "a", "b", note="")], [rule(80, "c"), rule(22, "b", "a", note=None)], [(None, 0), (0, 1)]),
        ([rule(22, "a"), rule(80, "a")], [rule(80, "b"), rule(22, "b")], [(1, 0), (0, 1)]),
        ([rule(22, "a")], [rule(22, "b"), rule(22, "c")], [(0, None), (None, 0), (None, 1)]),
        ([rule(22, "a")], [rule(23, "a")], [(0, 0)]),
        ([rule(22, "a")], [rule(23, "b")], [(0, None), (None, 0)]),
        ([{"name": "a", "x": 1, "y": 1}], [{"name": "a", "x": 2, "y": 2}], [(0, 0)]),
        ([{"name": "a", "x": 1, "y": 1}], [{"name": "b", "x": 1, "y": 1}], [(0, None), (None, 0)]),
    ],
)
def test_members_pair_by_what_they_hold_and_not_by_where_they_stand(before, after, pairs):
    assert pair_members(before, after) == pairs


def test_what_is_unknown_does_not_keep_blocks_apart():
    before = [{"size": 1, "id": "a", "iops": 5}, {"size": 2, "id": "b", "iops": 6}]
    unknown = [{"id": True, "iops": True}] * 2
    assert pair_members(before, [{"size": 2}, {"size": 1}], unknown) == [(1, 0), (0, 1)]


def test_an_unknown_member_is_no_null():
    assert pair_members([None], [None], [True]) == [(0, None), (None, 0)]


SCALARS = st.sampled_from([None, "", "a", "b", 1, 2, True])
MEMBERS = st.lists(
    SCALARS | st.dictionaries(st.sampled_from(["name", "x", "y"]), SCALARS | st.lists(SCALARS, max_size=2)),
    max_size=6,
)


@settings(derandomize=True, deadline=None)
@given(MEMBERS, MEMBERS)
def test_every_member_stands_in_one_pair(before, after):
    pairs = pair_members(before, after)
    assert sorted(one for one, _ in pairs if one is not None) == list(range(len(before)))
    assert [other for _, other in pairs if other is not None] == list(range(len(after)))
