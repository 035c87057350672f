"""Merging a change with its target, away from every checkout, and what stands in the way."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from garnish_tui.attempts import keep_work
from garnish_tui.attempts.diff import Diff, diff_trees
from garnish_tui.attempts.snapshot import Snapshot, take_snapshot
from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import listed, one_line
from garnish_tui.board.attempt import Attempt
from garnish_tui.board.exchange import bring_back
from garnish_tui.board.workspaces import Workspace
from garnish_tui.git.checkouts import branch_of
from garnish_tui.git.history import merge_commits, resolve
from garnish_tui.git.run import GitFailed
from garnish_tui.landing import target
from quests_store.model import Quest
from quests_store.rules import validate


class Obstacle(Refusal):
    """The change does not fit the target as it is now. An agent can put that right."""

    def __init__(self, reason: str, target: str) -> None:
        self.reason = reason
        way_out = f"merge {target} in its workspace, or have the agent do so with `quest loop`"
        super().__init__(f"{reason}: {way_out}")


class Merge(NamedTuple):
    """What landing would do now."""

    attempt: Attempt
    method: Literal["squash", "merge", "pr", "merged"]  # The last, once GitHub has merged it.
    snapshot: Snapshot
    tip: str
    diff: Diff  # From the target's tip to the merged result.


def merge_with_target(quest: Quest, attempt: Attempt, tip: str = "") -> Merge:
    """Raises ``Obstacle`` for a conflict. It moves nothing. The target's ``tip`` may be remote."""
    validate(quest)
    require_landable(quest, attempt)
    workspace = attempt.workspace
    snapshot = take_snapshot(attempt.home, workspace)
    repository, goal = snapshot.repository, workspace.target
    if not (tip := tip or resolve(repository, f"refs/heads/{goal}")):
        raise Refusal(f"the target branch {goal!r} is gone: restore it, or abandon the workspace")
    _refuse_partial_work(workspace, snapshot)
    tree, conflicts = merge_commits(repository, tip, snapshot.commit())
    # If the agent makes the same merge, its git finds these objects and writes none of its own.
    bring_back(workspace, snapshot.top, [tip], tree)
    if conflicts:
        raise note_obstacle(attempt, tip, f"it conflicts with {goal} in {listed(conflicts, 20)}")
    method = attempt.project.land
    if method != "pr":
        target.check_way_is_clear(repository, goal, tip, tree)
    return Merge(attempt, method, snapshot, tip, diff_trees(repository, tip, tree))


def require_as_shown(merge: Merge, shown: Merge | None) -> None:
    if shown and shown.snapshot.tree != merge.snapshot.tree:
        raise Refusal("the change has moved on since it was shown: look at it again")


@contextmanager
def as_the_person() -> Iterator[None]:
    """For making commits in their name."""
    try:
        yield
    except GitFailed as error:
        advice = "check user.name, user.email and signing with `git config`"
        raise Refusal(f"git cannot make the commit ({error}): {advice}") from None


def commit_message(quest: Quest) -> str:
    """An objective that only repeats the title is left out."""
    paragraphs = one_line(quest.title), quest.summary.strip(), f"Quest: {one_line(quest.id)}\n"
    return "\n\n".join(dict.fromkeys(paragraphs))


def require_landable(quest: Quest, attempt: Attempt) -> None:
    workspace = attempt.workspace
    if not workspace.is_started:
        way_out = (
            "it has landed already" if quest.status == "done" else "use `done` for work in place"
        )
        raise Refusal(f"{quest.id} has no workspace to land: {way_out}")
    if not workspace.lands:
        raise Refusal(
            f"{quest.id} is worked on its target: commit the change yourself, and use `done`"
        )
    if quest.status == "wip":
        raise Refusal(f"{quest.id} is a draft: approve it first")


def note_obstacle(attempt: Attempt, tip: str, reason: str) -> Obstacle:
    attempt.with_landing(obstacle=reason, obstacle_at=tip)
    return Obstacle(reason, attempt.workspace.target)


def _refuse_partial_work(workspace: Workspace, snapshot: Snapshot) -> None:
    top = snapshot.top
    keep_work.refuse_unfinished_operation(top)
    if branch_of(top) == workspace.target:
        way_out = f"switch it back to {workspace.branch}"
        raise Refusal(f"the workspace is on {workspace.target} itself: {way_out}")
    if marked := [path for path in snapshot.unmerged if _has_conflict_markers(top / path)]:
        raise Refusal(f"the workspace has an unresolved conflict in {listed(marked)}")
    if inner := keep_work.submodules_with_work(top, workspace.base):
        raise Refusal(f"the work in {listed(inner)} cannot land: commit and push it there first")


def _has_conflict_markers(path: Path) -> bool:
    return path.is_file() and b"\n<<<<<<< " in b"\n" + path.read_bytes()
