"""Which local code a verdict from GitHub is about, and getting an agent's code there."""

import re
from dataclasses import replace
from pathlib import Path

from garnish_tui.agents.roster import read_roster
from garnish_tui.base.errors import Refusal
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.exchange import exchange
from garnish_tui.board.verdicts import run_log
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.github import GitHubCheck, MergedVerdict
from garnish_tui.gates.parse import parse_check
from garnish_tui.gates.tree_hash import Tree, commit_digest
from garnish_tui.git.checkouts import branch_of, commit_label
from garnish_tui.git.folders import persons_repository
from garnish_tui.git.history import is_ancestor, resolve
from garnish_tui.git.remote import Remote
from garnish_tui.git.run import git_line, try_git
from garnish_tui.process.job import Job
from quests_store.model import Gate


def last_pull_request(home: Path, quest_id: str, gate: Gate) -> str:
    """The URL of the pull request that this gate judged last, if any."""
    runs = run_log.recent(home, quest_id, gate.name) if "github:" in gate.check else []
    places = (run.verdict.where for run in runs)
    return next((place for place in places if place.startswith(("https://", "http://"))), "")


def needs_own_pull_request(gate: Gate) -> bool:
    try:
        check = parse_check(gate.check) if gate.type == "auto" and "github:" in gate.check else None
    except BadCheck:
        return False
    return isinstance(check, GitHubCheck) and not check.target


def push_for_agent(board: Board, key: str, quest_id: str, folder: Path, job: Job) -> None:
    """A workspace can push nowhere, so the commits on the quest's branch are pushed for it."""
    attempt, roster = read_attempt(board.home, key), read_roster(board.home)
    workspace = attempt.workspace
    has_agent = board.caller or any(map(roster.is_at_work, roster.on(key, quest_id)))
    if not (has_agent and workspace.worktree and folder.is_relative_to(workspace.worktree)):
        return
    repository = workspace.repository
    tip = resolve(repository, workspace.ref("tip"))
    is_empty = is_ancestor(repository, tip, f"refs/heads/{workspace.target}")
    if is_empty or tip in ("", attempt.landing.pushed):
        return
    remote = Remote(repository, workspace.target, job.cancel)
    try:
        remote.refuse_to_publish_target(remote.fetch_target(), tip)
        head = remote.fetch_branch(workspace.branch)
        if head and not is_ancestor(repository, head, tip):
            theirs = f"{remote.name}/{workspace.branch}"
            raise Refusal(f"{theirs} has commits that the workspace lacks: merge it there first")
        remote.push(tip, workspace.branch)
        attempt.with_landing(pushed=tip)
    finally:
        exchange(board.home, workspace)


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
