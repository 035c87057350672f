"""Playing pack quests."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from threading import Event

from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import inert
from garnish_tui.layout.campaign import fanfare, map_sheet, triumph_words
from garnish_tui.layout.output import evidence_lines
from garnish_tui.layout.pack_quests import Part
from garnish_tui.layout.sheet import Sheet
from garnish_tui.play import record_progress
from garnish_tui.play.campaign_state import Campaign, PackQuestView, earned_between
from garnish_tui.tui.dialogs.reader import Announcement, Chooser, Confirm, Reader
from garnish_tui.tui.features.gates import ask_for_folder
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.tabs import packs


async def confirm(screen: BoardScreen, focus: Focus) -> None:
    """The one under the cursor or, from anywhere else, the first that is unanswered."""
    lesson = _open_lesson(focus)
    asked = [n for n, check in enumerate(lesson.checks) if check.gate.type == "toggle"]
    here = [n for n in asked if focus.stop == Part("check", n)]
    if not (candidates := here or [n for n in asked if not lesson.checks[n].holds]):
        screen.say("Garnish checks this quest by itself: do what it asks.", "muted")
        return
    position, yes = candidates[0], not lesson.checks[candidates[0]].holds
    await _play(
        screen, lambda: record_progress.confirm(screen.board, lesson.quest.id, position, yes)
    )


async def check(screen: BoardScreen, focus: Focus) -> None:
    quest = _open_lesson(focus).quest

    async def report() -> None:
        stop = Event()
        try:
            await asyncio.to_thread(
                record_progress.verify, screen.board, cancel=stop, only={quest.id}
            )
        finally:
            stop.set()  # Quitting must not wait for a command.
        await _play(screen, lambda: None)
        done = _campaign(screen).standing(quest.id) == "done"
        screen.say(*(("Done.",) if done else ("Not yet. Each check says what it found.", "warn")))

    screen.say("Checking…", "muted")
    screen.flows.background(report())


async def hint(screen: BoardScreen, focus: Focus) -> None:
    lesson = _open_lesson(focus)
    if len(lesson.hints) == len(lesson.quest.hints):
        screen.say("There are no more hints.", "muted")
        return
    if not lesson.hints and lesson.quest.required:
        cost = [[("A level that is cleared without hints earns a badge.", "")]]
        if not await screen.flows.ask(Confirm("Open a hint?", cost, "open it")):
            return
    await _play(screen, lambda: record_progress.open_hint(screen.board, lesson.quest.id))
    if screen.detail.select(Part("hint", len(lesson.hints))):
        screen.activate(screen.detail)


async def evidence(screen: BoardScreen, focus: Focus) -> None:
    assert isinstance(focus.stop, Part)
    if (run := focus.studied.checks[focus.stop.position].run) is None:
        screen.say("This has not been checked yet.", "muted")
        return
    now = screen.board.clock()
    await screen.flows.ask(
        Reader("Evidence", lambda width: Sheet(evidence_lines(run, "", width, now)))
    )


async def folder(screen: BoardScreen, focus: Focus) -> None:
    pack = _campaign(screen).library.by_id[focus.studied.quest.pack]
    if not pack.checks_own_folder:
        raise Refusal(f"{pack.title} does not check a folder of yours")

    def choose(path: Path) -> None:
        record_progress.choose_folder(screen.board, pack.id, path)

    if await ask_for_folder(
        screen, f"Which folder is {pack.title} about?", screen.board.cwd, choose
    ):
        await _play(screen, lambda: None)


async def map(screen: BoardScreen, focus: Focus) -> None:
    campaign, quest = _campaign(screen), focus.studied.quest
    pack = campaign.library.by_id[quest.pack]
    chooser = Chooser(pack.title, lambda width: map_sheet(campaign, pack, width), quest.id)
    if chosen := await screen.flows.ask(chooser):
        screen.go_to_lesson(str(chosen))


def celebrate(screen: BoardScreen, before: Campaign, after: Campaign) -> None:
    """A dialog would swallow keys that were meant for something else, so only Packs gets one."""
    if (triumph := earned_between(before, after)) is None or not triumph.quests:
        return
    if all(quest.mission for quest in triumph.quests):
        return  # Its console has said so.
    watching = screen.tab == packs.TAB and screen.is_current and not screen.search.prompt.is_open
    screen.leave_behind(finished := [quest.id for quest in triumph.quests])
    if watching and after.next and screen.list.key in finished:
        screen.go_to_lesson(after.next.id)
    if watching and triumph.levels:
        dialog = Announcement("Level complete", lambda width: fanfare(after, triumph, width))
        screen.flows.background(screen.flows.ask(dialog))
    else:
        title = "★ Level complete" if triumph.levels else "★ Quest complete"
        screen.notify(inert(triumph_words(after, triumph)), title=title, timeout=6, markup=False)


def _campaign(screen: BoardScreen) -> Campaign:
    assert screen.packs.campaign is not None
    return screen.packs.campaign


def _open_lesson(focus: Focus) -> PackQuestView:
    if focus.studied.quest.mission:
        raise Refusal("a mission is played in its lab: press Enter")
    if (standing := focus.studied.standing) != "open":
        raise Refusal(f"this quest is {standing}")
    return focus.studied


async def _play(screen: BoardScreen, deed: Callable[[], object]) -> None:
    referee = screen.packs.referee
    assert referee is not None
    await screen.flows.off_thread(deed)
    await asyncio.to_thread(referee.refresh)
    screen.redraw()
