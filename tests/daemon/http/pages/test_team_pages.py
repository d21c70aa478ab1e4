"""The pages of a group, the report and the silences."""

import pytest

from tests.report.estate import DAY, DROP, EXPIRED, MONDAY, fail, plan, read, silence, two_weeks
from tests.support.plans import change
from tfwatch.watch.requests import SilenceRequest


@pytest.fixture(autouse=True)
def history(recorder):
    two_weeks(recorder)


def chart(page):
    return page.texts('<svg role="img"[^>]*aria-label="(At first [^"]*)"')[0]


def stamp_group(recorder):
    return next(each.group for each in recorder.service.status().findings if each.address == "thing.stamp")


@pytest.mark.both_databases
def test_the_trend_counts_what_was_open_at_each_moment(recorder):
    report = read(recorder)
    by_days_ago = {(MONDAY - point.at) / DAY: point.open for point in report.trend}

    assert [by_days_ago[days] for days in (7, 5, 4.25, 4, 0)] == [
        {"pending": 2, "phantom": 1},
        {"pending": 1, "phantom": 1},
        {"pending": 1, "phantom": 1},
        {"pending": 1, "phantom": 2},
        {"pending": 2, "phantom": 2},
    ]
    ends = [sum(point.open.values()) for point in (report.trend[0], report.trend[-1])]
    assert ends == [report.totals.findings.open.before, report.totals.findings.open.now]
    assert read(recorder, 90 * DAY).trend[0].at == MONDAY - 20 * DAY, "it shows only what is on record"


@pytest.mark.both_databases
def test_the_report_leads_to_each_thing_that_it_names(recorder, visit):
    page = visit("/report")

    assert page.column("resource", "deletes") == ["thing.database"]
    assert page.column("why", "failures") == [EXPIRED.message]
    assert chart(page).endswith("Now 2 phantom, 2 pending.")
    assert page.follow("thing.cache", "unapplied").title == "thing.cache in network"
    assert "in 2 workspaces" in page.follow(stamp_group(recorder), "groups").lead
    assert "fix in review" in page.follow("thing.stamp", "silences").text
    assert "network" not in page.follow("team=payments", "by_label").text


def test_the_report_takes_a_period_and_labels_as_its_form_sends_them(visit, client):
    page = visit("/report", since="30d", label=["team=platform", ""])

    assert "2 workspaces with team=platform" in page.lead
    assert "Pending deletes None." in page.text
    assert page.title == "Report of 30d, team=platform"
    for query, reason in (
        ("since=soon", "not a duration"),
        ("since=1d&since=7d", "only once"),
        ("label=team", "as in team=platform"),
        ("label=team=a&label=team=b", "one value for each name"),
        ("label=team=%00", "This link is not right"),
        ("groups=0", "This link is not right"),
    ):
        refused = client.get(f"report?{query}")
        assert (refused.status_code, reason in refused.text) == (400, True), query
    assert "No workspace here has team=nobody" in client.get("report?label=team=nobody").text


def test_every_list_in_the_report_has_a_way_on(recorder, visit):
    for number in range(20):
        plan(recorder, 0.5, f"extra-{number:02}", *(change(f"thing.old_{n}", "delete") for n in range(5)))
        fail(recorder, 0.25, f"extra-{number:02}")
    page = visit("/report")

    listed = [name for each in page.onward("Next", "deletes") for name in each.column("workspace", "deletes")]
    assert len(set(listed)) == 21
    assert "thing.old_4" in page.follow("and 2 more", "deletes").text
    failing = page.follow("and 18 more", "failures")
    assert "extra-19" in failing.column("workspace", "rows")
    assert EXPIRED.advice in failing.text


@pytest.mark.both_databases
def test_a_group_s_page_follows_it_to_its_end(recorder, visit, client):
    group = stamp_group(recorder)
    recorder.service.add_silence(SilenceRequest(group=group, seconds=60, reason="known", author="ci-bot"))

    page = visit(f"/groups/{group.upper()}")
    assert "It comes from main.tf:1" in page.text
    assert "Silenced by ci-bot" in page.text
    assert page.column("workspace", "rows") == ["billing", "checkout"]
    assert chart(page) == "At first 1 phantom. Now 2 phantom."
    assert " fix thing.stamp -w billing" in page.text

    plan(recorder, 0.5, "billing", DROP)
    plan(recorder, 0.5, "checkout")
    page = visit(f"/groups/{group}")
    assert "It is open in no watched workspace" in page.lead
    assert chart(page).endswith("Now none.")
    assert "Commands" not in page.text
    assert [client.get(f"groups/{wrong}").status_code for wrong in ("0123456789ab", "%00")] == [404, 404]


def test_a_link_to_a_silence_opens_the_page_that_has_it(recorder, visit):
    plan(recorder, 0.5, "many", *(change(f"thing.n{number}") for number in range(60)))
    silence(recorder, "thing.n*", "many", days=1)

    page = visit("/silences", id=1)

    assert "1 thing.stamp checkout replace size fix in review by infra-bot" in page.text
    assert "thing.stamp" not in visit("/silences").text
    assert "thing.stamp" not in page.follow("Previous").text


def test_the_silences_page_shows_the_config_s_rules_too(recorder, visit):
    recorder.configure(ignore=[{"address": "thing.*", "attribute": "tags", "reason": "set by a policy"}])

    assert "thing.* any tags set by a policy" in visit("/silences").text
