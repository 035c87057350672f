"""The changed files of the quest that an open board shows, read in the background."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from garnish_tui.base.background import Worker, failures
from garnish_tui.base.errors import EXPECTED
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.proof_record import Size
from garnish_tui.board.verdicts.freshness import Code
from garnish_tui.board.workspaces import Workspace

if TYPE_CHECKING:
    from garnish_tui.attempts.diff import ChangedFile

KEPT_QUESTS = 50
_SETTLE_SECONDS = 0.05  # Git would compete with the frame of the key that asked.


class _Reading(NamedTuple):
    version: object = None
    files: "list[ChangedFile] | None" = None
    size: Size | None = None


_UNREAD = _Reading()


class LiveDiffstat:
    def __init__(self, board: Board) -> None:
        self._board = board
        self._wanted: QuestView | None = None
        self._known: dict[str, _Reading] = {}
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
        known = self._known.get(view.key, _UNREAD)
        if known.version != _version(view.code, view.workspace):
            self._wanted = view
            self._worker.wake()
        return known.files

    def size(self, overview: Overview, key: str) -> Size | None:
        """It starts no reading. An outdated one is only given while the next is on its way."""
        if key not in self._known or key not in overview.attempts:
            return None
        known = self._known.get(key, _UNREAD)
        version = _version(overview.code.get(key), overview.attempts[key].workspace)
        is_due = self._wanted is not None and self._wanted.key == key
        return known.size if known.version == version or is_due else None

    def close(self) -> None:
        self._worker.stop()
        self._worker.join(2)

    def _read(self) -> None:
        if self._worker.stopping.wait(_SETTLE_SECONDS):
            return
        view = self._wanted
        if view is None:
            return
        version = _version(view.code, view.workspace)
        if self._known.get(view.key, _UNREAD).version == version:
            return
        from garnish_tui.attempts.diff import changed_files, size_of

        files = None
        with suppress(*EXPECTED):  # The quest may have just been deleted.
            files = changed_files(self._board, view.key, view.workspace)
        recent = list(self._known.items())[-KEPT_QUESTS:]
        size = None if files is None else size_of(files)
        self._known = dict(recent) | {view.key: _Reading(version, files, size)}
        if self._wanted is view:
            self._wanted = None
        self._on_change()


def _version(code: Code | None, workspace: Workspace) -> object:
    return code and code.digest, workspace.base, workspace.state
