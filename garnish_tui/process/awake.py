"""Keeping the machine from going to sleep while agents work."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

_MACOS = ("caffeinate", "-i")
_LINUX = ("systemd-inhibit", "--what=idle:sleep", "--who=Garnish", "--why=Agents are at work")
_SYSTEM_BUS = "/run/dbus/system_bus_socket"
_END_SECONDS = 1.0


@contextmanager
def staying_awake() -> Iterator[None]:
    """Where the program is missing or is refused, nothing happens.

    Each lasts as long as its command. ``cat`` ends with its input, and so with us, however we end.
    """
    if not (program := _program()):
        yield
        return
    with ExitStack() as stack:
        with suppress(OSError):
            keeper = subprocess.Popen(
                [*program, "cat"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
            stack.callback(_end, keeper)
        yield


def _program() -> tuple[str, ...]:
    if sys.platform == "darwin":
        return _MACOS
    # A container often has the program, but nobody for it to ask.
    has_bus = "DBUS_SYSTEM_BUS_ADDRESS" in os.environ or os.access(_SYSTEM_BUS, os.F_OK)
    return _LINUX if has_bus else ()


def _end(keeper: subprocess.Popen[bytes]) -> None:
    try:
        keeper.communicate(timeout=_END_SECONDS)
    except subprocess.TimeoutExpired:  # It still waits for the system's answer.
        keeper.kill()
        keeper.wait()
