"""The handlers of actions. A module loads when it is first named, as in ``features.gates``."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from garnish_tui.tui.features import (  # noqa: F401 - for the type checker.
        agents,
        board,
        challenge,
        changes,
        comments,
        elements,
        gates,
        history,
        landing,
        missions,
        navigation,
        new_quest,
        packs,
        proof,
        quests,
        recheck,
        report,
        revert,
        review,
        search,
        sync,
        terminal,
        transcript,
        triage,
    )
else:

    def __getattr__(name: str) -> object:
        if find_spec(f"{__name__}.{name}") is None:
            raise AttributeError(name)
        return import_module(f"{__name__}.{name}")
