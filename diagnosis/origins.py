"""Which module and block an edit would go to, to end a finding. Findings that share them are a group."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.model import Cause, Diagnosis, GroupKey, SourceLine
from tfwatch.plans.addresses import module_path
from tfwatch.plans.expressions import Line
from tfwatch.plans.model import Change
from tfwatch.plans.snapshot import Snapshot, in_download, join, package

_LIES_IN_THE_VALUE = (Cause.VOLATILE_VALUE, Cause.EQUIVALENT_VALUE, Cause.CONFIG_CHANGE)


class OriginModule(NamedTuple):
    """The module in which a value's trail starts."""

    directory: str  # From the root module, or else from the top of the download.
    block: str  # The resource's address from there, with no instance keys.
    source: str | None = None  # Of a downloaded module.
    version: str | None = None
    place: str | None = None  # Where it has one that neither `directory` nor `source` gives.
    is_an_input: bool = False  # Then `directory` is a file of Terragrunt's, and `block` the entry in it.


def origin_module(context: PlanContext, change: Change, trail: Sequence[SourceLine]) -> OriginModule:
    """With no `trail`, it is the nearest module around the resource that the plan or the source knows."""
    snapshot, file = context.capture.snapshot or Snapshot({}, {}), trail[0].file if trail else None
    calls = [name for name, _ in module_path(change.module_address)]
    keys = [".".join(calls[:depth]) for depth in range(len(calls) + 1)]
    known = {key: snapshot.modules[key] for key in keys if key in snapshot.modules}
    if file is None and not known:
        return _by_plan(context, change, calls)
    if file and snapshot.unit and file in snapshot.unit.files and (inputs := context.tracer.inputs):
        entry = inputs.entry(Line(file, trail[0].line))
        real = snapshot.real_file(file) or file
        if entry is None:
            return OriginModule(real, _block(change, calls))
        return OriginModule(real, ".".join((entry.unit, *entry.names)), is_an_input=True)

    holding = [key for key, directory in known.items() if file is None or file.startswith(f"{directory}/")]
    key = holding[-1] if holding else ""
    directory = known[key] if file is None else posixpath.dirname(file)
    block = _block(change, calls[keys.index(key) :])
    if (download := in_download(directory)) and (found := _source(context, download.key.split("."))):
        source, constraint = found
        return OriginModule(download.path, block, source, snapshot.versions.get(download.key, constraint))
    if unit := snapshot.unit:
        if in_the_repository := snapshot.real_file(file or join(directory, "*")):
            return OriginModule(posixpath.dirname(in_the_repository), block)
        place = unit.download or (unit.source and package(unit.source).lower())
        return OriginModule(directory, block, unit.source, place=place and join(place, quote(directory)))
    return OriginModule(directory, block)


def lines_to_edit(context: PlanContext, diagnosis: Diagnosis) -> Sequence[SourceLine]:
    """The trail, less Terragrunt's lines where the fault is not in what they ask for."""
    unit = context.capture.snapshot.unit if context.capture.snapshot else None
    if unit is None or diagnosis.cause in _LIES_IN_THE_VALUE:
        return diagnosis.trail
    return [line for line in diagnosis.trail if line.file not in unit.files]


def group_key(context: PlanContext, module: OriginModule, diagnosis: Diagnosis) -> GroupKey:
    snapshot = context.capture.snapshot
    place: str | None
    if module.place:
        place = module.place
    elif module.source:
        # A download holds the whole repository, so a directory in it includes the part after "//".
        place = join(package(module.source).lower().partition("//")[0], module.directory)
    else:
        place = join(snapshot.root, quote(module.directory)) if snapshot and snapshot.root else None
    # A create and a delete of one block blame no attribute, and no one edit ends both.
    by_action = diagnosis.action == "delete" or not diagnosis.attributes
    what = (f"<{diagnosis.action}>",) if by_action else diagnosis.attributes
    what = () if module.is_an_input else what  # One edit ends all that it reaches, in any module.
    return GroupKey(place, module.block, what, diagnosis.cause or " ".join(diagnosis.hazards))


def _by_plan(context: PlanContext, change: Change, calls: list[str]) -> OriginModule:
    if not (found := _source(context, calls)):
        return OriginModule("", _block(change, calls))
    depth = next(depth for depth in range(len(calls) + 1) if _source(context, calls[:depth]) == found)
    source, constraint = found
    directory = package(source).partition("//")[2]
    return OriginModule(directory, _block(change, calls[depth:]), source, constraint)


def _source(context: PlanContext, calls: list[str]) -> tuple[str, str | None] | None:
    return context.plan.configuration.module_source(".".join(f"module.{name}" for name in calls))


def _block(change: Change, calls: list[str]) -> str:
    return ".".join([*(f"module.{name}" for name in calls), change.type, change.name])
