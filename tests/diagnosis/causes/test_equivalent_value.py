import pytest

from tests.diagnosis.support import Watcher, answer, block, update
from tests.plans.support import UNKNOWN, entry
from tfwatch.diagnosis.advice import advice

ALIKE = [
    ("web.example.com", "Web.example.com", "letter case"),
    ("web.example.com.", "web.example.com", "a trailing dot or slash"),
    ("key\n", "key", "white space"),
    ('{"b": ["x"], "a": 1}', '{"a": 1, "b": "x"}', "JSON layout"),
    (["a", "b"], ["b", "a"], "order"),
    ("0", "false", "number format"),
    ("1.50", "1.5", "number format"),
    ("1h0m0s", "60m", "time format"),
    ("2026-01-01T01:00:00+01:00", "2026-01-01T00:00:00Z", "time format"),
    ("1800", "30m", "time format"),
    ("259200", "3d", "time format"),
    ("PT90M", "5400", "time format"),
    ("2026-01-01T00:00:00Z", "2026-01-01", "time format"),
    ("hello", "aGVsbG8=", "base64 encoding"),
    ("k-1", "arn:aws:kms:eu-west-1:1:key/k-1", "ARN against id"),
    ([], [{"unset": None}], "null against empty"),
]


@pytest.mark.parametrize(("before", "after", "way"), ALIKE)
def test_two_sides_that_mean_the_same_are_suspected(before, after, way):
    found = Watcher().see(update(before, after))
    assert (answer(found), found.summary) == ("suspected equivalent_value", f"value differs only in {way}")


@pytest.mark.parametrize(("before", "after", "way"), ALIKE)
def test_a_cosmetic_edit_that_was_seen_to_happen_is_real(before, after, way):
    assert answer(Watcher().clean().edit().see(update(before, after), times=4)) == "pending config_change"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"a": 3600}', '{"a": 3060}'),
        (["a", "b"], ["a", "c"]),
        ("1h", "61m"),
        ("60", "1h"),
        ("512M", "30720"),
        ("2026-01-01T12:00:00Z", "2026-01-01"),
        (0, True),
        ("a", ["a", "b"]),
    ],
)
def test_sides_that_only_look_alike_are_no_sign(before, after):
    assert Watcher().see(update(before, after)).cause == "config_change"


def test_an_update_of_nothing_but_computed_values_is_suspected_unless_an_edit_explains_it():
    assert answer(Watcher(block()).see(update("1", UNKNOWN))) == "suspected equivalent_value"
    assert answer(Watcher(block()).clean().edit().see(update("1", UNKNOWN))) == "pending config_change"


@pytest.mark.parametrize(
    ("second", "expected"), [("cab", "suspected equivalent_value"), ("cad", "drift external_change")]
)
def test_an_order_that_rotates_is_a_sign_however_it_began(second, expected):
    watcher = Watcher().clean()
    found = [watcher.see(update(list(order), list("abc"), stored=list("abc"))) for order in ("bca", second)]
    assert [answer(each) for each in found] == ["drift external_change", expected]


@pytest.mark.parametrize(
    ("change", "show_values", "fix"),
    [
        (update("259200", "72h"), False, "write `259200`, as the API does"),
        (update("web", "Web"), True, 'write `"web"`, as the API does'),
        (update("web", "Web"), False, "in the letter case that the API returns"),
        (
            update("259200", "72h", sensitive={"value": True}),
            True,
            "in the unit, the format",
        ),
        (entry("thing.a", "update", {"token": "60"}, {"token": "1m"}), True, "in the unit, the format"),
    ],
)
def test_the_advice_gives_the_form_to_write_where_that_may_be_shown(change, show_values, fix):
    assert fix in advice(Watcher(show_values=show_values).see(change))[0]
