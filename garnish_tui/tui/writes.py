"""Changing quests from the board, so that each change shows at once and can be undone."""

from collections.abc import Callable, Sequence, Set

from garnish_tui.base.text import capitalised
from garnish_tui.board.history.undo import Step
from garnish_tui.tui.screen import BoardScreen
from quests_store.folder import Change


async def write(screen: BoardScreen, label: str, use_case: Callable[[], Change]) -> Change:
    """``label`` says what was done, in the footer and when it is undone."""
    return (await write_all(screen, label, [use_case]))[0]


async def write_all(
    screen: BoardScreen, label: str, use_cases: Sequence[Callable[[], Change]]
) -> list[Change]:
    """Make several changes as one undo step. If one fails, the earlier ones are kept."""
    changes: list[Change] = []
    with screen.alerts.muted():
        try:
            await screen.runner.off_thread(lambda: changes.extend(each() for each in use_cases))
        finally:
            screen.services.undo_stack.record(label, changes)
            changed = {change.key for change in changes}
            if len(use_cases) > 1 or screen.quests.marked == changed:
                screen.quests.marked -= changed
            await refresh_quests(screen, changed or None)
    screen.show_message(f"{capitalised(label)}.")
    return changes


async def write_many(
    screen: BoardScreen, label: str, use_case: Callable[[], list[Change]]
) -> list[Change]:
    """One use case that changes several quests, as one undo step."""
    with screen.alerts.muted():
        changes = await screen.runner.off_thread(use_case)
        screen.services.undo_stack.record(label, changes)
        await refresh_quests(screen, {change.key for change in changes})
    return changes


async def undo_or_redo(screen: BoardScreen, *, redo: bool) -> Step:
    """A refusal may leave some quests changed, so after one all quests are compared."""
    stack, changed = screen.services.undo_stack, None
    with screen.alerts.muted():
        try:
            step = await screen.runner.off_thread(stack.redo if redo else stack.undo)
            changed = {change.key for change in step.changes}
        finally:
            await refresh_quests(screen, changed)
    return step


async def refresh_quests(screen: BoardScreen, only: Set[str] | None = None) -> None:
    """Show what the user has changed, without alerting them to it."""
    with screen.alerts.muted():
        await screen.runner.off_thread(lambda: screen.services.catalog.refresh(only))
        screen.redraw()
