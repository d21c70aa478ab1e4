"""A report as text for people. The terminal, Markdown and a digest all lay out these same sections."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, TypeVar

from tfwatch.alerts.wording import MAX_NAMED, Style, counted, quote
from tfwatch.config.durations import brief
from tfwatch.config.lists import and_more
from tfwatch.findings.report.model import (
    Compared,
    EndingSilence,
    Excerpt,
    GroupReach,
    LabelTurnover,
    PendingDeletes,
    PeriodReport,
    SharedFailure,
    Turnover,
    UnappliedChange,
)
from tfwatch.findings.report.periods import Periods

T = TypeVar("T")

MAX_ROWS = 10
SEPARATOR = " \N{MIDDLE DOT} "


class Section(NamedTuple):
    heading: str
    rows: list[list[str]]  # Each cell explains itself, so there is no header. Some are empty.
    more: int

    def lines(self) -> list[str]:
        """For where columns cannot be aligned."""
        lines = [SEPARATOR.join(filter(None, row)) for row in self.rows]
        return [*lines, and_more(self.more)] if lines and self.more else lines


@dataclass(frozen=True)
class ReportText:
    report: PeriodReport
    style: Style

    @property
    def title(self) -> str:
        return f"tfwatch report, {_minute(self.report.since)} to {_minute(self.report.until)} UTC"

    def preamble(self) -> str:
        report = self.report
        labels = [
            " or ".join(self._quote(f"{label}={value}") for value in values)
            for label, values in report.match.items()
        ]
        scope = counted(report.totals.workspaces, "workspace")
        scope += f" with {' and '.join(labels)}" if labels else ""
        if unplanned := report.totals.unplanned:
            scope += f", {unplanned:,} of them not planned in this period"
        return f"{scope}. {self._comparison()}"

    def sections(self, rows: int = MAX_ROWS) -> Iterator[Section]:
        """What can do harm comes first."""

        def section(heading: str, excerpt: Excerpt[T], row: Callable[[T], list[str]]) -> Section:
            shown = Excerpt.of(excerpt.items, rows)
            return Section(heading, list(map(row, shown.items)), shown.more + excerpt.more)

        report, totals = self.report, self.report.totals
        if report.recorded_since is None:
            return
        findings = ", ".join(filter(None, _turnover(totals.findings)))
        findings += f"; {totals.silenced:,} silenced" if totals.silenced else ""
        ending = len(report.silences.items) + report.silences.more
        yield section(f"Pending deletes: {_beside(totals.deletes)}", report.deletes, self._deletes)
        yield section(f"Failing workspaces: {_beside(totals.failing)}", report.failures, self._failure)
        yield section(f"Findings: {findings}", report.labels, self._label)
        yield section(f"Unapplied changes: {_beside(totals.unapplied)}", report.unapplied, self._unapplied)
        yield section(f"Groups in several workspaces: {_beside(totals.groups)}", report.groups, self._group)
        yield section(
            f"Silences that end by {_minute(report.silences_until)}: {ending:,}",
            report.silences,
            self._silence,
        )

    def _comparison(self) -> str:
        report = self.report
        if report.recorded_since is None:
            return "No runs are on record."
        periods = Periods(report.since, report.until, report.recorded_since)
        begins = f"The record begins at {_minute(report.recorded_since)}"
        if periods.knows_previous:
            return "In brackets is the period before."
        if periods.knows_start:
            return f"{begins}, so of the period before only its end is known. That is in brackets."
        return f"{begins}, so this period is incomplete, and there is none before to compare with."

    def _deletes(self, row: PendingDeletes) -> list[str]:
        resources = self._some(row.addresses) + _mark(row.silenced)
        return [self._quote(row.workspace), self._age(row.since), resources]

    def _failure(self, row: SharedFailure) -> list[str]:
        return [self._some(row.workspaces), self._age(row.since), self._quote(row.error)]

    def _label(self, row: LabelTurnover) -> list[str]:
        if row.value is None:
            return [f"no {self._quote(row.label)}", *_turnover(row)]
        return [self._quote(f"{row.label}={row.value}"), *_turnover(row)]

    def _unapplied(self, row: UnappliedChange) -> list[str]:
        resource = self._quote(row.address) + (f" (+{row.cascade:,})" if row.cascade else "")
        what = " ".join(filter(None, [row.verdict or "hazard", self.style.prose(row.action or "")]))
        what += f", also {' and '.join(row.real_changes)}" if row.real_changes else ""
        what += f", from a commit by {self._quote(row.author)}" if row.author else ""
        what += f"; {row.alike:,} more in group {self._quote(row.group)}" if row.alike else ""
        return [self._quote(row.workspace), self._age(row.since), resource, what + _mark(row.silenced)]

    def _group(self, row: GroupReach) -> list[str]:
        where = self._quote(row.address) + (f" at {self._quote(row.origin)}" if row.origin else "")
        reach = _beside(row.workspaces, " workspaces")
        return [self._quote(row.id), reach, row.verdict or "hazard", where + _mark(row.silenced)]

    def _silence(self, row: EndingSilence) -> list[str]:
        covers = f"{self._quote(row.subject)} in {self._quote(row.workspace)}"
        why = ": ".join(self._quote(text) for text in (row.author, row.reason) if text)
        return [f"silence {row.id}", f"in {brief(row.expires - self.report.until)}", covers, why]

    def _some(self, names: Excerpt[str]) -> str:
        shown = Excerpt.of(names.items, MAX_NAMED)
        listed, more = ", ".join(map(self._quote, shown.items)), shown.more + names.more
        return f"{listed} {and_more(more)}" if more else listed

    def _age(self, since: datetime) -> str:
        return f"for {brief(self.report.until - since)}"

    def _quote(self, text: str) -> str:
        return quote(text, self.style)


def digest_body(report: PeriodReport, style: Style, limit: int, url: str | None) -> str:
    """Every heading, and under each as many rows as fit."""
    text, link = ReportText(report, style), [style.link(url, "Open tfwatch")] if url else []
    for rows in range(MAX_ROWS, -1, -1):
        paragraphs = [
            "\n\N{BULLET} ".join([section.heading, *section.lines()]) for section in text.sections(rows)
        ]
        body = "\n\n".join([text.preamble(), *paragraphs, *link])
        if len(body) <= limit:
            return body
    return "\n".join(paragraphs or [text.preamble()])[:limit]


def _turnover(counts: Turnover) -> list[str]:
    return [
        _beside(counts.open, " open"),
        _beside(counts.opened, " opened"),
        _beside(counts.resolved, " resolved"),
        _beside(counts.retired, " left in retired workspaces") if counts.retired.now else "",
    ]


def _beside(count: Compared, noun: str = "") -> str:
    return f"{count.now:,}{noun}" + ("" if count.before is None else f" ({count.before:,})")


def _mark(silenced: bool) -> str:
    return " (silenced)" if silenced else ""


def _minute(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"
