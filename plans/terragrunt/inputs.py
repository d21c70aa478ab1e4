"""Where the root module's variables come from. Their values are the plan's, which can refute the files."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from tfwatch.plans import expressions as ast
from tfwatch.plans.blocks import Attribute
from tfwatch.plans.expressions import Line
from tfwatch.plans.hcl import parse_attribute
from tfwatch.plans.model import Plan
from tfwatch.plans.snapshot import Snapshot
from tfwatch.plans.source import Source
from tfwatch.plans.terragrunt.reader import UnitReader
from tfwatch.plans.terragrunt.unit import Unit
from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.budget import QuickBudget, ValueBudget
from tfwatch.plans.tracing.conversion import primitive
from tfwatch.plans.tracing.evaluation import Scope
from tfwatch.plans.tracing.flows import UNDECIDED, Flow, Kind, Origin, collection
from tfwatch.plans.tracing.references import Resolver
from tfwatch.plans.values import Value, ValuePath

_ARGUMENT = re.compile(r'\s*([\w"./:-]+)\s*=\s*(".*\$\{.*"),?\s*$')


class WrittenEntry(NamedTuple):
    """A line of Terragrunt's files."""

    attribute: Attribute  # The local or the `inputs` that it lies in.
    names: tuple[str, ...]  # That attribute's, and then the keys that lead to the line.
    unit: str = ""  # In a stack's file, the name of the unit whose `values` these are.


class UnitInputs:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._reader = UnitReader(unit)
        self._entries: dict[str, dict[int, WrittenEntry | None]] = {}

    def flow(self, name: str, planned: Value) -> Flow:
        asked = flows.select(self._reader.inputs, name)
        may_be_beaten = self._unit.overridden is None
        # An input that is spelled out, and is what was planned, needs no other evidence.
        is_used = self._unit.surely_sets(name) or (may_be_beaten and _is_spelled_out(asked, planned))
        if is_used and (flow := _as_planned(asked, planned)):
            return flow
        kinds = (Kind.INPUT, Kind.FUNCTION) if may_be_beaten else (Kind.INPUT,)
        origins = (each for each in flows.maybe([asked]).inner if each.kind in kinds)
        return Flow(planned, inner=(*origins, *self._passed_around_inputs))

    def outside_origins(self, line: Line) -> tuple[Origin, ...]:
        """What Terragrunt may have fetched or decrypted into a line, if it generated that."""
        if (made := self._unit.generated.get(line.file)) is None:
            return ()
        there = Line(made.file, made.line + line.number - 1)
        is_verbatim = made.line_for_line and "${" not in _text_of(self._unit.files.get(made.file, ""), there)
        return () if is_verbatim else self._passed_around_inputs

    @cached_property
    def _passed_around_inputs(self) -> tuple[Origin, ...]:
        """What the files do not hold, and `generate` or `extra_arguments` hands to the engine."""
        reader, passed = self._reader, []
        for reading in filter(None, reader.merged):
            extra = (inner for block in reader.blocks(reading, "terraform") for inner in block.blocks)
            for block in (*reader.blocks(reading, "generate"), *extra):
                settings = (block.attributes.get(name) for name in ("contents", "arguments", "env_vars"))
                passed += [reader.value(reading, each.expression) for each in settings if each]
        return tuple(each for each in flows.maybe(passed).inner if each.kind is Kind.INPUT)

    def interpolated(self, snapshot: Snapshot, line: Line, written: str) -> Flow | None:
        """Where a string comes from that a `generate` block wrote, if its line is one plain argument."""
        made = self._unit.generated.get(line.file)
        if made is None or not made.line_for_line:
            return None
        there = Line(made.file, made.line + line.number - 1)
        argument = _ARGUMENT.match(_text_of(self._unit.files.get(made.file, ""), there))
        reading = next((each for each in self._reader.merged if each and each.file == made.file), None)
        name = _text_of(snapshot.text(line.file), line).partition("=")[0].strip()
        if not (argument and reading and argument[1] == name):
            return None
        expression = parse_attribute(f"value = {argument[2]}".encode(errors="replace"), there)
        return _as_planned(self._reader.value(reading, expression), written)

    def written(self, name: str, keys: ValuePath) -> Iterator[WrittenEntry]:
        """The lines that a part of an input passes through, from its origin on."""
        if name not in (self._unit.overridden or ()):
            asked = flows.narrow(self._reader.inputs, (name, *keys))
            yield from filter(None, map(self.entry, dict.fromkeys(_lines(asked))))

    def entry(self, line: Line) -> WrittenEntry | None:
        """The one that the line lies in. None in a block that sets no value, such as `generate`."""
        if line.file not in self._entries:
            self._entries[line.file] = self._outline(line.file)
        entries = self._entries[line.file]
        return entries.get(max((number for number in entries if number <= line.number), default=0))

    def _outline(self, file: str) -> dict[int, WrittenEntry | None]:
        """Of several on one line, it keeps the outermost."""
        if (body := self._reader.body(file)) is None:
            return {}
        blocks = [body, *(block for block in body.blocks if block.type in ("locals", "unit"))]
        found: dict[int, WrittenEntry | None] = {
            each.line.number: None for each in body.blocks if each not in blocks
        }
        for block in blocks:
            for name, attribute in block.attributes.items():
                for number, names in _keys(attribute.expression, (name,)):
                    found.setdefault(number, WrittenEntry(attribute, names, "".join(block.labels)))
        return found


