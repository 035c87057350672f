"""Running a quest's auto gates."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from threading import Event

from garnish_tui.agents.roster import read_roster
from garnish_tui.base.text import listed
from garnish_tui.board import trust
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import freshness, project_folder, run_log
from garnish_tui.board.verdicts.run_log import MERGED, UNREADABLE, Run
from garnish_tui.gates.check import BadCheck, Check, CheckContext, run_check
from garnish_tui.gates.output import Output
from garnish_tui.gates.parse import parse_check
from garnish_tui.gates.tree_hash import Tree, UnreadableTree, read_commit, read_tree
from garnish_tui.gates.verdict import Verdict
from quests_store.model import Gate, Quest
from quests_store.rules import validate


@dataclass
class Progress:
    """A check under way. It lives in memory only, so a killed runner leaves no trace of it."""

    cancel: Event = field(default_factory=Event)
    gate: str = ""  # Empty while the check waits for its turn.
    waiting: tuple[str, ...] = ()
    started: datetime | None = None
    output: Output = field(default_factory=Output)


def untrusted(board: Board, name: str) -> list[Gate]:
    """The gates whose commands no person here has written or agreed to."""
    return trust.trust_in(board.home, board.key(name)).untrusted(board.load(name).gates)


def grant_trust(board: Board, name: str, shown: Iterable[Gate]) -> None:
    """Trust just the commands that the person saw, whatever the quest holds by now."""
    board.person_only("trust commands")
    trust.trust_commands(board.home, board.key(name), (gate.check for gate in shown))


def folder_for(board: Board, name: str) -> Path:
    quest, roster = board.load(name), read_roster(board.home)
    sessions = sorted(
        roster.on(board.key(name), quest.id), key=lambda s: (roster.is_live(s), s.seen)
    )
    folders = (Path(session.cwd) for session in reversed(sessions) if session.cwd)
    return project_folder.folder_for(board, quest, folders)


def folder_or_here(board: Board, name: str) -> Path:
    """Whoever checks a quest of no project from a shell means the folder that they are in."""
    try:
        return folder_for(board, name)
    except project_folder.NoFolder:
        if board.load(name).project:
            raise
        return board.cwd


def check(
    board: Board,
    name: str,
    *,
    folder: Path | None = None,
    only: Callable[[Gate], bool] = lambda gate: True,
    progress: Progress | None = None,
    on_run: Callable[[Run], None] | None = None,
    watching: bool = False,
) -> list[Run]:
    """Run the auto gates in order, recording each verdict as it comes."""
    key, quest, progress = board.key(name), board.load(name), progress or Progress()
    validate(quest)
    gates = [gate for gate in quest.gates if gate.type == "auto" and only(gate)]
    if not gates:
        return []
    seconds = board.config.timeouts.gate
    folder = (folder or folder_or_here(board, name)).resolve()
    if not board.caller and project_folder.remembered(board, quest) is None:
        project_folder.remember(board, quest, folder)
    if quest.status == "active":
        trust.assume_approval(board.home, key, quest.gates)
    finished = []
    for position, gate in enumerate(gates):
        if progress.cancel.is_set():
            break
        progress.output, progress.started = Output(), board.clock()
        progress.gate = gate.name
        progress.waiting = tuple(later.name for later in gates[position + 1 :])
        context = CheckContext(folder, seconds, cancel=progress.cancel, output=progress.output)
        finished.append(_run(board, key, quest, gate, context, watching))
        run_log.record(board.home, quest.id, finished[-1])
        if on_run:
            on_run(finished[-1])
    return finished


def _run(
    board: Board, key: str, quest: Quest, gate: Gate, context: CheckContext, watching: bool
) -> Run:
    before, check = _tree(board, context.folder), None
    try:
        check = parse_check(gate.check)
    except BadCheck as error:
        verdict = Verdict("error", str(error))
    else:
        if trust.trust_in(board.home, key).allows(gate.check):
            verdict = run_check(check, context)
        else:
            way_out = f"a person must read it and run `garnish quest check {quest.id} --trust`"
            verdict = Verdict("error", f"not run, since the command is not trusted: {way_out}")
    ran_at = board.clock().astimezone(UTC).isoformat().replace("+00:00", "Z")
    run = Run(gate.name, gate.check, verdict, ran_at, str(context.folder))
    if before is None:
        return run
    if check and check.remote and (verdict.head or verdict.status == "pass"):
        return _bound_to_pull_request(board, run, before)
    return _bound_to_tree(board, run, before, watching)


def _tree(board: Board, folder: Path) -> Tree | None:
    try:
        return read_tree(folder, ignoring=board.home)
    except UnreadableTree:
        return Tree(folder, {}, commit=UNREADABLE)


def _bound_to_tree(board: Board, run: Run, before: Tree, watching: bool) -> Run:
    if before.commit == UNREADABLE:
        return replace(
            run, tree=UNREADABLE, stale_reason="git could not read the tree before the run"
        )
    after = _tree(board, Path(run.folder)) or before
    artefacts, others = freshness.settle(board.home, run.check, before, after, learn=not watching)
    return replace(
        run,
        tree=before.digest,
        commit=before.commit[:7] + ("+" if before.dirty else ""),
        artefacts=listed(artefacts),
        stale_reason=f"{listed(others)} changed during the run" if others else "",
    )


def _bound_to_pull_request(board: Board, run: Run, here: Tree) -> Run:
    """GitHub judged the head of the pull request, whatever is in the folder."""
    if not (head := run.verdict.head):
        return replace(run, tree=MERGED)
    judged = read_commit(here.root, head, ignoring=board.home)
    stale_reason = f"the pull request's head, {head[:7]}, is not the code here"
    return replace(
        run, tree=judged.digest if judged else head, commit=head[:7], stale_reason=stale_reason
    )


def is_cheap(gate: Gate) -> bool:
    """A file or git probe: quick, harmless, and able to change unseen."""
    try:
        check: Check = parse_check(gate.check)
    except BadCheck:
        return False
    return check.cheap
