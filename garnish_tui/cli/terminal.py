"""Terminal checks, confirmation prompts, and handling of Ctrl-C and other stop signals."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event
from typing import Self

import click

from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import one_line


def require_terminal(what: str, hint: str) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Refusal(f"{what} needs a terminal: {hint}")


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def agrees(question: str) -> bool:
    """Ask for confirmation. Without a terminal, the answer is yes."""
    if not can_ask():
        return True
    return click.confirm(one_line(question), err=True)


@contextmanager
def on_stop(react: Callable[[int], None]) -> Iterator[None]:
    """Call ``react`` with the exit code on Ctrl-C, SIGTERM or a closed terminal."""
    earlier = {
        number: signal.signal(number, lambda caught, _: react(128 + caught))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) != signal.SIG_IGN  # As under nohup.
    }
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


class Interruption:
    """Sets an event on Ctrl-C, SIGTERM or a closed terminal, so that work can stop cleanly."""

    def __init__(self, stop: Event) -> None:
        self.exit_code = 0
        self._stop = stop
        self._handlers = on_stop(self._react)

    def __enter__(self) -> Self:
        self._handlers.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._handlers.__exit__(None, None, None)

    def _react(self, exit_code: int) -> None:
        self.exit_code = exit_code
        self._stop.set()
