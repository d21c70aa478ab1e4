"""Add the workspaces that are polled to those that are planned here."""

from dataclasses import replace

from tfwatch.config.errors import UserError
from tfwatch.config.settings import Settings
from tfwatch.config.stop import Stop
from tfwatch.watch.discovery.resolve import Estate


def with_polled(estate: Estate, settings: Settings, stop: Stop) -> Estate:
    """An entry with a problem does not spoil the others. A workspace belongs to the first that finds it."""
    if not settings.hcp:
        return estate
    from tfwatch.watch.hcp.listing import search  # Only now is httpx worth its import.

    workspaces, problems, warnings = list(estate.workspaces), list(estate.problems), list(estate.warnings)
    names, found = {workspace.name for workspace in workspaces}, set()
    for entry in settings.hcp:
        key = f"hcp: {entry.organization}"
        try:
            polled, notes = search(entry, stop)
        except UserError as error:
            problems.append(f"{key}: {error}")
            continue
        warnings += [f"{key}: {note}" for note in notes]
        for workspace in polled:
            if (entry.hostname, workspace.hcp_id) in found:
                continue
            found.add((entry.hostname, workspace.hcp_id))
            if workspace.name in names:
                problems.append(
                    f"{key}: there is another workspace {workspace.name!r}; set `prefix` or `exclude`"
                )
            else:
                names.add(workspace.name)
                workspaces.append(workspace)
    return replace(estate, workspaces=tuple(workspaces), problems=tuple(problems), warnings=tuple(warnings))
