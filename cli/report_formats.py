"""A report for a terminal, and in Markdown."""

from tfwatch.alerts.markdown import Markdown
from tfwatch.alerts.report_wording import ReportText
from tfwatch.alerts.wording import Style
from tfwatch.cli import terminal
from tfwatch.config.lists import and_more
from tfwatch.config.text import printable
from tfwatch.findings.report.model import PeriodReport


def show(report: PeriodReport) -> None:
    text = ReportText(report, Style())
    terminal.say(text.title)
    terminal.say(text.preamble())
    for heading, rows, more in text.sections():
        terminal.say()
        terminal.say(heading)
        if rows:
            terminal.table((), rows, indent=2)
        if more:
            terminal.say(and_more(more), indent=2)


def markdown(report: PeriodReport) -> str:
    text = ReportText(report, Markdown())
    parts = [f"## {text.title}", printable(text.preamble())]
    for section in text.sections():
        parts += [
            f"### {section.heading}",
            "\n".join(f"- {printable(line)}" for line in section.lines()),
        ]
    return "\n\n".join(filter(None, parts))
