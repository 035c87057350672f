"""An agent can neither push nor log in to GitHub, so Garnish proposes its commits for it."""

from contextlib import suppress
from pathlib import Path

from garnish_tui.agents.roster import read_roster
from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import listed
from garnish_tui.board.attempt import Attempt, read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.exchange import exchange
from garnish_tui.board.verdicts import run_log
from garnish_tui.board.verdicts.freshness import code_in
from garnish_tui.board.verdicts.gate_state import gate_states
from garnish_tui.board.verdicts.pull_request import needs_own_pull_request
from garnish_tui.board.workspaces import Workspace
from garnish_tui.gates.check import CheckContext
from garnish_tui.gates.github import is_for_earlier_work
from garnish_tui.gates.run_gh import Gh, NoPullRequest, text_at
from garnish_tui.git.history import is_ancestor, is_merged, resolve
from garnish_tui.git.remote import Remote
from garnish_tui.git.run import git_line
from garnish_tui.landing.message import plain_subject
from garnish_tui.process.job import Job
from quests_store.model import Quest

_FIELDS = "number,url,state,headRefOid,mergedAt,closedAt,mergeCommit"
_NOTE = "Garnish opened this for an agent. The change is not proven yet.\n"


def propose(board: Board, key: str, context: CheckContext) -> None:
    """Push the quest's branch, and see that it has a pull request. A refusal says why not."""
    quest, attempt, roster = board.load(key), read_attempt(board.home, key), read_roster(board.home)
    workspace = attempt.workspace
    has_agent = board.caller or roster.is_worked_on(key, quest.id)
    if not (has_agent and workspace.worktree and context.folder.is_relative_to(workspace.worktree)):
        return
    repository = workspace.repository
    tip = resolve(repository, workspace.ref("tip"))
    if not tip or is_ancestor(repository, tip, f"refs/heads/{workspace.target}"):
        if git_line(context.folder, "status", "--porcelain"):
            raise Refusal("no pull request yet: commit the work, and Garnish opens one")
        return
    if workspace.parents or attempt.move.head:
        raise Refusal("no pull request yet, since it builds on work that has not landed")
    remote = Remote(repository, workspace.target, workspace.branch, context.job.cancel)
    if tip != attempt.landing.pushed:
        _push(board, attempt, remote, tip, context.job)
    gh = Gh(context)
    with suppress(NoPullRequest):
        pull = gh.view("", _FIELDS)
        if not is_for_earlier_work(pull, context):
            if text_at(pull, "state") != "MERGED":
                return  # One that a person has closed stays closed.
            head = text_at(pull, "headRefOid")
            remote.fetch_pull_request(text_at(pull, "number"), head)
            if is_ancestor(repository, tip, head):
                return
        if is_merged(repository, tip, remote.fetch_target()):
            return
    _require_gates_before(attempt, quest)
    from garnish_tui.landing.pull_request_text import pull_request_body  # Few checks need it.

    url = gh.create(workspace.target, plain_subject(quest), pull_request_body(quest, _NOTE))
    if attempt.project.land == "pr":
        attempt.with_landing(pull_request=url)


def _push(board: Board, attempt: Attempt, remote: Remote, tip: str, job: Job) -> None:
    from garnish_tui.landing.commit_hooks import run_push_hook  # Few checks need it.

    workspace = attempt.workspace
    try:
        target = remote.fetch_target()
        remote.refuse_to_publish_target(target, workspace.base, tip)
        pushed = remote.fetch_branch()
        remote.refuse_to_overwrite(pushed, tip)
        if pushed != tip:
            _refuse_strays(workspace, target, tip)
            run_push_hook(board, workspace, remote.fork, tip, pushed, job)
            remote.push(tip)
        attempt.with_landing(pushed=tip)
    finally:
        exchange(attempt.home, workspace)


def _refuse_strays(workspace: Workspace, target: str, tip: str) -> None:
    """Nobody has looked at these commits, and a push cannot be taken back."""
    from garnish_tui.proof.steps.additions import in_change
    from garnish_tui.proof.steps.stray_files import stray_files, unfit_to_publish

    repository = workspace.repository
    base = git_line(repository, "merge-base", target, tip) or workspace.base
    changed = [file.path for file in in_change(repository, base, tip)]
    in_history = {file.path for file in unfit_to_publish(workspace, repository, base, changed)}
    if strays := sorted({*stray_files(repository, base, tip), *in_history}):
        way_out = "rewrite the commits without that, or ask a person to push"
        raise Refusal(f"not pushed, since the commits would publish {listed(strays)}: {way_out}")


def _require_gates_before(attempt: Attempt, quest: Quest) -> None:
    due = [gate for gate in quest.gates if gate.before == "pr" and not needs_own_pull_request(gate)]
    folder = Path(attempt.workspace.folder)
    runs = run_log.latest(attempt.home, quest.id)
    states = gate_states(due, runs, code_in(attempt.home, folder), attempt.binding_ticks)
    if unmet := [state.describe() for state in states if not state.holds]:
        raise Refusal(f"no pull request yet, since {listed(unmet)}")
    if due and git_line(folder, "status", "--porcelain"):  # The gates have judged other code.
        raise Refusal("no pull request yet: commit the rest of the work, and Garnish opens one")
