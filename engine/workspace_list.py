"""Ask a root module's backend which Terraform workspaces it has.

The question is put from a stand-in that has only the backend's part of the code, so no module or provider
is fetched, and nothing is written in the user's folder.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tfwatch.engine import commands, state
from tfwatch.engine.backend import RECORD, local_state
from tfwatch.engine.commands import Release
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.hcp import hcp_workspace, json_blocks
from tfwatch.engine.job import EngineJob
from tfwatch.engine.runner import Refused, Runner
from tfwatch.engine.shadow import shadow
from tfwatch.plans.blocks import encode, parse_file
from tfwatch.plans.snapshot import is_module_file, plain

DEFAULT = "default"
_OPEN_STATE = ("backend", "cloud", "encryption")  # In a `terraform` block.
_VALUES = ("variable", "locals")  # OpenTofu may compute those from these.
_BACKEND = re.compile(r'^\s*(backend\s+"?\w+"?|cloud)\s*\{|"(backend|cloud)"\s*:', re.MULTILINE)


def list_workspaces(job: EngineJob) -> list[str]:
    """Every backend lists `default`, used or not. Beside others, it counts only if it holds a resource."""
    backend_config = map(str, job.inputs.backend_files)
    if hcp_workspace(job.directory, backend_config, job.runner.env, job.inputs.var_files):
        return [DEFAULT]  # The block names its one workspace, which `init` might create.
    runner = replace(job.runner, cwd=_stand_in(job)).with_env(TF_DATA_DIR=str(job.data_dir))
    release = Release()
    if any(re.search(b"backend|cloud", file.read_bytes()) for file in _module_files(runner.cwd)):
        release = runner.release()
        _open_backend(job, runner, release)
    if local := local_state(job.data_dir / RECORD, job.directory, None):
        others, uses_default = _local_workspaces(job, local)
    else:
        others, uses_default = _remote_workspaces(job, runner, release)
    return [DEFAULT, *others] if uses_default or not others else others


def _open_backend(job: EngineJob, runner: Runner, release: Release) -> None:
    """Once it has recorded the backend, `init` may fail: as on the state's providers, which it is denied."""
    (no_providers := job.scratch / "no-providers").mkdir()
    args = commands.init(release, job.inputs.var_files, job.inputs.backend_files)
    try:
        runner.run([*args, f"-plugin-dir={no_providers}"], otherwise=FailureKind.BACKEND)
    except Refused as refused:
        if (job.data_dir / RECORD).exists():
            return
        if refused.says("Currently selected workspace"):
            message = "The engine lists a `cloud` block's tagged workspaces only once one is selected"
            advice = (
                "Watch them with an `hcp` entry, or name each under `workspaces`; and exclude this folder."
            )
            raise RunFailed(Failure(FailureKind.BACKEND, message, advice)) from None
        raise


def _local_workspaces(job: EngineJob, default: Path) -> tuple[list[str], bool]:
    named = local_state(job.data_dir / RECORD, job.directory, "NAME")
    folders = named.parents[1].iterdir() if named and named.parents[1].exists() else ()
    others = sorted(folder.name for folder in folders if folder.is_dir())
    # An apply leaves the file empty for a moment.
    return others, default.exists() and (not default.stat().st_size or _holds_resources(default.read_bytes()))


def _remote_workspaces(job: EngineJob, runner: Runner, release: Release) -> tuple[list[str], bool]:
    try:
        names = state.workspaces(runner, release, job.inputs.var_files)
    except Refused as refused:
        if refused.says("(workspaces|named states) (are )?not supported"):
            return [], True
        raise
    others = sorted(names - {DEFAULT})
    if DEFAULT not in names:
        return others, False
    try:
        pulled = runner.run(commands.pull_state(release, job.inputs.var_files), limit=state.STATE_LIMIT)
    except Refused as refused:
        # Some estates deny it, so that nobody uses it. But S3 lists it alone to a caller who is denied all.
        if others and refused.failure.kind is FailureKind.CREDENTIALS:
            return others, False
        raise
    return others, _holds_resources(pulled.stdout)


def _holds_resources(printed: bytes) -> bool:
    return state.summary_of(printed).resources != 0


def _stand_in(job: EngineJob) -> Path:
    stand_in = shadow(job.directory, job.scratch / "shadow")
    for file in _module_files(stand_in):
        text = file.read_bytes().decode(errors="replace")
        file.unlink()  # It is a link to the user's.
        file.write_text(_backend_part(file.name, text), encoding="utf-8")
    return stand_in


def _module_files(directory: Path) -> list[Path]:
    return [file for file in directory.iterdir() if is_module_file(file.name) and file.is_file()]


def _backend_part(name: str, text: str) -> str:
    part, is_intact = _of_json(text) if name.endswith(".json") else _of_native(name, text)
    # Taken for a root module with no backend, it would seem to have lost its workspaces.
    if not is_intact and _BACKEND.search(text) and not _BACKEND.search(part):
        advice = "Mend the configuration; `validate` in its folder shows the error."
        raise RunFailed(Failure(FailureKind.SYNTAX, f"{name}: Cannot read the backend block", advice))
    return part


def _of_native(name: str, text: str) -> tuple[str, bool]:
    source, parsed = encode(text), parse_file(name, text)

    def kept() -> Iterator[bytes]:
        for block in parsed.blocks:
            if block.type in _VALUES:
                yield source[slice(*block.span)]
            for inner in block.blocks if block.type == "terraform" else ():
                if inner.type in _OPEN_STATE:
                    yield b"terraform {\n%s\n}" % source[slice(*inner.span)]

    return b"\n".join([*kept(), b""]).decode(), parsed.intact


def _of_json(text: str) -> tuple[str, bool]:
    try:
        bodies = json_blocks(json.loads(plain(text)))
    except (ValueError, RecursionError):
        return "{}", False
    settings = [block for body in bodies for block in json_blocks(body.get("terraform"))]
    kept = {key: [block for body in bodies for block in json_blocks(body.get(key))] for key in _VALUES}
    kept["terraform"] = [{key: block[key] for key in _OPEN_STATE if key in block} for block in settings]
    return json.dumps({key: blocks for key, blocks in kept.items() if blocks}), True
