"""Actions on a whole quest: change status, edit, delete and open."""

from garnish_tui.base import desktop
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.dependencies import unknown_dependencies
from garnish_tui.board.edit import external_editor, lifecycle
from garnish_tui.board.edit.new_quest import kind_words, placeholder_warning
from garnish_tui.layout.gates import command_paragraphs, drift_lines
from garnish_tui.loop.unworkable import why_unworkable
from garnish_tui.tui.dialogs.reader import Confirm
from garnish_tui.tui.features import bulk
from garnish_tui.tui.features.terminal import with_terminal
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import refresh_quests, write
from quests_store.model import Related
from quests_store.triage import kind_of


async def approve(screen: BoardScreen, focus: Focus) -> None:
    if focus.marked:
        await bulk.approve(screen, focus)
        return
    await approve_quest(screen, focus.quest_view)


async def approve_quest(screen: BoardScreen, view: QuestView) -> None:
    if view.untrusted or view.drift:
        intro = "Approving lets these commands run as you." if view.untrusted else ""
        question = command_paragraphs(intro, view.untrusted)[not intro :]
        if view.drift:
            question = [*drift_lines(view.drift, 10**6), [], *question]
        question = [[(kind_words(view.quest), "")], [], *question]
        if not await screen.runner.ask(
            Confirm(f"Approve “{view.quest.title}”?", question, "approve")
        ):
            return
    await write(
        screen,
        f"approved “{view.quest.title}”",
        lambda: lifecycle.approve(screen.board, view.key, view.quest),
    )
    if view.quest.status != "active":
        screen.go_to(view.key)
    if warning := placeholder_warning(view.quest):
        screen.show_message(f"Approved, but {warning}.", "warn")
    elif reason := await screen.runner.off_thread(lambda: why_unworkable(screen.board, view.key)):
        screen.show_message(f"Approved, but no agent can work it: {reason}.", "warn")
    elif kind := kind_of(view.quest):
        screen.show_message(f"Approved as {kind}: “{view.quest.title}”.")


async def withdraw(screen: BoardScreen, focus: Focus) -> None:
    if focus.marked:
        await bulk.withdraw(screen, focus)
        return
    view = focus.quest_view
    await write(
        screen, f"withdrew “{view.quest.title}”", lambda: lifecycle.withdraw(screen.board, view.key)
    )


async def delete(screen: BoardScreen, focus: Focus) -> None:
    view = focus.quest_view
    undo_key = screen.keymap.first_key("history.undo")
    question = [
        [(view.quest.title, "bold")],
        [(f"Its history is kept, and {undo_key} brings it back.", "muted")],
    ]
    if await screen.runner.ask(Confirm("Delete this quest?", question, "delete")):
        await write(
            screen,
            f"deleted “{view.quest.title}”",
            lambda: lifecycle.delete(screen.board, view.key),
        )


async def edit(screen: BoardScreen, focus: Focus) -> None:
    row = focus.row
    assert row is not None
    if focus.view is None:
        with_terminal(screen, lambda: desktop.run_editor(screen.board.folder.path / row.file))
        await refresh_quests(screen)
    elif change := with_terminal(
        screen, lambda: external_editor.edit(screen.board, row.key, desktop.run_editor)
    ):
        await write(screen, f"edited “{change.quest.title}”", lambda: change)
        if warnings := unknown_dependencies(screen.board.folder, change.quest):
            screen.show_message(warnings[0], "warn")
    else:
        screen.show_message("Nothing changed.", "muted")


async def open_link(screen: BoardScreen, focus: Focus) -> None:
    desktop.open_link(url := focus.on(Related).url)
    screen.show_message(f"Opened {url}")


async def open_page(screen: BoardScreen, focus: Focus) -> None:
    page = await screen.runner.off_thread(
        lambda: lifecycle.page(screen.board, focus.quest_view.key)
    )
    desktop.open_page(page)
    screen.show_message("Opened the page in your browser.")


def copy_id(screen: BoardScreen, focus: Focus) -> None:
    screen.app.copy_to_clipboard(focus.quest_view.quest.id)
    screen.show_message(f"Copied {focus.quest_view.quest.id}")
