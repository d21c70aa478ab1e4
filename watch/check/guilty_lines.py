"""The line of the user's repository on which to show a finding."""

import posixpath
from collections.abc import Iterator, Mapping
from functools import cached_property

from tfwatch.diagnosis.model import Diagnosis
from tfwatch.plans.addresses import module_path
from tfwatch.plans.blocks import Attribute, is_override, parse_file
from tfwatch.plans.expressions import Line
from tfwatch.plans.snapshot import Snapshot, in_download, is_module_file
from tfwatch.plans.terragrunt.reader import UnitReader
from tfwatch.plans.terragrunt.unit import UNIT_FILE

PINS = ("version", "source")


class GuiltyLines:
    """A downloaded module is no part of a pull request, but the call that chooses its version is."""

    def __init__(self, source: Snapshot, base: Snapshot | None) -> None:
        self._source, self._base = source, base
        self._pins: dict[tuple[bool, str], dict[str, Attribute]] = {}

    def of(self, address: str, diagnosis: Diagnosis) -> Line | None:
        """Its file is named as in a trail."""
        trail = [Line(line.file, line.line) for line in diagnosis.trail]
        own = [line for line in trail if self._source.real_line(*line)]
        keys = [download.key for line in trail if (download := in_download(line.file))]
        keys.append(".".join(name for name, _ in module_path(address)))
        calls = list(dict.fromkeys(filter(None, map(self._downloading_call, keys))))
        starts_here = bool(own) and own[0] == trail[0]
        changed = [line for call in calls for line in self._changed(call, counts_if_added=not starts_here)]
        pinned = [pin.line for call in calls for pin in self._pins_of(call, self._source).values()]
        candidates = (line for line in (*changed, *own, *pinned) if self._source.real_line(*line))
        return next(candidates, None) or self._unit_source

    def _downloading_call(self, key: str) -> str | None:
        """The outermost, which is the one in the user's code."""
        names = key.split(".")
        calls = (".".join(names[: depth + 1]) for depth in range(len(names)))
        return next((call for call in calls if in_download(self._source.modules.get(call, ""))), None)

    def _changed(self, call: str, *, counts_if_added: bool) -> Iterator[Line]:
        before = self._pins_of(call, self._base) if self._base else {}
        if self._base and (before or counts_if_added):
            for name, pin in self._pins_of(call, self._source).items():
                if name not in before or before[name].literal != pin.literal:
                    yield pin.line

    def _pins_of(self, call: str, snapshot: Snapshot) -> dict[str, Attribute]:
        key = (snapshot is self._base, call)
        if key not in self._pins:
            caller, _, name = call.rpartition(".")
            files = {
                path: text
                for path, text in snapshot.files.items()
                if (posixpath.dirname(path) or ".") == snapshot.modules.get(caller)
                and is_module_file(posixpath.basename(path))
            }
            self._pins[key] = _pins_in(files, "module", name)
        return self._pins[key]

    @cached_property
    def _unit_source(self) -> Line | None:
        if (unit := self._source.unit) is None:
            return None
        trail = UnitReader(unit).module_source.trail
        return trail[-1] if trail else Line(UNIT_FILE, 1)


def _pins_in(files: Mapping[str, str], kind: str, *labels: str) -> dict[str, Attribute]:
    attributes: dict[str, Attribute] = {}
    for path in sorted(files, key=is_override):
        for block in parse_file(path, files[path]).blocks:
            if (block.type, block.labels) == (kind, labels):
                attributes |= block.attributes
    return {name: attributes[name] for name in PINS if name in attributes}
