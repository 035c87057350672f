"""Which of a quest's blockers it can build on before they land."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from garnish_tui.base.errors import EXPECTED
from garnish_tui.board.attempt import Attempt, current_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.dependencies import Dependency, look_up
from garnish_tui.board.judge import Standing, judge
from garnish_tui.board.proof_record import claim_of
from garnish_tui.board.trust import drift_in
from garnish_tui.board.verdicts import run_log
from garnish_tui.board.verdicts.freshness import Code, code_in
from garnish_tui.board.workspaces import Workspace
from quests_store.model import Quest
from quests_store.triage import dependencies_of


def may_stack(blocker: Dependency, theirs: Attempt, ours: Workspace, code: Code | None) -> bool:
    """All but whether the blocker is proven, which takes longer to tell.

    ``code`` is where a dependant that is not started would start from.
    """
    workspace = theirs.workspace
    is_open = blocker.status == "active" or blocker.is_unlanded
    if blocker.is_cancelled or not (is_open and workspace.worktree and theirs.proof.commit):
        return False
    if ours.is_started:
        return bool(ours.worktree) and ours.destination == workspace.destination
    if not (code and code.folder):
        return True
    is_there = Path(code.folder).is_relative_to(workspace.source)
    return is_there and bool(code.branch in ("", workspace.target) or theirs.project.target)


def is_firm(
    blocker: Dependency, attempt: Attempt, standing: Standing, below: Iterable[Dependency]
) -> bool:
    """Whether machines have proven a change of its own. Toggles do not count.

    ``below`` are its own blockers. Whatever it lacks of their work, a dependant would lack too.
    """
    proof = attempt.proof
    held = attempt.workspace.parent_keys
    if not all(other.is_finished or other.key in held for other in below):
        return False
    if not proof.gates or any(finding.kind == "no-change" for finding in proof.findings):
        return False
    if blocker.is_unlanded:
        was_turned_in = proof.commit == attempt.landing.turned_in
        return was_turned_in and proof.is_proven and not attempt.is_behind
    return standing.without_toggles.is_proven


def must_catch_up(attempt: Attempt, blockers: Iterable[Dependency], standing: Standing) -> bool:
    """Whether it has yet to move onto its blockers' latest work, or to be proven there."""
    workspace = attempt.workspace
    wanted = {blocker.key for blocker in blockers if blocker.is_stacked}
    must_move = attempt.is_behind or wanted != workspace.parent_keys
    must_prove = workspace.has_moved and not standing.without_toggles.is_proven
    return bool(workspace.worktree) and (must_move or must_prove)


def read_dependencies(
    board: Board, quest: Quest, workspace: Workspace, code: Code | None = None
) -> list[Dependency]:
    """Afresh. The live board uses ``Overview.dependencies``."""
    found = (look_up(board.folder, name) for name in dependencies_of(quest))
    return [each._replace(is_stacked=_is_stacked(board, each, workspace, code)) for each in found]


def blocker_keys(board: Board, quest: Quest) -> Iterator[str]:
    return (look_up(board.folder, name).key for name in dependencies_of(quest))


def lacking_blockers(board: Board, quest: Quest, workspace: Workspace) -> list[str]:
    """The ids of those whose work the workspace neither has nor will get."""
    held = workspace.parent_keys
    return [
        other.id
        for other in read_dependencies(board, quest, workspace)
        if other.key not in held and (other.blocks if workspace.worktree else not other.is_finished)
    ]


def _is_stacked(board: Board, blocker: Dependency, ours: Workspace, code: Code | None) -> bool:
    if not blocker.key or blocker.is_finished:
        return False
    try:
        attempt = current_attempt(board.home, blocker.key)
        if not may_stack(blocker, attempt, ours, code):
            return False
        quest = board.load(blocker.key)
        below = [look_up(board.folder, name) for name in dependencies_of(quest)]
        attempt = attempt.depending_on(other.key for other in below)
        runs = run_log.latest(board.home, quest.id)
        theirs = code_in(board.home, Path(attempt.workspace.folder))
        drift = drift_in(board.home, blocker.key, quest)
    except EXPECTED:
        return False
    standing = judge(quest.gates, claim_of(quest), attempt, runs, theirs, drift)
    return is_firm(blocker, attempt, standing, below)
