"""The HTTP application."""

import socket
from importlib.metadata import version

from fastapi import FastAPI

from tfwatch.daemon.http.access import Access
from tfwatch.daemon.http.actions.routes import actions
from tfwatch.daemon.http.api.routes import api
from tfwatch.daemon.http.gate import Gate
from tfwatch.daemon.http.pages.routes import pages
from tfwatch.daemon.http.probes import probes
from tfwatch.daemon.http.refusals import explain_errors
from tfwatch.daemon.http.signin import routes as sign_in
from tfwatch.daemon.live import Live
from tfwatch.daemon.metrics.scrape import Scraper
from tfwatch.daemon.queues import Queue
from tfwatch.watch.remote.wire import API


def create_app(live: Live, queue: Queue, listener: socket.socket) -> FastAPI:
    app = FastAPI(
        title="tfwatch",
        version=version("tfwatch"),
        openapi_url=f"{API}/openapi.json",
        docs_url=None,  # Both of FastAPI's viewers load scripts from a CDN.
        redoc_url=None,
        redirect_slashes=False,
    )
    app.add_middleware(Gate, access=Access.from_environment(listener.getsockname()[0]), live=live)
    explain_errors(app)
    app.include_router(probes(live, Scraper(live, queue).scrape))
    app.include_router(api(live, queue))
    app.include_router(sign_in.router)
    app.include_router(actions(live, queue))
    app.include_router(pages(live))
    return app
