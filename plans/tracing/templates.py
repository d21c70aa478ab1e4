"""`templatefile` and `templatestring`."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from tfwatch.plans import expressions as ast
from tfwatch.plans.expressions import Expression
from tfwatch.plans.hcl import parse_template
from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.flows import UNREAD, Flow, blend, collection, maybe, members

if TYPE_CHECKING:
    from tfwatch.plans.tracing.evaluation import Evaluator, Scope

_IN_TEMPLATE = "(template)"  # A name that no source can have.
_parse_string = lru_cache(maxsize=64)(partial(parse_template, one_line=True))


def render(evaluator: "Evaluator", call: ast.Call, scope: "Scope") -> Flow:
    evaluator.may_fail = True
    find = _in_file if call.name == "templatefile" else _in_string
    template, first_argument = find(evaluator, call, scope)
    variables = evaluator.evaluate(call.arguments[1], scope)
    names = members(variables) if evaluator.affords(variables) else None
    if names is None or isinstance(template, ast.Unparsed) or _IN_TEMPLATE in scope.names:
        return maybe([variables, first_argument, UNREAD])
    # A template sees only its own variables. The extra name stops one that includes itself.
    inside = {str(name): flow for name, flow in names.items()} | {_IN_TEMPLATE: UNREAD}
    rendered = blend([evaluator.evaluate(template, replace(scope, names=inside))])
    return flows.chosen(rendered, [first_argument])


def _in_file(evaluator: "Evaluator", call: ast.Call, scope: "Scope") -> tuple[Expression, Flow]:
    """Files are kept by their path from the root, wherever the plan was made."""
    module, root = (evaluator.reference("path", [Flow(name)], scope)[0] for name in ("module", "root"))
    places = collection({"module": module, "root": root, "cwd": root})
    path = evaluator.evaluate(call.arguments[0], scope.binding({"path": places}))
    template = evaluator.template_file(path.value) if isinstance(path.value, str) else ast.Unparsed()
    return template, path


def _in_string(evaluator: "Evaluator", call: ast.Call, scope: "Scope") -> tuple[Expression, Flow]:
    string = evaluator.evaluate(call.arguments[0], scope)
    text = string.value if isinstance(string.value, str) else string.heredoc
    template = ast.Unparsed() if text is None else _parse_string(text, call.line)
    return template, string
