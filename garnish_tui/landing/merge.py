"""Merging a change with its target, away from every checkout, and what stands in the way."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from garnish_tui.attempts import keep_work
from garnish_tui.attempts.diff import Diff, diff_trees
from garnish_tui.attempts.move import has_conflict_markers
from garnish_tui.attempts.snapshot import Snapshot, require_checkout, take_snapshot
from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import listed
from garnish_tui.board.attempt import Attempt
from garnish_tui.board.exchange import bring_back
from garnish_tui.board.workspaces import Workspace
from garnish_tui.gates.tree_hash import tree_digest
from garnish_tui.git.checkouts import branch_of
from garnish_tui.git.history import apply_difference, is_ancestor, resolve
from garnish_tui.git.run import git, git_line
from garnish_tui.landing import target
from garnish_tui.landing.commit_hooks import HookRefused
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

    def with_tree(self, tree: str) -> "Merge":
        """With the files as a hook has rewritten them."""
        if tree == self.diff.tree:
            return self
        return self._replace(diff=diff_trees(self.snapshot.repository, self.tip, tree))

    def may_keep_history(self) -> bool:
        """Not if the branch's commits would bring back one that was taken off the target."""
        repository, workspace = self.snapshot.repository, self.attempt.workspace
        arriving = git(repository, "rev-list", *self.snapshot.parents, f"^{self.tip}", "--")
        earlier_tips = git_line(
            repository, "rev-list", "-g", f"refs/heads/{workspace.target}", "--"
        )
        not_its_own = {workspace.base, self.snapshot.base, *earlier_tips.split()}
        return not_its_own.isdisjoint(arriving.decode().split())


def merge_with_target(quest: Quest, attempt: Attempt, tip: str = "") -> Merge:
    """Raises ``Obstacle`` for a conflict. It moves nothing. The target's ``tip`` may be remote."""
    validate(quest)
    require_landable(quest, attempt)
    workspace = attempt.workspace
    if workspace.parents:  # A blocker was reopened and proven since the landing began.
        raise Refusal(f"{quest.id} builds on work that has not landed: land that first")
    snapshot = take_snapshot(attempt.home, workspace)
    repository, goal = snapshot.repository, workspace.target
    if not (tip := tip or resolve(repository, f"refs/heads/{goal}")):
        raise Refusal(f"the target branch {goal!r} is gone: restore it, or abandon the workspace")
    _refuse_partial_work(workspace, snapshot)
    tree, is_clean, conflicts = apply_difference(
        repository, _merge_base(snapshot, tip), snapshot.tree, tip
    )
    # If the agent makes the same merge, its git finds these objects and writes none of its own.
    bring_back(workspace, snapshot.top, [tip], tree)
    if not is_clean:
        where = f"in {listed(conflicts, 20)}" if conflicts else "over a folder that was moved"
        raise note_obstacle(attempt, tip, f"it conflicts with {goal} {where}")
    method = attempt.project.land
    if method != "pr":
        target.check_way_is_clear(repository, goal, tip, tree)
    merge = Merge(attempt, method, snapshot, tip, diff_trees(repository, tip, tree))
    if method == "merge" and not merge.may_keep_history():
        return merge._replace(method="squash")
    return merge


def own_change(quest: Quest, attempt: Attempt) -> Merge:
    """What a stacked quest would add, once its blockers have landed as its base has them."""
    require_landable(quest, attempt)
    snapshot = take_snapshot(attempt.home, attempt.workspace)
    diff = diff_trees(snapshot.repository, snapshot.base, snapshot.tree)
    tip = resolve(snapshot.repository, f"refs/heads/{attempt.workspace.target}")
    return Merge(attempt, attempt.project.land, snapshot, tip, diff)


def _merge_base(snapshot: Snapshot, tip: str) -> str:
    """The change's base. A later commit only if it is merged in already, as from a remote."""
    shared = git_line(snapshot.repository, "merge-base", tip, *snapshot.parents)
    is_later = shared and is_ancestor(snapshot.repository, snapshot.base, shared)
    return shared if is_later else snapshot.base


def require_as_shown(merge: Merge, shown: Merge | None) -> None:
    """With an earlier base, the same files are a larger change. A move may leave it the same."""
    if shown is None:
        return
    then, now = shown.snapshot, merge.snapshot
    if then.tree == now.tree and is_ancestor(now.repository, then.base, now.base):
        return
    moved = apply_difference(now.repository, then.base, then.tree, now.base)
    if not (shown.attempt.workspace.parents and moved.is_clean and moved.tree == now.tree):
        raise Refusal("the change has moved on since it was shown: look at it again")


@contextmanager
def noting_refusal(attempt: Attempt) -> Iterator[None]:
    """A hook's refusal of the change is the attempt's obstacle, until the change moves on."""
    code = tree_digest(require_checkout(attempt.workspace), attempt.home)
    try:
        yield
    except HookRefused as refusal:
        if refusal.is_about_change:
            attempt.with_landing(obstacle=refusal.reason, refused_code=code or "")
        raise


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
    attempt.with_landing(obstacle=reason, obstacle_at=tip, refused_code="")
    return Obstacle(reason, attempt.workspace.target)


def _refuse_partial_work(workspace: Workspace, snapshot: Snapshot) -> None:
    top = snapshot.top
    keep_work.refuse_unfinished_operation(top)
    if branch_of(top) == workspace.target:
        way_out = f"switch it back to {workspace.branch}"
        raise Refusal(f"the workspace is on {workspace.target} itself: {way_out}")
    if marked := [path for path in snapshot.unmerged if has_conflict_markers(top / path)]:
        raise Refusal(f"the workspace has an unresolved conflict in {listed(marked)}")
    if inner := keep_work.submodules_with_work(top, workspace.base):
        raise Refusal(f"the work in {listed(inner)} cannot land: commit and push it there first")
