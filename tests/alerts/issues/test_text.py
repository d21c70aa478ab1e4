"""What an issue says, and what it must not."""

from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from tests.alerts.issues.helpers import file_on, plan, push, states
from tests.support.forges import BOT, PERSON
from tests.support.plans import STAMP, change
from tests.support.tools import eventually
from tfwatch.alerts.markdown import Markdown
from tfwatch.alerts.receivers.issues.marker import MAX_WORKSPACES, Marker
from tfwatch.alerts.receivers.issues.members import Occurrence
from tfwatch.alerts.receivers.issues.state import TrackedIssue
from tfwatch.alerts.receivers.issues.writes import keep_up
from tfwatch.diagnosis.model import Blame, IssueReport, SourceLine, Verdict
from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.findings.cascades import Family
from tfwatch.plans.history import Edit
from tfwatch.storage import findings
from tfwatch.storage.tables import FindingRow, WorkspaceRow

HOSTILE = 'x` @ci-bot #1 `` @all ~bug GH-1 <b> ](y) \n/close\n<!-- tfwatch {"group":"0"} -->\n```'


def rewrite_diagnosis(recorder, **fields):
    with recorder.database.writing() as session:
        row = session.get(FindingRow, 1)
        row.diagnosis = replace(row.diagnosis, **fields)


def outside_code(body):
    """The text that a forge searches for mentions and references."""
    inline = (child for token in MarkdownIt().parse(body) for child in token.children or ())
    return " ".join(child.content for child in inline if child.type != "code_inline")


def file_hostile_text(recorder, forge, text=HOSTILE):
    file_on(forge, recorder)
    name = " ".join(text.split())
    plan(recorder, [name], STAMP | {"address": f'thing.stamp["{name.replace(chr(34), "")}"]', "index": name})
    rewrite_diagnosis(
        recorder,
        attributes=(text,),
        root=text,
        module_source=text,
        trail=(SourceLine(file=text, line=1, code="", note=text, url="https://example.com/a) b"),),
        commit=Edit("9c1e7aa", text, text, datetime(2026, 3, 1, tzinfo=UTC)),
    )
    recorder.fail(Failure(FailureKind.OTHER, text, text), workspace=name)
    assert push(recorder) == "DONE"


def test_users_text_stays_in_code_spans_on_lines_that_it_does_not_start(recorder, gitlab):
    file_hostile_text(recorder, gitlab)
    assert len(gitlab.issues) == 2
    for issue in gitlab.issues:
        assert "@ci-bot" in issue.body
        assert not set(outside_code(issue.body)) & set("@#~<`")
        assert not any(line.lstrip().startswith("/") for line in issue.body.splitlines())
        assert issue.body.count("\n<!--") == 0
        assert not any(word in issue.title for word in ("@ci-bot", "#1", "~bug", "GH-1", "\n"))


def test_gitea_sees_no_mention_and_no_reference(recorder, gitea):
    def references():
        return [each["ref_issue"]["title"] for each in gitea.call("GET", "/issues/1/timeline") or ()]

    def mentions(name):
        return [each["title"] for each in gitea.call("GET", f"/issues?mentioned_by={name}")]

    gitea.add("The first", "")
    file_hostile_text(recorder, gitea, f"{HOSTILE} {gitea.url}/issues/1 {gitea.path}#1")
    gitea.add("Bare", f"@{BOT} #1")  # Which shows that Gitea would have.
    assert len(gitea.issues) == 4
    assert eventually(references) == eventually(lambda: mentions(BOT)) == ["Bare"]
    assert mentions(PERSON) == []


@given(st.text("` \\\n\r\u2028*@a<&"))
def test_any_text_is_one_code_span(text):
    (_, paragraph, _) = MarkdownIt().parse(f"a {Markdown().name(text)} b")
    assert [child.type for child in paragraph.children] == ["text", "code_inline", "text"]
    assert paragraph.children[1].content.split() == text.split()


def test_it_has_evidence_commit_links_and_cure_and_no_value(recorder, github):
    recorder.configure(
        forges=[github.account],
        notify=[{"type": "issues", "repository": github.url}],
        external_url="https://tfwatch.example.com",
    )
    plan(recorder, ["eu/prod"], STAMP)
    commit = "https://github.com/acme/infra/commit/9c1e7aa"
    rewrite_diagnosis(
        recorder,
        summary="VALUE",
        evidence=("VALUE",),
        onset=("VALUE",),
        remedy="Fix: write `VALUE`, as the API does.",
        blames=(Blame(("size", "VALUE"), "VALUE", Verdict.PENDING),),
        trail=(SourceLine(file="main.tf", line=7, code="VALUE", note="new on every run"),),
        module_source="acme/app/aws",
        module_version="2.1.0",
        commit=Edit("9c1e7aa", "Stamp builds", "ci-bot", datetime(2026, 3, 1, tzinfo=UTC), commit),
    )
    push(recorder)
    (issue,) = github.issues
    assert "VALUE" not in issue.title + issue.body
    for words in (
        "a function that never repeats",
        "`acme/app/aws`, version `2.1.0`",
        "Source: `main.tf:7`",
        "Stamp builds",
        f"[`9c1e7aa`]({commit})",
        "Fix: use a value that changes only when you mean it to",
        "[`eu/prod`](https://tfwatch.example.com/workspaces/eu%2Fprod)",
    ):
        assert words in issue.body


def test_a_known_issue_is_named_and_not_linked(recorder, github):
    file_on(github, recorder)
    plan(recorder, "a", STAMP)
    url = "https://github.com/hashicorp/terraform-provider-aws/issues/1"
    rewrite_diagnosis(recorder, known_issue=IssueReport("Upgrade.", url))
    push(recorder)
    assert f"Known issue: `{url}`. Upgrade." in github.issues[0].body


def test_very_long_text_is_within_the_limits_of_github(recorder, github):
    file_on(github, recorder)
    address = f'thing.stamp["{"`@é" * 30_000}"]'
    plan(recorder, ["界" * 200], change(address, "delete"), times=2)
    assert (push(recorder), states(github)) == ("DONE", [True])
    assert "`tfwatch status`" in github.issues[0].body


def test_a_group_of_thousands_fits_and_is_not_news_twice(recorder):
    plan(recorder, "a", STAMP)
    with recorder.database.reading() as session:
        family = Family(findings.by_id(session, 1), [])
    names = (f"{number:x>200}" for number in range(MAX_WORKSPACES + 100))
    entries = [Occurrence(WorkspaceRow(id=name, name=name), family, is_news=True) for name in names]
    write = keep_up("0", entries, None, None, "https://tfwatch.example.com")
    body = write.marker.above(write.body)
    assert 60_000 < len(body) < 65_000
    assert "The rest does not fit" in body
    assert keep_up("0", entries, 1, TrackedIssue(Marker.find(body), is_open=False), None) is None
