"""Starts and stops the companion's web server, and publishes a mission's events to it."""

import asyncio
import logging
import socket
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING

from garnish_tui.base.errors import Refusal, explain
from garnish_tui.learn.companion.feed import Feed
from garnish_tui.learn.companion.pairing import Pairing

if TYPE_CHECKING:
    import uvicorn

LOOPBACK = "127.0.0.1"


class Companion:
    """Started once and closed once. Publishing is safe before, between and after."""

    def __init__(self) -> None:
        self._feed = Feed()
        self._pairing = Pairing()
        self._host = ""
        self._running: tuple[uvicorn.Server, threading.Thread] | None = None

    def start(self) -> str:
        """Serve on a random loopback port, and return a single-use pairing URL."""
        if self._host:
            raise RuntimeError("a companion starts only once")
        import uvicorn

        from garnish_tui.learn.companion.site import Site

        try:
            # Listening before the thread runs means that the URL works at once.
            listener = socket.create_server((LOOPBACK, 0))
        except OSError as error:
            raise Refusal(f"The companion cannot listen on {LOOPBACK}: {explain(error)}") from error
        self._host = f"{LOOPBACK}:{listener.getsockname()[1]}"
        config = uvicorn.Config(
            Site(self._host, self._pairing, self._feed),
            http="h11",
            ws="none",
            lifespan="off",
            workers=1,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
            # Server logs would be printed over the mission's terminal.
            log_config=None,
            log_level=logging.CRITICAL + 1,
        )
        server = uvicorn.Server(config)
        # Off the main thread uvicorn leaves signals alone.
        thread = threading.Thread(
            target=lambda: asyncio.run(_serve(server, listener)), name="companion", daemon=True
        )
        thread.start()
        self._running = server, thread
        return self.new_pairing()

    def new_pairing(self) -> str:
        """A fresh single-use URL. An unused earlier one lapses; paired browsers stay paired."""
        if self._running is None:
            raise RuntimeError("the companion is not running")
        return f"http://{self._host}/pair?token={self._pairing.offer()}"

    def link(self) -> str:
        """A fresh single-use URL. The first request for one starts the server."""
        return self.new_pairing() if self._host else self.start()

    def publish(self, kind: str, snapshot: Mapping[str, object]) -> None:
        """Show a complete snapshot. Any thread may call this, and it waits for no reader."""
        self._feed.publish(kind, snapshot)

    def close(self) -> None:
        """Hand the last event to the connected pages, then stop."""
        running, self._running = self._running, None
        if running:
            server, thread = running
            self._feed.close()
            server.should_exit = True
            thread.join()


async def _serve(server: "uvicorn.Server", listener: socket.socket) -> None:
    with listener:
        await server.serve([listener])
    # The connections that remain are those of clients that stopped reading.
    for connection in list(server.server_state.connections):
        connection.transport.abort()
