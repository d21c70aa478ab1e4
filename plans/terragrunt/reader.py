"""Evaluate a unit's configuration with the tracer: its locals, its includes and the files that it reads."""

import posixpath
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from tfwatch.plans import expressions as ast
from tfwatch.plans.blocks import Attribute, Block, parse_body
from tfwatch.plans.model import Plan
from tfwatch.plans.snapshot import join
from tfwatch.plans.source import Source
from tfwatch.plans.terragrunt.folders import Folders
from tfwatch.plans.terragrunt.merging import deep_merge
from tfwatch.plans.terragrunt.unit import UNIT_FILE, VALUES_FILE, InStack
from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.budget import QuickBudget, ValueBudget
from tfwatch.plans.tracing.evaluation import Scope
from tfwatch.plans.tracing.flows import ABSENT, UNREAD, Flow, Kind, Origin, collection, maybe
from tfwatch.plans.tracing.references import Resolver

_DEEP_MERGE = "(deep merge)"  # A name that no function can have.
_MERGES: dict[object, str] = {"shallow": "merge", "deep": _DEEP_MERGE}
_FROM_OUTSIDE = ("get_", "run_cmd", "sops_", "read_tfvars_file", "find_in_", "path_relative_")
_OWN_FUNCTIONS = ("abspath", "basename", "dirname", "mark_as_read", "read_terragrunt_config", _DEEP_MERGE)
_parse = lru_cache(maxsize=32)(parse_body)  # Units share most of their files, and so do revisions.


class UnitFiles(Protocol):
    """Paths start at the unit's folder."""

    @property
    def directory(self) -> str: ...

    @property
    def top(self) -> str | None: ...

    @property
    def stack(self) -> InStack | None: ...

    def text(self, file: str) -> str | None: ...

    def exists(self, path: str) -> bool: ...


class Reading(NamedTuple):
    """One file, as it is evaluated. It stands in a scope where a module's call would."""

    file: str
    included_by: str | None = None

    @property
    def scope(self) -> Scope:
        return Scope((self,))


class Include(NamedTuple):
    reading: Reading | None  # None if its path cannot be worked out.
    strategy: object


UNIT = Reading(UNIT_FILE)


