"""The pages in Chromium, under the daemon's own Content-Security-Policy."""

from contextlib import closing
from urllib.parse import quote

import pytest

from tests.daemon.http.pages.site import LONG, MARKUP, ODD_ADDRESS, ODD_NAME, record_estate, served
from tests.support.plans import Recorder
from tfwatch.config.home import Home
from tfwatch.storage.database import Database

ODD_PAGES = ["/?silenced=shown", f"/workspaces/{quote(ODD_NAME)}", "/findings/5", "/silences", "/report"]
FILTERED = f"/?status=drift&status=failed&label=team={quote(MARKUP + LONG)}"
PAGES = [*ODD_PAGES, FILTERED, "/workspaces/prod", "/findings/2"]

# Each piece of text whose contrast with what lies behind it is under the 4.5 that WCAG AA asks for.
FAINT_TEXT = """() => {
  const light = colour => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map(part => part / 255)
      .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = element => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour == "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const colours = element => element instanceof SVGElement
    ? [element, element.previousElementSibling].map(each => getComputedStyle(each).fill)
    : [getComputedStyle(element).color, behind(element)];
  return [...document.querySelectorAll("body :not(title)")]
    .filter(element => [...element.childNodes].some(node => node.nodeType == 3 && node.data.trim()))
    .filter(element => {
      const lights = colours(element).map(light);
      return !(Math.max(...lights) / Math.min(...lights) >= 4.5);
    })
    .map(element => element.outerHTML);
}"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("home"))
    with closing(Database.open(None, home)) as database:
        recorder = Recorder(home, database)
        record_estate(recorder)
        with served(recorder) as address:
            yield address


@pytest.fixture
def page(browser, url):
    """A test fails if a page breaks the policy, or asks for anything that the daemon does not have."""
    faults = []
    with closing(browser.new_page(base_url=url)) as opened:
        opened.set_default_timeout(90_000)
        opened.on("console", lambda message: faults.append(message.text))
        opened.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        yield opened
    assert faults == []


def test_a_phantom_is_explained_two_links_from_the_overview(page):
    page.goto("/")
    page.get_by_role("link", name="prod").first.click()
    page.get_by_role("link", name="thing.stamp").first.click()
    page.wait_for_url("**/findings/2")

    def section(name):
        return page.get_by_role("region", name=name).inner_text()

    assert "survived 1 apply" in section("Phantom: applying will not settle this.")
    assert "timestamp()" in section("Evidence")
    assert "main.tf:1" in section("Source")
    assert "thing.follower" in section("Cascade")
    assert "Fix: " in section("What to do")
    assert 'first seen: "Stamp builds"' in section("History")
    assert " fix thing.stamp -w prod" in section("Commands")


def test_a_stripe_is_drawn_to_scale_and_can_be_read_aloud(page):
    page.goto("/workspaces/prod")
    stripe = page.locator(".timeline tr", has_text="thing.stamp").locator("[role=img]")

    whole, bar = stripe.bounding_box(), stripe.locator("rect.phantom").first.bounding_box()

    assert (bar["x"] - whole["x"]) / whole["width"] == pytest.approx(0.1, abs=0.005)
    assert bar["width"] / whole["width"] == pytest.approx(0.4, abs=0.005)
    assert stripe.get_attribute("aria-label").startswith(
        "nothing, 1 run; then replace, 4 runs (applied, and came straight back); then plan failed, 2 runs"
    )


def test_the_keyboard_alone_filters_the_overview_with_focus_in_view(page):
    page.goto("/")
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Skip to the content"
    page.keyboard.press("Enter")

    for _ in range(20):
        page.keyboard.press("Tab")
        assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
        if page.evaluate("document.activeElement.name") == "q":
            break
    page.keyboard.type("real")
    page.keyboard.press("Enter")
    page.wait_for_url(lambda address: "q=real" in address)

    assert page.locator("td.resource").all_inner_texts() == ["thing.real"]


def test_any_workspace_name_makes_a_link_that_works(page):
    page.goto("/")
    targets = dict(page.evaluate("[...document.links].map(link => [link.textContent, link.href])"))

    for name in ("net/eu", ".", "../up", ODD_NAME):
        page.goto(targets[name])
        assert page.locator("h1").inner_text() == name


def test_a_group_s_chart_is_drawn_to_scale_and_has_a_table(page):
    page.goto("/findings/2")
    page.get_by_role("link", name="1 workspace").click()
    page.wait_for_url("**/groups/*")

    whole, last = page.locator(".trend svg").bounding_box(), page.locator(".trend rect").last.bounding_box()
    page.get_by_text("As a table").click()

    assert last["height"] == pytest.approx(whole["height"], abs=4)
    assert last["x"] + last["width"] == pytest.approx(whole["x"] + whole["width"], abs=4)
    assert "1 phantom" in page.get_by_role("table", name="Open findings over time").inner_text()
    assert page.evaluate(FAINT_TEXT) == []


def test_what_users_wrote_stays_text(page):
    for path in ODD_PAGES:
        page.goto(path)
        text = page.locator("main").inner_text()
        assert ODD_ADDRESS in text
        assert MARKUP + LONG in text.replace(ODD_ADDRESS, "")
        assert page.locator("script, main img, style, [style]").count() == 0
    page.goto(f"/?q={quote(ODD_ADDRESS)}")
    assert page.get_by_label("Search").input_value() == ODD_ADDRESS


@pytest.mark.parametrize("path", PAGES, ids=range(len(PAGES)))
def test_a_page_is_legible_in_light_and_dark_and_never_scrolls_sideways(page, path):
    page.goto(path)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    backgrounds = set()
    for scheme, width in (("light", 840), ("dark", 320)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 700})
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert page.evaluate(FAINT_TEXT) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert len(backgrounds) == 2
    # Rows have become cards, and a screen reader still gets their headings.
    assert page.get_by_role("columnheader").count() == page.locator("thead th").count() > 0
