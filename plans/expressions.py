"""HCL expressions, reduced to the few forms that matter for following a value."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import astuple

from tfwatch.plans.values import Step, ValuePath


class Line(NamedTuple):
    file: str
    number: int


class Literal(Struct, frozen=True):
    value: bool | int | float | str | None


class Name(Struct, frozen=True):
    name: str


class Traversal(Struct, frozen=True):
    """`base.key` and `base[key]`."""

    base: "Expression"
    key: "Expression"


class Splat(Struct, frozen=True):
    base: "Expression"
    path: ValuePath


class Call(Struct, frozen=True):
    """A function call or an operator."""

    name: str
    arguments: tuple["Expression", ...]
    line: Line
    expands: bool = False  # The last argument ends in `...`.


class Template(Struct, frozen=True):
    parts: tuple["Expression", ...]
    exact: bool = True  # False where indentation or strip markers alter the text.


class Conditional(Struct, frozen=True):
    condition: "Expression"
    then: "Expression"
    otherwise: "Expression"


class Tuple(Struct, frozen=True):
    items: tuple["Expression", ...]


class Object(Struct, frozen=True):
    entries: tuple[tuple["Expression", "Expression"], ...]


class Loop(Struct, frozen=True):
    """A `for` expression or directive, or a `dynamic` block, which has one name for key and value."""

    names: tuple[str, ...]
    collection: "Expression"
    value: "Expression"
    key: "Expression | None" = None
    condition: "Expression | None" = None
    groups: bool = False
    dynamic: bool = False


class Located(Struct, frozen=True):
    """A line worth showing to someone who follows the value."""

    expression: "Expression"
    line: Line


class Unparsed(Struct, frozen=True):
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
            case Struct():
                stack += astuple(node)


def elements(expression: Expression) -> tuple[Expression, ...]:
    expression = bare(expression)
    return expression.items if isinstance(expression, Tuple) else ()
