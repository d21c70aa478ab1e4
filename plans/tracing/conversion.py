"""What a variable's declared type does to its value: it makes sets, fills in defaults and drops extras."""

from tfwatch.plans import expressions as ast
from tfwatch.plans.expressions import Expression
from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.evaluation import Evaluator, Scope
from tfwatch.plans.tracing.flows import Flow, collection, members
from tfwatch.plans.tracing.functions import to_set


def convert(flow: Flow, constraint: Expression, evaluator: Evaluator, depth: int = 0) -> Flow:
    call = ast.bare(constraint)
    if not isinstance(call, ast.Call) or not call.arguments or flow.value is None:
        return flow
    if call.name == "optional":
        return convert(flow, call.arguments[0], evaluator, depth + 1) if depth < 30 else flows.maybe([flow])
    inner = call.arguments[0]
    if call.name in ("map", "list") and not isinstance(inner, ast.Call):
        return flow
    found = members(flow) if depth < 30 and evaluator.affords(flow) else None
    if found is None:
        return flow if flow.parts is None and flows.size(flow) is None else flows.maybe([flow])
    if call.name == "object" and isinstance(inner, ast.Object):
        declared = {str(key.value): kind for key, kind in inner.entries if isinstance(key, ast.Literal)}
        filled = {name: _or_default(found.get(name), kind, evaluator) for name, kind in declared.items()}
        return collection(
            {name: convert(filled[name], kind, evaluator, depth + 1) for name, kind in declared.items()}
        )
    converted = {str(key): convert(member, inner, evaluator, depth + 1) for key, member in found.items()}
    if call.name == "map":
        return collection(converted)
    listed = collection(list(converted.values()))
    return to_set(listed) if call.name == "set" else listed


def _or_default(given: Flow | None, constraint: Expression, evaluator: Evaluator) -> Flow:
    if given and given.value is not None:
        return given
    match ast.bare(constraint):
        case ast.Call("optional", (_, default)):
            return evaluator.evaluate(default, Scope(()))
    return Flow(None)
