"""What a saved plan file holds and its JSON does not: the state's serial, the source and the planning mode.

The format is officially opaque, so each part is optional and a surprise is never an error.
"""

import re
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from tfwatch.config.errors import UserError
from tfwatch.plans.model import Partial
from tfwatch.plans.protobuf import Fields
from tfwatch.plans.snapshot import (
    LOCK_FILE,
    MAX_FILE_BYTES,
    Installed,
    Snapshot,
    filed_under,
    is_local,
    join,
    read_files,
    read_templates,
)
from tfwatch.plans.values import Value, decode

# Field numbers and enum values in the engines' planfile.proto.
_VARIABLES, _TARGETS, _EXCLUDES, _MODE, _CHECK_RESULTS = 2, 5, 6, 17, 19
_PARTIAL_MODES = {1: Partial.DESTROY, 2: Partial.REFRESH_ONLY}
_CHECK_STATUS, _CHECK_PASSED = 3, 1  # Higher ones are failures.
_UNREADABLE = (OSError, KeyError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class SavedPlan:
    serial: int | None
    snapshot: Snapshot | None
    # Those that were given a value; only old engines also record the ones left at their default.
    variables: dict[str, Value] | None = field(repr=False)
    partial: Partial | None  # From the flags themselves, which the JSON can only hint at.
    checks_pass: bool  # False also if that could not be read.


def is_saved_plan(path: Path) -> bool:
    """Whether a file is a zip, or the envelope in which OpenTofu encrypts one."""
    if not path.is_file():  # Looking into a pipe would eat its start.
        return False
    with path.open("rb") as file:
        start = file.read(4096)
    return start.startswith(b"PK\x03\x04") or bool(re.match(rb'\{"meta":.*"encrypted_data":', start))


def read_saved(path: Path, root: Path | None) -> SavedPlan | None:
    """None if the file is opaque. Templates are not saved with a plan, so they are read from `root`."""
    try:
        with zipfile.ZipFile(path) as archive:
            with archive.open("tfstate") as state:
                serial = re.search(rb'"serial":\s*(\d+)', state.read(512))
            message = _message(archive)
            return SavedPlan(
                serial=int(serial[1]) if serial else None,
                snapshot=_snapshot(archive, root),
                variables=_variables(message) if message else None,
                partial=_partial(message) if message else None,
                checks_pass=bool(message and _checks_pass(message)),
            )
    except _UNREADABLE:
        return None


def _snapshot(archive: zipfile.ZipFile, root: Path | None) -> Snapshot | None:
    try:
        installed = msgspec.json.decode(archive.read("tfconfig/modules.json"), type=list[Installed])
        modules = _directories(installed)
    except _UNREADABLE:
        return None
    files = {}
    for member in archive.infolist():
        key, _, name = member.filename.removeprefix("tfconfig/m-").partition("/")
        if member.file_size > MAX_FILE_BYTES:
            continue
        if member.filename == LOCK_FILE:
            files[LOCK_FILE] = archive.read(member).decode(errors="replace")
        elif name and key in modules and member.filename.startswith("tfconfig/m-"):
            files[join(modules[key], name)] = archive.read(member).decode(errors="replace")
    if root:
        places = {modules[entry.key]: root / entry.dir for entry in installed}
        files = read_files({LOCK_FILE: root / LOCK_FILE}) | files | read_templates(files, places, root)
    return Snapshot(files, modules)


def _directories(installed: list[Installed]) -> dict[str, str]:
    modules = {"": "."}
    for entry in sorted(installed, key=lambda entry: entry.key):
        if is_local(entry.source):
            modules[entry.key] = join(modules[entry.key.rpartition(".")[0]], entry.source)
        elif entry.key:
            modules[entry.key] = filed_under(entry)
    return modules


def _message(archive: zipfile.ZipFile) -> Fields | None:
    try:
        return Fields(memoryview(archive.read("tfplan")))
    except _UNREADABLE:
        return None


def _partial(plan: Fields) -> Partial | None:
    if mode := _PARTIAL_MODES.get(plan.numbers.get(_MODE, 0)):
        return mode
    return Partial.TARGETED if plan.parts[_TARGETS] or plan.parts[_EXCLUDES] else None


def _checks_pass(plan: Fields) -> bool:
    try:
        results = map(Fields, plan.parts[_CHECK_RESULTS])
        return all(result.numbers.get(_CHECK_STATUS, 0) <= _CHECK_PASSED for result in results)
    except ValueError:
        return False


def _variables(plan: Fields) -> dict[str, Value] | None:
    """Each variable is a name, and a message around a msgpack value."""
    try:
        variables = {}
        for entry in map(Fields, plan.parts[_VARIABLES]):
            (name,), (value,) = entry.parts[1], entry.parts[2]
            (packed,) = Fields(value).parts[1]
            variables[str(name, "utf-8")] = _typed(msgspec.msgpack.decode(packed), "dynamic")
    except (*_UNREADABLE, TypeError, UserError):
        return None
    return variables


def _typed(value: object, kind: Value) -> Value:
    """The value as plan JSON gives it. In msgpack, a number that fits no float is a string."""
    match value, kind:
        case [bytes(declared), inner], "dynamic":
            return _typed(inner, decode(msgspec.Raw(declared)))
        case str(digits), "number":
            return decode(msgspec.Raw(digits))
        case list(items), ["tuple", list(kinds)]:
            return [_typed(item, kind) for item, kind in zip(items, kinds, strict=True)]
        case list(items), [_, element]:
            return [_typed(item, element) for item in items]
        case dict(entries), ["object", dict(attributes), *_]:
            return {key: _typed(item, attributes[key]) for key, item in entries.items()}
        case dict(entries), [_, element]:
            return {key: _typed(item, element) for key, item in entries.items()}
    if value is None or isinstance(value, str | int | float):
        return value
    raise ValueError("unexpected value")
