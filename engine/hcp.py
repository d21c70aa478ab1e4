"""Leave HCP Terraform as it is: `init` would create a missing workspace, and a remote plan would leave a run.

Given a `name`, the engine lists that without asking the server. Given a `prefix`, it asks. So the question
is put as a root module of its own, and the engine finds the host, credentials and certificates as ever.
"""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from tfwatch.engine.early_values import EarlyValues, NotEvaluatedError
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.plans import expressions as ast
from tfwatch.plans.blocks import Block, is_override, parse_file
from tfwatch.plans.hcl import parse_template
from tfwatch.plans.snapshot import is_module_file, plain, read_files

_T = TypeVar("_T")
Settings = dict[str, object]  # What is written in source is still an expression.
_CLOUD_VARIABLES = {"hostname": "TF_CLOUD_HOSTNAME", "organization": "TF_CLOUD_ORGANIZATION"}
_CONNECTION = ("hostname", "organization", "token")

HCP_BACKENDS = frozenset({"cloud", "remote"})
# Remote execution refuses any parallelism but the default, and does so before it uploads or queues anything.
# So the engine itself decides, as it reads the execution mode. Terragrunt's wrapper has the same flag.
LOCAL_ONLY = "-parallelism=9"


@dataclass(frozen=True)
class HcpWorkspace:
    name: str
    connection: Settings = field(repr=False)

    @property
    def prefix(self) -> str:
        return self.name[:-1] or self.name

    @property
    def listed_as(self) -> str:
        return self.name.removeprefix(self.prefix)

    def write_lookup(self, folder: Path) -> None:
        backend = self.connection | {"workspaces": {"prefix": self.prefix}}
        folder.mkdir()
        (folder / "main.tf.json").write_text(json.dumps({"terraform": {"backend": {"remote": backend}}}))


def hcp_workspace(
    directory: Path, backend_config: Iterable[str], env: Mapping[str, str], var_files: Sequence[Path] = ()
) -> HcpWorkspace | None:
    """The one workspace that a root module names. Those chosen by tags or a prefix are listed truthfully."""
    kind, settings = _configured(directory, backend_config)
    if kind not in HCP_BACKENDS:
        return None
    workspaces = _last(json_blocks(settings.get("workspaces")), {})
    selected = env.get("TF_WORKSPACE") if kind == "cloud" and "tags" not in workspaces else None
    early = EarlyValues(directory, var_files, env)
    name = _evaluated("name", workspaces.get("name"), early) or selected
    if not name:
        return None
    connection = {key: known for key in _CONNECTION if (known := _evaluated(key, settings.get(key), early))}
    return HcpWorkspace(str(name), _from_environment(kind, env) | connection)


def hcp_address(
    directory: Path, backend_config: Iterable[str], env: Mapping[str, str], var_files: Sequence[Path]
) -> dict[str, str] | None:
    """The hostname and organization that a root module gives. One that cannot be worked out is empty."""
    kind, settings = _configured(directory, backend_config)
    if kind not in HCP_BACKENDS:
        return None
    early, address = EarlyValues(directory, var_files, env), _from_environment(kind, env)
    for key in _CLOUD_VARIABLES:
        try:
            if value := _evaluated(key, settings.get(key), early):
                address[key] = str(value)
        except RunFailed:
            address[key] = ""
    return address


def _from_environment(kind: str, env: Mapping[str, str]) -> dict[str, str]:
    return {key: env[name] for key, name in _CLOUD_VARIABLES.items() if kind == "cloud" and env.get(name)}


def _configured(directory: Path, backend_config: Iterable[str]) -> tuple[str, Settings]:
    """The kind of backend, and its settings."""
    kind, settings = _last(_backends(directory), ("", {}))
    for entry in backend_config if kind == "remote" else ():
        key, equals, value = entry.partition("=")
        is_pair = equals and key.isidentifier()
        settings |= {key: value} if is_pair else _read_settings(directory / entry)
    return kind, settings


def _evaluated(key: str, setting: object, early: EarlyValues) -> object:
    try:
        return early.of(setting) if isinstance(setting, ast.Located) else setting
    except NotEvaluatedError:
        message = f"Cannot work out the HCP Terraform workspace's {key}, to see that it exists"
        advice = (
            "Give its variables values, and compute it from them simply; otherwise `init` might create one."
        )
        raise RunFailed(Failure(FailureKind.BACKEND, message, advice)) from None


def _backends(directory: Path) -> Iterator[tuple[str, Settings]]:
    """Each `backend` or `cloud` block, with those of override files last."""
    files = read_files({file.name: file for file in directory.iterdir() if is_module_file(file.name)})
    for name in sorted(files, key=lambda name: (is_override(name), name.split("."))):
        if "backend" not in files[name] and "cloud" not in files[name]:
            continue
        if name.endswith(".json"):
            for terraform in json_blocks(_as_source(_json(files[name]).get("terraform"), name)):
                yield from (("cloud", cloud) for cloud in json_blocks(terraform.get("cloud")))
                for backend in json_blocks(terraform.get("backend")):
                    yield from ((kind, body) for kind in backend for body in json_blocks(backend[kind]))
        else:
            for block in parse_file(name, files[name]).blocks:
                for inner in block.blocks if block.type == "terraform" else ():
                    if inner.type in ("backend", "cloud"):
                        yield "".join(inner.labels) or inner.type, _settings(inner)


def _read_settings(file: Path) -> Settings:
    text = plain(read_files({file.name: file}).get(file.name, ""))
    if file.suffix == ".json":
        return _json(text)
    return _last(map(_settings, parse_file("backend.tf", f"settings {{\n{text}\n}}\n").blocks), {})


def _settings(block: Block) -> Settings:
    arguments: Settings = {name: attribute.expression for name, attribute in block.attributes.items()}
    return arguments | {inner.type: _settings(inner) for inner in block.blocks}


def _as_source(value: object, file: str) -> object:
    """In JSON, each string is a template."""
    if isinstance(value, dict):
        return {key: _as_source(item, file) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_source(item, file) for item in value]
    line = ast.Line(file, 1)
    return ast.Located(parse_template(value, line, one_line=True), line) if isinstance(value, str) else value


def _json(text: str) -> Settings:
    with suppress(ValueError):  # The engine will say what is wrong with it.
        return _last(json_blocks(json.loads(plain(text))), {})
    return {}


def json_blocks(value: object) -> list[Settings]:
    """In JSON, a block is an object or a list of them."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _last(items: Iterable[_T], default: _T) -> _T:
    return [default, *items][-1]


def main(folder: str, *init_args: str) -> None:
    """For Terragrunt's wrapper: write the lookup, if one is needed, with the name and the entry to expect."""
    words = [word for arg in init_args for word in (arg.split("=", 1) if arg.startswith("-") else [arg])]
    backend_config = [value for flag, value in pairwise(words) if flag.lstrip("-") == "backend-config"]
    var_files = [Path(value) for flag, value in pairwise(words) if flag.lstrip("-") == "var-file"]
    given = (value.partition("=") for flag, value in pairwise(words) if flag.lstrip("-") == "var")
    env = {**os.environ, **{f"TF_VAR_{name}": value for name, _, value in given}}
    try:
        workspace = hcp_workspace(Path.cwd(), backend_config, env, var_files)
    except RunFailed as refusal:
        sys.exit(f"Error: {refusal.failure.message}")
    if workspace:
        workspace.write_lookup(Path(folder))
        print(workspace.name, workspace.listed_as)


if __name__ == "__main__":
    main(*sys.argv[1:])
