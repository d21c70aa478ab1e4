"""Whole visits in Chromium, with the daemon under a path of a proxy, on both databases."""

import re
from contextlib import closing
from urllib.parse import urldefrag

import pytest

from tests.daemon.http import harness
from tests.daemon.http.pages.site import REAL, label, silence
from tests.support.plans import FOLLOWER, STAMP
from tests.support.proxy import proxied

pytestmark = pytest.mark.both_databases


@pytest.fixture
def page(browser, recorder):
    """A test fails if the browser is led out of the proxy's path."""
    recorder.root = "shared"
    for name in ("platform/prod", "platform/dev", "data/prod"):
        recorder.plan(STAMP, FOLLOWER, REAL, workspace=name)
        label(recorder, name, **dict(zip(("team", "env"), name.split("/"), strict=True)))
    silence(recorder, "thing.stamp", "platform/prod", reason="known")
    with (
        harness.served(recorder) as daemon,
        proxied(daemon.url) as proxy,
        closing(browser.new_page(base_url=f"{proxy.url}/")) as opened,
    ):
        opened.set_default_timeout(90_000)
        yield opened
    assert proxy.strays == []


def click(page, role, name):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def column(page, name):
    return page.locator(f"td.{name}").all_inner_texts()


def test_a_team_narrows_the_overview_and_finds_who_silenced_a_follower(page):
    page.goto("")
    for field, value in (("Label", "team=platform"), ("Another label", "env=prod")):
        page.get_by_label(field, exact=True).fill(value)
        click(page, "button", "Filter")
    click(page, "link", "pending 1 finding")
    page.get_by_label("Or status").select_option("phantom")
    click(page, "button", "Filter")

    assert page.title() == "pending or phantom, team=platform, env=prod · tfwatch"
    assert (column(page, "workspace"), column(page, "resource")) == (["platform/prod"], ["thing.real"])

    click(page, "link", "1 finding silenced")
    page.get_by_label("Search").fill(column(page, "why")[0])
    click(page, "button", "Filter")
    click(page, "link", "thing.stamp")
    click(page, "link", "thing.follower")
    assert "By ops, until Apr 12 19:00" in page.locator("main").inner_text()

    click(page, "link", "silence 1")
    assert "known" in page.locator(":target").inner_text()


def test_a_groups_row_leads_to_the_group_or_to_as_much_of_it_as_was_asked_for(page):
    page.goto("?status=pending")
    click(page, "link", re.compile("^3 workspaces"))
    whole = page.url
    assert "/groups/" in whole

    page.goto("?status=pending&label=team=platform")
    click(page, "link", re.compile("^2 workspaces"))
    assert column(page, "workspace") == ["platform/dev", "platform/prod"]
    click(page, "link", "the whole group")
    assert page.url == whole


def test_every_link_leads_to_a_page(page):
    page.goto("")
    home = page.url
    seen, waiting = {home}, [home]
    while waiting:
        assert page.goto(address := waiting.pop()).status == 200, address
        links = {urldefrag(link).url for link in page.evaluate("[...document.links].map(link => link.href)")}
        waiting += (link for link in links - seen if "?" not in link)
        seen |= links

    assert {address.removeprefix(home).split("/")[0] for address in seen} >= {
        "workspaces",
        "findings",
        "groups",
    }
    assert all(address.startswith(home) for address in seen)


def test_a_mistyped_address_ends_at_a_page_with_its_styles_and_a_way_home(page):
    for typed, heading in {
        "findings/1/": "thing.stamp",
        "workspaces/data/prod//?page=1": "data/prod",
        "no/such/page/": "Not found",
        ".//example.com/": "Not found",
    }.items():
        page.goto(typed)
        assert page.locator("h1").inner_text() == heading
        assert page.locator("header").evaluate("bar => getComputedStyle(bar).display") == "flex"
        click(page, "link", "Overview")
        assert page.title() == "Overview · tfwatch"
