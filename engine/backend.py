"""The engine's record of a workspace's backend, which it keeps in the data directory."""

import json
from pathlib import Path

from msgspec import Struct

from tfwatch.plans.values import Value

RECORD = "terraform.tfstate"
_SPAN = "tfwatch:span"


class Backend(Struct, frozen=True):
    """The record holds passwords in clear. Between runs, each value is kept only as its place in the text
    of the workspace's inputs, which every run puts together anew.
    """

    record: str = ""

    @classmethod
    def save(cls, file: Path, inputs: str) -> "Backend":
        if not (text := _read(file)):
            return cls()
        record = json.loads(text)
        if backend := record.get("backend"):
            backend["config"] = _blank(backend["config"], inputs)
        return cls(json.dumps(record))

    def restore(self, file: Path, inputs: str) -> None:
        def fill(entry: dict[str, list[int]]) -> object:
            return inputs[slice(*entry[_SPAN])] if _SPAN in entry else entry

        if self.record:
            file.write_text(json.dumps(json.loads(self.record, object_hook=fill)))


def local_state(record: Path, directory: Path, terraform_workspace: str | None) -> Path | None:
    """Where the state is, or would be, if the backend is the local one."""
    backend = json.loads(_read(record) or "{}").get("backend")
    if backend and backend["type"] != "local":
        return None
    config: dict[str, str | None] = backend["config"] if backend else {}
    if terraform_workspace:
        folder = config.get("workspace_dir") or "terraform.tfstate.d"
        return directory / folder / terraform_workspace / "terraform.tfstate"
    return directory / (config.get("path") or "terraform.tfstate")


def locks_to_read(record: Path) -> bool:
    """Consul locks a named workspace whatever `-lock` says. Only its own `lock` setting stops that."""
    backend = json.loads(_read(record) or "{}").get("backend")
    return bool(backend) and backend["type"] == "consul" and backend["config"].get("lock") is not False


def _read(record: Path) -> bytes:
    return record.read_bytes() if record.exists() else b""


def _blank(value: Value, inputs: str) -> Value:
    if isinstance(value, dict):
        return {key: _blank(item, inputs) for key, item in value.items()}
    if isinstance(value, list):
        return [_blank(item, inputs) for item in value]
    if isinstance(value, str) and (start := inputs.find(value)) >= 0:
        return {_SPAN: [start, start + len(value)]}
    return value
