"""Ticking and checking gates."""

import asyncio
from collections import Counter

from garnish_tui.board import checking, quests
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from quests_store.model import Gate


async def toggle(screen: BoardScreen, focus: Focus) -> None:
    gate, key = focus.on(Gate), focus.seen.key
    label = f"{'unticked' if gate.checked else 'ticked'} {gate.name}"
    await screen.write(label, lambda: quests.toggle(screen.board, key, gate.name, not gate.checked))


async def check(screen: BoardScreen, focus: Focus) -> None:
    view = focus.seen
    job = screen.pool.start(
        view.key, lambda progress: checking.check(screen.board, view.key, progress=progress)
    )

    async def report() -> None:
        try:
            runs = await asyncio.wrap_future(job)
        finally:
            await screen.catch_up()
        tally = Counter(run.verdict.status for run in runs)
        counts = ", ".join(f"{count} {status}" for status, count in tally.items()) or "cancelled"
        screen.say(f"{view.quest.title}: {counts}.", "good" if set(tally) == {"pass"} else "warn")

    screen.redraw()
    screen.flows.background(report())


def cancel(screen: BoardScreen, focus: Focus) -> None:
    screen.pool.cancel(focus.seen.key)
