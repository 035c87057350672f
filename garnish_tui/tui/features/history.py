"""Undo, redo, a quest's timeline, and restoring deleted quests."""

from collections.abc import Hashable
from pathlib import Path

from garnish_tui.agents.past_loops import PastLoop
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import listed
from garnish_tui.board.catalog.query import normalize
from garnish_tui.board.history import restore_revision, revision_diff, timeline
from garnish_tui.board.history.timeline import Entry, Timeline
from garnish_tui.board.history.undo import Step
from garnish_tui.layout import marks
from garnish_tui.layout.lines import Line
from garnish_tui.tui.dialogs.picker import SHOWN_OPTIONS, Option, Picker
from garnish_tui.tui.dialogs.reader import Confirm
from garnish_tui.tui.dialogs.timeline import TimelineDialog
from garnish_tui.tui.features import transcript
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import undo_or_redo, write
from quests_store.folder import Change
from quests_store.model import Quest
from quests_store.timestamps import parse_time


async def undo(screen: BoardScreen, focus: Focus) -> None:
    await reverse(screen, screen.list.key, redo=False)


async def redo(screen: BoardScreen, focus: Focus) -> None:
    await reverse(screen, screen.list.key, redo=True)


async def show(screen: BoardScreen, focus: Focus) -> None:
    assert focus.row is not None
    await _browse(screen, screen.board.folder.path / focus.row.file)


async def deleted(screen: BoardScreen, focus: Focus) -> None:
    gone = await screen.runner.off_thread(lambda: timeline.deleted(screen.board))
    now = screen.board.clock()

    def options(query: str) -> list[Option[Path]]:
        words = normalize(query).split()
        return [
            (
                path,
                [(last.quest.title, "title"), (f"  {last.quest.id}", "faint")],
                [(marks.ago(parse_time(last.at), now), "muted")],
            )
            for path, last in gone.items()
            if all(word in normalize(f"{last.quest.title} {last.quest.id}") for word in words)
        ][:SHOWN_OPTIONS]

    if not gone:
        screen.show_message("No quest has been deleted.", "muted")
    elif path := await screen.runner.ask(Picker("Deleted quests", options)):
        await _browse(screen, path)


async def reverse(screen: BoardScreen, in_sight: Hashable, *, redo: bool) -> None:
    """``in_sight`` is the key of the quest that the person has before them."""
    upcoming = screen.services.undo_stack.upcoming(redo=redo)
    if upcoming and any(change.key != in_sight for change in upcoming.changes):
        verb = "redo" if redo else "undo"
        if not await screen.runner.ask(_naming(upcoming, verb)):
            return
    step = await undo_or_redo(screen, redo=redo)
    if screen.list.key != step.changes[0].key:
        screen.go_to(step.changes[0].key)
    screen.show_message(f"{'Redone' if redo else 'Undone'}: {step.label}.")


def _naming(step: Step, verb: str) -> Confirm:
    """What is out of sight is not changed unasked."""
    titles = {change.key: change.quest.title for change in step.changes}
    where = "another quest" if len(titles) == 1 else f"{len(titles):,} quests"
    lines: list[Line] = [[(f"You {step.label}.", "")]]
    if unnamed := [title for title in titles.values() if f"“{title}”" not in step.label]:
        lines.append([(listed(unnamed, 6), "bold")])
    return Confirm(f"{verb.capitalize()} on {where}?", lines, verb)


async def _browse(screen: BoardScreen, path: Path) -> None:
    past = await screen.runner.off_thread(lambda: timeline.timeline_at(screen.board, path))
    entry: Entry | PastLoop | None = None if past.present else past.previous
    while past.entries and (
        entry := await screen.runner.ask(TimelineDialog(past, screen.board.clock(), entry))
    ):
        if isinstance(entry, PastLoop):
            await transcript.show_past(screen, entry, past.title)
        elif entry.quest is None:
            screen.runner.show_error("That is no revision: choose one with a number.")
        elif restore_revision.as_restored(entry.quest, past.last_known) == past.present:
            screen.notify("Restoring that would change nothing.")
        elif await screen.runner.ask(
            Confirm(f"Restore revision {entry.number}?", _effects(past, entry.quest), "restore")
        ):
            await _restore(screen, past, entry)
            return


def _effects(past: Timeline, old: Quest) -> list[Line]:
    quest = restore_revision.as_restored(old, past.last_known)
    lines: list[Line] = [[(quest.title, "bold")]]
    if past.present:
        changes = revision_diff.describe_changes(past.present, quest)
        lines.append([(f"As if you had {listed(changes, 6)}.", "")])
    if quest.status != old.status:
        lines.append([("It was done then. It comes back active.", "warn")])
    return [*lines, [("Later revisions stay in the history.", "muted")]]


async def _restore(screen: BoardScreen, past: Timeline, entry: Entry) -> None:
    copies: list[Path | None] = []

    def restore() -> Change:
        restored = restore_revision.restore(screen.board, past, entry.number)
        copies.append(restored.broken_copy)
        return restored.change

    change = await write(screen, f"restored revision {entry.number}", restore)
    screen.go_to(change.key)
    for copy in filter(None, copies):
        screen.notify(f"The broken file is kept as {abbreviate(str(copy))}", markup=False)
