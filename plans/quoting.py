"""One line of source, cut into its literals and the code around them, so that literals can be withheld."""

from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from tfwatch.plans import hcl
from tfwatch.plans.blocks import encode
from tfwatch.plans.expressions import Line
from tfwatch.plans.snapshot import is_module_file, plain
from tfwatch.plans.syntax import Part, parts

_MAX_BYTES = 240


class Token(Enum):
    CODE = auto()
    TEXT = auto()
    NUMBER = auto()
    COMMENT = auto()


class _Span(NamedTuple):
    start: int
    end: int
    piece: Token


_PIECES = {
    "template_literal": Token.TEXT,
    "string_content": Token.TEXT,
    "escape_sequence": Token.TEXT,
    "ERROR": Token.TEXT,
    "numeric_lit": Token.NUMBER,
    "number": Token.NUMBER,
    "comment": Token.COMMENT,
}


class QuotableFile:
    def __init__(self, path: str, text: str, *, is_configuration: bool = False) -> None:
        """Any file but a module's, or Terragrunt's configuration, is a template."""
        self._source = encode(plain(text))
        self._starts = [0]
        if is_module_file(path.rpartition("/")[2]) or is_configuration:
            trees = parts(path, self._source)
        else:
            self._source = hcl.TEMPLATE_START + self._source + hcl.TEMPLATE_END
            self._starts = [len(hcl.TEMPLATE_START)]
            trees = iter([Part(hcl.parse(self._source), Line(path, 0))])
        for line in self._source[self._starts[0] :].split(b"\n"):
            self._starts.append(self._starts[-1] + len(line) + 1)
        self._spans: list[_Span] = []
        for part in trees:
            self._find_literals(part)

    def _find_literals(self, part: Part) -> None:
        stack = [part.root]
        while stack:
            node = stack.pop()
            if node.type in _PIECES:
                self._add(_Span(*part.span(node), _PIECES[node.type]))
            elif node.type == "block":  # Its labels are names, not values.
                stack += [child for child in reversed(node.children) if child.type != "string_lit"]
            elif node.type == "pair":  # So is a key in JSON.
                stack += reversed(node.children[1:])
            else:
                stack += reversed(node.children)

    def _add(self, span: _Span) -> None:
        """An escape cuts a JSON string into several nodes, and it has to be judged whole."""
        last = self._spans[-1] if self._spans else None
        if last and (last.end, last.piece) == (span.start, span.piece):
            span = span._replace(start=self._spans.pop().start)
        self._spans.append(span)

    def pieces(self, number: int) -> Iterator[tuple[Token, str]]:
        """A very long line is cut short. A literal is never cut, so that it can be judged whole."""
        if not 0 < number < len(self._starts):
            return
        position, line_end = self._starts[number - 1], self._starts[number] - 1
        end = min(line_end, position + _MAX_BYTES)
        for index in range(bisect_right(self._spans, position, key=lambda span: span.end), len(self._spans)):
            span = self._spans[index]
            if span.start >= end:
                break
            yield Token.CODE, self._text(position, span.start)
            yield span.piece, self._text(max(position, span.start), min(span.end, line_end))
            position = span.end
        yield Token.CODE, self._text(position, end)

    def _text(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")
