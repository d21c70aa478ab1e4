"""People who use a daemon's pages over plain HTTP, as their browsers would."""

import html
import re
from dataclasses import dataclass, replace

import httpx

from tfwatch.config.loader import Config
from tfwatch.config.settings import Settings

GROUPS = {"readers": ["engineering"], "writers": ["platform"]}


def text_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())


def buttons_of(response):
    return re.findall(r'<(?:button|summary) class="button">([^<]*)<', response.text)


class Browser(httpx.Client):
    def __init__(self, url, provider):
        super().__init__(base_url=url, headers={"Accept": "text/html"}, trust_env=False, timeout=90)
        self.provider = provider

    def begin(self, back=""):
        """Returns the address to which the provider sends it back."""
        return self.provider.authorize(self.get("/auth/login", params={"back": back}).headers["Location"])

    def sign_in(self, name="infra-bot", groups=("platform",), back="", **claims):
        self.provider.claims = {"sub": f"id-{name}", "preferred_username": name, "groups": groups} | claims
        return self.get(self.begin(back))

    @property
    def form_token(self):
        return re.search(r'name="form_token" value="(\w+)"', self.get("/").text)[1]

    def act(self, route, **fields):
        """Returns the page on which it ends up."""
        fields = {"form_token": self.form_token} | fields
        return self.post(route, data=fields, headers={"Origin": "null"}, follow_redirects=True)

    def press(self, page, label, **typed):
        """Submit that button's form, as the page has it."""
        (form,) = (
            each for each in re.findall(r"<form.*?</form>", page.text, re.DOTALL) if f">{label}<" in each
        )
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form)
        action = page.url.join(re.search(r'action="([^"]*)"', form)[1])
        return self.act(action, **{name: html.unescape(value) for name, value in hidden} | typed)


@dataclass
class Daemon:
    served: object
    provider: object
    stack: object

    def configure(self, oidc=None, **settings):
        """As a reload would."""
        auth = {"oidc": self.provider.settings | GROUPS | (oidc or {})}
        settings = Settings.model_validate({"external_url": self.served.url, "auth": auth} | settings)
        self.served.live.watcher = replace(self.served.live.watcher, config=Config(settings))

    def browser(self):
        return self.stack.enter_context(Browser(self.served.url, self.provider))

    def signed_in(self, name="infra-bot", groups=("platform",)):
        browser = self.browser()
        assert browser.sign_in(name, groups).status_code == 303
        return browser