class UnderTerragrunt(Resolver):
    def __init__(
        self, inputs: UnitInputs, source: Source, plan: Plan, budget: QuickBudget | ValueBudget
    ) -> None:
        super().__init__(source, plan, budget)
        self._inputs = inputs

    def root_value(self, name: str, planned: Value) -> Flow:
        return self._inputs.flow(name, planned)

    def _evaluate(self, expression: ast.Expression, scope: Scope) -> Flow:
        match expression:
            case ast.Located(ast.Literal(str(text)), line):
                if flow := self._inputs.interpolated(self.source.snapshot, line, text):
                    return flow.through((line,))
        flow = super()._evaluate(expression, scope)
        if isinstance(expression, ast.Located):
            return flows.also_from(flow, self._inputs.outside_origins(expression.line))
        return flow


def _as_planned(asked: Flow, planned: Value) -> Flow | None:
    """The planned value with the input's origins and lines. None if the input cannot have given it."""
    if asked.absent:
        return None
    if asked.scalar and primitive(asked.value, "string") != primitive(planned, "string"):
        return None
    if asked.parts is not None and isinstance(planned, dict | list):
        return _parts_as_planned(asked, planned)
    # What is not understood here is no gap in the source, since the plan has the result.
    origins = tuple(origin for origin in asked.inner if origin.kind is not Kind.UNREAD)
    # This plan's value must decide no branch for the next.
    return Flow(UNDECIDED if flows.is_volatile(asked) else planned, inner=origins, trail=asked.trail)


def _parts_as_planned(asked: Flow, planned: dict[str, Value] | list[Value]) -> Flow | None:
    if flows.size(asked) not in (None, len(planned)):
        return None
    if flows.size(asked) is None and isinstance(planned, list):  # Its members may be anywhere in it.
        return _as_planned(flows.maybe([asked]).through(asked.trail), planned)
    values = planned.items() if isinstance(planned, dict) else enumerate(planned)
    parts = {
        str(key): flow for key, value in values if (flow := _as_planned(flows.select(asked, key), value))
    }
    if len(parts) < len(planned):
        return None
    return collection(parts if isinstance(planned, dict) else list(parts.values())).through(asked.trail)


def _text_of(file: str, line: Line) -> str:
    return "".join(file.split("\n")[line.number - 1 : line.number])


def _is_spelled_out(flow: Flow, planned: Value) -> bool:
    if not isinstance(planned, dict | list):
        return flow.scalar
    values = planned.items() if isinstance(planned, dict) else enumerate(planned)
    return flows.size(flow) is not None and all(
        _is_spelled_out(flows.select(flow, key), each) for key, each in values
    )


def _lines(flow: Flow) -> Iterator[Line]:
    yield from flow.trail
    for part in flow.parts.values() if isinstance(flow.parts, dict) else flow.parts or ():
        yield from _lines(part)


def _keys(node: object, names: tuple[str, ...]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The line of each entry in an expression, with the keys that lead to it."""
    match node:
        case ast.Located(inner, line):
            yield line.number, names
            yield from _keys(inner, names)
        case ast.Object(entries):
            for key, value in entries:
                yield from _keys(value, (*names, str(key.value)) if isinstance(key, ast.Literal) else names)
        case tuple() | Struct():
            for part in node if isinstance(node, tuple) else astuple(node):
                yield from _keys(part, names)
