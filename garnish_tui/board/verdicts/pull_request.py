"""Which local code a verdict from GitHub is about."""

import re
from dataclasses import replace
from pathlib import Path

from garnish_tui.base.checkouts import branch_of, commit_label
from garnish_tui.base.git import git_line, try_git
from garnish_tui.board.verdicts import run_log
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.github import MergedVerdict
from garnish_tui.gates.tree_hash import Tree, commit_digest
from quests_store.model import Gate


def last_pull_request(home: Path, quest_id: str, gate: Gate) -> str:
    """The URL of the pull request that this gate judged last, if any."""
    runs = run_log.recent(home, quest_id, gate.name) if "github:" in gate.check else []
    places = (run.verdict.where for run in runs)
    return next((place for place in places if place.startswith(("https://", "http://"))), "")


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
    for tip in (verdict.merge, *_target_refs(verdict, here.root)):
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
