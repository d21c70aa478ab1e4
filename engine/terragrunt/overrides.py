"""Which variables get their value from something other than `inputs`, which every other way beats."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from tfwatch.plans.blocks import Block, parse_body
from tfwatch.plans.snapshot import plain, read_files
from tfwatch.plans.terragrunt.reader import Reading, UnitReader
from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.containers import items
from tfwatch.plans.var_files import automatic

_VARIABLE = "TF_VAR_"
_NULLS = ".terragrunt-null-vars.auto.tfvars.json"  # The inputs that no environment variable can hold.


class _UndecidedError(Exception):
    pass


def overridden(
    reader: UnitReader, folder: Path, env: Mapping[str, str], var_files: Sequence[Path]
) -> list[str] | None:
    """`folder` is where the engine ran. None if that cannot be worked out."""
    try:
        return sorted(set(_names(reader, folder, env, var_files)))
    except (_UndecidedError, OSError, ValueError):
        return None


def _names(
    reader: UnitReader, folder: Path, env: Mapping[str, str], var_files: Sequence[Path]
) -> Iterator[str]:
    blocks = list(_engine_settings(reader))
    kinds = {block.type for _, block in blocks}
    if {"before_hook", "after_hook"} <= kinds:  # One may write a var file, and the other remove it.
        raise _UndecidedError
    yield from _in_environment(env)
    unasked = automatic(file.name for file in folder.iterdir() if file.name != _NULLS)
    for file in (*map(Path, unasked), *var_files):
        yield from _in_file(folder / file)
    for reading, block in blocks:
        if block.type == "extra_arguments":
            settings = {
                name: reader.value(reading, each.expression) for name, each in block.attributes.items()
            }
            yield from _in_extra_arguments(settings, folder)


def _engine_settings(reader: UnitReader) -> Iterator[tuple[Reading, Block]]:
    for reading in reader.merged:
        if reading is None:
            raise _UndecidedError
        yield from (
            (reading, inner) for block in reader.blocks(reading, "terraform") for inner in block.blocks
        )


def _in_extra_arguments(settings: Mapping[str, flows.Flow], folder: Path) -> Iterator[str]:
    """Whichever commands they are for."""
    for file in (*_strings(settings, "required_var_files"), *_strings(settings, "optional_var_files")):
        if (folder / file).exists():
            yield from _in_file(folder / file)
    arguments = iter(_strings(settings, "arguments"))
    for argument in arguments:
        flag, _, value = argument.partition("=")
        if flag in ("-var", "--var"):
            yield (value or next(arguments, "")).partition("=")[0].strip()
        elif flag in ("-var-file", "--var-file"):
            yield from _in_file(folder / (value or next(arguments, "")))
    if "env_vars" in settings:
        if (variables := flows.members(settings["env_vars"])) is None:
            raise _UndecidedError
        yield from _in_environment({str(name): flow.value for name, flow in variables.items()})


def _strings(settings: Mapping[str, flows.Flow], name: str) -> list[str]:
    listed = items(settings[name]) if name in settings else []
    if listed is None or not all(isinstance(each.value, str) for each in listed):
        raise _UndecidedError
    return [str(each.value) for each in listed]


def _in_environment(env: Mapping[str, object]) -> Iterator[str]:
    for name, value in env.items():
        may_set_variables = not isinstance(value, str) or "-var" in value
        if name.startswith("TF_CLI_ARGS") and may_set_variables:
            raise _UndecidedError
        if name.startswith(_VARIABLE):
            yield name.removeprefix(_VARIABLE)


def _in_file(file: Path) -> Iterator[str]:
    if (text := read_files({file.name: file}).get(file.name)) is None:
        raise _UndecidedError
    if file.suffix == ".json":
        yield from msgspec.json.decode(plain(text), type=dict[str, msgspec.Raw])
    elif body := parse_body(file.name, text):
        yield from body.attributes
    else:
        raise _UndecidedError
