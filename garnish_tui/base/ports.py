"""Choosing a TCP port for the servers that a set-up or a gate starts."""

import random
import socket
from collections.abc import Container

from garnish_tui.base.errors import Refusal

# The system hands out higher ports by itself, so it could take one before it is used.
PORTS = range(10_000, 20_000)


def free_port(taken: Container[int] = ()) -> int:
    for port in random.SystemRandom().sample(PORTS, 200):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        if port not in taken:
            return port
    raise Refusal(f"no port from {PORTS.start} to {PORTS.stop - 1} is free")
