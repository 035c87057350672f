"""Slow work that the board needs only once, each piece put off until it delays nothing."""

import asyncio

from garnish_tui.tui.action_runner import ActionRunner
from garnish_tui.tui.actions import ACTIONS
from garnish_tui.tui.services import Services


class DeferredWork:
    def __init__(self, services: Services, runner: ActionRunner) -> None:
        self._services, self._runner = services, runner
        self._has_started_packs = self._has_loaded_review = False

    def start_what_is_due(self, *, shows_packs: bool, shows_change: bool) -> None:
        if not self._services.is_started:
            return
        # Loading packs slows the reading of quests, so it waits unless the user is looking at them.
        is_reading = self._services.catalog.overview.unread
        if not self._has_started_packs and (shows_packs or not is_reading):
            self._has_started_packs = True
            self._runner.background(self._runner.off_thread(self._services.start_auto_checker))
        # The review takes longer to import than to open.
        if not self._has_loaded_review and shows_change:
            self._has_loaded_review = True
            self._runner.background(asyncio.to_thread(ACTIONS["changes.review"].load_handler))
