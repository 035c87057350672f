"""The board's layouts as plain text, for the command line."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from garnish_tui.board.catalog.views import QuestView
from garnish_tui.layout.detail import detail_sheet
from garnish_tui.layout.lines import clip, plain
from garnish_tui.layout.sheet import Sheet

if TYPE_CHECKING:
    from garnish_tui.attempts.diff import ChangedFile


def sheet_text(sheet: Sheet, width: int) -> str:
    return "\n".join(plain(clip(sheet.line(n), width)).rstrip() for n in range(len(sheet)))


def quest_text(
    view: QuestView, width: int, now: datetime, files: "Sequence[ChangedFile] | None" = None
) -> str:
    name = plain(clip([(view.quest.id, "")], width))
    sheet = detail_sheet(view, width, now, changed_files=files)
    return f"{name}\n{sheet_text(sheet, width)}"
