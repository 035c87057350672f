"""Proving the result of a merge, since two changes can be green alone and red together."""

from dataclasses import replace
from pathlib import Path

from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import listed
from garnish_tui.board.board import Board
from garnish_tui.board.judge import Standing, Unproven, judge
from garnish_tui.board.proof_record import claim_of
from garnish_tui.board.trust import drift_in
from garnish_tui.board.verdicts import run_gates
from garnish_tui.board.verdicts.freshness import code_in
from garnish_tui.board.verdicts.gate_state import GateState, gate_states
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.github import GitHubCheck
from garnish_tui.gates.outline import judges_files
from garnish_tui.gates.parse import parse_check
from garnish_tui.git.history import NOBODY, make_commit, tree_of
from garnish_tui.landing.merge import Merge, note_obstacle, require_landable
from garnish_tui.process.job import Job
from garnish_tui.proof import prove
from garnish_tui.proof.examine import Subject, prove_commit
from quests_store.model import Gate, Quest


def prove_merge(board: Board, quest: Quest, merge: Merge, force: bool, job: Job) -> Standing:
    """Without ``force`` it is met. Before a pull request, gates that are due later are left out."""
    attempt, workspace = merge.attempt, merge.attempt.workspace
    due = [gate for gate in quest.gates if merge.method != "pr" or _is_due_before_pr(gate)]
    in_workspace = [gate for gate in due if not judges_files(gate)]
    code = code_in(board.home, Path(workspace.folder))
    checked = run_gates.check(board, attempt.key, only=in_workspace.__contains__, job=job)
    runs = {run.gate: _for_what_landed(run, merge, code.digest) for run in checked}
    states = gate_states(in_workspace, runs, code, attempt.binding_ticks)
    if not (force or Standing(states).is_met):  # The proof is slow, and could not mend this.
        raise Unproven(quest.id, Standing(states))

    later = [GateState(gate, "pending") for gate in quest.gates if gate not in due]
    elsewhere = [state for state in (*states, *later) if state.gate.type == "auto"]
    proved = prove_commit(board, attempt.key, quest, _subject(merge), job, elsewhere)
    proof = proved.proof._replace(digest=code.digest, merged_with=workspace.target)
    attempt = prove.keep(attempt, proof)
    runs |= {run.gate: run for run in prove.runs_for(workspace, code.digest, proved)}

    now = board.load(attempt.key)
    if now.gates != quest.gates or claim_of(now) != proof.claim:
        raise Refusal("the quest changed while its gates ran: land again")
    require_landable(now, attempt)  # It may have been withdrawn meanwhile.
    standing = judge(due, proof.claim, attempt, runs, code, drift_in(board.home, attempt.key, now))
    if standing.is_met or force:
        return standing
    when = f"once merged with {workspace.target}"
    if workspace.dropped:
        when += f", without the work of {listed(workspace.dropped)}"
    if standing.unmet and merge.snapshot.base != merge.tip:
        unmet = ", ".join(gate.describe() for gate in standing.unmet)
        note_obstacle(attempt, merge.tip, f"{unmet} {when}")
    raise Unproven(quest.id, standing, when)


def _subject(merge: Merge) -> Subject:
    repository, base, workspace = merge.snapshot.repository, merge.tip, merge.attempt.workspace
    if not merge.diff.files and merge.snapshot.tree != tree_of(repository, workspace.base):
        base = workspace.base  # The work reached the target by hand, so that is no base.
    merged = make_commit(repository, merge.diff.tree, [merge.tip], "Merged", NOBODY)
    return Subject.of(workspace, repository, base, merged, merge.snapshot.tree)._replace(cold=True)


def _is_due_before_pr(gate: Gate) -> bool:
    if gate.type != "auto":
        return gate.before == "pr"
    try:
        check = parse_check(gate.check)
    except BadCheck:
        return True
    # Only a check that names another pull request can hold before there is one.
    return not isinstance(check, GitHubCheck) or (gate.before == "pr" and bool(check.target))


def _for_what_landed(run: Run, merge: Merge, digest: str) -> Run:
    """A verdict on the merged pull request counts, whatever the workspace has by now."""
    is_about_it = run.verdict.where == merge.attempt.landing.pull_request
    return replace(run, tree=digest) if merge.method == "merged" and is_about_it else run
