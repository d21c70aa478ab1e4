"""`tfwatch reset`."""

from typing import TYPE_CHECKING

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import InWorkspace, Json, Resource

if TYPE_CHECKING:
    from tfwatch.watch.views import FindingView


def reset(
    context: typer.Context, resource: Resource, workspace: InWorkspace = None, as_json: Json = False
) -> None:
    """Forget a finding's proof, after a wrong --after-apply. Its history stays."""
    answer = Context.of(context).service.reset(resource, workspace)
    if as_json:
        terminal.print_json(answer)
        return
    for finding in answer.reset:
        terminal.say(f"Reset {finding.address} in {finding.workspace}. Its verdict is {finding.verdict}.")
    if answer.reset:
        terminal.say("The history is kept, and the next plan judges afresh.")
        return
    for finding in answer.unchanged:
        terminal.say(f"Nothing to forget about {finding.address} in {finding.workspace}: {_why(finding)}")


def _why(finding: "FindingView") -> str:
    if finding.root:
        return f"it follows from {finding.root}, so try that."
    return "its verdict rests on no apply."
