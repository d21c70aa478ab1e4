import pytest

from tfwatch.watch.fix.entries import candidates, may_cover_more


@pytest.mark.parametrize(
    ("path", "tried"),
    [
        (("content",), ["content"]),
        (("tags", "Built"), ['tags["Built"]', "tags"]),
        (("input", "at"), ["input.at", 'input["at"]', "input"]),
        (("input", "tags", "at"), ["input.tags.at", 'input.tags["at"]', "input"]),
        (("disk", 0, "size"), ["disk[0].size", "disk"]),
        (("metadata", 0, "labels", "at"), ['metadata[0].labels["at"]', "metadata"]),
        (("tags", 'é "${x}"'), ['tags["é \\"$${x}\\""]', "tags"]),
    ],
)
def test_the_narrowest_entry_is_tried_first(path, tried):
    assert candidates([path]) == [(entry,) for entry in tried]


def test_an_entry_within_another_is_left_out():
    assert candidates([("tags", "a"), ("tags",), ("name",)]) == [("name", "tags")]


def test_a_key_of_what_may_be_an_object_is_pointed_out():
    assert list(may_cover_more(['input["a.b"]', 'tags["a.b"]', "input.a"])) == ['input["a.b"]']
    assert list(may_cover_more(['input["at"]'])) == []
