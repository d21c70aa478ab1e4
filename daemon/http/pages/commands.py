"""What to run next, quoted so that it can be pasted into a shell."""

import shlex
from typing import NamedTuple

from tfwatch.diagnosis.model import Verdict
from tfwatch.watch.views import FindingView, GroupView


class Command(NamedTuple):
    purpose: str
    line: str


def for_workspace(name: str) -> list[Command]:
    return [
        _command("Plan it now", "scan", name),
        _command("Report that an apply has just succeeded", "scan", name, "--after-apply"),
        Command("List older runs", shlex.join(["tfwatch", "runs", "-w", name, "--limit", "100"])),
    ]


def for_finding(finding: FindingView, group: GroupView | None) -> list[Command]:
    address, where = finding.address, ("-w", finding.workspace)
    commands = [_command("See its whole history", "history", address, *where)]
    if finding.resolved_at:
        return commands
    if finding.verdict in (Verdict.PHANTOM, Verdict.SUSPECTED) and not finding.root:
        commands.insert(0, _command("On the machine that plans it, try a fix", "fix", address, *where))
    if finding.action:
        commands.append(
            _command("After an apply, see if it settled", "scan", finding.workspace, "--after-apply")
        )
    if not finding.silenced:
        commands.append(_command("Mute it for a week", "silence add", address, *where, "--for", "7d"))
        if group and len(group.workspaces) > 1 and finding.action != "delete":
            commands.append(Command("Mute its group", f"tfwatch silence add --group {group.id} --for 7d"))
    return commands


def _command(purpose: str, verb: str, argument: str, *options: str) -> Command:
    words = [*options, "--", argument] if argument.startswith("-") else [argument, *options]
    return Command(purpose, f"tfwatch {verb} {shlex.join(words)}")
