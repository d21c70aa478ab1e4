"""A pull request's title and text, and its commit's message. They hold no value from a plan."""

from collections.abc import Iterator, Sequence

from tfwatch.alerts import evidence, wording
from tfwatch.alerts.forges.interface import MAX_BODY_LENGTH
from tfwatch.alerts.forges.layout import as_title, fitted, section
from tfwatch.alerts.markdown import Markdown, defused
from tfwatch.alerts.messages import why
from tfwatch.config.lists import abridged
from tfwatch.diagnosis.model import Verdict, group_id
from tfwatch.plans.history import short_commit
from tfwatch.watch.fix.result import PatchReport, WorkspaceTrial

MAX_LISTED = 20
MAX_UNTRIED_LISTED = 200
SPARE_LENGTH = 1000  # For the marker and the footer.
CURE = "**This cures the cause.** Later changes to the value will still be planned."
SILENCER = (
    "**This silences the diff and does not cure its cause.** No change to what is ignored will be planned, "
    "whether it is made here or outside Terraform."
)
FOOTER = (
    "`tfwatch fix --pr` rewrites this text and the branch when it is run again for group `{group}`, "
    "unless someone has added a commit. It never merges."
)
CUT_SHORT = "The rest does not fit here; `tfwatch fix` prints it."


class MergedMarkdown(Markdown):
    """A merge may copy the text into a commit's message, where a code span protects nothing."""

    def name(self, text: str) -> str:
        return super().name(defused(text))


STYLE = MergedMarkdown()


def marker(group: str) -> str:
    return f"<!-- tfwatch fix {group} -->"


def title(report: PatchReport) -> str:
    verb = "Cure" if report.is_cure else "Silence"
    kind = "phantom" if report.diagnosis.verdict is Verdict.PHANTOM else "suspected phantom"
    return as_title(f"{verb} the {kind} {report.diagnosis.action} of {report.address} in {report.workspace}")


def commit_message(report: PatchReport) -> str:
    """A forge reads it too, and it has no code spans."""
    return f"{title(report)}\n\n{as_title(report.summary)}\n\n{_trailer(report)}"


def is_for(message: str, report: PatchReport) -> bool:
    return message.endswith(_trailer(report))


def subject(message: str) -> str:
    return message.partition("\n")[0]


def body(report: PatchReport, tried: str, beside: Sequence[str]) -> str:
    """`beside` are the messages of the branch's other commits. What a reviewer must not miss comes first."""
    diagnosis = report.diagnosis
    what = f"{wording.VERDICTS[diagnosis.verdict]}: {_quote(report.address)} in {_quote(report.workspace)}"
    planned = f"Plans {STYLE.prose(diagnosis.action or 'change')} it"
    attributes = f" for {wording.some(diagnosis.attributes, STYLE)}" if diagnosis.attributes else ""
    patch = [_quote(report.summary), f"In {wording.some(report.files, STYLE)}."]
    untried = [f"{_quote(each.workspace)}: {_quote(each.reason)}" for each in report.untried]
    lines = [
        *(f"**{what}**", "", f"{planned}{attributes}: {why(diagnosis)}."),
        *("", CURE if report.is_cure else SILENCER),
        *section("Patch", patch),
        *section("Warnings", [_warning(each) for each in report.warnings]),
        *section(
            "Evidence", [*evidence.proof(diagnosis), *evidence.trail(diagnosis, STYLE), *_began(report)]
        ),
        *section(
            "Also on this branch, each with a trial of its own", [_quote(subject(each)) for each in beside]
        ),
        *section(f"Not tried ({len(untried):,})", abridged(untried, MAX_UNTRIED_LISTED)),
        *("", "### Trial", ""),
        f"A copy of commit {_quote(short_commit(tried))} was planned without the patch and with it. "
        "Nothing new appeared.",
        "",
        *(line for trial in report.trials for line in _trial(trial)),
    ]
    shown = fitted(lines, MAX_BODY_LENGTH - SPARE_LENGTH, CUT_SHORT)
    return "\n".join([marker(report.group), "", *shown, "", "---", "", FOOTER.format(group=report.group)])


def _trial(trial: WorkspaceTrial) -> Iterator[str]:
    yield f"- {_quote(trial.workspace)}: {wording.counted(len(trial.gone), 'change')} out of the plan"
    gone = [f"Gone: {_quote(each)}" for each in trial.gone]
    left = [f"Still planned, for other reasons: {_quote(each)}" for each in trial.left]
    yield from (f"  - {line}" for line in (*abridged(gone, MAX_LISTED), *abridged(left, MAX_LISTED)))


def _warning(warning: str) -> str:
    sentence, *listed = warning.split("\n")
    return "\n  - ".join([_quote(sentence), *(_quote(line) for line in abridged(listed, MAX_LISTED))])


def _began(report: PatchReport) -> Iterator[str]:
    if edit := report.diagnosis.began_with:
        commit = _quote(short_commit(edit.id))
        linked = STYLE.link(edit.url, commit) if edit.url else commit
        yield f"It began with commit {linked}: {_quote(edit.subject)}"


def _trailer(report: PatchReport) -> str:
    return f"Tfwatch-Finding: {group_id(report.workspace, report.address)}"


def _quote(text: str) -> str:
    return wording.quote(text, STYLE)
