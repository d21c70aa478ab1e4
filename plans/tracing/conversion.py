"""What a declared type does to a value: it converts primitives, makes sets, fills in and drops attributes."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from tfwatch.plans import expressions as ast
from tfwatch.plans.expressions import Expression
from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.flows import UNDECIDED, Container, Flow, Undecided, collection, maybe, members
from tfwatch.plans.tracing.unification import as_list, as_set, unified_members
from tfwatch.plans.values import Value

_MAX_DEPTH = 30
_PRIMITIVES = ("string", "number", "bool")
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def primitive(value: Value | Undecided, wanted: str) -> Value | Undecided:
    match wanted, value:
        case (_, None) | ("string", str()) | ("bool", bool()):
            return value
        case "string", bool():
            return "true" if value else "false"
        case "string", int():
            return str(value)
        case "number", int() | float():
            return value
        case "number", str(text) if re.fullmatch("-?[0-9]{1,18}", text):
            return int(text)
        case "bool", str(text):
            return _BOOLEANS.get(text, UNDECIDED)
    return UNDECIDED


@dataclass(frozen=True)
class Converter:
    evaluate_default: Callable[[Expression], Flow]
    affords: Callable[[Flow], bool]

    def convert(self, flow: Flow, constraint: Expression, depth: int = 0) -> Flow:
        name, inner = _read_type(constraint)
        if name == "any" or flow.absent:
            return flow
        if depth > _MAX_DEPTH or not self.affords(flow):
            return replace(maybe([flow]), holds_set=True)
        if name == "optional":
            return self.convert(flow, inner, depth + 1)
        if name in _PRIMITIVES:
            return _to_primitive(flow, name)
        if flow.value is None or flows.is_opaque(flow):
            return replace(flow, holds_set=flow.holds_set or _has_set(constraint))
        match name, inner:
            case "object", ast.Object():
                converted = self._object(flow, inner, depth + 1)
            case "tuple", ast.Tuple(kinds) if flows.is_list(flow):
                pairs = zip((members(flow) or {}).values(), kinds, strict=False)
                converted = collection([self.convert(member, kind, depth + 1) for member, kind in pairs])
            case "list" | "set" | "map", _:
                converted = self._collection(flow, Container(name), inner, depth + 1)
            case _:
                converted = maybe([flow])
        return replace(converted, holds_set=True) if _has_set(constraint) else converted

    def _object(self, flow: Flow, attributes: ast.Object, depth: int) -> Flow:
        if (found := members(flow)) is None:
            return maybe([flow])
        declared = {str(key.value): kind for key, kind in attributes.entries if isinstance(key, ast.Literal)}
        filled = {name: self._or_default(found.get(name), kind) for name, kind in declared.items()}
        return collection({name: self.convert(filled[name], kind, depth) for name, kind in declared.items()})

    def _or_default(self, given: Flow | None, constraint: Expression) -> Flow:
        if given and given.value is not None:
            return given
        match ast.bare(constraint):
            case ast.Call("optional", (_, default)):
                return self.evaluate_default(default)
        return Flow(None)

    def _collection(self, flow: Flow, container: Container, kind: Expression, depth: int) -> Flow:
        whole = members(flow)
        if whole is None and _read_type(kind)[0] not in (*_PRIMITIVES, "any"):
            return maybe([flow])
        found = flows.certain_members(flow) if whole is None else whole
        converted = [self.convert(member, kind, depth) for member in found.values()]
        if ("any",) in ast.references(kind):
            converted = unified_members(converted)
        by_key = dict(zip(map(str, found), converted, strict=True))
        if whole is None:
            return flows.loosened(replace(flow, parts=by_key))
        if container is Container.SET:
            return as_set(converted)
        if converted == list(found.values()):
            return replace(flow, container=container)
        if container is Container.LIST:
            return as_list(converted)
        return replace(collection(by_key), container=container)


def _to_primitive(flow: Flow, wanted: str) -> Flow:
    value = primitive(flow.value, wanted)
    return flow if value is flow.value and not flow.loose else replace(flow, value=value, loose=False)


def _read_type(constraint: Expression) -> tuple[str, Expression]:
    """Its name and its argument. Old code quotes the name, and leaves out a list's or a map's argument."""
    match ast.bare(constraint):
        case ast.Call(name, (inner, *_)):
            return name, inner
        case ast.Name(name) | ast.Literal(str(name)):
            return name, ast.Name("any")
    return "", ast.Unparsed()


def _has_set(constraint: Expression) -> bool:
    waiting = [constraint]
    while waiting:
        match ast.bare(waiting.pop()):
            case ast.Call("set"):
                return True
            case ast.Call(_, inner) | ast.Tuple(inner):
                waiting += inner
            case ast.Object(entries):
                waiting += (kind for _, kind in entries)
    return False
