"""What a writer can do on the pages, and nobody else."""

from datetime import timedelta

import pytest
from structlog.testing import capture_logs

from tests.daemon.http.pages.site import MARKUP, ODD_ADDRESS, ODD_NAME
from tests.daemon.http.signin.people import buttons_of, text_of
from tests.support.plans import FOLLOWER, STAMP, change
from tests.watch.test_reset import report_wrongly, verdicts
from tfwatch.daemon.admin.store import TaskStore
from tfwatch.storage.retention import prune
from tfwatch.watch.activity import recent_activity
from tfwatch.watch.diff.views import Diff, ResourceDiff, ValueDiff
from tfwatch.watch.remote.wire import TaskResult

SILENCING = ["Silence", "Add the silence"]


@pytest.fixture
def estate(recorder, daemon, tmp_path):
    """The daemon plans prod, where finding 1 is a phantom. Finding 3 is the same in ci, which is ingested."""
    recorder.root = "stack"
    for name in ("prod", "ci"):
        recorder.plan(STAMP, FOLLOWER, workspace=name)
    daemon.configure(workspaces=[{"name": "prod", "path": tmp_path}])
    daemon.served.look_for_workspaces()
    return daemon


@pytest.fixture
def writer(estate):
    return estate.signed_in()


@pytest.fixture
def reader(estate):
    return estate.signed_in("ci-bot", ["engineering"])


def silences(recorder):
    return recorder.service.silences(None).silences


def action_routes():
    paths = ["silence", "unsilence", "reset", "plan", "diff", f"diff/{'0' * 32}/cancel"]
    return [f"/actions/{path}" for path in paths]


def test_only_what_can_work_is_offered_and_only_to_a_writer(writer, reader):
    offered = {
        "/findings/1": ["Show the diff", "Plan now", *SILENCING],
        "/workspaces/prod": ["Show the diff", "Plan now"],
        "/findings/3": SILENCING,
        "/workspaces/ci": [],
    }
    for page, buttons in offered.items():
        on_every_page = buttons_of(reader.get(page))
        assert on_every_page[0] == "Sign out"
        assert [each for each in buttons_of(writer.get(page)) if each not in on_every_page] == buttons
    assert [writer.act(f"/actions/{each}", workspace="ci").status_code for each in ("plan", "diff")] == [
        404
    ] * 2


def test_a_reader_and_a_form_from_elsewhere_are_refused(estate, writer, reader, recorder):
    fields = {"finding": 1, "duration": "7d", "workspace": "prod", "silence": 1}
    own, others = ({"form_token": each.form_token} for each in (writer, estate.signed_in()))
    for route in action_routes():
        refused = [
            reader.act(route, **fields),
            writer.post(route, data=fields),
            writer.post(route, data=fields | others),
            writer.post(route, data=fields | {"form_token": "é"}),
            writer.post(route, data=fields | own, headers={"Sec-Fetch-Site": "same-site"}),
        ]
        assert [each.status_code for each in refused] == [403] * len(refused), route
        assert not writer.get(route, params=fields | own).is_success
    assert (silences(recorder), estate.served.queue.jobs) == ([], [])
    assert recent_activity(recorder.watcher, "prod", None) == []


def test_without_sign_in_nobody_acts(estate, recorder):
    estate.configure(auth=None)
    http = estate.served.http
    assert "actions/" not in http.get("/findings/1").text
    assert {http.post(route).status_code for route in action_routes()} == {403}
    assert http.get("/auth/login").status_code == 404


@pytest.mark.both_databases
def test_a_silence_is_added_and_ended_and_teammates_see_by_whom(writer, reader, recorder):
    page = writer.get("/findings/1")
    with capture_logs() as logs:
        for _ in range(2):  # A double click.
            writer.press(page, "Add the silence", duration="3d", reason=MARKUP)
    (added,) = silences(recorder)
    assert (added.author, added.reason, added.workspace) == ("infra-bot", MARKUP, "prod")
    assert added.expires - added.created == timedelta(days=3)
    assert [(each["action"], each["user"], each["subject"]) for each in logs] == [
        ("silence", "infra-bot", "id-infra-bot")
    ]

    page = writer.get("/findings/1")
    after = writer.press(page, "Unsilence")
    assert (after.url.path, silences(recorder)) == ("/findings/1", [])
    assert 'role="status"' in after.text
    assert writer.press(page, "Unsilence").status_code == 200
    seen = reader.get("/workspaces/prod")
    assert "infra-bot unsilenced thing.stamp" in text_of(seen)
    assert f"infra-bot silenced thing.stamp for 3d: {MARKUP}" in text_of(seen)
    assert "<script" not in seen.text


