"""An engineer's way through the pages: Chromium, Gitea's sign-in, a real engine, and a proxy under a path."""

import re
import subprocess
import uuid
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium
from tests.support.cli import Cli
from tests.support.forges import BOT, PERSON
from tests.support.forges.gitea import PASSWORD
from tests.support.proxy import proxied
from tests.support.stacks import Stack
from tests.support.tools import eventually

REMOTE = "https://gitea.example.com/acme/infra"  # Only linked to.
VALUE = "only-in-the-plan"
STEADY = (
    'resource "terraform_data" "deploy" {\n  input            = var.release\n  triggers_replace = "v1"\n}\n'
)
VARIABLE = 'variable "release" {\n  default = "old"\n}\n'


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=90_000)
    with chromium() as started:
        yield started


def company(gitea, url):
    """`auth` for an organization in which PERSON is on the platform team, and BOT on another."""
    name = uuid.uuid4().hex[:12]
    gitea.call("POST", "/orgs", username=name, visibility="private")
    for team, member in (("platform", PERSON), ("support", BOT)):
        made = gitea.call("POST", f"/orgs/{name}/teams", name=team, permission="read", units=["repo.code"])
        gitea.call("PUT", f"/teams/{made['id']}/members/{member}")
    application = {"name": name, "redirect_uris": [f"{url}/auth/callback"], "confidential_client": True}
    client = gitea.call("POST", "/user/applications/oauth2", **application)
    groups = {"readers": [name], "writers": [f"{name}:platform"]}
    oidc = {"issuer": gitea.url, "client_id": client["client_id"], "client_secret": "${OIDC_SECRET}"}
    return {"oidc": oidc | groups}, client["client_secret"]


def estate(folder):
    """The platform team has a phantom that a commit brought in. Another team has a change to apply."""

    def git(*args):
        subprocess.run(["git", *args], cwd=folder, check=True, capture_output=True)

    api = Stack(folder / "api").write(VARIABLE + STEADY).apply()
    Stack(folder / "shop").write('resource "terraform_data" "cart" {}\n')
    git("init")
    git("remote", "add", "origin", REMOTE)
    git("add", "*/main.tf")
    git("commit", "-m", "Start")
    api.write(VARIABLE + STEADY.replace('"v1"', "timestamp()"))
    git("commit", "-am", "Stamp builds")
    return [
        {"name": "api", "path": folder / "api", "labels": {"team": "platform"}, "vars": {"release": VALUE}},
        {"name": "shop", "path": folder / "shop", "labels": {"team": "sales"}},
    ]


def sign_in(page, url, name):
    page.goto(url)
    page.locator("#user_name").fill(name)
    page.locator("#password").fill(PASSWORD)
    page.get_by_role("button", name="Sign In").click()
    page.locator("#authorize-app").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


@pytest.mark.both_databases
def test_an_engineer_deals_with_their_teams_worst_problem(browser, gitea_server, cli, database_url):
    with ExitStack() as stack:
        proxy = stack.enter_context(proxied())
        auth, cli.env["OIDC_SECRET"] = company(gitea_server, proxy.url)
        settings = {"external_url": proxy.url, "auth": auth, "database": database_url}
        settings["workspaces"] = estate(cli.folder / "infra")
        if database_url:  # With a worker, which is not given the client's secret.
            cli.env["TFWATCH_KEY"] = key = "k" * 32
            cli.configure(**settings, workers=True)
            machine = Cli(cli.folder, {"TFWATCH_HOME": str(cli.folder / "worker"), "TFWATCH_KEY": key})
            planner = stack.enter_context(machine.start("worker"))
        else:
            cli.configure(**settings)
        daemon = stack.enter_context(cli.start("serve"))
        proxy.upstream, planner = daemon.url, planner if database_url else daemon
        eventually(lambda: len(planner.events("run finished")) == 2, timeout=240)

        page, teammate = (stack.enter_context(closing(browser.new_page())) for _ in range(2))
        violations = []
        page.on("console", lambda said: "Content Security" in said.text and violations.append(said.text))
        for each in (page, teammate):
            each.set_default_timeout(90_000)

        def press(name):
            page.get_by_role("button", name=name, exact=True).click()

        # A link to the team's findings leads through the company's sign-in, and back.
        sign_in(page, f"{proxy.url}/?label=team%3Dplatform", PERSON)
        expect(page.get_by_role("banner")).to_contain_text(re.compile(rf"{PERSON}\s+writer"))
        expect(page.locator("table.rows tbody tr")).to_have_count(1)
        page.get_by_role("link", name="terraform_data.deploy").click()
        expect(page.get_by_role("main")).to_contain_text("Stamp builds")
        expect(page.locator(f'a[href^="{REMOTE}/commit/"]').first).to_be_visible()
        finding = page.url
        assert VALUE not in page.content()

        press("Show the diff")
        expect(page.locator("pre.diff")).to_contain_text(f'"old" -> "{VALUE}"')
        expect(page.locator("pre.diff")).to_contain_text("# forces replacement")
        page.reload()
        expect(page.get_by_role("main")).to_contain_text("is not kept")
        page.get_by_role("link", name="Go back").click()

        page.get_by_text("Silence", exact=True).click()
        page.get_by_label("Reason").fill("Until the release")
        press("Add the silence")
        expect(page.get_by_role("status")).to_contain_text("silenced terraform_data.deploy for 7d")

        press("Plan now")
        expect(page.get_by_role("status")).to_contain_text("The plan of api has finished")

        # A teammate who can only read sees who did what, and is offered nothing.
        sign_in(teammate, finding, BOT)
        activity = teammate.get_by_role("region", name="Recent activity")
        expect(activity).to_contain_text(f"{PERSON} asked for a plan")
        expect(activity).to_contain_text(f"{PERSON} silenced terraform_data.deploy for 7d: Until the release")
        expect(teammate.get_by_role("button")).to_have_text(["Sign out"])

        # A session that ends under an open page: the filters' form still leads through the provider.
        page.goto(f"{proxy.url}/")
        page.context.clear_cookies(name=re.compile("tfwatch_session"))
        page.locator("input[name=q]").fill("cart")
        page.keyboard.press("Enter")
        expect(page.locator("table.rows tbody tr")).to_have_text([re.compile("cart")])

        press("Sign out")
        expect(page.get_by_role("heading")).to_have_text("Signed out")

        assert (violations, proxy.strays) == ([], [])
        acted = [(each["user"], each["action"]) for each in daemon.events("action")]
        assert acted == [(PERSON, "diff"), (PERSON, "silence"), (PERSON, "plan")]
        assert all(line.startswith("{") for line in daemon.log.splitlines())
        for secret in (VALUE, cli.env["OIDC_SECRET"], "code=", "gta_", "eyJ"):
            assert secret not in daemon.log + planner.log
