"""One quest with everything that is known about it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from garnish_tui.board import runs
from garnish_tui.board.board import Board
from garnish_tui.board.freshness import Code, code_in
from garnish_tui.board.runs import Run
from garnish_tui.board.standing import Standing, standings
from garnish_tui.board.trust import Trust, trust_in
from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.grammar import parse_check
from quests_store.folder import read
from quests_store.model import Gate, Quest
from quests_store.rules import problems


@dataclass(frozen=True)
class QuestView:
    path: Path
    quest: Quest
    standings: list[Standing]
    problems: list[str]
    warnings: list[str]
    untrusted: list[Gate]
    drift: list[str]  # How the gates changed since approval.

    @property
    def key(self) -> str:
        return self.path.stem

    @property
    def open_comments(self) -> int:
        return sum(comment.status == "open" for comment in self.quest.comments)


def view(board: Board, name: str) -> QuestView:
    """Read everything afresh. The live board uses ``Overview.view``, which waits for nothing."""
    path = board.folder.find(name)
    quest = read(path)
    latest = runs.latest(board.home, quest.id)
    code = None if quest.status == "done" else code_for(board.home, latest)
    return assemble(path, quest, latest, code, trust_in(board.home, path.stem))


def code_for(home: Path, latest: Mapping[str, Run]) -> dict[str, Code]:
    folders = {run.folder for run in latest.values() if run.folder}
    return {folder: code_in(home, folder) for folder in folders}


def assemble(
    path: Path,
    quest: Quest,
    latest: Mapping[str, Run],
    code: Mapping[str, Code] | None,
    trust: Trust,
) -> QuestView:
    return QuestView(
        path,
        quest,
        standings(quest.gates, latest, code),
        problems(quest),
        check_warnings(quest),
        trust.untrusted(quest.gates),
        trust.drift(quest.gates) if quest.status == "active" else [],
    )


def check_warnings(quest: Quest) -> list[str]:
    """A check that does not parse is legal in the format, but can never pass."""
    warnings = []
    for position, gate in enumerate(quest.gates):
        try:
            if gate.type == "auto" and gate.check:
                parse_check(gate.check)
        except BadCheck as error:
            warnings.append(f"gates[{position}].check: {error}")
    return warnings