def test_the_buttons_of_two_silences_are_told_apart(writer, recorder):
    page = writer.get("/findings/1")
    for reason in ("From one tab", "From another"):
        after = writer.press(page, "Add the silence", duration="1d", reason=reason)
    writer.press(after, "Unsilence (silence 2)")
    assert [each.reason for each in silences(recorder)] == ["From one tab"]


def test_a_group_is_silenced_from_one_of_its_findings(writer, recorder):
    group = recorder.findings()["thing.stamp"].group
    writer.press(writer.get("/findings/1"), "Add the silence", duration="7d", group=group)
    assert all(each.silenced for each in recorder.service.status().findings)
    elsewhere = writer.get("/findings/3")
    assert f"infra-bot silenced group {group} for 7d" in text_of(elsewhere)
    writer.press(elsewhere, "Unsilence the group")
    assert silences(recorder) == []


def test_a_group_is_silenced_on_its_page_and_unsilenced_among_the_silences(writer, reader, recorder):
    group = recorder.findings()["thing.stamp"].group
    after = writer.press(writer.get(f"/groups/{group}"), "Add the silence", duration="30d", reason="Known")
    assert (after.url.path, "Unsilence the group" in buttons_of(after)) == (f"/groups/{group}", True)
    assert [(each.group, each.author) for each in silences(recorder)] == [(group, "infra-bot")]
    for page in (f"/groups/{group}", "/silences"):
        assert "actions/" not in reader.get(page).text

    assert writer.press(writer.get("/silences"), "Unsilence").url.path == "/silences"
    assert silences(recorder) == []
    assert f"infra-bot unsilenced group {group}" in text_of(reader.get("/silences"))


def test_odd_names_are_taken_as_they_are(writer, recorder):
    recorder.plan(change(ODD_ADDRESS), change('thing.a["*"]'), change('thing.a["b"]'), workspace=ODD_NAME)
    for address in (ODD_ADDRESS, 'thing.a["*"]'):
        page = writer.get(f"/findings/{recorder.findings()[address].id}")
        assert writer.press(page, "Add the silence", duration="1d").status_code == 200
    assert [each.address for each in silences(recorder)] == [ODD_ADDRESS, 'thing.a["*"]']


def retagged(**tags):
    return change("thing.db", "update", before={"tags": {"a": "1", "b": "1"}}, after={"tags": tags})


def test_an_old_page_cannot_silence_what_it_did_not_show(writer, recorder):
    recorder.plan(retagged(a="2", b="1"))
    page = writer.get(f"/findings/{recorder.findings()['thing.db'].id}")
    for planned in ([retagged(a="2", b="2")], [change("thing.db", "delete")], []):
        recorder.plan(*planned)
        refused = writer.press(page, "Add the silence", duration="7d")
        assert (refused.status_code, "since that page was loaded" in refused.text) == (409, True)
        assert f'<a href="{page.url}">Go back</a>' in refused.text
    assert silences(recorder) == []


def test_a_page_stays_good_while_the_same_change_is_planned(writer, recorder):
    page = writer.get("/findings/1")
    recorder.plan(STAMP, FOLLOWER, times=4)
    assert writer.press(page, "Add the silence", duration="7d").status_code == 200


def test_a_real_change_that_stays_unmuted_is_pointed_out(writer, recorder):
    source = 'resource "thing" "mixed" {\n  size = timestamp()\n  zone = "b"\n}\n'
    mixed = change("thing.mixed", before={"size": 1, "zone": "a"}, after={"zone": "b"}, unknown=["size"])
    recorder.plan(mixed, source=source, workspace="mixed")
    page = writer.get(f"/findings/{recorder.findings()['thing.mixed'].id}")
    after = writer.press(page, "Add the silence", duration="7d")
    assert "is not muted while a real change rides along: zone" in text_of(after)


def test_bad_input_gets_a_page_and_changes_nothing(writer, recorder):
    form = writer.get("/findings/1")
    bad = [
        ({"duration": "soon"}, 409),
        ({"duration": ""}, 400),
        ({"reason": "x" * 1001}, 400),
        ({"reason": "\0"}, 400),
        ({"finding": "one"}, 400),
        ({"finding": 10**30}, 404),
        ({"group": "nonesuch"}, 404),
    ]
    for fields, status in bad:
        page = writer.press(form, "Add the silence", **{"duration": "7d"} | fields)
        assert (page.status_code, "<h1>" in page.text) == (status, True), fields
    assert writer.get(f"/actions/plan/{10**30}").status_code == 404
    assert writer.get("/findings/1?done=" + "9" * 5000).status_code == 200
    assert silences(recorder) == []


