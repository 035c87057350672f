"""Running a quest's auto gates."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC
from itertools import takewhile
from pathlib import Path

from garnish_tui.base.errors import Refusal
from garnish_tui.board import trust
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.confinement import context_for, gate_policy
from garnish_tui.board.exchange import exchange
from garnish_tui.board.verdicts import freshness, run_log
from garnish_tui.board.verdicts.gate_state import GateState, gate_states
from garnish_tui.board.verdicts.judged_folder import folder_or_here, learn_project
from garnish_tui.board.verdicts.pull_request import (
    bind_to_pull_request,
    needs_own_pull_request,
    which_pull,
)
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.board.workspaces import read_workspace
from garnish_tui.gates.check import BadCheck, Check, CheckContext, run_check
from garnish_tui.gates.parse import parse_check
from garnish_tui.gates.run_gh import Unavailable
from garnish_tui.gates.tree_hash import Tree
from garnish_tui.gates.verdict import Verdict
from garnish_tui.git.checkouts import commit_label, subfolder_of
from garnish_tui.process.job import Job
from garnish_tui.process.output import Output
from quests_store.model import Gate, Quest
from quests_store.rules import validate

# Gets the work of the quest with this key into a pull request, or refuses.
Propose = Callable[[Board, str, CheckContext], None]


def untrusted(board: Board, name: str) -> list[Gate]:
    """The gates whose commands no person here has written or agreed to."""
    return trust.trust_in(board.home, board.key(name)).untrusted(board.load(name).gates)


def grant_trust(board: Board, name: str, shown: Iterable[Gate]) -> None:
    """Trust just the commands that the person saw, whatever the quest holds by now."""
    board.person_only("trust commands")
    trust.trust_commands(board.home, board.key(name), (gate.check for gate in shown))


def check(
    board: Board,
    name: str,
    *,
    folder: Path | None = None,
    only: Callable[[Gate], bool] = lambda gate: True,
    job: Job | None = None,
    on_run: Callable[[Run], None] | None = None,
    propose: Propose | None = None,
) -> list[Run]:
    """Run the auto gates in order, recording each verdict as it comes."""
    key, quest, job = board.key(name), board.load(name), job or Job()
    validate(quest)
    gates = [gate for gate in quest.gates if gate.type == "auto" and only(gate)]
    if not gates:
        return []
    if propose and any(gate.before == "pr" for gate in gates):
        gates.sort(key=needs_own_pull_request)  # Opening one waits for the others.
    folder = (folder or folder_or_here(board, name)).resolve()
    learn_project(board, key, folder)
    if quest.status == "active":
        trust.assume_approval(board.home, key, quest)
    runner = _Runner(board, key, quest, gates, folder)
    finished = []
    for gate in job.through(gates, board.clock):
        if job.cancel.is_set():
            break
        run = runner.run(gate, job, propose)
        run_log.record(board.home, quest.id, run)
        finished.append(run)
        if on_run:
            on_run(run)
    return finished


def states_after(
    board: Board, name: str, gates: Iterable[Gate], runs: Sequence[Run]
) -> list[GateState]:
    """What a check reports. Untracked files that changed while it ran only add a caveat."""
    attempt = read_attempt(board.home, board.key(name))
    folder = runs[0].folder if runs else attempt.workspace.folder
    code = freshness.code_in(board.home, Path(folder) if folder else None)
    states = gate_states(gates, {run.gate: run for run in runs}, code, attempt.binding_ticks)
    undisturbed = [*takewhile(lambda run: not run.is_void, reversed(runs))]
    local = {run.gate: run for run in undisturbed if run.tree and not run.verdict.head}
    output = next((run.stale_reason for run in local.values() if run.stale_reason), "")

    def as_advice(state: GateState) -> GateState:
        run = local.get(state.gate.name)
        if run and output and state.state == "stale" and run.check == state.gate.check:
            return GateState(state.gate, run.verdict.status, run, run.stale_reason or output)
        return state

    return states if code.trouble else [*map(as_advice, states)]


class _Runner:
    """Runs gates in one folder, and binds each verdict to the code that it saw."""

    def __init__(
        self, board: Board, key: str, quest: Quest, gates: Sequence[Gate], folder: Path
    ) -> None:
        self._board, self._quest, self._folder = board, quest, folder
        self._trusted = trust.trust_in(board.home, key)
        self._key = key
        workspace = read_workspace(board.home, key)
        exchange(board.home, workspace)
        self._variables = workspace.variables()
        runs_code = any(trust.needs_trust(gate.check) for gate in gates)
        self._policy = gate_policy(board, key, folder, workspace) if runs_code else None
        self._tree = freshness.read_files(board.home, folder)
        self._labels: dict[str, str] = {}

    def run(self, gate: Gate, job: Job, propose: Propose | None) -> Run:
        before = self._tree
        label = self._label(before) if isinstance(before, Tree) else ""
        context = context_for(self._board, self._folder, self._variables, self._policy, job)
        context = replace(context, pull=which_pull(self._board, self._quest, gate, context))
        trouble = self._try(propose, context) if propose and needs_own_pull_request(gate) else None
        check, run = run_trusted(self._board, self._trusted, self._quest, gate, context)
        if trouble:
            run = replace(run, verdict=replace(trouble, where=run.verdict.where))
        run = replace(run, commit=label, subfolder=subfolder_of(self._folder))
        after = self._tree = freshness.read_files(self._board.home, self._folder)
        if before is None and after is None:
            return run
        if not (isinstance(before, Tree) and isinstance(after, Tree)):
            return replace(run, stale_reason="git could not read the tree")
        bound = freshness.bind_to_tree(run, before, after)
        if check and check.remote and not bound.is_void:
            return bind_to_pull_request(run, after)
        return bound

    def _try(self, propose: Propose, context: CheckContext) -> Verdict | None:
        """Returns why it could not. Garnish's own gh needs the person's login."""
        try:
            propose(self._board, self._key, replace(context, policy=None))
        except Refusal as error:
            return Verdict("pending" if isinstance(error, Unavailable) else "fail", str(error))
        return None

    def _label(self, tree: Tree) -> str:
        if tree.digest not in self._labels:
            self._labels[tree.digest] = commit_label(tree.root)
        return self._labels[tree.digest]


def run_trusted(
    board: Board,
    trusted: trust.Trust,
    quest: Quest,
    gate: Gate,
    context: CheckContext,
    only: Sequence[str] | None = None,
) -> tuple[Check | None, Run]:
    """A check that cannot be read, or that no person here trusts, is an error and is not run.

    ``only`` names test files from the checkout's top. ``Run.picked`` says if it was kept to.
    """
    from garnish_tui.gates.runners.reported import run_reported  # Hooks do without it.

    context.job.output = Output()
    check, report = None, None
    seconds = board.config.timeouts.gate
    try:
        check = parse_check(gate.check)
    except BadCheck as error:
        verdict = Verdict("error", str(error))
    else:
        if not trusted.allows(gate.check):
            way_out = f"a person must read it and run `garnish quest check {quest.id} --trust`"
            verdict = Verdict("error", f"not run, since the command is not trusted: {way_out}")
        elif check.runs_commands:
            verdict, report = run_reported(check, context, seconds, only)
        else:  # Garnish's own gh needs the person's login.
            verdict = run_check(check, replace(context, policy=None), seconds)
    ran_at = board.clock().astimezone(UTC).isoformat().replace("+00:00", "Z")
    run = Run(gate.name, gate.check, verdict, ran_at, str(context.folder))
    if report:
        run = replace(run, tests=report.cases, stopped=report.stopped, picked=report.picked)
    return check, run


def is_cheap(gate: Gate) -> bool:
    """A file or git probe: quick, harmless, and able to change unseen."""
    try:
        return parse_check(gate.check).cheap
    except BadCheck:
        return False
