"""A line of the source, as people are shown it."""

from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.model import SourceLine, SourceLocation
from tfwatch.plans.snapshot import DOWNLOADS, Snapshot, join, package
from tfwatch.plans.tracing.flows import Origin


def source_line(context: PlanContext, file: str, line: int, code: str, note: str = "") -> SourceLine:
    at = _location(context, file, line)
    return SourceLine(file=at.file, line=at.line, path=at.path, url=at.url, code=code, note=note)


def call_site(context: PlanContext, origin: Origin) -> str:
    at = _location(context, *origin.trail[0])
    return f"{origin.name}() at {at.path}:{at.line}"


def _location(context: PlanContext, file: str, line: int) -> SourceLocation:
    """A downloaded module is not in the repository, so it is named where `init` would put it."""
    snapshot, checkout = context.capture.snapshot or Snapshot({}, {}), context.capture.checkout
    real = snapshot.real_line(file, line)
    if real is None and snapshot.unit and not file.startswith(DOWNLOADS):
        # Terragrunt's own download has no such place.
        return SourceLocation(file=file, line=line, path=join(package(snapshot.unit.source or ""), file))
    shown, line = real or (file, line)
    return SourceLocation(
        file=shown if snapshot.unit and file in snapshot.unit.generated else file,
        line=line,
        path=join(checkout.path, shown) if checkout else shown,
        url=checkout.line_url(shown, line) if checkout else None,
    )