class UnitReader(Resolver):
    unknown_until_apply = ()  # Terragrunt calls `timestamp()` itself, and hands on the result.

    def __init__(self, files: UnitFiles, budget: QuickBudget | ValueBudget | None = None) -> None:
        super().__init__(Source(None), Plan(), budget)
        self.files = files
        self.unparsed: list[str] = []  # Files met so far that have a syntax error.
        self._bodies: dict[str, Block | None] = {}

    @cached_property
    def inputs(self) -> Flow:
        """With those of its includes."""
        return self.settle(partial(self._inputs, UNIT))

    @cached_property
    def merged(self) -> list[Reading | None]:
        """The files whose blocks count, so that a later one wins. None stands for one that cannot be read."""
        self.settle(partial(self._inputs, UNIT))  # This reads every file, and works out each include's path.
        included = (each.reading for each in self._includes(UNIT).values() if each.strategy != "no_merge")
        return [each if each and self.body(each.file) else None for each in (*included, UNIT)]

    @cached_property
    def module_source(self) -> Flow:
        """`absent` if the unit holds its module itself."""
        for reading in reversed(self.merged):
            if reading is None:
                return UNREAD
            for block in self.blocks(reading, "terraform"):
                if "source" in block.attributes:
                    return self.value(reading, block.attributes["source"].expression)
        return ABSENT

    @cached_property
    def module(self) -> str | None:
        """The root module's folder, unless it is downloaded."""
        source = "." if self.module_source.absent else self.module_source.value
        is_a_path = isinstance(source, str) and source.startswith((".", "/"))
        return self._relative(join(self.files.directory, str(source))) if is_a_path else None

    @cached_property
    def stack_block(self) -> Block | None:
        if (stack := self.files.stack) is None:
            return None
        return next(
            (each for each in self.blocks(Reading(stack.file), "unit") if each.labels == (stack.name,)), None
        )

    def value(self, reading: Reading, expression: ast.Expression) -> Flow:
        return self.settle(partial(self.evaluate, expression, reading.scope))

    def body(self, file: str) -> Block | None:
        if file not in self._bodies:
            text = self.files.text(file)
            self._bodies[file] = None if text is None else _parse(file, text)
            if text is not None and self._bodies[file] is None:
                self.unparsed.append(file)
        return self._bodies[file]

    def blocks(self, reading: Reading, kind: str) -> Iterator[Block]:
        body = self.body(reading.file)
        return (block for block in (body.blocks if body else ()) if block.type == kind)

    def _outside(self, name: str, arguments: list[Flow], trail: flows.Trail = ()) -> Flow:
        """What the files do not hold."""
        origin = Origin(Kind.INPUT, name, changing=False, trail=trail)
        return flows.blend([Flow(inner=(origin,)), maybe(arguments)])

    def _unread_file(self) -> Flow:
        """It may fetch or decrypt anything."""
        return maybe([UNREAD, self._outside("an input", [])])

    def _evaluate(self, expression: ast.Expression, scope: Scope) -> Flow:
        flow = super()._evaluate(expression, scope)
        is_generated = self.files.stack is not None and _reading(scope).file == VALUES_FILE
        if is_generated and isinstance(flow.value, str):  # An outer stack may have fetched or decrypted it.
            return flows.also_from(flow, maybe([self._outside("values", [])]).inner)
        return flow

    def reference(self, name: str, keys: list[Flow], scope: Scope) -> tuple[Flow, int]:
        reading, first = _reading(scope), keys[0].value if keys else None
        match name, first:
            case "local", str(local):
                return self._named_local(reading, local), 1
            case "include", _:
                includes = self._includes(reading)
                label = "" if "" in includes else str(first)
                included = includes[label].reading if label in includes else None
                return self._whole(included) if included else self._unread_file(), int(bool(label))
            case "values", _ if reading == UNIT:
                return self._once(name, self._values), 0
        return self._outside(name, []), 0

    def _locals(self, reading: Reading) -> dict[str, Attribute]:
        return {
            name: each for block in self.blocks(reading, "locals") for name, each in block.attributes.items()
        }

    def _named_local(self, reading: Reading, name: str) -> Flow:
        def work() -> Flow:
            attribute = self._locals(reading).get(name)
            return self.evaluate(attribute.expression, reading.scope) if attribute else UNREAD

        return self._once((reading, "local", name), work)

    def _values(self) -> Flow:
        stack, block = self.files.stack, self.stack_block
        if stack and block and "values" in block.attributes and not stack.is_nested:
            return self.evaluate(ast.bare(block.attributes["values"].expression), Reading(stack.file).scope)
        if (body := self.body(VALUES_FILE)) is None:
            return self._outside("values", [])
        scope = Reading(VALUES_FILE).scope
        return collection(
            {name: self.evaluate(each.expression, scope) for name, each in body.attributes.items()}
        )

    def _includes(self, reading: Reading) -> dict[str, Include]:
        """An included file can include no other."""
        blocks = () if reading.included_by else self.blocks(reading, "include")
        return {"".join(block.labels): self._include(reading, block) for block in blocks}

    def _include(self, reading: Reading, block: Block) -> Include:
        def setting(name: str, default: Flow) -> object:
            if name not in block.attributes:
                return default.value
            work = partial(self.evaluate, block.attributes[name].expression, reading.scope)
            return self._once((reading, block.span, name), work).value

        path = setting("path", UNREAD)
        file = self._located(reading, path) if isinstance(path, str) else None
        return Include(
            Reading(file, reading.file) if file else None, setting("merge_strategy", Flow("shallow"))
        )

    def _inputs(self, reading: Reading) -> Flow:
        return self._once((reading, "inputs"), partial(self._merged_inputs, reading))

    def _merged_inputs(self, reading: Reading) -> Flow:
        """From the last include to the first, each is laid under what has been merged so far."""
        if (body := self.body(reading.file)) is None:
            return self._unread_file()
        own = body.attributes.get("inputs")
        # The line of `inputs = {` says nothing that the line of each input does not.
        merged = self.evaluate(ast.bare(own.expression), reading.scope) if own else collection({})
        for included, strategy in reversed(self._includes(reading).values()):
            if strategy != "no_merge":
                under = self._inputs(included) if included else self._unread_file()
                function = _MERGES.get(strategy, "(unknown merge)")
                call = ast.Call(function, (ast.Name("under"), ast.Name("over")), body.line)
                merged = self.evaluate(call, reading.scope.binding({"under": under, "over": merged}))
        return merged

    def _whole(self, reading: Reading) -> Flow:
        """What `expose` and `read_terragrunt_config` give."""

        def work() -> Flow:
            if self.body(reading.file) is None:
                return self._unread_file()
            named = {name: self._named_local(reading, name) for name in self._locals(reading)}
            followed = collection({"locals": collection(named), "inputs": self._inputs(reading)})
            return replace(followed, rest=self._outside("dependency", []))

        return self._once((reading, "whole"), work)

    def _call(self, call: ast.Call, scope: Scope) -> Flow:
        if not (call.name.startswith(_FROM_OUTSIDE) or call.name in _OWN_FUNCTIONS):
            return super()._call(call, scope)
        reading, arguments = _reading(scope), [self.evaluate(each, scope) for each in call.arguments]
        if not call.expands and (flow := self._own_function(reading, call.name, arguments)):
            return flow
        if not call.name.startswith(_FROM_OUTSIDE):
            return self._function(call, arguments)
        self.may_fail = True
        return self._outside(f"{call.name}()", arguments, (call.line,))

    def _own_function(self, reading: Reading, name: str, arguments: list[Flow]) -> Flow | None:
        match name, [each.value for each in arguments]:
            case "read_terragrunt_config", [str(path), *_]:
                file = self._located(reading, path)
                if self.files.exists(file):
                    return self._whole(Reading(file))
                return arguments[1] if arguments[1:] else ABSENT
            case "read_terragrunt_config", _:
                self.may_fail = True
                return self._unread_file()
            case "mark_as_read", [_]:
                return arguments[0]
            case _, [_, _] if name == _DEEP_MERGE:
                return deep_merge(arguments[0], arguments[1], self.affords)
            case _, values:
                return self._folders(reading).call(name, values)
        return None

    def _folders(self, reading: Reading) -> Folders:
        def parents() -> dict[str, str | None]:
            if reading.included_by:
                return {"": self._folder(reading.file)}
            includes = self._includes(reading).items()
            return {label: self._folder(each.file) if each else None for label, (each, _) in includes}

        def exists(path: str) -> bool:
            return self.files.exists(self._relative(path))

        current = self._folder(reading.included_by or reading.file)
        return Folders(self.files.directory, current, self.files.top, parents, exists)

    def _located(self, reading: Reading, path: str) -> str:
        return self._relative(join(self._folder(reading.included_by or reading.file), path))

    def _folder(self, file: str) -> str:
        return posixpath.dirname(join(self.files.directory, file))

    def _relative(self, path: str) -> str:
        return posixpath.relpath(path, self.files.directory)


def _reading(scope: Scope) -> Reading:
    (reading,) = scope.module
    assert isinstance(reading, Reading)
    return reading
