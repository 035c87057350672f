"""Moving a workspace onto the base that it should have now, with its commits and its edits.

The move is worked out away from the workspace and recorded before a file is written, so one that
was killed is completed by the next.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from garnish_tui.agents.roster import read_roster
from garnish_tui.attempts import keep_work, locks, made_by_setup
from garnish_tui.attempts.diff import SUBMODULE, ChangedFile, diff_trees
from garnish_tui.attempts.footing import Waits, wanted_footing, with_all_below
from garnish_tui.attempts.make_workspace import make_workspace
from garnish_tui.attempts.snapshot import Snapshot, require_checkout, take_snapshot
from garnish_tui.base.errors import Refusal, explain
from garnish_tui.base.text import listed
from garnish_tui.board.attempt import Attempt, Move, read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.exchange import bring_back, exchange
from garnish_tui.board.stack import blocker_keys
from garnish_tui.board.verdicts.freshness import code_in
from garnish_tui.board.workspaces import Footing, Workspace, read_workspace
from garnish_tui.git.folders import git_folder
from garnish_tui.git.history import NOBODY, apply_difference, make_commit, replay, resolve, tree_of
from garnish_tui.git.lending import hold
from garnish_tui.git.run import git, git_line
from garnish_tui.git.worktrees import CHECKOUT_SECONDS, unfinished_operation
from garnish_tui.process.job import Job
from quests_store.triage import dependencies_of


def follow(board: Board, key: str, job: Job, *, between_turns: bool = False) -> Attempt:
    """Safe to repeat. Raises ``Waits`` if a move is due and cannot be made yet.

    No file moves while an agent is at work. The judge of a turn says ``between_turns``, and then
    only a move without conflicts is made.
    """
    attempt = read_attempt(board.home, key)
    if not (attempt.workspace.parents or attempt.move.head or dependencies_of(board.load(key))):
        return attempt
    with locks.turn(board.home, "quest", key, job.cancel):
        return follow_in_turn(board, key, job, between_turns=between_turns)


def follow_in_turn(board: Board, key: str, job: Job, *, between_turns: bool = False) -> Attempt:
    """For a caller that holds the quest's lock."""
    attempt = read_attempt(board.home, key)
    if attempt.move.head:
        _refuse_mid_turn(board, key, between_turns)
        attempt = complete_move(board, attempt, job)
    workspace = attempt.workspace
    if not (workspace.worktree and workspace.state == "ready" and workspace.top):
        return attempt
    if footing := wanted_footing(board, board.load(key), workspace):
        _refuse_mid_turn(board, key, between_turns)
        job.begin("moving onto its blockers", board.clock())
        move = _plan(attempt, footing)._replace(dropped=_dropped(board, attempt, footing))
        if not (move.conflicts and between_turns):
            attempt = complete_move(board, attempt.with_move(move), job)
    return attempt


def open_conflicts(attempt: Attempt) -> list[str]:
    """Files that a move left in conflict, and that nobody has put right."""
    top = Path(attempt.workspace.worktree)
    return [
        name
        for name, digest in attempt.workspace.conflicts.items()
        if made_by_setup.digest_of(top / name) == digest or has_conflict_markers(top / name)
    ]


def settle_conflicts(attempt: Attempt) -> Attempt:
    """Once someone who was told of them has had a turn. Keeping a file as it is settles it too."""
    top, conflicts = Path(attempt.workspace.worktree), attempt.workspace.conflicts
    left = {name: conflicts[name] for name in conflicts if has_conflict_markers(top / name)}
    return attempt if left == conflicts else attempt.with_workspace(conflicts=left)


def refuse_conflicts(attempt: Attempt) -> None:
    if names := open_conflicts(attempt):
        way_out = "resolve that in its workspace and prove it, or have the agent do so"
        raise Refusal(
            f"it conflicts with its blockers' new work in {listed(names, 20)}: "
            f"{way_out} with `quest loop`"
        )


def has_conflict_markers(path: Path) -> bool:
    return path.is_file() and b"\n<<<<<<< " in b"\n" + path.read_bytes()