def test_a_proof_is_reset_only_where_there_is_one_to_forget(writer, recorder):
    report_wrongly(recorder, "misled")
    assert "Reset the proof" not in buttons_of(writer.get("/findings/1"))
    page = writer.get(f"/findings/{recorder.findings()['thing.db'].id}")
    after = writer.press(page, "Forget the proof")
    assert verdicts(recorder)["thing.db"] == "pending"
    assert "infra-bot reset the proof of thing.db" in text_of(after)
    assert "Reset the proof" not in buttons_of(after)


def test_the_page_waits_for_a_plan_and_then_gives_its_result(estate, writer, recorder):
    waiting = writer.press(writer.get("/findings/1"), "Plan now")
    (job,) = estate.served.queue.jobs
    assert (job.workspace, job.requested, job.after_apply) == ("prod", True, False)
    assert "Refresh" in waiting.headers

    recorder.now += timedelta(hours=3)
    overdue = writer.get(waiting.url)
    assert ("Refresh" in overdue.headers, "No run has answered" in overdue.text) == (False, True)

    recorder.plan(seconds=1)
    after = writer.get(waiting.url, follow_redirects=True)
    assert after.url.path == "/findings/1"
    assert "The plan of prod has finished: no changes." in text_of(after)


def test_pressing_again_waits_for_the_same_plan(estate, writer, recorder):
    page = writer.get("/workspaces/prod")
    assert len({writer.press(page, "Plan now").url for _ in range(10)}) == 1
    assert len(recent_activity(recorder.watcher, "prod", None)) == 1

    estate.signed_in("ci-bot").act("/actions/plan", workspace="prod")
    recorder.now += timedelta(minutes=1)  # The first plan may have begun before a push.
    writer.press(page, "Plan now")
    assert len(estate.served.queue.jobs) == 3


def answer(recorder, waiting, result):
    """As the process that plans the workspace would."""
    store = TaskStore(recorder.watcher)
    store.finish(store.find(waiting.url.path.rpartition("/")[2]), result)


def test_a_diff_is_shown_once_and_only_to_whoever_asked(estate, writer, reader, recorder):
    waiting = writer.press(writer.get("/findings/1"), "Show the diff")
    assert "Refresh" in waiting.headers
    value = ValueDiff(key="size", action="update", before="canary\u202e", after=MARKUP)
    changed = ResourceDiff(address="thing.stamp", action="update", attributes=[value])
    diff = Diff(workspace="prod", commit=None, drift=[], changes=[changed], warnings=[])
    answer(recorder, waiting, TaskResult(diff.model_dump_json().encode()))

    other = estate.signed_in("ci-bot")
    assert [each.get(waiting.url).status_code for each in (reader, other)] == [403, 410]
    other.act(f"{waiting.url.path}/cancel")
    shown = writer.get(waiting.url)
    assert f'~ size = "canary\\u202e" -> "{MARKUP}"' in text_of(shown)
    assert (shown.headers["Cache-Control"], "<script" in shown.text) == ("no-store", False)
    again = writer.get(waiting.url)
    assert (again.status_code, "canary" in again.text) == (410, False)
    assert "Refresh" in writer.press(again, "Ask again").headers


def test_a_diff_that_fails_gives_its_whole_error_and_one_can_be_cancelled(writer, recorder):
    page = writer.get("/workspaces/prod")
    waiting = writer.press(page, "Show the diff")
    answer(recorder, waiting, TaskResult(error="It broke.", detail="At length."))
    failed = writer.get(waiting.url).text
    assert ("It broke." in failed, "At length." in failed) == (True, True)

    waiting = writer.press(page, "Show the diff")
    assert writer.press(waiting, "Cancel").url.path == "/workspaces/prod"
    assert writer.get(waiting.url).status_code == 410


@pytest.mark.both_databases
def test_activity_follows_a_rename_and_is_pruned(writer, recorder):
    recorder.plan(STAMP, workspace="new")
    for finding in (3, 5):
        writer.press(writer.get(f"/findings/{finding}"), "Add the silence", duration="1d")
    recorder.service.retire("ci")
    recorder.service.rename("ci", "new")
    assert [each.workspace for each in recent_activity(recorder.watcher, "new", None)] == ["new", "new"]
    prune(recorder.database, recorder.now + timedelta(seconds=1))
    assert recent_activity(recorder.watcher, None, None) == []
