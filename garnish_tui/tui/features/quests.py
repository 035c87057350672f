"""Whole quests: making, moving, editing, opening."""

from collections.abc import Callable
from typing import TypeVar

from textual.app import SuspendNotSupported

from garnish_tui.base import desktop
from garnish_tui.base.errors import EXPECTED, Refusal
from garnish_tui.board import editor, quests
from garnish_tui.board.projects import current_project
from garnish_tui.tui.dialogs.form import Field, Form, Values
from garnish_tui.tui.dialogs.reader import Confirm
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from quests_store.model import Related

T = TypeVar("T")


async def new(screen: BoardScreen, focus: Focus) -> None:
    async def save(values: Values) -> None:
        title, summary, project = values["title"], values["summary"], values["project"].strip()
        if not title.strip():
            raise Refusal("a quest needs a title")
        change = await screen.write(
            f"drafted “{title}”", lambda: quests.new(screen.board, title, summary, project)
        )
        screen.go_to(change.key)

    project = current_project(screen.board.cwd) or (focus.row.project if focus.row else "")
    fields = [
        Field("title", "Title"),
        Field("summary", "Objective: what is true once this is done?", multiline=True),
        Field("project", "Project", project),
    ]
    await screen.flows.ask(Form("New quest", fields, save, "create"))


async def approve(screen: BoardScreen, focus: Focus) -> None:
    view = focus.seen
    await screen.write(
        f"approved “{view.quest.title}”", lambda: quests.approve(screen.board, view.key)
    )


async def withdraw(screen: BoardScreen, focus: Focus) -> None:
    view = focus.seen
    await screen.write(
        f"withdrew “{view.quest.title}”", lambda: quests.withdraw(screen.board, view.key)
    )


async def turn_in(screen: BoardScreen, focus: Focus) -> None:
    view = focus.seen
    await screen.write(
        f"turned in “{view.quest.title}”", lambda: quests.turn_in(screen.board, view.key)
    )


async def delete(screen: BoardScreen, focus: Focus) -> None:
    view = focus.seen
    undo_key = screen.keymap.first_key("quests.undo")
    question = [
        [(view.quest.title, "bold")],
        [(f"Its history is kept, and {undo_key} brings it back.", "muted")],
    ]
    if await screen.flows.ask(Confirm("Delete this quest?", question, "delete")):
        await screen.write(
            f"deleted “{view.quest.title}”", lambda: quests.delete(screen.board, view.key)
        )


async def edit(screen: BoardScreen, focus: Focus) -> None:
    row = focus.row
    assert row is not None
    if focus.view is None:
        _with_terminal(screen, lambda: desktop.run_editor(screen.board.folder.path / row.file))
        await screen.catch_up()
    elif change := _with_terminal(
        screen, lambda: editor.edit(screen.board, row.key, desktop.run_editor)
    ):
        await screen.write(f"edited “{change.quest.title}”", lambda: change)
    else:
        screen.say("Nothing changed.", "muted")


def _with_terminal(screen: BoardScreen, work: Callable[[], T]) -> T:
    try:
        with screen.app.suspend():
            # Textual does not come back if an exception leaves this block.
            try:
                return work()
            except (*EXPECTED, KeyboardInterrupt) as error:
                failure = error if isinstance(error, EXPECTED) else Refusal("interrupted")
    except SuspendNotSupported:
        return work()
    raise failure


async def open_link(screen: BoardScreen, focus: Focus) -> None:
    desktop.open_link(url := focus.on(Related).url)
    screen.say(f"Opened {url}")


async def open_page(screen: BoardScreen, focus: Focus) -> None:
    page = await screen.flows.off_thread(lambda: quests.page(screen.board, focus.seen.key))
    desktop.open_page(page)
    screen.say("Opened the page in your browser.")


def copy_id(screen: BoardScreen, focus: Focus) -> None:
    screen.app.copy_to_clipboard(focus.seen.quest.id)
    screen.say(f"Copied {focus.seen.quest.id}")


async def undo(screen: BoardScreen, focus: Focus) -> None:
    try:
        step = await screen.flows.off_thread(screen.journal.undo)
    finally:
        await screen.catch_up()
    if screen.list.key != step.changes[0].key:
        screen.go_to(step.changes[0].key)
    screen.say(f"Undone: {step.label}.")
