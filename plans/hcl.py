"""Turn tree-sitter's syntax tree for an HCL expression or template into an `Expression`."""

import json
import re
import unicodedata
from collections import deque
from dataclasses import dataclass

import tree_sitter_hcl
from tree_sitter import Language, Node, Parser

from tfwatch.plans import expressions as ast
from tfwatch.plans.expressions import Expression, Line

_LANGUAGE = Language(tree_sitter_hcl.language())
_OPERATIONS = ("operation", "binary_operation", "unary_operation")
_LEVELS = (("||",), ("&&",), ("==", "!="), ("<", ">", "<=", ">="), ("+", "-"), ("*", "/", "%"))
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators}
_EMBEDDED = ("template_interpolation", "template_directive")
_ESCAPE = re.compile(r'\\([nrt"\\]|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})')

# The grammar has no rule for a bare template, so one is parsed as the body of a heredoc.
TEMPLATE_START = b"template = <<TFWATCH_TEMPLATE\n"
TEMPLATE_END = b"\nTFWATCH_TEMPLATE\n"


def parse(source: bytes) -> Node:
    return Parser(_LANGUAGE).parse(source).root_node


def text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def children(node: Node, *types: str) -> list[Node]:
    return [child for child in node.children if child.type in types]


def _unescaped(escape: re.Match[str]) -> str:
    return escape.group().encode().decode("unicode_escape")


def parse_attribute(written: bytes, line: Line) -> Expression:
    """The value of a `name = value` that starts on that line."""
    source = written + b"\n"
    root = parse(source)
    if root.has_error:
        return ast.Unparsed()
    attribute = root.children[0].children[0]
    return Reader(source, line.file, line.number).read(children(attribute, "expression")[0])


def parse_template(template: str, start: Line, *, one_line: bool = False) -> Expression:
    """A template file, or a string of the JSON syntax, which stays on `one_line` whatever it holds."""
    if "${" not in template and "%{" not in template:
        return ast.Literal(unicodedata.normalize("NFC", template))
    source = TEMPLATE_START + template.encode(errors="replace") + TEMPLATE_END
    node = parse(source)
    if node.has_error:
        return ast.Unparsed()
    while node.type != "heredoc_template":
        node = node.named_children[-1 if node.type == "attribute" else 0]
    reader = Reader(source, start.file, start.number - 1, start.number if one_line else None)
    try:
        return reader.template(node, len(TEMPLATE_START), len(source) - len(TEMPLATE_END))
    except (RecursionError, IndexError, ValueError):
        return ast.Unparsed()


