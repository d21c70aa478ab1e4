"""A file that is parsed in parts reads as it does whole."""

import random

import pytest

from tfwatch.plans import syntax
from tfwatch.plans.blocks import encode, parse_file
from tfwatch.plans.quoting import QuotableFile

# Most have a brace at the start of a line that ends no top-level block.
BLOCKS = [
    'resource "a" "one" { size = "é${timestamp()}" }\n',
    'resource "a" "plain" {\n  size = [\n    1, # one\n    var.two,\n  ]\n}\n',
    'resource "a" "heredoc" {\n  policy = <<EOT\n{\n"pw": "${uuid()}"\n}\nb "c" {\nd = 1\n}\nEOT\n}\n',
    'resource "a" "nested" {\nlifecycle {\nignore_changes = [tags]\n}\nsize = 2\n}\n',
    'locals {\n  tags = merge({\n    a = "b"\n}\n, var.tags)\n}\n',
    '/*\nresource "a" "gone" {\n}\nresource "a" "gone_too" {\n  size = 1\n}\n*/\n',
]


def described(block):
    attributes = {name: (each.line, each.span, each.expression) for name, each in block.attributes.items()}
    return block.type, block.labels, block.line, block.span, attributes, list(map(described, block.blocks))


def reading(text):
    parsed, quotable = parse_file("main.tf", text), QuotableFile("main.tf", text)
    lines = [list(quotable.pieces(number + 1)) for number in range(text.count("\n"))]
    return parsed.intact, list(map(described, parsed.blocks)), lines


@pytest.mark.parametrize("seed", range(20))
def test_parts_give_the_same_blocks_lines_and_literals(monkeypatch, seed):
    chance = random.Random(seed)
    text = "".join([BLOCKS[1] * 4, *chance.choices(BLOCKS, k=40)]).replace(
        "\n", chance.choice(["\n", "\r\n"])
    )
    text = chance.choice(["", "\ufeff"]) + text
    whole = reading(text)
    monkeypatch.setattr(syntax, "_PART_BYTES", chance.randrange(1, 200))
    assert len(list(syntax.parts("main.tf", encode(text)))) > 1
    assert whole[0]
    assert reading(text) == whole


@pytest.mark.parametrize("after", [0, 3])
def test_a_syntax_error_is_noticed_and_spares_the_blocks_before_it(monkeypatch, after):
    monkeypatch.setattr(syntax, "_PART_BYTES", 1)
    parsed = parse_file(
        "main.tf", BLOCKS[1] + 'resource "a" "broken" {\n  size = = 1\n}\n' + BLOCKS[1] * after
    )
    assert not parsed.intact
    assert {block.labels[1] for block in parsed.blocks} == {"plain"}
