"""Editing a quest in place, one element at a time."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from threading import Event

from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import counted
from garnish_tui.board.edit import elements
from garnish_tui.board.edit.elements import Addition, Edited
from garnish_tui.board.verdicts import dry_run, judged_folder, run_gates
from garnish_tui.gates.check import CheckContext
from garnish_tui.gates.verdict import Verdict
from garnish_tui.layout.detail import NestedBullet
from garnish_tui.layout.gates import command_paragraphs
from garnish_tui.process.job import Cancel, Job
from garnish_tui.tui.dialogs.elements import changed_attributes, fields_for, item_field
from garnish_tui.tui.dialogs.form import Field, Form, Values
from garnish_tui.tui.dialogs.gate import GateForm
from garnish_tui.tui.dialogs.picker import Option, Picker
from garnish_tui.tui.dialogs.reader import Confirm
from garnish_tui.tui.features import quests
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import write
from quests_store.model import Block, Gate, Quest, Related
from quests_store.places import OBJECTIVE, Place, comment_places, element_at, text_at

# The kinds that can be added, each with its blank value and its description.
_KINDS: dict[str, tuple[Addition, str]] = {
    "gate": (Gate(type="toggle"), "a check, or a box to tick"),
    "link": (Related(), "an issue, a document"),
    "text": (Block(type="text"), "a paragraph"),
    "heading": (Block(type="heading", level=2), "a title in the plan"),
    "list item": ("", "in this list"),
    "list": (Block(type="list"), "bullets or numbers"),
    "code": (Block(type="code"), "a snippet"),
}


async def edit(screen: BoardScreen, focus: Focus) -> None:
    if focus.view is None:
        await quests.edit(screen, focus)
        return
    key, quest, place = focus.quest_view.key, focus.quest_view.quest, focus.place
    element, kind = element_at(quest, place), _kind_at(quest, place)
    fields = fields_for(element, place.item)

    async def save(values: Values) -> None:
        if keys := changed_attributes(fields, values):
            await _write(
                screen,
                f"edited the {kind}",
                lambda: elements.change(screen.board, key, quest, place, keys),
                follow=place != OBJECTIVE,
            )

    await screen.runner.ask(_form(screen, key, element, f"Edit the {kind}", fields, save, "save"))


async def add(screen: BoardScreen, focus: Focus) -> None:
    key, quest, place = focus.quest_view.key, focus.quest_view.quest, focus.place
    if place.section == "comments":
        place = comment_places(quest)[place.position] or OBJECTIVE
    kinds = _likeliest_first(quest, place)

    def options(query: str) -> list[Option[str]]:
        typed = query.strip().lower()
        found = sorted((k for k in kinds if typed in k), key=lambda k: not k.startswith(typed))
        return [(kind, [(kind, "")], [(_KINDS[kind][1], "muted")]) for kind in found]

    if not (kind := await screen.runner.ask(Picker("Add what?", options))):
        return
    blank = _KINDS[kind][0]
    fields = [item_field()] if isinstance(blank, str) else fields_for(blank)

    async def save(values: Values) -> None:
        keys = changed_attributes(fields, values)
        keys |= {"type": "auto"} if "check" in keys else {}
        new = keys["item"] if isinstance(blank, str) else blank.replace(**keys)
        await _write(
            screen, f"added the {kind}", lambda: elements.add(screen.board, key, quest, place, new)
        )

    await screen.runner.ask(_form(screen, key, blank, f"New {kind}", fields, save, "add"))


async def remove(screen: BoardScreen, focus: Focus) -> None:
    key, quest, place = focus.quest_view.key, focus.quest_view.quest, focus.place
    _refuse_nested(screen, focus)
    kind = _kind_at(quest, place)
    if lost := elements.open_comments_lost(quest, place):
        fate = f"Its {counted(lost, 'open comment')} will move to the quest, with a quotation."
        question = [[(text_at(quest, place)[:200], "bold")], [(fate, "muted")]]
        if not await screen.runner.ask(Confirm(f"Remove this {kind}?", question, "remove")):
            return
    await write(
        screen, f"removed the {kind}", lambda: elements.remove(screen.board, key, quest, place)
    )


async def move_down(screen: BoardScreen, focus: Focus) -> None:
    await _move(screen, focus, 1)


async def move_up(screen: BoardScreen, focus: Focus) -> None:
    await _move(screen, focus, -1)


async def _move(screen: BoardScreen, focus: Focus, step: int) -> None:
    key, quest, place = focus.quest_view.key, focus.quest_view.quest, focus.place
    _refuse_nested(screen, focus)
    kind = _kind_at(quest, place)
    if place.item is not None and not 0 <= place.item + step < len(
        quest.body[place.position].items
    ):
        kind = "whole list"
    moved = await _write(
        screen, f"moved the {kind}", lambda: elements.move(screen.board, key, quest, place, step)
    )
    if moved.before == moved.after:
        screen.show_message(f"It is {'last' if step > 0 else 'first'} already.", "muted")


def _refuse_nested(screen: BoardScreen, focus: Focus) -> None:
    """The key would act on the whole item, which is more than the cursor shows."""
    if isinstance(focus.stop, NestedBullet):
        way_out = f"change it with {screen.keymap.first_key('elements.edit')}"
        raise Refusal(f"a nested bullet is part of its item's text: {way_out}")


async def _write(
    screen: BoardScreen, label: str, use_case: Callable[[], Edited], *, follow: bool = True
) -> Edited:
    edited = await write(screen, label, use_case)
    assert isinstance(edited, Edited)
    # The cursor cannot stop on a whole list, so it goes to the first item.
    stops = (edited.place, edited.place._replace(item=0))
    if follow and screen.list.key == edited.key and any(map(screen.detail.select, stops)):
        screen.activate(screen.detail)
    return edited


def _kind_at(quest: Quest, place: Place) -> str:
    if place.item is not None:
        return "list item"
    if place.section != "body":
        return {"gates": "gate", "related": "link"}.get(place.section, "quest")
    kind = quest.body[place.position].type
    return kind if kind in ("heading", "text", "list", "code") else "block"


def _likeliest_first(quest: Quest, place: Place) -> list[str]:
    here = _kind_at(quest, place)
    first = here if here in ("gate", "link", "list item") else "gate" if here == "quest" else "text"
    kinds = [kind for kind in _KINDS if kind != "list item" or place.item is not None]
    in_plan = place.section == "body"
    return sorted(kinds, key=lambda kind: (kind != first, in_plan and kind in ("gate", "link")))


def _form(
    screen: BoardScreen,
    key: str,
    element: object,
    title: str,
    fields: list[Field],
    save: Callable[[Values], Awaitable[None]],
    verb: str,
) -> Form:
    if not isinstance(element, Gate):
        return Form(title, fields, save, verb)
    trial = partial(_try, screen, key, element)
    return GateForm(title, fields, save, verb, trial, screen.runner.start)


async def _try(
    screen: BoardScreen, key: str, gate: Gate, check: str, cancel: Event
) -> Verdict | None:
    board = screen.board
    try:
        folder = await screen.runner.off_thread(lambda: judged_folder.folder_or_here(board, key))
    except judged_folder.NoFolder:
        way_out = f"set it with {screen.keymap.first_key('gates.folder')} on the board"
        raise Refusal(f"the project's folder is not known: {way_out}") from None
    if dry_run.needs_consent(board, key, check, gate.check):
        shown = [gate.replace(check=check)]
        intro = f"This comes from someone else. It will run as you, in {abbreviate(folder)}."
        question = Confirm("Trust this command?", command_paragraphs(intro, shown), "trust and run")
        if not await screen.runner.ask(question):
            return None
        await screen.runner.off_thread(lambda: run_gates.grant_trust(board, key, shown))
    context = CheckContext(folder.resolve(), Job(Cancel(cancel)))
    trial = asyncio.to_thread(dry_run.try_check, board, key, check, gate.check, context)
    return await screen.runner.wait_for(asyncio.ensure_future(trial), frees_keys=True)
