"""Where a browser is sent. Every address is built on `external_url`, and none on what a request says."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, unquote_plus, urlencode

from fastapi import Request
from fastapi.responses import RedirectResponse

AUTH, ACTIONS = "/auth", "/actions"
DONE = "done"  # The parameter that has a page report an action.
WITH_TOKEN = "basic"  # The parameter that has a browser ask for a token, in place of a sign-in.
MAX_PAGE_LENGTH = 2000  # It must fit in a cookie.
_PAGE = re.compile(r"(?!/)[!-\[\]-~]*")  # Printable ASCII, but for the backslash, which browsers read as /.


@dataclass(frozen=True)
class Addresses:
    """A `page` is a path and a query, relative to the overview."""

    external_url: str

    @property
    def home(self) -> str:
        return f"{self.external_url.rstrip('/')}/"

    def url(self, route: str, **query: str | int | None) -> str:
        given = urlencode({name: value for name, value in query.items() if value})
        return f"{self.home}{route.removeprefix('/')}{'?' if given else ''}{given}"

    def login(self, page: str = "") -> str:
        return self.url(f"{AUTH}/login", back=local(page))

    def page(self, page: str, done: int | None = None) -> str:
        page = local(page)
        report = f"{'&' if '?' in page else '?'}{DONE}={done}" if done else ""
        return f"{self.home}{page}{report}"


def see_other(url: str) -> RedirectResponse:
    return RedirectResponse(url, 303)


def local(page: str) -> str:
    """The overview stands in for anything that could lead out of tfwatch."""
    climbs = ".." in map(unquote, page.partition("?")[0].split("/"))
    is_plain = len(page) <= MAX_PAGE_LENGTH and _PAGE.fullmatch(page) and "#" not in page
    return page if is_plain and not climbs else ""


def page_of(request: Request) -> str:
    """Less the report of an earlier action."""
    path, query = (request.scope[part].decode("latin-1") for part in ("raw_path", "query_string"))
    kept = "&".join(pair for pair in query.split("&") if unquote_plus(pair).partition("=")[0] != DONE)
    return f"{path.removeprefix('/')}{'?' if kept else ''}{kept}"