@dataclass(frozen=True)
class Reader:
    source: bytes
    file: str
    first_line: int = 1
    only_line: int | None = None

    def line(self, node: Node) -> Line:
        return Line(self.file, self.only_line or node.start_point[0] + self.first_line)

    def read(self, node: Node) -> Expression:
        """What nests too deeply, or has a shape that the grammar should not give, counts as unparsed."""
        try:
            return self._expression(node)
        except (RecursionError, IndexError, ValueError):
            return ast.Unparsed()

    def _expression(self, node: Node) -> Expression:
        # The grammar binds `!a.b` as `(!a).b`, so operators are flattened and grouped afresh.
        tokens: deque[Node] = deque()
        stack = node.children[::-1]
        while stack:
            token = stack.pop()
            if token.type in _OPERATIONS:
                stack += token.children[::-1]
            elif token.type not in ("comment", "(", ")"):
                tokens.append(token)
        return self._operation(tokens, 0)

    def _operation(self, tokens: deque[Node], level: int) -> Expression:
        left = self._operand(tokens)
        while tokens and _PRECEDENCE.get(tokens[0].type, -1) >= level:
            operator = tokens.popleft()
            right = self._operation(tokens, _PRECEDENCE[operator.type] + 1)
            left = ast.Call(operator.type, (left, right), self.line(operator))
        return left

    def _operand(self, tokens: deque[Node]) -> Expression:
        first = tokens.popleft()
        if first.type in ("!", "-"):
            return ast.Call(first.type, (self._operand(tokens),), self.line(first))
        operand = self._term(first)
        while tokens and tokens[0].type in ("get_attr", "index", "splat"):
            step = tokens.popleft()
            operand = (
                self._splat(operand, step)
                if step.type == "splat"
                else ast.Traversal(operand, self._key(step))
            )
        return operand

    def _key(self, step: Node) -> Expression:
        if step.type == "get_attr":
            return ast.Literal(text(step.children[-1]))
        index = step.children[0]
        return ast.Literal(int(text(index)[1:])) if index.type == "legacy_index" else self._inner(index)[0]

    def _splat(self, base: Expression, splat: Node) -> Expression:
        keys = [self._key(step) for step in children(splat.children[0], "get_attr", "index")]
        if len(path := ast.literal_steps(keys)) == len(keys):
            return ast.Splat(base, path)
        value: Expression = ast.Name("*")
        for key in keys:
            value = ast.Traversal(value, key)
        return ast.Loop(("*",), ast.Splat(base, ()), value)

    def _inner(self, node: Node) -> list[Expression]:
        return [self._expression(child) for child in children(node, "expression")]

    def _term(self, node: Node) -> Expression:
        match node.type:
            case "expression":
                return self._expression(node)
            case "literal_value" | "collection_value" | "for_expr" | "template_expr":
                return self._term(node.children[0])
            case "variable_expr":
                return ast.Name(text(node))
            case "numeric_lit" | "bool_lit" | "null_lit":
                return ast.Literal(int(text(node)) if text(node).isdigit() else json.loads(text(node)))
            case "string_lit" | "quoted_template" | "heredoc_template":
                return self.template(node, node.children[0].end_byte, node.children[-1].start_byte)
            case "conditional":
                return self._conditional(node)
            case "tuple":
                return ast.Tuple(tuple(self._inner(node)))
            case "object":
                return ast.Object(tuple(map(self._entry, children(node, "object_elem"))))
            case "function_call":
                return self._call(node)
            case "for_tuple_expr" | "for_object_expr":
                return self._loop(node)
        return ast.Unparsed()

    def _conditional(self, node: Node) -> Expression:
        """The grammar groups `a ? b : c ? d : e` from the left, and HCL from the right."""
        condition, then, otherwise = children(node, "expression")
        result = self._expression(otherwise)
        while condition.children[0].type == "conditional":
            earlier, earlier_then, condition = children(condition.children[0], "expression")
            result = ast.Conditional(self._expression(condition), self._expression(then), result)
            condition, then = earlier, earlier_then
        return ast.Conditional(self._expression(condition), self._expression(then), result)

    def _entry(self, node: Node) -> tuple[Expression, Expression]:
        key, value = self._inner(node)
        if isinstance(key, ast.Name) and not text(node.children[0]).startswith("("):
            key = ast.Literal(key.name)
        return key, ast.Located(value, self.line(node))

    def _call(self, node: Node) -> Expression:
        name = text(node.children[0]).removeprefix("core::")
        for arguments in children(node, "function_arguments"):
            return ast.Call(
                name, tuple(self._inner(arguments)), self.line(node), bool(children(arguments, "ellipsis"))
            )
        return ast.Call(name, (), self.line(node))

    def _loop(self, node: Node) -> Expression:
        [intro] = children(node, "for_intro")
        *key, value = self._inner(node)
        conditions = [self._inner(condition)[0] for condition in children(node, "for_cond")]
        return ast.Loop(
            names=tuple(map(text, children(intro, "identifier"))),
            collection=self._inner(intro)[0],
            value=value,
            key=key[0] if key else None,
            condition=conditions[0] if conditions else None,
            groups=bool(children(node, "ellipsis")),
        )

    def template(self, node: Node, start: int, end: int) -> Expression:
        """Text is taken from between the embedded parts, because the grammar's literals drop spaces."""
        parts: list[Expression] = []
        exact = node.type != "heredoc_template" or self.only_line is not None
        for child in children(node, *_EMBEDDED):
            parts += [*self._literal(node, start, child.start_byte), self._embedded(child)]
            exact = exact and not children(child, "strip_marker")
            start = child.end_byte
        parts += self._literal(node, start, end)
        if exact and len(parts) <= 1:
            return parts[0] if parts else ast.Literal("")
        return ast.Template(tuple(parts), exact)

    def _literal(self, node: Node, start: int, end: int) -> list[Expression]:
        literal = self.source[start:end].decode(errors="replace").replace("$${", "${").replace("%%{", "%{")
        if node.type != "heredoc_template":
            literal = _ESCAPE.sub(_unescaped, literal)
        return [ast.Literal(unicodedata.normalize("NFC", literal))] if literal else []

    def _embedded(self, node: Node) -> Expression:
        if node.type == "template_interpolation":
            return self._inner(node)[0]
        directive = node.children[0]
        intro = directive.children[0]
        branches: list[list[Expression]] = [[]]
        for child in directive.children:
            if child.type == "template_else_intro":
                branches.append([])
            elif child.type in _EMBEDDED:
                branches[-1].append(self._embedded(child))
            elif child.type == "template_literal":
                branches[-1].append(ast.Literal(text(child)))
        then, otherwise, *_ = (ast.Template(tuple(parts), exact=False) for parts in (*branches, []))
        if directive.type == "template_if":
            return ast.Conditional(self._inner(intro)[0], then, otherwise)
        names = tuple(map(text, children(intro, "identifier")))
        return ast.Template((ast.Loop(names, self._inner(intro)[0], then),), exact=False)
