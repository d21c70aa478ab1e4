"""The places in the source that may feed a value, found by following references and evaluating nothing."""

from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

from tfwatch.plans import expressions as ast
from tfwatch.plans.addresses import ModulePath, module_key
from tfwatch.plans.blocks import Attribute, Block
from tfwatch.plans.expressions import Expression
from tfwatch.plans.source import Source
from tfwatch.plans.terragrunt.inputs import UnitInputs
from tfwatch.plans.values import Step, ValuePath

MAX_FEEDS = 100_000


class Assignment(NamedTuple):
    """An argument, a local, an output or a variable's value."""

    file: str
    span: tuple[int, int]
    name: str
    keys: ValuePath = ()  # Lead to the part of it that is used.


class BlockInstance(NamedTuple):
    """A block, as one instance of it sees its names."""

    module: ModulePath
    block: Block | None = None
    key: Step | None = None


class _Use(NamedTuple):
    instance: BlockInstance
    name: str
    attribute: Attribute
    keys: ValuePath


class Feeds:
    def __init__(self, source: Source, assigned: Mapping[str, Assignment]) -> None:
        """`assigned` has the root module's variables that a var file sets."""
        self._source, self._assigned = source, assigned
        self._inputs = UnitInputs(source.snapshot.unit) if source.snapshot.unit else None

    def of(self, instance: BlockInstance, path: ValuePath) -> Iterator[Assignment]:
        """Nearest first. An empty path stands for the whole block. Resources on the way are not entered."""
        queue: list[_Use | Assignment] = [*_written(instance, instance.block, path)]
        seen: set[tuple[Assignment, ModulePath]] = set()
        for use in queue:
            if isinstance(use, Assignment):
                yield use
                continue
            feed = Assignment(use.attribute.line.file, use.attribute.span, use.name, _up_to_a_list(use.keys))
            if (mark := (feed, use.instance.module)) not in seen and len(seen) < MAX_FEEDS:
                seen.add(mark)
                yield feed
                for reference in _references(use.attribute.expression, feed.keys):
                    queue += self._named(use.instance, reference)

    def _named(self, instance: BlockInstance, reference: ValuePath) -> Iterator[_Use | Assignment]:
        path = instance.module
        if (module := self._source.module(module_key(path))) is None:
            return
        match reference:
            case ("local", str(name), *keys) if name in module.locals:
                yield _Use(BlockInstance(path), name, module.locals[name], tuple(keys))
            case ("var", str(name), *keys):
                given = [*self._passed(path, name, tuple(keys))]
                declared = module.blocks.get(("variable", name))
                yield from given
                for argument in ("type",) if given else ("default", "type"):  # As in optional(string, "a").
                    if declared and argument in declared.attributes:
                        yield _Use(BlockInstance(path), name, declared.attributes[argument], tuple(keys))
            case ("each", part, *keys):
                member = (instance.key, *keys) if part == "value" and instance.key is not None else ()
                yield from _written(instance._replace(key=None), instance.block, ("for_each", *member))
            case ("module", str(name), *steps):
                yield from self._outputs((*path, (name, None)), tuple(steps))

    def _passed(self, path: ModulePath, name: str, keys: ValuePath) -> Iterator[_Use | Assignment]:
        if not path:
            if name in self._assigned:
                yield self._assigned[name]._replace(keys=_up_to_a_list(keys))
            elif self._inputs:
                for attribute, (argument, *inside), _ in self._inputs.written(name, _up_to_a_list(keys)):
                    yield Assignment(attribute.line.file, attribute.span, argument, tuple(inside))
        elif caller := self._source.module(module_key(path[:-1])):
            called, key = path[-1]
            call = caller.blocks.get(("module", called))
            yield from _written(BlockInstance(path[:-1], call, key), call, (name, *keys))

    def _outputs(self, path: ModulePath, steps: ValuePath) -> Iterator[_Use]:
        """The one that the steps name, or else all."""
        module = self._source.module(module_key(path))
        blocks = module.blocks if module else {}
        named = blocks.get(("output", str(steps[0]))) if steps else None
        for block in [named] if named else [each for each in blocks.values() if each.type == "output"]:
            yield from _written(BlockInstance(path), block, ("value", *steps[1:]) if named else ("value",))


def _written(instance: BlockInstance, block: Block | None, path: ValuePath) -> Iterator[_Use]:
    """The arguments at a path of the plan, in every nested block that it may mean."""
    if block is None:
        return
    for name, attribute in block.attributes.items():
        if path[:1] in ((), (name,)):
            yield _Use(instance, name, attribute, path[1:])
    inner = tuple(step for step in path[1:] if isinstance(step, str))
    for nested in block.blocks:
        if path[:1] in ((), (nested.makes,)):
            if nested.type == "dynamic":
                yield from _written(instance, nested.nested("content"), inner)
            yield from _written(instance, nested, ("for_each",) if nested.type == "dynamic" else inner)


def _up_to_a_list(path: ValuePath) -> ValuePath:
    """A plan sorts a set, so a position says nothing of the source."""
    return tuple(takewhile(lambda step: isinstance(step, str), path))


def _references(expression: Expression, keys: ValuePath) -> Iterator[ValuePath]:
    """What the part at these keys may read."""
    expression = ast.bare(expression)
    if keys and isinstance(expression, ast.Object):
        for key, value in expression.entries:
            if key == ast.Literal(keys[0]):
                return _references(value, keys[1:])
    base, steps = ast.unwind(expression)
    if isinstance(base, ast.Name) and len(ast.literal_steps(steps)) == len(steps):
        return iter([(*ast.static_path(expression), *keys)])
    return ast.references(expression)
