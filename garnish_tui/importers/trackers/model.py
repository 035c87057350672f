"""What every tracker's reader hands to the import."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from garnish_tui.board.cancelled import ABANDONED, status_word
from quests_store.model import Quest

Progress = Callable[[str, int, int], None]  # Called with the step's name, done and total.

COMPLETED = frozenset(
    {"done", "complete", "completed", "closed", "finished", "resolved", "fixed"}
    | {"shipped", "released", "deployed", "delivered", "merged"}
)
_POSTPONED = frozenset({"draft", "deferred"})


class Place(NamedTuple):
    """Where a task is written. ``part`` finds it in a file that holds many."""

    path: str
    part: str = ""


@dataclass(frozen=True)
class Task:
    """One task. Its ``quest`` has no id, links to other tasks or dependencies yet."""

    place: Place
    id: str
    detail: str  # Recognises the task if its id or title changes. Usually its time of creation.
    quest: Quest
    dependencies: Sequence[str] = ()
    links: Sequence[tuple[str, str]] = ()  # A kind of link, and a task's id.
    is_archived: bool = False  # It is not imported, and nothing waits for it.


@dataclass
class Export:
    """One project's tasks, as a tracker stored them."""

    tracker: str  # A key of ``TRACKERS``.
    name: str
    location: str  # Tells projects of one name apart: a path or an address.
    folder: Path  # The quests belong to this folder's project.
    tasks: list[Task] = field(default_factory=list)
    unreadable: list[tuple[Place, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    not_expected: set[str] = field(default_factory=set)  # Ids that a later run may never bring.


def quest_status(written: str) -> str:
    word = status_word(written)
    if word in COMPLETED:
        return "done"
    return "wip" if word in _POSTPONED or word in ABANDONED else "active"
