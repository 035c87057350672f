"""Which local code a verdict from GitHub is about, and which pull request is asked about."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import run_log
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.board.workspaces import read_workspace
from garnish_tui.gates.check import BadCheck, CheckContext, WhichPull
from garnish_tui.gates.github import GitHubCheck, MergedVerdict
from garnish_tui.gates.outline import GateOutline
from garnish_tui.gates.parse import parse_check
from garnish_tui.gates.tree_hash import Tree, commit_digest
from garnish_tui.git.checkouts import branch_of, commit_label
from garnish_tui.git.folders import persons_repository
from garnish_tui.git.history import resolve
from garnish_tui.git.remote import Remote
from garnish_tui.git.run import git_line, try_git
from quests_store.model import Gate, Quest


def which_pull(board: Board, quest: Quest, gate: Gate, context: CheckContext) -> WhichPull:
    if not gate.check.lstrip().startswith("github"):
        return WhichPull()
    key, folder = board.key(quest.id), context.folder
    places = (run.verdict.where for run in run_log.recent(board.home, quest.id, gate.name))
    last = next((place for place in places if place.startswith(("https://", "http://"))), "")
    which = WhichPull(last=last, since=_first_seen(board, key), start=_start_of_branch(folder))
    workspace = read_workspace(board.home, key)
    if workspace.worktree and folder.is_relative_to(workspace.worktree):
        with suppress(Refusal):  # gh says so if there is no remote.
            # The person's settings decide, since the agent can change those of the workspace.
            top, cancel = workspace.repository, context.job.cancel
            remote = Remote(top, workspace.target, workspace.branch, cancel)
            return which._replace(repository=remote.repository, head=remote.head)
    return which


def _first_seen(board: Board, key: str) -> float:
    history = board.folder.history(key)
    if numbers := history.numbers():
        return history.recorded_at(min(numbers))
    return board.folder.find(key).stat().st_mtime


def _start_of_branch(folder: Path) -> str:
    """The commit at which it was made or last made anew, as far as git remembers."""
    ref = f"refs/heads/{branch_of(folder)}"
    made = "--grep-reflog=^branch: (Created from|Reset to) "
    return git_line(folder, "log", "--walk-reflogs", "-1", "-E", made, "--format=%H", ref, "--")


def needs_own_pull_request(gate: Gate | GateOutline) -> bool:
    try:
        check = parse_check(gate.check) if gate.type == "auto" and "github:" in gate.check else None
    except BadCheck:
        return False
    return isinstance(check, GitHubCheck) and not check.target


def bind_to_pull_request(run: Run, here: Tree) -> Run:
    """GitHub judged the head of the pull request, whatever is in the folder."""
    verdict, head = run.verdict, run.verdict.head
    if not head:
        return replace(run, tree=here.digest)
    reason = f"the pull request's head, {head[:7]}, is not the code here"
    digest = here.digest if _has_content_of(head, here) else commit_digest(here.root, head)
    run = replace(run, tree=digest, commit=head[:7], stale_reason=reason)
    if not isinstance(verdict, MergedVerdict):
        return run
    reason = "the code here is not what was merged: pull it, or open a pull request for later work"
    run, branch = replace(run, stale_reason=reason), branch_of(here.root)
    if verdict.is_prerequisite and branch not in ("", verdict.branch):
        return replace(run, tree=here.digest, holds_on=branch)
    if digest == here.digest or _is_target_after_merge(verdict, here):
        # A fork's main can be merged into another main, and is then no target.
        target = "" if verdict.target == verdict.branch else verdict.target
        return replace(run, tree=here.digest, holds_on=target)
    return run


def _is_target_after_merge(verdict: MergedVerdict, here: Tree) -> bool:
    """Whether the folder holds just what the target held at some time since the merge."""
    repository = persons_repository(here.root)
    fetched = (resolve(repository, ref) for ref in _target_refs(verdict, repository))
    for tip in (verdict.merge, *filter(None, fetched)):
        shared = git_line(here.root, "merge-base", "--end-of-options", "HEAD", tip)
        question = ("merge-base", "--is-ancestor", "--end-of-options", verdict.merge, shared)
        if shared and try_git(here.root, *question).code == 0 and _has_content_of(shared, here):
            return True
    return False


def _target_refs(verdict: MergedVerdict, root: Path) -> list[str]:
    """The target as it was fetched, since the local branch may hold work that was never pushed."""
    repository = re.search(r"([^/]+/[^/]+)/pull/", verdict.where)
    remotes = git_line(root, "remote").split()

    def is_its_repository(remote: str) -> bool:
        url = git_line(root, "config", f"remote.{remote}.url").rstrip("/").removesuffix(".git")
        return bool(repository and url.lower().endswith(repository[1].lower()))

    # No address matches once the repository has been renamed.
    remotes = list(filter(is_its_repository, remotes)) or remotes
    return [f"refs/remotes/{remote}/{verdict.target}" for remote in remotes]


def _has_content_of(commit: str, here: Tree) -> bool:
    """Filters and submodules make a checkout differ from its commit, so git is asked first."""
    trees = git_line(here.root, "rev-parse", "HEAD^{tree}", f"{commit}^{{tree}}").split()
    if len(trees) == 2 and trees[0] == trees[1] and not commit_label(here.root).endswith("+"):
        return True
    return commit_digest(here.root, commit) == here.digest
