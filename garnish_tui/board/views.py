"""One quest with everything that is known about it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from garnish_tui.board import runs
from garnish_tui.board.board import Board
from garnish_tui.board.runs import Run
from garnish_tui.board.standing import Standing, standings
from quests_store.folder import read
from quests_store.model import Quest
from quests_store.rules import problems


@dataclass(frozen=True)
class QuestView:
    path: Path
    quest: Quest
    standings: list[Standing]
    problems: list[str]

    @property
    def key(self) -> str:
        return self.path.stem


def view(board: Board, name: str) -> QuestView:
    """Read everything afresh. The live board uses ``Overview.view``, which waits for nothing."""
    path = board.folder.find(name)
    quest = read(path)
    return assemble(path, quest, runs.latest(board.home, quest.id))


def assemble(path: Path, quest: Quest, latest: Mapping[str, Run]) -> QuestView:
    return QuestView(path, quest, standings(quest.gates, latest), problems(quest))
