"""HCL expressions, reduced to the few forms that matter for following a value."""

from collections.abc import Iterator
from dataclasses import dataclass, is_dataclass
from typing import NamedTuple, TypeAlias

from tfwatch.plans.values import Step, ValuePath


class Line(NamedTuple):
    file: str
    number: int


@dataclass(frozen=True)
class Literal:
    value: bool | int | float | str | None


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Traversal:
    """`base.key` and `base[key]`."""

    base: "Expression"
    key: "Expression"


@dataclass(frozen=True)
class Splat:
    base: "Expression"
    path: ValuePath


@dataclass(frozen=True)
class Call:
    """A function call or an operator."""

    name: str
    arguments: tuple["Expression", ...]
    line: Line
    expands: bool = False  # The last argument ends in `...`.


@dataclass(frozen=True)
class Template:
    parts: tuple["Expression", ...]
    exact: bool = True  # False where indentation or strip markers alter the text.


@dataclass(frozen=True)
class Conditional:
    condition: "Expression"
    then: "Expression"
    otherwise: "Expression"


@dataclass(frozen=True)
class Tuple:
    items: tuple["Expression", ...]


@dataclass(frozen=True)
class Object:
    entries: tuple[tuple["Expression", "Expression"], ...]


@dataclass(frozen=True)
class Loop:
    """A `for` expression or directive, or a `dynamic` block, which has one name for key and value."""

    names: tuple[str, ...]
    collection: "Expression"
    value: "Expression"
    key: "Expression | None" = None
    condition: "Expression | None" = None
    groups: bool = False
    dynamic: bool = False


@dataclass(frozen=True)
class Located:
    """A line worth showing to someone who follows the value."""

    expression: "Expression"
    line: Line


@dataclass(frozen=True)
class Unparsed:
    pass


Expression: TypeAlias = (
    Literal
    | Name
    | Traversal
    | Splat
    | Call
    | Template
    | Conditional
    | Tuple
    | Object
    | Loop
    | Located
    | Unparsed
)


def bare(expression: Expression) -> Expression:
    return expression.expression if isinstance(expression, Located) else expression


def unwind(expression: Expression) -> tuple[Expression, list[Expression]]:
    """`a.b[c]` as `a` and the keys `"b"` and `c`."""
    keys = []
    while isinstance(expression, Traversal):
        keys.append(expression.key)
        expression = expression.base
    return expression, keys[::-1]


def literal_steps(keys: list[Expression]) -> ValuePath:
    """The keys as a path, up to the first that is computed."""
    steps: list[Step] = []
    for key in keys:
        if not (isinstance(key, Literal) and isinstance(key.value, str | int)):
            break
        steps.append(key.value)
    return tuple(steps)


def static_path(expression: Expression) -> ValuePath:
    """A reference that is read and never evaluated, as in `ignore_changes`. Old code quotes them."""
    base, keys = unwind(bare(expression))
    match base:
        case Name(name):
            return (name, *literal_steps(keys))
        case Literal(str(text)):
            return tuple(step for step in text.translate(_SEPARATORS).split(".") if step)
    return ()


_SEPARATORS = str.maketrans("[]", "..", '"')


def references(expression: Expression) -> Iterator[ValuePath]:
    """Everything that an expression names, in any branch."""
    stack: list[object] = [expression]
    while stack:
        match node := stack.pop():
            case Name() | Traversal():
                base, keys = unwind(node)
                stack += keys
                if isinstance(base, Name):
                    yield (base.name, *literal_steps(keys))
                else:
                    stack.append(base)
            case tuple():
                stack += node
            case _ if is_dataclass(node):
                stack += vars(node).values()


def elements(expression: Expression) -> tuple[Expression, ...]:
    expression = bare(expression)
    return expression.items if isinstance(expression, Tuple) else ()
