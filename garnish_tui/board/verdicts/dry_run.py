"""Running a check that is still being written. No verdict is recorded."""

from garnish_tui.base.errors import Refusal
from garnish_tui.board import trust
from garnish_tui.board.board import Board
from garnish_tui.board.confinement import context_for, gate_policy
from garnish_tui.board.verdicts import run_gates
from garnish_tui.board.workspaces import read_workspace
from garnish_tui.gates.check import CheckContext, run_check
from garnish_tui.gates.parse import parse_check
from garnish_tui.gates.verdict import Verdict


def needs_consent(board: Board, name: str, check: str, started_from: str) -> bool:
    """Whether the check is someone else's untrusted command, or an edit of one."""
    trusted = trust.trust_in(board.home, board.key(name))
    foreign = {gate.check.strip() for gate in run_gates.untrusted(board, name)}
    borrowed = check.strip() in foreign or not trusted.allows(started_from)
    return borrowed and not trusted.allows(check)


def try_check(
    board: Board, name: str, check: str, started_from: str, context: CheckContext
) -> Verdict:
    board.person_only("try a check")
    if needs_consent(board, name, check, started_from):
        raise Refusal("not run, since the command is not trusted")
    parsed = parse_check(check)
    key = board.key(name)
    folder = context.folder
    workspace = read_workspace(board.home, key)
    policy = gate_policy(board, key, folder, workspace) if parsed.runs_commands else None
    context = context_for(board, folder, workspace.variables(), policy, context.job)
    return run_check(parsed, context, board.config.timeouts.gate)