def _refuse_mid_turn(board: Board, key: str, between_turns: bool) -> None:
    roster = read_roster(board.home)
    at_work = [*filter(roster.is_at_work, roster.on(key, board.load(key).id))]
    is_judged = all(each.loop and each.loop.phase == "checking" for each in at_work)
    if (at_work or board.caller) and not (between_turns and is_judged):
        raise Waits("its blockers have moved on, and it follows once its agent's turn is over")


def _dropped(board: Board, attempt: Attempt, footing: Footing) -> list[str]:
    """Those that were taken out of ``depends_on``, now or before an earlier move."""
    workspace = attempt.workspace
    below = with_all_below(board, [read_attempt(board.home, each.key) for each in footing.parents])
    blockers = {*blocker_keys(board, board.load(attempt.key)), *(each.key for each in below)}
    return sorted({*workspace.dropped, *workspace.unlanded_parent_keys} - blockers)


def _plan(attempt: Attempt, footing: Footing) -> Move:
    workspace = attempt.workspace
    top, repository = require_checkout(workspace), workspace.repository
    if operation := unfinished_operation(top):
        raise Waits(f"a {operation} is under way in its workspace: finish or abort it first")
    digest = code_in(attempt.home, Path(workspace.folder)).digest
    now = take_snapshot(attempt.home, workspace)
    moved = apply_difference(repository, now.base, now.tree, footing.base)
    _refuse_loss(workspace, _differences(repository, now.tree, moved.tree))
    back = apply_difference(repository, footing.base, moved.tree, now.base)
    is_same_change = moved.is_clean and back.is_clean and back.tree == now.tree
    move = Move(
        footing=footing,
        head=replay(repository, workspace.base, now.parents[0], footing.base),
        staged=_moved_index(workspace, now, footing.base) or moved.tree,
        before=now.commit(),
        after=moved.tree,
        conflicts=moved.conflicts,
        ticks=[name for name, seen in attempt.ticks.items() if is_same_change and seen == digest],
    )
    trees = [
        make_commit(repository, t, [move.head], "Moved", NOBODY) for t in (move.staged, move.after)
    ]
    hold(repository, workspace.ref("held"), [move.before, *trees])
    return move


def _moved_index(workspace: Workspace, now: Snapshot, base: str) -> str:
    """Empty where it is in conflict, before the move or through it."""
    if not (staged := git_line(now.top, "write-tree")):
        return ""
    bring_back(workspace, now.top, now.parents, staged)
    moved = apply_difference(now.repository, now.base, staged, base)
    return moved.tree if moved.is_clean else ""


def _refuse_loss(workspace: Workspace, files: list[ChangedFile]) -> None:
    """No snapshot holds an ignored file, or the work in a submodule."""
    top = Path(workspace.worktree)
    leaving = {file.path for file in files if file.status == "deleted"}
    taken = {
        str(path.relative_to(top))
        for file in files
        if file.status == "added"
        for path in _in_place_of(top, file.path)
    }
    lost = taken - leaving - made_by_setup.untouched(top, taken)
    if modules := {file.path for file in files if file.old_mode == SUBMODULE}:
        lost |= modules.intersection(keep_work.submodules_with_work(top, workspace.base))
    if lost:
        names = listed(sorted(lost))
        raise Waits(f"its blockers' work would replace {names} in its workspace: move that away")


def _in_place_of(top: Path, name: str) -> list[Path]:
    """The files that would have to go, for a new one to have this name."""
    path = top / name
    places = [path, *(top / folder for folder in Path(name).parents[:-1])]
    if path.is_dir() and not path.is_symlink():
        places += path.rglob("*")
    return [place for place in places if place.is_symlink() or place.is_file()]


