from types import SimpleNamespace

import pytest

from tfwatch.diagnosis.blame import Blamed
from tfwatch.plans.editing import Editor
from tfwatch.plans.feeds import Feeds
from tfwatch.plans.model import Body, Change
from tfwatch.plans.nodes import spliced
from tfwatch.plans.snapshot import Snapshot
from tfwatch.plans.source import Source
from tfwatch.watch.fix.rewrites import Rewrites

RULE = 'v {\n  protocol = "TCP"\n}\n'


def patched(body, held, asked):
    """The resource's body after each way, in the order in which they would be tried."""
    head, tail = 'resource "a" "b" {\n', "\n}\n"
    file = Editor("main.tf", (head + body + tail).encode())
    source = Source(Snapshot({"main.tf": head + body + tail}, {"": "."}))
    change = Change("a.b", Body(("update",)), type="a", name="b")
    copy = SimpleNamespace(feeds=Feeds(source, {}), file=lambda name: file)
    ways = Rewrites(copy, change, source.resource(change).block).copying(Blamed(("v",), None, held, asked))
    return [spliced(file.source, way).decode().removeprefix(head).removesuffix(tail) for way in ways]


@pytest.mark.parametrize(
    ("body", "held", "asked", "expected"),
    [
        ('v = ["b", "a"]', ["a", "b"], ["b", "a"], ['v = ["a", "b"]']),
        ('v = ["B", "a"]', ["a", "b"], ["B", "a"], ['v = ["b", "a"]', 'v = ["a", "b"]']),
        (RULE * 3, [{"protocol": "tcp"}] * 3, [{"protocol": "TCP"}] * 3, [RULE.lower() * 3]),
        ('v = x ? "A" : "A"', "a", "A", ['v = x ? "a" : "A"', 'v = x ? "A" : "a"']),
        ("v = {}", None, {}, ["v = null"]),
        ('v = ["a", ""]', ["a"], ["a", ""], []),
        ("v = 0", None, 0, []),
        ('v = "1.10"', "1.1", "1.10", []),
        ('v = "1.1"', "1.10", "1.1", []),
        ('v = "012345"', "12345", "012345", []),
        ('v = "1.0"', "1", "1.0", ['v = "1"']),
        ('v = "512M"', "512m", "512M", []),
        ('v = "10MB"', "10Mb", "10MB", []),
        ('v = "24H"', "24h", "24H", ['v = "24h"']),
        (
            'v = { command = ["cp", "b", "a"] }',
            {"command": ["cp", "a", "b"]},
            {"command": ["cp", "b", "a"]},
            [],
        ),
        ('v = { token = "A" }', {"token": "a"}, {"token": "A"}, []),
    ],
)
def test_the_ways_to_copy_a_value(body, held, asked, expected):
    assert patched(body, held, asked) == expected
