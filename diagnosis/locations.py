"""A line of the source, as people are shown it."""

from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.model import SourceLine
from tfwatch.plans.snapshot import join
from tfwatch.plans.tracing.flows import Origin


def source_line(context: PlanContext, file: str, line: int, code: str, note: str = "") -> SourceLine:
    checkout = context.capture.checkout
    url = checkout.line_url(file, line) if checkout else None
    return SourceLine(file=file, line=line, path=_path(context, file), url=url, code=code, note=note)


def call_site(context: PlanContext, origin: Origin) -> str:
    file, line = origin.trail[0]
    return f"{origin.name}() at {_path(context, file)}:{line}"


def _path(context: PlanContext, file: str) -> str:
    """A downloaded module is not in the repository, so it is named where `init` would put it."""
    checkout = context.capture.checkout
    return join(checkout.path, file) if checkout else file
