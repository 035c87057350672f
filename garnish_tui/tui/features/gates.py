"""Ticking, checking and watching gates."""

import asyncio
from collections import Counter
from collections.abc import Callable
from functools import partial
from os.path import expanduser
from pathlib import Path

from garnish_tui.base.home import abbreviate
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.edit import lifecycle
from garnish_tui.board.verdicts import judged_folder, run_gates, run_log, watch_files
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.layout.gates import command_paragraphs
from garnish_tui.process.job import Job
from garnish_tui.tui.dialogs.reader import Confirm
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import write
from quests_store.model import Gate


async def toggle(screen: BoardScreen, focus: Focus) -> None:
    gate, key = focus.on(Gate), focus.quest_view.key
    is_ticked = focus.quest_view.gate_states[focus.place.position].holds
    label = f"{'unticked' if is_ticked else 'ticked'} {gate.name}"
    await write(
        screen, label, lambda: lifecycle.toggle(screen.board, key, gate.name, not is_ticked)
    )


async def check(screen: BoardScreen, focus: Focus) -> None:
    view = focus.quest_view
    if not (folder := await ready_to_run(screen, view)):
        return
    task = screen.services.pool.start(
        view.key,
        lambda job: run_gates.check(screen.board, view.key, folder=folder, job=job),
    )

    async def report() -> None:
        tally = Counter(run.verdict.status for run in await asyncio.wrap_future(task))
        counts = ", ".join(f"{count} {status}" for status, count in tally.items()) or "cancelled"
        screen.show_message(
            f"{view.quest.title}: {counts}.", "good" if set(tally) == {"pass"} else "warn"
        )

    screen.redraw()
    screen.runner.background(report())


def cancel(screen: BoardScreen, focus: Focus) -> None:
    screen.services.pool.cancel(focus.quest_view.key)


async def watch(screen: BoardScreen, focus: Focus) -> None:
    board, pool, key = screen.board, screen.services.pool, focus.quest_view.key
    watches = screen.services.watches
    if key in watches.running:
        watches.cancel(key)
        pool.cancel(key)
        screen.show_message("No longer watching.", "muted")
    elif folder := await ready_to_run(screen, focus.quest_view):

        def check_once(job: Job) -> list[Run]:
            return run_gates.check(board, key, folder=folder, job=job)

        def keep_watching(job: Job) -> None:
            watch_files.watch(
                board, folder, job.cancel, lambda: pool.run(key, check_once, job) or []
            )

        screen.runner.background(asyncio.wrap_future(watches.start(key, keep_watching)))
        screen.show_message(f"Watching {abbreviate(folder)}.")
    screen.redraw()


async def output(screen: BoardScreen, focus: Focus) -> None:
    from garnish_tui.tui.dialogs.output import OutputReader

    view, gate, board = focus.quest_view, focus.on(Gate).name, screen.board

    def live() -> Job | None:
        job = screen.services.pool.running.get(view.key)
        return job if job and job.gate == gate else None

    def recent() -> list[Run]:
        return run_log.recent(board.home, view.quest.id, gate)

    caveat = view.gate_states[focus.place.position].caveat
    await screen.runner.ask(OutputReader(gate, caveat, live, recent, board.clock))


async def folder(screen: BoardScreen, focus: Focus) -> None:
    if chosen := await _ask_for_project(screen, focus.quest_view):
        screen.show_message(f"Remembered {abbreviate(chosen)}.")


async def ready_to_run(screen: BoardScreen, view: QuestView) -> Path | None:
    """The folder to run in, once the user has named one and trusts the commands."""
    board = screen.board
    try:
        where: Path | None = await screen.runner.off_thread(
            lambda: judged_folder.folder_for(board, view.key)
        )
    except judged_folder.NoFolder:
        where = await _ask_for_project(screen, view)
    if where and (unknown := run_gates.untrusted(board, view.key)):
        intro = f"Someone else wrote these. They will run as you, in {abbreviate(where)}."
        question = Confirm(
            "Trust these commands?", command_paragraphs(intro, unknown), "trust and run"
        )
        if not await screen.runner.ask(question):
            return None
        await screen.runner.off_thread(lambda: run_gates.grant_trust(board, view.key, unknown))
    return where


async def _ask_for_project(screen: BoardScreen, view: QuestView) -> Path | None:
    board, quest = screen.board, view.quest
    title = f"Where is {quest.project}?" if quest.project else "Where is this quest's code?"
    guess = Path(view.code.folder) if view.code and view.code.folder else board.cwd
    choose = partial(judged_folder.choose_folder, board, view.key)
    if not await ask_for_folder(screen, title, guess, choose):
        return None
    screen.services.catalog.nudge()
    return await screen.runner.off_thread(lambda: judged_folder.folder_for(board, view.key))


async def ask_for_folder(
    screen: BoardScreen, title: str, guess: Path, remember: Callable[[Path], None]
) -> bool:
    from garnish_tui.tui.dialogs.form import Field, Form, Values

    async def save(values: Values) -> None:
        typed = expanduser(values["folder"].strip())  # noqa: PTH111 - never raises
        await screen.runner.off_thread(lambda: remember(screen.board.cwd / typed))

    about = "Its checks run there. Garnish remembers it."
    field = Field("folder", "Folder", abbreviate(guess), help=about)
    return bool(await screen.runner.ask(Form(title, [field], save)))
