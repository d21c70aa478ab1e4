"""The HTTP application."""

import socket

from fastapi import FastAPI

from tfwatch.daemon.http.probes import probes
from tfwatch.daemon.live import Live
from tfwatch.daemon.metrics.registry import create_registry
from tfwatch.daemon.queues import Queue


def create_app(live: Live, queue: Queue, listener: socket.socket) -> FastAPI:
    app = FastAPI(title="tfwatch", openapi_url=None)
    app.include_router(probes(live.watcher.database, create_registry(live, queue)))
    return app
