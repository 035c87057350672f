"""Changing the status of all marked quests, as one step."""

from functools import partial

from garnish_tui.base.text import listed
from garnish_tui.board.catalog import views
from garnish_tui.board.edit import lifecycle
from garnish_tui.board.edit.new_quest import kind_words, placeholder_warning
from garnish_tui.layout.gates import command_paragraphs, drift_lines
from garnish_tui.layout.lines import Line
from garnish_tui.loop.unworkable import why_unworkable
from garnish_tui.tui.dialogs.reader import Confirm
from garnish_tui.tui.features.triage import describe_targets
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import write_all
from quests_store.triage import claims_behaviour


async def approve(screen: BoardScreen, focus: Focus) -> None:
    board = screen.board
    quest_views = await screen.runner.off_thread(
        lambda: [views.view(board, r.key) for r in focus.marked]
    )
    question: list[Line] = []
    for view in quest_views:
        if not claims_behaviour(view.quest):
            question += [[(f"“{view.quest.title}”. {kind_words(view.quest)}", "")], []]
        if view.untrusted or view.drift:
            question += command_paragraphs(f"“{view.quest.title}” may then run:", view.untrusted)
            question += [*(drift_lines(view.drift, 10**6) if view.drift else []), []]
    if question and not await screen.runner.ask(
        Confirm(f"Approve {describe_targets(focus)}?", question, "approve")
    ):
        return
    writes = [partial(lifecycle.approve, board, view.key, view.quest) for view in quest_views]
    await write_all(screen, f"approved {describe_targets(focus)}", writes)
    if unwritten := [f"“{v.quest.title}”" for v in quest_views if placeholder_warning(v.quest)]:
        screen.show_message(f"Approved, but placeholders remain in {listed(unwritten)}.", "warn")
        return
    reasons = await screen.runner.off_thread(
        lambda: [*filter(None, (why_unworkable(board, view.key) for view in quest_views))]
    )
    if reasons:
        screen.show_message(
            f"Approved, but no agent can work {len(reasons)}: {reasons[0]}.", "warn"
        )


async def withdraw(screen: BoardScreen, focus: Focus) -> None:
    writes = [partial(lifecycle.withdraw, screen.board, row.key) for row in focus.marked]
    await write_all(screen, f"withdrew {describe_targets(focus)}", writes)
