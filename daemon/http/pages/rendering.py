"""Templates, the files that they link to, and the addresses of pages."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from urllib.parse import quote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tfwatch.config.durations import brief
from tfwatch.config.lists import and_more
from tfwatch.daemon.http.signin.addresses import DONE
from tfwatch.watch import phrases

HERE = Path(__file__).parent
ASSETS = {file.name: file for file in (HERE / "static").iterdir()}
FOR_ONE_VISIT = (DONE, "id")  # The action that led here, and the silence to show. Links drop them.


class Links:
    """Relative to the page, so that they hold behind a proxy that serves tfwatch under a path."""

    def __init__(self, request: Request) -> None:
        self.home = "../" * (request.scope["raw_path"].count(b"/") - 1) or "./"
        self.path: str = request.scope["raw_path"].decode("latin-1").removeprefix("/")  # From `home`.
        given = request.query_params
        self._query = {name: given.getlist(name) for name in given if name not in FOR_ONE_VISIT}

    def asset(self, name: str) -> str:
        return f"{self.home}static/{name}"

    def finding(self, finding_id: int) -> str:
        return f"{self.home}findings/{finding_id}"

    def group(self, group_id: str) -> str:
        return f"{self.home}groups/{quote(group_id, safe='')}"

    def workspace(self, name: str) -> str:
        if not {"", ".", ".."} & set(name.split("/")):
            return f"{self.home}workspaces/{quote(name)}"
        # A browser would resolve the dots. No name ends in a space, so the route takes this one off.
        return f"{self.home}workspaces/{quote(name, safe='')}%20"

    def overview(self, **query: str) -> str:
        return f"{self.home}?{urlencode(query)}"

    def silence(self, silence_id: int) -> str:
        return f"{self.home}silences?id={silence_id}#silence-{silence_id}"

    def here(self, **changes: str | int | Sequence[str] | None) -> str:
        """This page with other parameters."""
        query = {name: values for name, values in self._query.items() if any(values)} | changes
        encoded = urlencode({name: value for name, value in query.items() if value}, doseq=True)
        return f"?{encoded}" if encoded else self.home + self.path


_templates = Environment(
    loader=FileSystemLoader(HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(phrases=phrases, brief=brief, and_more=and_more)


def render(request: Request, template: str, now: datetime, **facts: object) -> HTMLResponse:
    return respond(request, template, 200, now=now, **facts)


def problem(request: Request, status_code: int, title: str, message: str) -> HTMLResponse:
    return respond(request, "problem.html", status_code, title=title, message=message)


def respond(request: Request, template: str, status_code: int, **facts: object) -> HTMLResponse:
    page = _templates.get_template(template).render(
        links=Links(request), visitor=request.state.visitor, **facts
    )
    return HTMLResponse(page, status_code)
