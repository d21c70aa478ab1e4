"""How a finding's commit and its line are shown."""

import json
from datetime import UTC, datetime, timedelta

import httpx
import msgspec
import pytest

from tests.alerts.helpers import deliver, take
from tests.daemon.http.pages.site import served
from tests.findings.support import HOOK, news
from tests.support.plans import FOLLOWER, SOURCE, STAMP, plan_json
from tests.support.receivers import receiver
from tfwatch.alerts import wording
from tfwatch.alerts.messages import Message
from tfwatch.alerts.receivers.slack import Mrkdwn
from tfwatch.cli import explain, status
from tfwatch.diagnosis.model import IssueReport, SourceLine
from tfwatch.plans.capture import Capture, Commit
from tfwatch.plans.history import Edit
from tfwatch.plans.links import Checkout, Site
from tfwatch.plans.reader import read_plan
from tfwatch.plans.snapshot import Snapshot
from tfwatch.storage import outbox
from tfwatch.watch import phrases
from tfwatch.watch.views import Location

REPOSITORY = "https://github.com/acme/infra"
HEAD, NEXT = "a" * 40, "b" * 40
LONG_AGO = datetime(2020, 2, 3, tzinfo=UTC)
EDIT = Edit("4f2a91c" + "0" * 33, "Stamp builds", "ci-bot", LONG_AGO, f"{REPOSITORY}/commit/4f2a91c")
MARKUP = "<!channel> `*x*` <b>\x1b[2J"
HOSTILE = Edit(EDIT.id, MARKUP, MARKUP, LONG_AGO, "javascript:alert(1)")
ISSUE = IssueReport("Write `x` instead.", "https://github.com/acme/provider/issues/1")


def plan_in_a_module(recorder, folder="../../modules/app", head=HEAD, above=""):
    """STAMP, which the root module stacks/api takes from another folder."""
    call = f'module "app" {{ source = "{folder}" }}'
    files = {"main.tf": call, f"{folder}/main.tf": above + SOURCE}
    stamp = STAMP | {"address": "module.app.thing.stamp", "module_address": "module.app"}
    checkout = Checkout("stacks/api", head, Site.of(REPOSITORY)) if head else None
    plan, snapshot = read_plan(plan_json(stamp), "plan"), Snapshot(files, {"": ".", "app": folder})
    recorder._record(Capture(plan, snapshot, 1, Commit(head, "Tidy") if head else None, checkout=checkout))
    return recorder.findings()["module.app.thing.stamp"]


@pytest.mark.parametrize(
    ("folder", "head", "path", "linked"),
    [
        ("../../modules/app", HEAD, "modules/app/main.tf", True),
        ("../../../beside", HEAD, "../beside/main.tf", False),
        (".terraform/modules/app", HEAD, "stacks/api/.terraform/modules/app/main.tf", False),
        ("../../modules/app", None, "../../modules/app/main.tf", False),
    ],
)
def test_a_path_starts_at_the_repository_and_a_file_at_the_root_module(recorder, folder, head, path, linked):
    recorder.configure(notify=[HOOK])
    finding = plan_in_a_module(recorder, folder, head)
    url = f"{REPOSITORY}/blob/{HEAD}/{path}#L1" if linked else None
    location = {"file": f"{folder}/main.tf", "line": 1, "path": path, "url": url}
    assert finding.summary == f"timestamp() at {path}:1"
    assert finding.location.model_dump() == take(recorder)[0]["findings"][0]["location"] == location


def test_a_location_from_the_release_is_shown_by_its_file():
    stored = '{"file": "../main.tf", "line": 1, "code": "", "note": ""}'
    assert msgspec.json.decode(stored, type=SourceLine).path == "../main.tf"
    assert Location.model_validate_json(stored).path == "../main.tf"


def test_another_commit_rewrites_no_announcement_until_the_line_moves(recorder):
    def announced():
        with recorder.database.reading() as session:
            return outbox.announced(session, 1)["webhook"].told

    recorder.configure(notify=[HOOK])
    plan_in_a_module(recorder)
    first = announced()
    assert NEXT in plan_in_a_module(recorder, head=NEXT).location.url
    assert announced() == first
    plan_in_a_module(recorder, head=NEXT, above="\n")
    assert f"{NEXT}/modules/app/main.tf#L2" in announced()
    assert news(recorder) == [("new", "module.app.thing.stamp")]


def test_another_commit_changes_no_alert(recorder):
    with receiver() as peer:
        recorder.configure(notify=[{"type": "alertmanager", "urls": [peer.url]}])
        for head in (HEAD, NEXT):
            plan_in_a_module(recorder, head=head)
            deliver(recorder)
    links = {alert["annotations"]["line_url"] for push in peer.messages for alert in push}
    assert links == {f"{REPOSITORY}/blob/{HEAD}/modules/app/main.tf#L1"}


