"""Opening the board in this terminal."""

import gc
import re
from encodings import utf_8
from typing import Any

from garnish_tui.board.board import Board

# Its three numbers are raw bytes, which need not be UTF-8. Textual has no use for it.
_OLD_MOUSE_REPORT = re.compile(rb"\x1b\[M...", re.DOTALL)


class InputDecoder(utf_8.IncrementalDecoder):
    """Textual's own decoder is strict, so one stray byte would end the board."""

    def __init__(self) -> None:
        super().__init__(errors="replace")

    def decode(self, input: Any, final: bool = False) -> str:
        return super().decode(_OLD_MOUSE_REPORT.sub(b"", input), final)


def open_board(board: Board) -> None:
    # Start-up allocates a lot and frees nothing, so garbage collection would only slow it.
    gc.disable()
    from textual.drivers import linux_driver

    from garnish_tui.tui.app import GarnishApp
    from garnish_tui.tui.job_control import end_with_terminal

    # The driver makes its decoder in the middle of its input loop, and has no setting for it.
    vars(linux_driver)["getincrementaldecoder"] = lambda encoding: InputDecoder
    end_with_terminal(board.home)
    app = GarnishApp(board)
    app.call_later(app.call_after_refresh, _resume_collecting)
    app.run()
    if app.return_code:
        raise SystemExit(app.return_code)


def _resume_collecting() -> None:
    gc.freeze()
    gc.enable()
