"""What OpenTofu works out before `init`: expressions of variables and locals, as in a `cloud` block."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tfwatch.engine.inputs import text_of
from tfwatch.plans import expressions as ast
from tfwatch.plans.blocks import Attribute
from tfwatch.plans.revisions.declarations import Parser
from tfwatch.plans.snapshot import is_module_file, read_files
from tfwatch.plans.source import Module
from tfwatch.plans.tracing import folding
from tfwatch.plans.tracing.flows import Undecided
from tfwatch.plans.values import Value
from tfwatch.plans.var_files import automatic


class NotEvaluatedError(Exception):
    """Only the engine can say."""


@dataclass(repr=False)
class EarlyValues:
    directory: Path
    var_files: Sequence[Path]
    env: Mapping[str, str]

    def of(self, expression: ast.Expression) -> Value:
        try:
            return self._value(expression)
        except (LookupError, RecursionError):
            raise NotEvaluatedError from None

    def _value(self, expression: ast.Expression) -> Value:
        match ast.bare(expression):
            case ast.Literal(value):
                return value
            case ast.Template((part,), exact=True):
                return self._value(part)
            case ast.Template(parts, exact=True):
                return "".join(str(_result("tostring", [self._value(part)])) for part in parts)
            case ast.Object(entries):
                return {str(self._value(key)): self._value(item) for key, item in entries}
            case ast.Traversal(ast.Name("local"), ast.Literal(str(name))):
                return self._value(self._module.locals[name].expression)
            case ast.Traversal(ast.Name("var"), ast.Literal(str(name))):
                return self._variable(name)
            case ast.Traversal(base, key) if isinstance(whole := self._value(base), dict):
                return whole[str(self._value(key))]
            case ast.Conditional(condition, then, otherwise) if isinstance(
                holds := self._value(condition), bool
            ):
                return self._value(then if holds else otherwise)
            case ast.Call("==" | "!=" as operator, (left, right)):
                return (self._value(left) == self._value(right)) is (operator == "==")
            case ast.Call(name, arguments, expands=False):
                return _result(name, [self._value(argument) for argument in arguments])
        raise NotEvaluatedError

    def _variable(self, name: str) -> Value:
        if name in self._assigned:
            return self._value(self._assigned[name].expression)
        if (text := self.env.get(f"TF_VAR_{name}")) is not None:
            return text
        return self._value(self._module.blocks["variable", name].attributes["default"].expression)

    @cached_property
    def _module(self) -> Module:
        files = {file.name: file for file in self.directory.iterdir() if is_module_file(file.name)}
        return Parser(tofu_files=True).directory(read_files(files)).module

    @cached_property
    def _assigned(self) -> dict[str, Attribute]:
        """A later file wins."""
        files = [*map(Path, automatic(file.name for file in self.directory.iterdir())), *self.var_files]
        parser = Parser(tofu_files=True)
        written = (parser.variables(file.name, text_of(self.directory / file)) for file in files)
        return {name: value for each in written if each for name, value in each.block.attributes.items()}


def _result(function: str, arguments: list[Value | Undecided]) -> Value:
    if isinstance(result := folding.result(function, arguments), Undecided):
        raise NotEvaluatedError
    return result
