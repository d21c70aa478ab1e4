"""A diff, on a terminal."""

from tfwatch.cli import terminal
from tfwatch.watch.diff import notation
from tfwatch.watch.diff.views import Diff


def print_diff(diff: Diff) -> None:
    for warning in diff.warnings:
        terminal.note(f"Warning: {warning}")
    for heading, resources in notation.sections(diff).items():
        terminal.say(heading)
        terminal.say()
        for lines in resources:
            for line in lines:
                terminal.verbatim(line.indented, kind=line.tint)
            terminal.say()
    terminal.say(notation.summary(diff))
