"""Required variables that nothing gives a value."""

import os
from pathlib import Path

from dotenv import dotenv_values

from tfwatch.config.workspaces import Workspace
from tfwatch.plans.var_files import is_automatic
from tfwatch.watch.discovery.folders import Folder


def unset_variables(folder: Folder, workspace: Workspace) -> list[str]:
    # Terragrunt computes its inputs, and HCP Terraform keeps values of its own.
    if folder.unit or folder.code.backends & {"cloud", "remote"}:
        return []
    unset = folder.code.variables - folder.code.with_default - workspace.vars.keys()
    for file in [Path(name) for name in folder.files if is_automatic(name)] + list(workspace.var_files):
        values = folder.read(file)
        if values.broken:
            return []  # The plan will say where.
        unset -= values.assigned
    if not unset:
        return []
    try:
        from_file = dotenv_values(workspace.env_file, encoding="utf-8-sig") if workspace.env_file else {}
    except (OSError, UnicodeError):
        return []
    env = {*os.environ, *workspace.env, *from_file}
    return sorted(name for name in unset if f"TF_VAR_{name}" not in env)