@pytest.mark.parametrize(
    ("days", "age"),
    [(-1, "0s"), (0.5, "12h"), (59, "59d"), (60, "2mo"), (250, "8mo"), (365, "1y"), (800, "2y")],
)
def test_an_age_reads_in_months_and_years(days, age):
    assert phrases.age(LONG_AGO, LONG_AGO + timedelta(days=days)) == age


@pytest.mark.parametrize(
    ("at", "began", "from_the_commit"),
    [(LONG_AGO, True, True), (LONG_AGO, False, False), (datetime(2999, 1, 1, tzinfo=UTC), True, False)],
)
def test_age_counts_from_the_commit_that_began_it(recorder, plan_as, at, began, from_the_commit):
    plan_as(STAMP, commit=msgspec.structs.replace(EDIT, at=at), began_with_commit=began)
    finding = recorder.findings()["thing.stamp"]
    assert finding.first_seen == recorder.now
    assert finding.since == (at if from_the_commit else recorder.now)


def test_the_terminal_and_json_name_the_commit(recorder, plan_as, capsys):
    plan_as(STAMP, commit=EDIT, began_with_commit=True, known_issue=ISSUE)
    answer = recorder.service.explain("stamp", None)
    status.report(recorder.service.status())
    explain.show(answer)
    printed, document = capsys.readouterr().out, json.loads(answer.model_dump_json())
    assert "y   replace: timestamp() at main.tf:1 [4f2a91c by ci-bot on Feb 03 2020]\n" in printed
    assert f'Last edited in 4f2a91c "Stamp builds" by ci-bot on Feb 03 2020.\n  {EDIT.url}\n' in printed
    assert document["finding"]["commit"] == msgspec.to_builtins(EDIT)
    assert (document["commit"], document["known_issue"]) == (None, msgspec.to_builtins(ISSUE))


def test_history_names_the_commit_that_began_it_and_not_the_one_that_was_planned(recorder, plan_as):
    recorder.plan(STAMP, commit=Commit(HEAD, "Fix typo in README"))
    plan_as(STAMP, commit=EDIT, began_with_commit=True)
    (span,) = recorder.service.history("stamp", None, None).spans
    assert (span.commit, span.note) == (HEAD, 'first seen; began with 4f2a91c "Stamp builds"')


def test_a_row_blames_nobody_for_a_change_that_their_commit_did_not_begin(recorder, plan_as, capsys):
    plan_as(STAMP, commit=EDIT)
    status.report(recorder.service.status())
    assert "ci-bot" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("began", "said"),
    [
        (True, 'Began with commit 4f2a91c "Stamp builds" by ci-bot on 2020-02-03. First seen 2026-03-02'),
        (False, '01:00 UTC. Last edited in 4f2a91c "Stamp builds" by ci-bot on 2020-02-03.'),
    ],
)
def test_a_message_names_the_commit_and_links_to_it(recorder, plan_as, began, said):
    recorder.configure(notify=[HOOK])
    plan_as(STAMP, commit=EDIT, began_with_commit=began)
    text = wording.body(msgspec.convert(take(recorder)[0], Message), wording.Style(), 4000)
    assert said in text
    assert text.endswith(f"\n{EDIT.url}")


def test_a_subject_and_an_author_stay_text(recorder, plan_as, capsys):
    recorder.configure(notify=[HOOK])
    plan_as(STAMP, commit=HOSTILE, began_with_commit=True)
    status.report(recorder.service.status())
    explain.show(recorder.service.explain("stamp", None))
    assert capsys.readouterr().out.count("<b>\\x1b[2J") == 3
    slack = wording.body(msgspec.convert(take(recorder)[0], Message), Mrkdwn(), 4000)
    assert slack.count("`&lt;!channel&gt; \u02cb*x*\u02cb &lt;b&gt; [2J`") == 2


def test_the_pages_link_only_to_web_pages_and_keep_text_as_text(recorder, plan_as):
    recorder.configure(retention="36000d")
    plan_in_a_module(recorder)
    plan_as(STAMP, commit=EDIT, began_with_commit=True, known_issue=ISSUE)
    plan_as(FOLLOWER, commit=HOSTILE, began_with_commit=True, partial=True)
    with served(recorder) as url:
        paths = ("", "?q=ci-bot+4f2a91c", "findings/1", "findings/2", "findings/3")
        overview, found, located, known, hostile = (httpx.get(f"{url}/{path}").text for path in paths)
    assert f'href="{EDIT.url}">4f2a91c</a></span> by ci-bot on Feb 03 2020' in found
    assert ">6y</time>" in found
    assert "follower" not in found
    assert f'href="{REPOSITORY}/blob/{HEAD}/modules/app/main.tf#L1">modules/app/main.tf:1</a>' in located
    assert f'href="{ISSUE.url}">{ISSUE.url}</a>. Write <code>x</code> instead.' in known
    for page in (overview, hostile):
        assert "&lt;!channel&gt; `*x*` &lt;b&gt;" in page
        assert "<!channel>" not in page
        assert "javascript:" not in page