def complete_move(board: Board, attempt: Attempt, job: Job) -> Attempt:
    """What was edited since the move was planned is merged in, as is what a killed one wrote."""
    move, repository = attempt.move, attempt.workspace.repository
    now = take_snapshot(board.home, attempt.workspace)
    top = now.top
    merged = apply_difference(repository, move.before, now.tree, move.after)
    files = _differences(repository, now.tree, merged.tree)
    _write_files(top, now.tree, merged.tree, files)
    if set(move.dropped) - set(attempt.workspace.dropped):
        for name in move.conflicts:
            if not resolve(repository, f"{move.footing.base}:{name}"):
                _mark_as_conflict(top / name)
    git(top, "reset", "--quiet", "--mixed", "--no-recurse-submodules", move.head, "--")
    git(top, "read-tree", "--reset", move.staged)
    workspace = attempt.workspace._replace(base=move.footing.base, parents=move.footing.parents)
    exchange(board.home, workspace)
    if arrived := _differences(repository, move.before, move.after):
        _set_up_again(board, attempt._replace(workspace=workspace), arrived, job)
    names = {*open_conflicts(attempt), *move.conflicts, *merged.conflicts}
    conflicts = {name: made_by_setup.digest_of(top / name) for name in sorted(names)}
    ticks: Mapping[str, str] = {}
    if merged.tree == move.after:
        ticks = dict.fromkeys(move.ticks, code_in(board.home, Path(workspace.folder)).digest)
    is_same_base = tree_of(repository, attempt.proof.base) == tree_of(repository, workspace.base)
    is_same = is_same_base and merged.tree == attempt.proof.tree
    return attempt.moved(conflicts, ticks, keeps_proof=is_same and not attempt.proof.merged_with)


def _mark_as_conflict(path: Path) -> None:
    """Git keeps an edited file that the other side lacks, and so a former blocker's work in it.

    One that cannot hold markers gets a name that the proof reports as a merge's leftover.
    """
    if path.is_symlink() or (path.is_file() and b"\0" in path.read_bytes()):
        aside = path
        while os.path.lexists(aside):
            aside = aside.with_name(f"{aside.name}.orig")
        path.rename(aside)
    elif path.is_file() and not has_conflict_markers(path):
        start = b"<<<<<<< a former blocker's file, with this quest's edits\n"
        end = b"=======\n>>>>>>> the base, which has no such file\n"
        path.write_bytes(start + path.read_bytes().removesuffix(b"\n") + b"\n" + end)


def _differences(repository: Path, old: str, new: str) -> list[ChangedFile]:
    return diff_trees(repository, old, new, renames=False).files


def _write_files(top: Path, old: str, new: str, files: list[ChangedFile]) -> None:
    """Only these are touched, so what the set-up made or edited stays."""
    options = (f"--source={new}", "--staged", "--worktree", "--pathspec-file-nul")
    command = ("--literal-pathspecs", "restore", *options, "--pathspec-from-file=-")
    with TemporaryDirectory(prefix="garnish-index-") as scratch:
        index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        git(top, "read-tree", old, environment=index)
        # Deleting comes first, since a folder may take a file's place.
        for is_deletion in (True, False):
            names = [f.path for f in files if (f.status == "deleted") == is_deletion]
            if feed := b"".join(os.fsencode(name) + b"\0" for name in names):
                git(top, *command, feed=feed, environment=index, seconds=CHECKOUT_SECONDS)


def _set_up_again(board: Board, attempt: Attempt, arrived: list[ChangedFile], job: Job) -> None:
    """The blockers may need other packages."""
    top = Path(attempt.workspace.worktree)
    for file in arrived:
        inner = top / file.path
        if file.old_mode == file.new_mode == SUBMODULE and (inner / ".git").is_dir():
            (git_folder(inner) / "index").unlink(missing_ok=True)  # It is then checked out anew.
    try_set_up(board, attempt, job)


def try_set_up(board: Board, attempt: Attempt, job: Job) -> Attempt:
    """A failure is shown, and leaves it ready: the cure may be a move, or its agent's work."""
    output = ""
    try:
        make_workspace(board, attempt, job)
    except Refusal as error:
        stored = read_workspace(board.home, attempt.key)
        output = stored.setup_output if stored.state == "failed" else explain(error)
    attempt = attempt.with_workspace(state="ready", setup_output=output)
    job.raise_if_cancelled()
    return attempt
