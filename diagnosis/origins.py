"""Which module and block an edit would go to, to end a finding. Findings that share them are a group."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.model import Diagnosis, GroupKey, SourceLine
from tfwatch.plans.addresses import module_path
from tfwatch.plans.model import Change
from tfwatch.plans.snapshot import Snapshot, in_download, join

# One package has many spellings: with or without a protocol, a user, ".git", a ref or the public registry.
_SPELLING = re.compile(
    r"^\w+::|\w+://|[^/:@]+@|\.git(?=$|[/?])|\?.*|^registry\.(terraform\.io|opentofu\.org)/"
)


class OriginModule(NamedTuple):
    """The module in which a value's trail starts."""

    directory: str  # From the root module, or else from the top of the download.
    block: str  # The resource's address from there, with no instance keys.
    source: str | None = None  # Of a downloaded module.
    version: str | None = None


def origin_module(context: PlanContext, change: Change, trail: Sequence[SourceLine]) -> OriginModule:
    """With no `trail`, it is the nearest module around the resource that the plan or the source knows."""
    snapshot, file = context.capture.snapshot or Snapshot({}, {}), trail[0].file if trail else None
    calls = [name for name, _ in module_path(change.module_address)]
    keys = [".".join(calls[:depth]) for depth in range(len(calls) + 1)]
    known = {key: snapshot.modules[key] for key in keys if key in snapshot.modules}
    if file is None and not known:
        return _by_plan(context, change, calls)

    holding = [key for key, directory in known.items() if file is None or file.startswith(f"{directory}/")]
    key = holding[-1] if holding else ""
    directory = known[key] if file is None else posixpath.dirname(file)
    block = _block(change, calls[keys.index(key) :])
    if (download := in_download(directory)) and (found := _source(context, download.key.split("."))):
        source, constraint = found
        return OriginModule(download.path, block, source, snapshot.versions.get(download.key, constraint))
    return OriginModule(directory, block)


def group_key(context: PlanContext, module: OriginModule, diagnosis: Diagnosis) -> GroupKey:
    snapshot = context.capture.snapshot
    place: str | None
    if module.source:
        package = _SPELLING.sub("", module.source).replace(":", "/").lower()
        # A download holds the whole repository, so a directory in it includes the part after "//".
        place = join(package.partition("//")[0], module.directory)
    else:
        place = join(snapshot.root, quote(module.directory)) if snapshot and snapshot.root else None
    # A create and a delete of one block blame no attribute, and no one edit ends both.
    by_action = diagnosis.action == "delete" or not diagnosis.attributes
    what = (f"<{diagnosis.action}>",) if by_action else diagnosis.attributes
    return GroupKey(place, module.block, what, diagnosis.cause or " ".join(diagnosis.hazards))


def _by_plan(context: PlanContext, change: Change, calls: list[str]) -> OriginModule:
    if not (found := _source(context, calls)):
        return OriginModule("", _block(change, calls))
    depth = next(depth for depth in range(len(calls) + 1) if _source(context, calls[:depth]) == found)
    source, constraint = found
    directory = _SPELLING.sub("", source).partition("//")[2]
    return OriginModule(directory, _block(change, calls[depth:]), source, constraint)


def _source(context: PlanContext, calls: list[str]) -> tuple[str, str | None] | None:
    return context.plan.configuration.module_source(".".join(f"module.{name}" for name in calls))


def _block(change: Change, calls: list[str]) -> str:
    return ".".join([*(f"module.{name}" for name in calls), change.type, change.name])
