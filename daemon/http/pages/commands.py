"""What to run next, written so that it works when pasted into a shell, in any folder."""

import shlex
from typing import NamedTuple

from fastapi import Request

from tfwatch.config.secrets import read_secret
from tfwatch.daemon.http.access import ADMIN
from tfwatch.diagnosis.model import Verdict
from tfwatch.storage.tables import WorkspaceOrigin
from tfwatch.watch.views import FindingView, GroupView, WorkspaceView
from tfwatch.watch.watcher import Watcher

LOCALLY = "on the daemon's machine"


class Command(NamedTuple):
    purpose: str
    line: str


class Commands:
    def __init__(self, request: Request, watcher: Watcher) -> None:
        url = watcher.settings.external_url or str(request.base_url)
        self._remote = ["--server", url.rstrip("/")]
        self._local = ["--home", str(watcher.home.root)]
        if watcher.config.file:
            self._local += ["--config", str(watcher.config.file)]

    def for_workspace(self, workspace: WorkspaceView) -> list[Command]:
        return [
            *self._run(workspace, "Plan it now", "Send a plan"),
            *self._after_apply(workspace),
            Command("List older runs", _line(self._remote, "runs", "-w", workspace.name, "--limit", "100")),
        ]

    def for_finding(
        self, finding: FindingView, workspace: WorkspaceView, group: GroupView | None
    ) -> list[Command]:
        where, address = ("-w", workspace.name), finding.address
        history = Command("See its whole history", _line(self._remote, "history", *where, argument=address))
        if finding.resolved_at or workspace.retired:
            return [history]
        commands = [*self._fix(finding, workspace), history]
        if finding.action:
            commands += self._after_apply(workspace)
        if not finding.silenced:
            mute = _line(self._remote, "silence add", *where, "--for", "7d", argument=address)
            commands.append(Command("Mute it for a week", mute))
            if group and len(group.workspaces) > 1 and finding.action != "delete":
                commands.append(self._mute_group(group.id))
        return commands

    def for_group(self, worst: FindingView, workspace: WorkspaceView, group_id: str) -> list[Command]:
        commands = self._fix(worst, workspace)
        commands.append(Command("Explain it", _line(self._remote, "explain", argument=group_id)))
        if worst.action != "delete":
            commands.append(self._mute_group(group_id))
        return commands

    def _mute_group(self, group_id: str) -> Command:
        return Command(
            "Mute its group", _line(self._remote, "silence add", "--group", group_id, "--for", "7d")
        )

    def _after_apply(self, workspace: WorkspaceView) -> list[Command]:
        scan, send = "Report that an apply has just succeeded", "Send the first plan after an apply"
        return self._run(workspace, scan, send, "--after-apply")

    def _run(self, workspace: WorkspaceView, scan: str, send: str, *options: str) -> list[Command]:
        """The daemon plans only what its config has."""
        name = workspace.name
        if workspace.retired:
            return []
        if workspace.origin == WorkspaceOrigin.PUSHED:
            return [Command(send, _line(self._remote, "ingest", "-w", name, *options, argument="tfplan"))]
        if workspace.origin == WorkspaceOrigin.HCP:  # Its applies need no report.
            return (
                [] if options else [Command("Read its runs now", _line(self._remote, "scan", argument=name))]
            )
        if workspace.origin == WorkspaceOrigin.DIRECTORY:
            return [Command(f"{scan}, {LOCALLY}", _line(self._local, "scan", *options, argument=name))]
        return [Command(scan, _line(self._remote, "scan", *options, argument=name))]

    def _fix(self, finding: FindingView, workspace: WorkspaceView) -> list[Command]:
        if finding.verdict not in (Verdict.PHANTOM, Verdict.SUSPECTED) or finding.root:
            return []
        where, address = ("-w", workspace.name), finding.address
        if workspace.origin == WorkspaceOrigin.PUSHED:
            line = _line(self._local, "fix", *where, "--source", ".", argument=address)
            return [Command(f"Try a fix in its root module, {LOCALLY}", line)]
        if workspace.origin != WorkspaceOrigin.DIRECTORY and read_secret(ADMIN):
            return [
                Command(f"Try a fix, with {ADMIN} set", _line(self._remote, "fix", *where, argument=address))
            ]
        return [Command(f"Try a fix, {LOCALLY}", _line(self._local, "fix", *where, argument=address))]


def _line(reach: list[str], verb: str, *options: str, argument: str | None = None) -> str:
    if argument is None:
        words = [*options]
    else:
        words = [*options, "--", argument] if argument.startswith("-") else [argument, *options]
    return shlex.join(["tfwatch", *reach, *verb.split(), *words])
