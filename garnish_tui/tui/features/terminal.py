"""Handing the terminal to another program for a while."""

from collections.abc import Callable
from typing import TypeVar

from textual.app import SuspendNotSupported

from garnish_tui.base.errors import EXPECTED, Refusal
from garnish_tui.tui import job_control
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen

T = TypeVar("T")


def suspend(screen: BoardScreen, focus: Focus) -> None:
    job_control.suspend(screen.app)


def with_terminal(screen: BoardScreen, work: Callable[[], T]) -> T:
    try:
        with screen.app.suspend():
            # Textual does not resume if an exception leaves this block.
            try:
                return work()
            except (*EXPECTED, KeyboardInterrupt) as error:
                failure = error if isinstance(error, EXPECTED) else Refusal("interrupted")
    except SuspendNotSupported:
        return work()
    raise failure
