"""What a saved plan file holds and its JSON does not: the state's serial and the source.

The format is officially opaque, so each part is optional and a surprise is never an error.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from tfwatch.config.errors import UserError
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

_VARIABLES_FIELD = 2
_UNREADABLE = (OSError, KeyError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class SavedPlan:
    serial: int | None
    snapshot: Snapshot | None
    # Those that were given a value; only old engines also record the ones left at their default.
    variables: dict[str, Value] | None = field(repr=False)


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
            return SavedPlan(
                int(serial[1]) if serial else None, _snapshot(archive, root), _variables(archive)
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


def _variables(archive: zipfile.ZipFile) -> dict[str, Value] | None:
    """The plan is a protobuf message, in which each variable is a name and a msgpack value."""
    try:
        variables = {}
        for number, entry in _fields(memoryview(archive.read("tfplan"))):
            if number == _VARIABLES_FIELD:
                pair = dict(_fields(entry))
                packed = msgspec.msgpack.decode(dict(_fields(pair[2]))[1])
                variables[str(pair[1], "utf-8")] = _typed(packed, "dynamic")
    except (*_UNREADABLE, IndexError, TypeError, UserError):
        return None
    return variables


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The length-delimited fields of a protobuf message. Its other fields are all varints."""
    position = 0
    while position < len(message):
        tag, position = _varint(message, position)
        size, position = _varint(message, position)
        if tag & 7 == 2:
            yield tag >> 3, message[position : position + size]
            position += size
        elif tag & 7:
            raise ValueError("unexpected wire type")


def _varint(message: memoryview, start: int) -> tuple[int, int]:
    number = 0
    for offset in range(10):
        number |= (message[start + offset] & 0x7F) << (7 * offset)
        if message[start + offset] < 0x80:
            return number, start + offset + 1
    raise ValueError("endless varint")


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
