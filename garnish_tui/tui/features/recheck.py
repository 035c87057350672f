"""Rechecking the done quests from the board."""

from functools import partial

from garnish_tui.layout.recheck import report_paragraphs
from garnish_tui.layout.sheet import paragraph_sheet
from garnish_tui.proof.recheck import recheck as recheck_quests
from garnish_tui.tui.dialogs.reader import Reader
from garnish_tui.tui.features.jobs import run_job
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import refresh_quests


async def recheck(screen: BoardScreen, focus: Focus) -> None:
    """The job shows on the selected quest, from which it can be cancelled."""
    key = focus.quest_view.key
    if report := await run_job(screen, key, lambda p: recheck_quests(screen.board, p)):
        await refresh_quests(screen, None)
        message = report.describe()
        if paragraphs := report_paragraphs(report, screen.quests.overview):
            title = f"Checked again: {message.removesuffix('.')}"
            screen.reports["quests.recheck"] = Reader(title, partial(paragraph_sheet, paragraphs))
            message += f" {screen.keymap.first_key('quests.recheck')} shows why."
        screen.show_message(message, "warn" if report.regressed or report.errors else "good")
