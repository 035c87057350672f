"""Ticking, checking and watching gates."""

import asyncio
from collections import Counter
from pathlib import Path
from threading import Event

from garnish_tui.base.home import abbreviate
from garnish_tui.board import checking, projects, quests, runs, watching
from garnish_tui.board.checking import Progress
from garnish_tui.board.runs import Run
from garnish_tui.board.views import QuestView
from garnish_tui.layout.gates import command_paragraphs
from garnish_tui.tui.dialogs.reader import Confirm
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from quests_store.model import Gate


async def toggle(screen: BoardScreen, focus: Focus) -> None:
    gate, key = focus.on(Gate), focus.seen.key
    label = f"{'unticked' if gate.checked else 'ticked'} {gate.name}"
    await screen.write(label, lambda: quests.toggle(screen.board, key, gate.name, not gate.checked))


async def check(screen: BoardScreen, focus: Focus) -> None:
    view = focus.seen
    if not (folder := await ready_to_run(screen, view)):
        return
    job = screen.pool.start(
        view.key,
        lambda progress: checking.check(screen.board, view.key, folder=folder, progress=progress),
    )

    async def report() -> None:
        tally = Counter(run.verdict.status for run in await asyncio.wrap_future(job))
        counts = ", ".join(f"{count} {status}" for status, count in tally.items()) or "cancelled"
        screen.say(f"{view.quest.title}: {counts}.", "good" if set(tally) == {"pass"} else "warn")

    screen.redraw()
    screen.flows.background(report())


def cancel(screen: BoardScreen, focus: Focus) -> None:
    screen.pool.cancel(focus.seen.key)


async def watch(screen: BoardScreen, focus: Focus) -> None:
    board, pool, key = screen.board, screen.pool, focus.seen.key
    if key in pool.keeping("watch"):
        pool.stop("watch", key)
        screen.say("No longer watching.", "muted")
    elif folder := await ready_to_run(screen, focus.seen):

        def check_once(progress: Progress) -> list[Run]:
            return checking.check(board, key, folder=folder, progress=progress, watching=True)

        def vigil(stop: Event) -> None:
            watching.watch(board, folder, stop, lambda: pool.run(key, check_once, stop) or [])

        screen.flows.background(asyncio.wrap_future(pool.keep("watch", key, vigil)))
        screen.say(f"Watching {abbreviate(folder)}.")
    screen.redraw()


async def output(screen: BoardScreen, focus: Focus) -> None:
    from garnish_tui.tui.dialogs.output import OutputReader

    view, gate, board = focus.seen, focus.on(Gate).name, screen.board

    def live() -> Progress | None:
        progress = screen.pool.running.get(view.key)
        return progress if progress and progress.gate == gate else None

    def recent() -> list[Run]:
        return runs.recent(board.home, view.quest.id, gate)

    caveat = view.standings[focus.place.position].caveat
    await screen.flows.ask(OutputReader(gate, caveat, live, recent, board.clock))


async def folder(screen: BoardScreen, focus: Focus) -> None:
    if chosen := await _ask_for_folder(screen, focus.seen):
        screen.say(f"Remembered {abbreviate(chosen)}.")


async def ready_to_run(screen: BoardScreen, view: QuestView) -> Path | None:
    """The folder to run in, once the user has named one and trusts the commands."""
    board = screen.board
    try:
        where: Path | None = await screen.flows.off_thread(
            lambda: checking.folder_for(board, view.key)
        )
    except projects.NoFolder:
        where = await _ask_for_folder(screen, view)
    if where and (unknown := checking.untrusted(board, view.key)):
        lead = f"Someone else wrote these. They will run as you, in {abbreviate(where)}."
        question = Confirm(
            "Trust these commands?", command_paragraphs(lead, unknown), "trust and run"
        )
        if not await screen.flows.ask(question):
            return None
        await screen.flows.off_thread(lambda: checking.grant_trust(board, view.key, unknown))
    return where


async def _ask_for_folder(screen: BoardScreen, view: QuestView) -> Path | None:
    from os.path import expanduser

    from garnish_tui.tui.dialogs.form import Field, Form, Values

    board, quest = screen.board, view.quest

    async def save(values: Values) -> None:
        typed = board.cwd / expanduser(values["folder"].strip())  # noqa: PTH111 - never raises
        await screen.flows.off_thread(lambda: projects.remember(board, quest, typed))

    guess = abbreviate(projects.remembered(board, quest) or board.cwd)
    field = Field("folder", "Folder", guess, help="Its gates run there. Garnish remembers it.")
    title = f"Where is {quest.project}?" if quest.project else "Where is this quest's code?"
    saved = await screen.flows.ask(Form(title, [field], save))
    return projects.remembered(board, quest) if saved else None
