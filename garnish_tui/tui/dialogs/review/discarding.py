"""The question before a part of the change is discarded."""

from collections.abc import Sequence
from functools import partial

from garnish_tui.layout.review.notes import discard_sheet
from garnish_tui.review.file_diff import Edit, FileDiff
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.reader import Reader


class DiscardQuestion(Reader[Sequence[Edit]]):
    """Answers with the edits that are to go, which are none for the whole file."""

    ACTIONS = dialog_actions.DISCARD

    def __init__(self, content: FileDiff, edits: Sequence[Edit]) -> None:
        what = "the whole file" if not edits else "these hunks" if edits[1:] else "this hunk"
        hints = {} if edits else {"whole_file": ""}
        super().__init__(f"Discard {what}?", partial(discard_sheet, content, edits), hints=hints)
        self._edits = edits

    def do_yes(self) -> None:
        self.close(self._edits)

    def do_whole_file(self) -> None:
        self.close(())

    do_no = Reader.do_close
