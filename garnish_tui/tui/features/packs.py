"""Playing pack quests."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from threading import Event

from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import inert
from garnish_tui.layout.output import evidence_lines
from garnish_tui.layout.sheet import Sheet
from garnish_tui.learn.layout.campaign import completion_message, level_complete_sheet, map_sheet
from garnish_tui.learn.layout.pack_quests import Part
from garnish_tui.learn.play import record_progress
from garnish_tui.learn.play.campaign_state import Campaign, PackQuestView, earned_between
from garnish_tui.tui.dialogs.reader import Announcement, Chooser, Confirm, Reader
from garnish_tui.tui.features.gates import ask_for_folder
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.tabs import packs


async def confirm(screen: BoardScreen, focus: Focus) -> None:
    """Flip the toggle check under the cursor, or else tick the first unticked one."""
    view = _require_open_quest(focus)
    asked = [n for n, check in enumerate(view.checks) if check.gate.type == "toggle"]
    here = [n for n in asked if focus.stop == Part("check", n)]
    if not (candidates := here or [n for n in asked if not view.checks[n].holds]):
        screen.show_message("Garnish checks this quest by itself: do what it asks.", "muted")
        return
    position, yes = candidates[0], not view.checks[candidates[0]].holds
    await _record_and_redraw(
        screen, lambda: record_progress.confirm(screen.board, view.quest.id, position, yes)
    )


async def check(screen: BoardScreen, focus: Focus) -> None:
    quest = _require_open_quest(focus).quest

    async def report() -> None:
        stop = Event()
        try:
            await asyncio.to_thread(
                record_progress.verify, screen.board, cancel=stop, only={quest.id}
            )
        finally:
            stop.set()  # Quitting must not wait for a command.
        await _record_and_redraw(screen, lambda: None)
        done = _campaign(screen).standing(quest.id) == "done"
        screen.show_message(
            *(("Done.",) if done else ("Not yet. Each check says what it found.", "warn"))
        )

    screen.show_message("Checking…", "muted")
    screen.runner.background(report())


async def hint(screen: BoardScreen, focus: Focus) -> None:
    view = _require_open_quest(focus)
    if len(view.hints) == len(view.quest.hints):
        screen.show_message("There are no more hints.", "muted")
        return
    if not view.hints and view.quest.required:
        cost = [[("A level that is cleared without hints earns a badge.", "")]]
        if not await screen.runner.ask(Confirm("Open a hint?", cost, "open it")):
            return
    await _record_and_redraw(screen, lambda: record_progress.open_hint(screen.board, view.quest.id))
    if screen.detail.select(Part("hint", len(view.hints))):
        screen.activate(screen.detail)


async def evidence(screen: BoardScreen, focus: Focus) -> None:
    assert isinstance(focus.stop, Part)
    if (run := focus.pack_quest.checks[focus.stop.position].run) is None:
        screen.show_message("This has not been checked yet.", "muted")
        return
    now = screen.board.clock()
    await screen.runner.ask(
        Reader("Evidence", lambda width: Sheet(evidence_lines(run, "", width, now)))
    )


async def folder(screen: BoardScreen, focus: Focus) -> None:
    pack = _campaign(screen).library.by_id[focus.pack_quest.quest.pack]
    if not pack.checks_own_folder:
        raise Refusal(f"{pack.title} does not check a folder of yours")

    def choose(path: Path) -> None:
        record_progress.choose_folder(screen.board, pack.id, path)

    if await ask_for_folder(
        screen, f"Which folder is {pack.title} about?", screen.board.cwd, choose
    ):
        await _record_and_redraw(screen, lambda: None)


async def map(screen: BoardScreen, focus: Focus) -> None:
    campaign, quest = _campaign(screen), focus.pack_quest.quest
    pack = campaign.library.by_id[quest.pack]
    chooser = Chooser(pack.title, lambda width: map_sheet(campaign, pack, width), quest.id)
    if chosen := await screen.runner.ask(chooser):
        screen.go_to_pack_quest(str(chosen))


def celebrate(screen: BoardScreen, before: Campaign, after: Campaign) -> None:
    """Announce completed quests. It is a toast, since a dialog would take keys."""
    if (earnings := earned_between(before, after)) is None or not earnings.quests:
        return
    if all(quest.mission for quest in earnings.quests):
        return  # The mission's console has announced it.
    watching = screen.tab == packs.TAB and screen.is_current and not screen.search.input.is_open
    screen.forget_pack_selection(finished := [quest.id for quest in earnings.quests])
    if watching and after.next and screen.list.key in finished:
        screen.go_to_pack_quest(after.next.id)
    message = completion_message(after, earnings)
    if earnings.levels:
        screen.reports["packs.map"] = Announcement(
            "Level complete", lambda width: level_complete_sheet(after, earnings, width)
        )
        message += f"\n{screen.keymap.first_key('packs.map')} in Packs shows what you earned."
    title = "★ Level complete" if earnings.levels else "★ Quest complete"
    screen.notify(inert(message), title=title, timeout=6, markup=False)


def _campaign(screen: BoardScreen) -> Campaign:
    assert screen.packs.campaign is not None
    return screen.packs.campaign


def _require_open_quest(focus: Focus) -> PackQuestView:
    if focus.pack_quest.quest.mission:
        raise Refusal("a mission is played in its lab: press Enter")
    if (standing := focus.pack_quest.standing) != "open":
        raise Refusal(f"this quest is {standing}")
    return focus.pack_quest


async def _record_and_redraw(screen: BoardScreen, record: Callable[[], object]) -> None:
    checker = screen.services.auto_checker
    assert checker is not None
    await screen.runner.off_thread(record)
    await asyncio.to_thread(checker.refresh)
    screen.redraw()
