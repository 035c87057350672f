"""Moving the target branch to a landed commit, without harming anyone's uncommitted work."""

from pathlib import Path

from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import listed
from garnish_tui.git.folders import git_folder
from garnish_tui.git.history import is_ancestor, resolve
from garnish_tui.git.run import git
from garnish_tui.git.worktrees import is_rebasing, list_worktrees
from garnish_tui.landing.move_checkout import (
    arriving_files,
    edited_files,
    move_checkout,
    undo_cut_off_move,
)

_UNFINISHED = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}


class TargetMoved(Refusal):
    def __init__(self, target: str) -> None:
        super().__init__(f"{target} moved while the gates ran, so nothing was landed: land again")


def check_way_is_clear(repository: Path, target: str, tip: str, tree: str) -> Path | None:
    """Returns the checkout that is on the target, if there is one."""
    if checkout := _checkout_on(repository, target):
        undo_cut_off_move(checkout)
    if resolve(repository, f"refs/heads/{target}") != tip:
        raise TargetMoved(target)
    if checkout and (blocking := _edits_in_the_way(checkout, tip, tree)):
        raise Refusal(
            f"your uncommitted work in {abbreviate(checkout)} is in the way ({listed(blocking)}): "
            "commit it or move it, and land again"
        )
    return checkout


def move_target(repository: Path, target: str, tip: str, commit: str) -> None:
    """Only if it is still at ``tip``. A checkout that is on it moves along."""
    if checkout := check_way_is_clear(repository, target, tip, commit):
        move_checkout(checkout, tip, commit)
    else:
        git(repository, "update-ref", "-m", "garnish: land", f"refs/heads/{target}", commit, tip)


def fast_forward(repository: Path, target: str, remote: str, tip: str) -> list[str]:
    """Bring the local target up to the remote's ``tip``. Returns a warning if it cannot be."""
    local = resolve(repository, f"refs/heads/{target}")
    try:
        if not is_ancestor(repository, tip, local):
            if not is_ancestor(repository, local, tip):
                raise Refusal("it has commits of its own")
            move_target(repository, target, local, tip)
    except Refusal as error:
        cause = str(error).partition(": commit it")[0]
        return [f"your {target} is behind {remote}, since {cause}: pull it yourself"]
    return []


def _checkout_on(repository: Path, target: str) -> Path | None:
    found = []
    for worktree in list_worktrees(repository):
        if worktree.is_bare or not worktree.path.is_dir():
            continue
        own, where = git_folder(worktree.path), abbreviate(worktree.path)
        if is_rebasing(worktree.path, target):
            raise Refusal(f"{target} is being rebased in {where}: finish that first")
        if worktree.branch == target:
            found.append(worktree.path)
            for marker, action in _UNFINISHED.items():
                if (own / marker).exists():
                    raise Refusal(f"a {action} is under way in {where}: finish that first")
    if len(found) > 1:
        raise Refusal(f"{target} is checked out in {len(found)} places: leave it in only one")
    return found[0] if found else None


def _edits_in_the_way(checkout: Path, tip: str, tree: str) -> list[str]:
    edited = edited_files(checkout)
    return [
        path
        for path, kind in arriving_files(checkout, tip, tree).items()
        # A new file must not replace one that is untracked or ignored.
        if path in edited or (kind == "A" and (checkout / path).is_file())
    ]
