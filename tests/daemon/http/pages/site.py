"""The real daemon in this process, and a history with something of everything in it."""

import re
import socket
import threading
from contextlib import contextmanager
from html import unescape

from tests.support.plans import FOLLOWER, STAMP, change
from tfwatch.daemon.serve import running
from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.plans.capture import Commit
from tfwatch.storage import workspaces
from tfwatch.watch.requests import SilenceRequest

MARKUP = "<script>alert(1)</script><img src=x>{{7*7}}&amp;'$(id)"
LONG = "w" * 150
ODD_NAME = f"a b/?#%2F{MARKUP}{LONG[:100]}"
ODD_ADDRESS = f'thing.odd["{MARKUP}{LONG}"]'
REAL, SETTLED = change("thing.real"), change("thing.settled", "update")


@contextmanager
def served(recorder):
    stop = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener, running(recorder.watcher, listener, stop):
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def label(recorder, workspace, **labels):
    with recorder.database.writing() as session:
        workspaces.named(session, workspace).labels = labels


def silence(recorder, address, workspace="prod", hours=1000, reason=""):
    request = SilenceRequest(
        resource=address, workspace=workspace, seconds=hours * 3600, reason=reason, author="ops"
    )
    return recorder.service.add_silence(request).silences[0]


def record_estate(recorder):
    """In prod, finding 1 is resolved, 2 is a phantom, 3 its cascade and 4 a real change."""
    recorder.plan(SETTLED)
    recorder.plan(STAMP, times=1, commit=Commit("9c1e7aa1", "Stamp builds"))
    recorder.plan(STAMP, FOLLOWER, times=2)
    recorder.plan(STAMP, FOLLOWER, serial=2, after_apply=True)
    recorder.fail(times=2)
    recorder.plan(STAMP, FOLLOWER, REAL, serial=2)
    recorder.plan(REAL, serial=2, partial=True)
    recorder.plan(STAMP, FOLLOWER, REAL, serial=2)
    label(recorder, "prod", team="platform")

    recorder.plan(change(ODD_ADDRESS), workspace=ODD_NAME, commit=Commit("b81d0e3f", MARKUP + LONG))
    silence(recorder, ODD_ADDRESS, ODD_NAME, reason=MARKUP + LONG)
    recorder.fail(Failure(FailureKind.SYNTAX, MARKUP + LONG, "Run `terraform validate`."), workspace=ODD_NAME)
    label(recorder, ODD_NAME, team=MARKUP + LONG)

    for name in ("net/eu", ".", "../up"):
        recorder.plan(workspace=name)


class Shown:
    """A page as a person reads it, for tests that need no browser."""

    def __init__(self, client, response):
        self.client, self.url, self.html = client, response.url, response.raise_for_status().text
        self.title, self.lead = self.texts("<title>(.*?) · ")[0], self.texts('<p class="lead">(.*?)</p>')[0]
        self.text = self.texts("<main.*</main>")[0]

    def texts(self, pattern, html=None):
        return [_plain(found) for found in re.findall(pattern, html or self.html, re.DOTALL)]

    def column(self, name, section=None):
        return self.texts(f'<t[dh](?: scope="row")? class="{name}[ "].*?</t[dh]>', self._part(section))

    def links(self, section=None):
        found = re.findall('<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', self._part(section), re.DOTALL)
        return {_plain(text): unescape(address) for address, text in found}

    def follow(self, text, section=None):
        return Shown(self.client, self.client.get(self.url.join(self.links(section)[text])))

    def onward(self, text, section=None):
        """This page, and each that the link with this text leads on to."""
        yield self
        if text in self.links(section):
            yield from self.follow(text, section).onward(text, section)

    def _part(self, section):
        pattern = f'<section aria-labelledby="{section}">.*?</section>' if section else ".*"
        return re.search(pattern, self.html, re.DOTALL)[0]


def _plain(html):
    return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())
