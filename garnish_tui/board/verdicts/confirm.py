"""Getting a verdict on the code as it is now from every auto gate. A check is only advice.

Files that are written during a round cast doubt on its verdicts, so another round follows. Gates
that write a log, or generate the same source again, would never end that. So a later round also
counts if it changed no tracked file, and wrote only files that are new or were written before.
"""

from collections.abc import Callable
from pathlib import Path

from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import run_gates, run_log
from garnish_tui.board.verdicts.freshness import Code, code_in, read_files
from garnish_tui.board.verdicts.gate_state import GateState, gate_states
from garnish_tui.board.verdicts.judged_folder import NoFolder, folder_for
from garnish_tui.gates.tree_hash import Tree
from garnish_tui.process.job import Job
from quests_store.model import Gate

MOST_ROUNDS = 3  # The second may be the first to run a gate that was fresh.


def confirm_verdicts(
    board: Board,
    key: str,
    job: Job,
    only: Callable[[Gate], bool] = lambda gate: True,
    *,
    folder: Path | None = None,
    force: bool = False,
    failures_too: bool = False,
    propose: run_gates.Propose | None = None,
) -> Code:
    """Run whatever has no sure verdict on the code as it is now. Returns that code.

    With ``force``, a slow gate is run only if its pass would otherwise count unconfirmed.
    ``failures_too`` is for after work that may have mended something besides the files.
    """
    quest = board.load(key)
    try:
        where = (folder or folder_for(board, key)).resolve()
    except NoFolder:
        return code_in(board.home, None)
    gates = [gate for gate in quest.gates if gate.type == "auto" and only(gate)]
    states = gate_states(gates, run_log.latest(board.home, quest.id), code_in(board.home, where))

    def is_due(state: GateState) -> bool:
        if force:
            return state.holds and state.is_unsure
        is_settled = state.holds or (state.state == "fail" and not failures_too)
        return state.is_unsure or not is_settled

    due = [g for g, s in zip(gates, states, strict=True) if is_due(s) or run_gates.is_cheap(g)]
    edited, output = set[str](), set[str]()
    for _ in range(MOST_ROUNDS if due else 0):
        before = read_files(board.home, where)
        runs = run_gates.check(
            board, key, folder=where, only=due.__contains__, job=job, propose=propose
        )
        job.raise_if_cancelled()
        after = read_files(board.home, where)
        if not (isinstance(before, Tree) and isinstance(after, Tree)):
            break
        writes = before.writes_until(after)
        if not any(writes) or writes.tracked & edited:
            break  # All is settled, or a gate changes a tracked file every time.
        overwritten = {*writes.restored, *(writes.untracked & before.files.keys())}
        if output and not writes.tracked and overwritten <= output:
            local = [run for run in runs if run.tree and not run.verdict.head]
            run_log.rebind(board.home, quest.id, local, after.digest)
            break
        edited |= writes.tracked
        output |= writes.untracked | writes.restored
        if not force:
            due = gates  # All of them, since one may look at what an earlier one builds.
    return code_in(board.home, where)
