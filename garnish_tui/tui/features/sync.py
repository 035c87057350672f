"""Syncing from the board."""

import asyncio

from garnish_tui.base.text import one_line
from garnish_tui.sync import run_sync
from garnish_tui.sync.state import SyncState
from garnish_tui.tui.dialogs.form import Field, Form, Values
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import refresh_quests

_ADVICE = "The address or path of a git repository for quests alone. A new one will do."


class _LinkForm(Form):
    """It stays open until the remote answers, so a wrong address can be fixed. Esc closes it."""

    async def do_save(self) -> None:
        self.report("Syncing…", calm=True)
        self.run_worker(super().do_save())


async def now(screen: BoardScreen, focus: Focus) -> None:
    async def link(values: Values) -> None:
        await _sync(screen, values["remote"])

    screen.board.person_only("sync the board")
    screen.app.clear_notifications()  # Remove the errors of the previous sync.
    if (await screen.runner.off_thread(lambda: SyncState.of(screen.board.home))).remote:
        screen.runner.background(_sync(screen, None))
    else:
        fields = [Field("remote", "Remote", help=_ADVICE)]
        await screen.runner.ask(_LinkForm("Share this board", fields, link, "link and sync"))


async def _sync(screen: BoardScreen, remote: str | None) -> None:
    outcome = await asyncio.wrap_future(screen.services.sync.request(remote))
    await refresh_quests(screen)
    if warnings := [one_line(warning) for warning in run_sync.warnings(outcome)]:
        screen.notify("\n".join(warnings[:5]), title="Sync", severity="warning", markup=False)
    screen.show_message(run_sync.summary(outcome))
