"""Landing through a pull request: open it, push more work to it, and finish once it is merged.

Git and GitHub are asked what has happened so far, so a run that was killed can be repeated.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from garnish_tui.attempts import keep_work
from garnish_tui.attempts.diff import diff_trees
from garnish_tui.attempts.snapshot import Snapshot, require_checkout, take_snapshot
from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import one_line
from garnish_tui.board.attempt import Attempt
from garnish_tui.board.board import Board
from garnish_tui.board.exchange import exchange
from garnish_tui.board.judge import Standing, Unproven
from garnish_tui.gates.check import CheckContext, WhichPull
from garnish_tui.gates.run_gh import Gh, Json, NoPullRequest, text_at
from garnish_tui.git.folders import persons_repository
from garnish_tui.git.history import is_ancestor, is_merged, resolve, tree_of
from garnish_tui.git.remote import Remote
from garnish_tui.git.run import git
from garnish_tui.landing.commit import as_the_person, sign_commit
from garnish_tui.landing.commit_hooks import run_commit_hooks, run_push_hook
from garnish_tui.landing.journal import Landed, begin_landing, complete_landing
from garnish_tui.landing.merge import (
    Merge,
    merge_with_target,
    noting_refusal,
    require_as_shown,
)
from garnish_tui.landing.prove_merge import prove_merge
from garnish_tui.landing.pull_request_text import evidence_text, pull_request_body
from garnish_tui.landing.target import fast_forward
from garnish_tui.process.job import Job
from quests_store.model import Quest

_FIELDS = "number,url,state,headRefOid,baseRefName,mergeCommit"


def land(
    board: Board,
    quest: Quest,
    attempt: Attempt,
    force: bool,
    job: Job,
    shown: Merge | None,
    message: str,
) -> Landed:
    """The caller holds the quest's lock and the repository's."""
    return _Landing(board, quest, attempt, force, job).run(shown, message)


class _Landing:
    def __init__(self, board: Board, quest: Quest, attempt: Attempt, force: bool, job: Job) -> None:
        self._board, self._quest, self._force, self._job = board, quest, force, job
        self._attempt, self._workspace = attempt, attempt.workspace
        self._repository = persons_repository(require_checkout(self._workspace))
        self._remote = Remote(
            self._repository, self._workspace.target, self._workspace.branch, job.cancel
        )
        self._warnings: list[str] = []

    def run(self, shown: Merge | None, message: str) -> Landed:
        self._job.begin("asking GitHub", self._board.clock())
        pull, tip = self._find_pull(), self._remote.fetch_target()
        state, url = text_at(pull, "state"), text_at(pull, "url")
        if state == "CLOSED":
            way_out = "reopen it, or abandon the workspace and start again for a new one"
            raise Refusal(f"{url} was closed without being merged: {way_out}")
        self._warnings += fast_forward(
            self._repository, self._workspace.target, self._remote.name, tip
        )
        if state == "MERGED":
            if landed := self._finish(pull, tip):
                return landed
            pull = {}
        merge = merge_with_target(self._quest, self._attempt, tip)
        require_as_shown(merge, shown)
        if not merge.diff.files:  # The work has reached the target in some other way.
            merge = merge._replace(method="squash")
            return self._complete(merge, tip, self._prove(merge))
        return self._propose(merge, text_at(pull, "url"), message)

    def _find_pull(self) -> Json:
        """The recorded one, or else an open one that an agent or a killed run has made."""
        if self._attempt.landing.pull_request:
            return self._gh().view(self._attempt.landing.pull_request, _FIELDS)
        with suppress(NoPullRequest):
            pull = self._gh().view("", _FIELDS)
            is_ours = text_at(pull, "baseRefName") == self._workspace.target
            if is_ours and text_at(pull, "state") == "OPEN":
                self._record(pull_request=text_at(pull, "url"))
                return pull
        return {}

    def _propose(self, merge: Merge, url: str, message: str) -> Landed:
        head = self._remote.fetch_branch()
        exchange(self._board.home, self._workspace)  # It may have to be merged there.
        if url and head and self._is_within(merge.snapshot, head):
            return self._waiting(head, url)
        self._remote.refuse_to_publish_target(
            merge.tip, self._workspace.base, *merge.snapshot.parents
        )
        # After a rebase the pushed commits stay in the history, so that no force is needed.
        self._remote.refuse_to_overwrite(
            head, *merge.snapshot.parents, self._attempt.landing.pushed
        )
        merge, message = self._through_hooks(merge, message)
        standing = self._prove(merge)
        commit = self._commit(merge.snapshot, message, head)
        with noting_refusal(self._attempt):
            run_push_hook(self._board, self._workspace, self._remote.fork, commit, head, self._job)
        self._job.begin(f"pushing to {self._remote.fork}", self._board.clock())
        self._remote.push(commit)
        self._record(pushed=commit, obstacle="")
        exchange(self._board.home, self._workspace)
        evidence = evidence_text(self._quest, merge, commit, standing)
        if url:
            try:
                self._gh().comment(url, evidence)
            except Refusal as error:
                self._warnings.append(f"the new evidence was not added to {url}: {error}")
        else:
            body = pull_request_body(self._quest, evidence)
            url = self._gh().create(
                self._workspace.target, one_line(message.partition("\n")[0]), body
            )
            self._record(pull_request=url)
        return self._waiting(commit, url)

    def _through_hooks(self, merge: Merge, message: str) -> tuple[Merge, str]:
        """What they rewrite goes into the workspace, since the work may go on from there."""
        snapshot = merge.snapshot
        with noting_refusal(self._attempt):
            tree, message = run_commit_hooks(
                self._board, self._workspace, snapshot.tree, snapshot.base, message, self._job
            )
        if tree == snapshot.tree:
            return merge, message
        patch = git(self._repository, "diff-tree", "--patch", "--binary", snapshot.tree, tree)
        git(snapshot.top, "apply", "--whitespace=nowarn", feed=patch)
        rewritten = merge_with_target(self._quest, self._attempt, merge.tip)
        if rewritten.snapshot.tree != tree:
            raise Refusal("the change has moved on while the hooks ran: look at it again")
        return rewritten, message

    def _commit(self, snapshot: Snapshot, message: str, pushed: str) -> str:
        if snapshot.commit() not in snapshot.parents:  # Some of it is not committed yet.
            work = sign_commit(
                self._repository, snapshot.tree, snapshot.parents, message, self._job
            )
            snapshot = replace(snapshot, parents=(work,))
        with as_the_person(self._job):
            return keep_work.save_on_branch(self._workspace, snapshot, message, {}, pushed)

    def _finish(self, pull: Json, tip: str) -> Landed | None:
        """None if the merge fails its gates and there is later work, for a new pull request."""
        repository, url, goal = self._repository, text_at(pull, "url"), self._workspace.target
        head, merged = text_at(pull, "headRefOid"), text_at(pull, "mergeCommit", "oid")
        if not is_ancestor(repository, merged, tip):
            raise Refusal(f"{url} is merged, but {goal} on {self._remote.name} lacks the merge")
        self._remote.fetch_pull_request(text_at(pull, "number"), head)
        snapshot = take_snapshot(self._board.home, self._workspace)
        is_whole = self._is_within(snapshot, head) or self._is_within(snapshot, merged)
        # Only a workspace that is just what landed gets removed.
        landed = (
            snapshot
            if is_whole
            else Snapshot(repository, tree_of(repository, head), (head,), snapshot.base)
        )
        before = _target_before(repository, merged, head)
        diff = diff_trees(repository, before, tree_of(repository, merged))
        merge = Merge(self._attempt, "merged", landed, before, diff)
        try:
            return self._complete(merge, merged, self._prove(merge))
        except Unproven as refusal:
            if is_whole or not refusal.standing.failing:
                raise
        self._warnings.append(
            f"{url} is merged but fails its gates, so a new one has the later work"
        )
        self._record(pull_request="")
        return None

    def _is_within(self, snapshot: Snapshot, commit: str) -> bool:
        """Whether the commit has all the workspace's work."""
        repository, pushed = self._repository, self._attempt.landing.pushed
        if snapshot.tree == tree_of(repository, commit):
            return True
        if pushed and snapshot.tree == tree_of(repository, pushed):
            return is_ancestor(repository, pushed, commit) or is_merged(repository, pushed, commit)
        # Taking back something that was pushed is work too, which merging would not show.
        is_later = not pushed or is_ancestor(repository, pushed, snapshot.commit())
        return is_later and is_ancestor(repository, snapshot.commit(), commit)

    def _prove(self, merge: Merge) -> Standing:
        return prove_merge(self._board, self._quest, merge, self._force, self._job)

    def _complete(self, merge: Merge, commit: str, standing: Standing) -> Landed:
        attempt = begin_landing(merge._replace(method="merged"), commit, standing)
        landed = complete_landing(self._board, self._quest, attempt, self._job)
        return landed._replace(warnings=[*self._warnings, *landed.warnings])

    def _waiting(self, commit: str, url: str) -> Landed:
        return Landed(self._quest, commit, self._workspace.target, self._warnings, url, True)

    def _record(self, **changes: str) -> None:
        self._attempt = self._attempt.with_landing(**changes)

    def _gh(self) -> Gh:
        which = WhichPull(self._remote.repository, self._remote.head)
        return Gh(CheckContext(self._repository, self._job, pull=which))


def _target_before(repository: Path, merged: str, head: str) -> str:
    """ "Rebase and merge" adds a copy of each commit, with its author, time and subject."""

    def commits(*which: str) -> list[bytes]:
        return git(
            repository, "log", "-z", "--no-show-signature", "--format=%ae %at %s", *which, "--"
        ).split(b"\0")[:-1]

    own = Counter(commits("--no-merges", f"{merged}..{head}"))
    copies = 0
    for commit in commits("--first-parent", f"-{own.total()}", merged):
        if not own[commit]:
            break
        own[commit] -= 1
        copies += 1
    return resolve(repository, f"{merged}~{copies or 1}")
