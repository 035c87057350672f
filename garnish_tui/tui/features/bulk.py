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
    question = _to_consent_to(quest_views)
    if question and not await screen.runner.ask(
        Confirm(f"Approve {describe_targets(focus)}?", question, "approve")
    ):
        return
    writes = [partial(lifecycle.approve, board, view.key, view.quest) for view in quest_views]
    await write_all(screen, f"approved {describe_targets(focus)}", writes)
    if drafts := [view.key for view in quest_views if view.quest.status != "active"]:
        screen.go_to(drafts[0])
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


def _to_consent_to(quest_views: list[views.QuestView]) -> list[Line]:
    """Quests with the same commands are named together, so that an odd command stands out."""
    alike: dict[tuple[tuple[str, str], ...], list[views.QuestView]] = {}
    for view in quest_views:
        if view.untrusted:
            commands = tuple((gate.name, gate.check) for gate in view.untrusted)
            alike.setdefault(commands, []).append(view)
    question: list[Line] = []
    for group in alike.values():
        who = listed([f"“{view.quest.title}”" for view in group], len(group))
        if len(group) == len(quest_views) > 1:
            who = "Each of them"
        question += [*command_paragraphs(f"{who} may then run:", group[0].untrusted), []]
    for view in quest_views:
        title = f"“{view.quest.title}”"
        if not claims_behaviour(view.quest):
            question += [[(f"{title}. {kind_words(view.quest)}", "")], []]
        if view.drift:
            question += [[(title, "")], *drift_lines(view.drift, 10**6), []]
    return question


async def withdraw(screen: BoardScreen, focus: Focus) -> None:
    writes = [partial(lifecycle.withdraw, screen.board, row.key) for row in focus.marked]
    await write_all(screen, f"withdrew {describe_targets(focus)}", writes)
