"""Taking a landing back from the board."""

import shlex

from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import counted, listed, one_line
from garnish_tui.board.workspaces import Workspace
from garnish_tui.landing import revert as reverting
from garnish_tui.landing.commit import NeedsTerminal
from garnish_tui.layout.lines import Line
from garnish_tui.tui.dialogs.reader import Confirm
from garnish_tui.tui.features.jobs import run_job, trusts_project, warn
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import refresh_quests


async def revert(screen: BoardScreen, focus: Focus) -> None:
    view, board = focus.quest_view, screen.board
    if reversal := await screen.runner.off_thread(lambda: reverting.preview(board, view.key)):
        question = Confirm("Take its landing back?", _effects(view.quest.title, reversal), "revert")
        if not await screen.runner.ask(question):
            return
        if not await trusts_project(screen, Workspace(), reversal.diff.top):
            return
    try:
        reverted = await run_job(
            screen, view.key, lambda job: reverting.revert(board, view.key, job)
        )
    except NeedsTerminal:
        command = shlex.join(["garnish", "quest", "revert", view.key])
        raise Refusal(f"signing needs its passphrase: run `{command}` in a shell") from None
    await refresh_quests(screen, {view.key})
    warn(screen, reverted.warnings)
    screen.show_message(reverted.describe(f"“{one_line(view.quest.title)}”"))


def _effects(title: str, reversal: reverting.Reversal) -> list[Line]:
    names = [file.path for file in reversal.diff.files]
    effect = f"A new commit on {reversal.receipt.target} undoes {reversal.landed[:7]}"
    return [
        [(one_line(title), "bold")],
        [],
        [(one_line(f"{effect} in {counted(len(names), 'file')}: {listed(names)}."), "")],
        [("The quest becomes active, with its change in a workspace.", "muted")],
    ]
