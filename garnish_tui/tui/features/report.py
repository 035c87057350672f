"""Showing the report: on its key, and when the board opens after work that nobody saw."""

import asyncio

from garnish_tui.loop.report import Report, read_report
from garnish_tui.tui.dialogs.report import ReportDialog
from garnish_tui.tui.features import navigation
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen


async def show(screen: BoardScreen, focus: Focus) -> None:
    report = await _read(screen)
    await _browse(screen, ReportDialog(report, screen.board.clock()))


async def show_unasked(screen: BoardScreen) -> None:
    """Someone who has begun to use the board is only told where the report is."""
    runner = screen.runner

    def mention() -> None:
        key = screen.keymap.first_key("agents.report") or "The palette"
        message = f"Agents have worked. {key} shows the report."
        screen.notify(message, title="Since the board was last open", timeout=30, markup=False)

    async def hand_back(key: str) -> None:
        await runner.wait_until_ready_for_keys()
        mention()
        await screen.process_key(key)

    async def unless_in_use(report: Report) -> None:
        if runner.has_had_input or not screen.is_current:
            mention()
        else:
            await _browse(screen, ReportDialog(report, screen.board.clock(), hand_back))

    report = await _read(screen)
    if runner.has_had_input:  # Starting an action now would let keys overtake the person's own.
        mention()
    else:
        runner.start(unless_in_use(report))


async def _read(screen: BoardScreen) -> Report:
    latest = screen.services.catalog.latest if screen.alerts.is_board_read else None
    return await asyncio.to_thread(read_report, screen.board, latest=latest)


async def _browse(screen: BoardScreen, dialog: ReportDialog) -> None:
    if not isinstance(key := await screen.runner.ask(dialog), str):
        return
    if key not in screen.quests.overview.rows:
        finds = screen.keymap.first_key("history.deleted")
        screen.show_message(f"That quest is deleted. {finds} finds it.", "muted")
        return
    # What it needs may have changed while the report was open.
    need = next((need for need in screen.needs or () if need.key == key), None)
    screen.go_to(key)
    if need:
        navigation.go_to_need(screen, need)
