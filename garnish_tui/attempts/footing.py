"""The base that a quest should have now: its target, with the changes of its proven blockers."""

from pathlib import Path

from garnish_tui.attempts.receipt_code import landed_as
from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import listed, one_line
from garnish_tui.board.attempt import Attempt, read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.dependencies import Dependency, look_up
from garnish_tui.board.receipt import receipt_of
from garnish_tui.board.stack import read_dependencies
from garnish_tui.board.workspaces import Footing, Parent, Workspace
from garnish_tui.git.history import NOBODY, apply_difference, is_merged, make_commit, resolve
from garnish_tui.git.run import git_line
from quests_store.model import Quest
from quests_store.triage import dependencies_of


class Waits(Refusal):
    """The quest cannot get the base that it should have, until something else has happened."""


def wanted_footing(board: Board, quest: Quest, workspace: Workspace) -> Footing | None:
    """None if the workspace has it. The target's moving on alone changes nothing.

    A blocker that is not proven is left out, unless the workspace holds its work already.
    """
    held = {parent.key: parent for parent in workspace.parents}
    stacked: dict[str, Attempt] = {}
    blockers = read_dependencies(board, quest, workspace)
    gone = held.keys() - {blocker.key for blocker in blockers}
    for blocker in blockers:
        if gone and not blocker.key:
            raise Waits(f"it waits for {blocker.id}, which is missing")
        if blocker.is_stacked:
            stacked[blocker.key] = read_attempt(board.home, blocker.key)
        elif blocker.key in held:
            _require_landed(board, workspace, blocker, held[blocker.key])
    trees = {key: attempt.proof.tree for key, attempt in stacked.items()}
    if trees == {key: parent.tree for key, parent in held.items()}:
        return None
    parents = [Parent(key, each.proof.commit, each.proof.tree) for key, each in stacked.items()]
    return Footing(_base_with(board, workspace, [*stacked.values()]), parents)


def refuse_before_blockers(board: Board, quest: Quest, workspace: Workspace) -> None:
    """For what would put the change on its target, or publish it."""
    held = workspace.parent_keys

    def comes_first(blocker: Dependency) -> bool:
        if blocker.is_finished or not blocker.key:
            return False
        theirs = read_attempt(board.home, blocker.key).workspace
        if not theirs.is_started:  # An abandoned change is still on its branch.
            return blocker.key in held or bool(theirs.branch and theirs.common == workspace.common)
        has_change = theirs.worktree and theirs.destination == workspace.destination
        return blocker.key in held or bool(has_change)

    blockers = (look_up(board.folder, name) for name in dependencies_of(quest))
    if names := [blocker.id for blocker in blockers if comes_first(blocker)]:
        way_out = "land that first, or take away the dependency"
        raise Waits(f"{quest.id} builds on {listed(names)}, which has not landed: {way_out}")


def _require_landed(
    board: Board, workspace: Workspace, blocker: Dependency, parent: Parent
) -> None:
    if blocker.is_finished:
        repository, tip = workspace.repository, _tip(workspace)
        receipt = receipt_of(board.load(blocker.key))
        if receipt and landed_as(repository, receipt, tip):
            return
        if is_merged(repository, workspace.base, tip):
            return
        state = f"is done, but its work is not on {workspace.target}"
    elif blocker.is_cancelled or blocker.status == "wip":
        state = "was cancelled" if blocker.is_cancelled else "is a draft again"
    elif read_attempt(board.home, parent.key).workspace.is_started:
        state = "is not proven as it is now"
    else:
        state = "was abandoned"
    raise Waits(f"it waits for {blocker.id}, which {state}")


def _base_with(board: Board, workspace: Workspace, blockers: list[Attempt]) -> str:
    """One commit on the target's tip for each quest below, as landing them would give."""
    repository, base = workspace.repository, _tip(workspace)
    identity = _dated_like(repository, base)
    below: list[str] = []
    for attempt in with_all_below(board, blockers):
        quest, proof = board.load(attempt.key), attempt.proof
        if attempt.workspace.worktree == workspace.worktree:
            raise Waits("it waits for a blocker that still holds its work: prove that one again")
        changed = proof.commit if proof.merged_with else proof.tree
        merged = apply_difference(repository, proof.base, changed, base)
        if not merged.is_clean:
            alone = apply_difference(repository, proof.base, changed, _tip(workspace))
            is_between = below and (alone.is_clean or attempt.workspace.parents)
            others = listed(below) if is_between else workspace.target
            where = listed(merged.conflicts) or "a folder that was moved"
            raise Waits(f"it waits for {quest.id}, which conflicts with {others} in {where}")
        message = (
            f"{one_line(quest.title)}\n\nThe change of {one_line(quest.id)}, not landed yet.\n"
        )
        base = make_commit(repository, merged.tree, [base], message, identity)
        below.append(quest.id)
    return base


def with_all_below(board: Board, blockers: list[Attempt]) -> list[Attempt]:
    """Each comes once, after those that it builds on. A proven one is not behind, so this ends."""
    ordered: dict[str, Attempt] = {}

    def add(attempt: Attempt) -> None:
        if attempt.key not in ordered:
            for parent in attempt.workspace.parents:
                if (below := read_attempt(board.home, parent.key)).proof.commit:  # Else it landed.
                    add(below)
            ordered[attempt.key] = attempt

    for blocker in blockers:
        add(blocker)
    return [*ordered.values()]


def _tip(workspace: Workspace) -> str:
    if not (tip := resolve(workspace.repository, f"refs/heads/{workspace.target}")):
        raise Waits(f"the target branch {workspace.target!r} is gone: restore it")
    return tip


def _dated_like(repository: Path, commit: str) -> dict[str, str]:
    """The same stack then gives the same commits, and none is older than its parent."""
    seconds = git_line(repository, "rev-list", "-1", "--no-commit-header", "--format=%ct", commit)
    return NOBODY | {f"GIT_{role}_DATE": f"@{seconds} +0000" for role in ("AUTHOR", "COMMITTER")}
