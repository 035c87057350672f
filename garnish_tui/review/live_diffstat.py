"""The changed files of the quest that an open board shows, read in the background."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from garnish_tui.base.background import Worker, failures
from garnish_tui.base.errors import EXPECTED
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.views import QuestView

if TYPE_CHECKING:
    from garnish_tui.attempts.diff import ChangedFile

KEPT_QUESTS = 50
_SETTLE_SECONDS = 0.05  # Git would compete with the frame of the key that asked.


class LiveDiffstat:
    def __init__(self, board: Board) -> None:
        self._board = board
        self._wanted: QuestView | None = None
        self._known: dict[str, tuple[object, list[ChangedFile] | None]] = {}
        self._worker = Worker("reading a change", self._read)
        self._on_change: Callable[[], object] = lambda: None

    @property
    def failures(self) -> list[str]:
        return failures(self._worker)

    def start(self, on_change: Callable[[], object]) -> None:
        self._on_change = on_change
        self._worker.start(self._board.home, on_change)

    def files(self, view: QuestView) -> "list[ChangedFile] | None":
        """What is known now. If the code has changed since, it is read again."""
        if not view.workspace.base:
            return None
        version, files = self._known.get(view.key, (None, None))
        if version != _version(view):
            self._wanted = view
            self._worker.wake()
        return files

    def close(self) -> None:
        self._worker.stop()
        self._worker.join(2)

    def _read(self) -> None:
        if self._worker.stopping.wait(_SETTLE_SECONDS):
            return
        view = self._wanted
        if view is None or self._known.get(view.key, (None,))[0] == _version(view):
            return
        from garnish_tui.attempts.diff import changed_files

        files = None
        with suppress(*EXPECTED):  # The quest may have just been deleted.
            files = changed_files(self._board, view.key, view.workspace)
        recent = list(self._known.items())[-KEPT_QUESTS:]
        self._known = dict(recent) | {view.key: (_version(view), files)}
        self._on_change()


def _version(view: QuestView) -> object:
    return view.code and view.code.digest, view.workspace.base, view.workspace.state
