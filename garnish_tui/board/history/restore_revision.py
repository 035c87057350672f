"""Bringing back a revision, or a deleted quest."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.history.timeline import Entry, Timeline
from quests_store import timestamps
from quests_store.errors import InvalidQuest, QuestNotFound, UnreadableQuest
from quests_store.files import locked, write_atomically
from quests_store.folder import Change, read
from quests_store.model import Quest
from quests_store.rules import id_problem
from quests_store.turn_in import without_turn_in


class Restored(NamedTuple):
    change: Change
    number: int
    reopened: bool  # The revision was done, and the quest has to be turned in again.
    broken_copy: Path | None


def restore(board: Board, past: Timeline, number: int | None = None) -> Restored:
    """By default a deleted or broken quest's last state, and else the previous revision.

    It grants no trust: another program or an agent may have written the revision's commands.
    """
    board.person_only("restore a quest")
    entry = _chosen(past, number)
    assert entry.quest is not None and entry.number is not None
    old = entry.quest
    if past.present is None:
        _refuse_twin(board, past.path, old.id)

    def bring_back(stored: Quest | None) -> Quest:
        return as_restored(old, stored or past.last_known)

    try:
        with _broken_set_aside(board, past.path) as copy:
            change = board.write(past.path, bring_back, note=f"restored revision {entry.number}")
    except InvalidQuest as error:
        raise Refusal(
            f"revision {entry.number} breaks a rule, so choose another: {error}"
        ) from None
    return Restored(change, entry.number, change.quest.status != old.status, copy)


def as_restored(old: Quest, latest: Quest | None) -> Quest:
    """A done revision comes back active, because its proof says nothing of today's code."""
    if latest is None:
        return old
    if old.status == "done" and latest.status != "done":
        old = without_turn_in(old, "active")
    return old if id_problem(latest.id) else old.replace(id=latest.id)


def _chosen(past: Timeline, number: int | None) -> Entry:
    name, kept = past.path.stem, {entry.number: entry for entry in past.entries if entry.number}
    if number is None or not kept:
        if past.previous is None:
            raise Refusal(f"{name} has no earlier revision")
        return past.previous
    if number not in kept:
        raise Refusal(f"{name} has no revision {number}; its history is {min(kept)} to {max(kept)}")
    return kept[number]


def _refuse_twin(board: Board, path: Path, quest_id: str) -> None:
    for name in {path.stem, quest_id}:
        with suppress(QuestNotFound, InvalidQuest):
            if (other := board.folder.find(name)) != path:
                raise Refusal(f"{name} is now the quest in {other.name}: delete that first")


@contextmanager
def _broken_set_aside(board: Board, path: Path) -> Iterator[Path | None]:
    """The store never overwrites what it cannot read, so such a file moves into the history."""
    copy = None
    with locked(path):
        try:
            read(path)
        except QuestNotFound:
            pass
        except UnreadableQuest:
            folder = board.folder.history(path.stem).folder
            taken = {kept.stem for kept in folder.glob("*.broken")}
            name = timestamps.free_name(f"{board.clock():%Y%m%d-%H%M%S}", taken)
            write_atomically(copy := folder / f"{name}.broken", path.read_bytes())
            path.unlink()
    try:
        yield copy
    except BaseException:
        if copy and not path.exists():
            copy.replace(path)
        raise
