"""Stopping for the shell's job control, and ending when the terminal is gone."""

import os
import signal
import termios
from contextlib import suppress
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from garnish_tui.base.background import Worker

_CHECK_SECONDS = 0.5
# Textual and the board handle these. A stopped board must obey `fg`, `bg` and `kill` as any job.
_JOB_SIGNALS = (signal.SIGTSTP, signal.SIGCONT, signal.SIGTERM)


def suspend(app: App[Any]) -> None:
    """Give the terminal back to the shell, and return once `fg` has been typed."""
    with suppress(SuspendNotSupported), app.suspend():
        handlers = {number: signal.signal(number, signal.SIG_DFL) for number in _JOB_SIGNALS}
        # The whole job stops, or the shell would go on waiting for a launcher such as `uv run`.
        # Where no shell could continue the job, the system ignores this signal.
        os.killpg(os.getpgrp(), signal.SIGTSTP)
        with suppress(termios.error):
            termios.tcdrain(0)  # After `bg`, this stops the job again until it has the terminal.
        for number, handler in handlers.items():
            signal.signal(number, handler)


def end_with_terminal(home: Path) -> None:
    """End as on SIGHUP if the terminal goes away without that signal, or with it ignored."""

    def watch() -> float:
        if os.isatty(0):
            return _CHECK_SECONDS
        # An orderly exit would block, since Textual waits for its output to be written.
        os._exit(128 + signal.SIGHUP)

    if os.isatty(0):
        Worker("watching the terminal", watch).start(home, lambda: None)
