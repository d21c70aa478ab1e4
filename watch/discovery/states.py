"""Tell from their options whether two environments of one root module would open the same state."""

from collections.abc import Hashable
from pathlib import Path

from tfwatch.config.workspaces import Workspace
from tfwatch.engine.inputs import backend_entries, text_of
from tfwatch.watch.discovery.folders import Folder


def state_key(folder: Folder, workspace: Workspace) -> Hashable:
    """Equal only if nothing that can choose a state differs."""
    if folder.unit or folder.code.computes_backend:
        return workspace.name  # Any value may.
    backend = tuple(
        _settings_in(folder.directory / each) if isinstance(each, Path) else tuple(each.items())
        for each in backend_entries(workspace)
    )
    env = frozenset(item for item in workspace.env.items() if not item[0].startswith("TF_VAR_"))
    return workspace.terraform_workspace, backend, env, workspace.env_file


def _settings_in(file: Path) -> Hashable:
    """A copy may have other comments and spacing. A file that gives nothing is known by its name."""
    lines = ("".join(line.split()) for line in text_of(file).removeprefix("\ufeff").splitlines())
    return frozenset(line for line in lines if line and not line.startswith(("#", "//"))) or file
