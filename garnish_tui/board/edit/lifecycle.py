"""Drafting, approving, withdrawing and deleting a quest, and ticking its toggles."""

from collections.abc import Sequence
from pathlib import Path

from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.board import trust
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.edit.new_quest import GATE, OBJECTIVE, PLAN
from garnish_tui.board.verdicts import projects
from garnish_tui.board.verdicts.freshness import code_in
from garnish_tui.board.verdicts.gate_state import gate_states
from garnish_tui.git.checkouts import checkout_of
from quests_store.errors import QuestNotFound
from quests_store.files import write_atomically
from quests_store.folder import Change, read
from quests_store.model import Gate, Quest
from quests_store.places import Place, with_element
from quests_store.triage import with_kind, with_suggested_kind
from quests_store.turn_in import without_turn_in


def new(
    board: Board,
    title: str = "",
    summary: str = "",
    project: str | None = None,
    gates: Sequence[Gate] = (),
    *,
    kind: str | None = None,
    trust_commands: bool = True,
) -> Change:
    """A draft. ``project`` defaults to the repository that we are in.

    With gates it is ready to approve, and its title serves as the objective. Without, it is an
    outline of placeholders.
    """
    title, summary = title.strip(), summary.strip()
    if gates:
        quest = Quest(title=title, summary=summary or title or OBJECTIVE, gates=tuple(gates))
    else:
        quest = Quest(title=title, summary=summary or OBJECTIVE, gates=(GATE,), body=PLAN)
    return draft(board, quest, project, kind=kind, trust_commands=trust_commands)


def draft(
    board: Board,
    quest: Quest,
    project: str | None = None,
    *,
    kind: str | None = None,
    trust_commands: bool = True,
) -> Change:
    """Store any content as a new draft, filling in what it leaves out. A ``kind`` of "" is none."""
    quest = with_suggested_kind(quest) if kind is None else with_kind(quest, kind)
    here = projects.current_project(board)
    if project is None:
        project = quest.project or here
    if project and project == here:
        # From now on, another repository with this name is not taken for the project.
        top = checkout_of(board.cwd) or board.cwd
        projects.remember_if_unknown(board.home, ("projects", project), top)
    date = quest.date or board.clock().astimezone().date().isoformat()
    return board.create(
        lambda new_id: quest.replace(
            id=new_id, title=quest.title or new_id, status="wip", date=date, project=project
        ),
        trust_commands=trust_commands,
    )


def approve(board: Board, name: str, shown: Quest | None = None) -> Change:
    """Make the quest active. Only what was ``shown`` to the person is approved, if given."""
    board.person_only("approve a quest")
    change = board.change(name, lambda quest: without_turn_in(quest, "active"))
    seen = shown or change.quest
    trust.trust_commands(board.home, change.key, (gate.check for gate in seen.gates))
    trust.note_approval(board.home, change.key, seen)
    return change


def withdraw(board: Board, name: str) -> Change:
    return board.change(name, lambda quest: without_turn_in(quest, "wip"))


def delete(board: Board, name: str) -> Change:
    return board.change(name, lambda _: None)


def toggle(board: Board, name: str, gate_name: str, checked: bool | None = None) -> Change:
    """Flip a toggle, or set it to what the user meant when they saw it.

    On a started quest a tick covers the change as it is now, and flipping a stale one renews it.
    """
    attempt = read_attempt(board.home, board.key(name))
    workspace = attempt.workspace
    code = code_in(board.home, Path(workspace.folder)) if workspace.is_started else None

    def flip(quest: Quest) -> Quest:
        position = gate_position(quest, gate_name)
        gate = quest.gates[position]
        if gate.type != "toggle":
            raise Refusal(f"{gate_name!r} is an auto gate: only its check can pass it")
        holds = gate_states([gate], {}, code, attempt.binding_ticks)[0].holds
        ticked = gate.replace(checked=not holds if checked is None else checked)
        return with_element(quest, Place("gates", position), ticked)

    board.person_only("tick or untick a toggle")
    change = board.change(name, flip)
    if code and change.quest.gates[gate_position(change.quest, gate_name)].checked:
        attempt.with_ticks({gate_name: code.digest})
    return change


def gate_position(quest: Quest, gate_name: str) -> int:
    names = [gate.name for gate in quest.gates]
    if gate_name not in names:
        has = f"it has {', '.join(names)}" if names else "it has none"
        raise QuestNotFound(f"{quest.id} has no gate {gate_name!r}; {has}")
    return names.index(gate_name)


def page(board: Board, name: str) -> Path:
    """A freshly rendered page, since one saved by another program may hold live script."""
    from quests_store.page import render

    path = board.folder.find(name)
    if path.suffix == ".html":
        board.folder.rebuild_page(path)
        return path
    copy = paths.cache(board.home, "pages", f"{path.stem}.html")
    write_atomically(copy, render(read(path)).encode(), durable=False)
    return copy
