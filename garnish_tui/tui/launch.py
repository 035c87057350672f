"""Opening the board in this terminal."""

import gc

from garnish_tui.board.board import Board


def open_board(board: Board) -> None:
    # Start-up allocates a lot and frees nothing, so garbage collection would only slow it.
    gc.disable()
    from garnish_tui.tui.app import GarnishApp
    from garnish_tui.tui.job_control import end_with_terminal

    end_with_terminal(board.home)
    app = GarnishApp(board)
    app.call_later(app.call_after_refresh, _resume_collecting)
    app.run()
    if app.return_code:
        raise SystemExit(app.return_code)


def _resume_collecting() -> None:
    gc.freeze()
    gc.enable()
