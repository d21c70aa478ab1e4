"""uvicorn, in a thread of its own."""

import asyncio
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI

UNREAD_GRACE_SECONDS = 1


class _Server(uvicorn.Server):
    """A client that has stopped reading its answer, as from a large scrape, does not hold up the shutdown."""

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        dropping = asyncio.create_task(self._drop_unread())
        await super().shutdown(sockets)
        dropping.cancel()

    async def _drop_unread(self) -> None:
        while True:
            await asyncio.sleep(UNREAD_GRACE_SECONDS)
            for connection in list(self.server_state.connections):
                if connection.transport.get_write_buffer_size():
                    connection.transport.abort()


@contextmanager
def serving(app: FastAPI, listener: socket.socket) -> Iterator[None]:
    # Connections inherit it. Without it, each answer on a reused one waits 40 ms between head and body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=5,
    )
    server = _Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], name="http")
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
