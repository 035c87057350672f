"""Taking a landing back with a new commit, and giving the quest its change to work on again.

It is recorded before the target moves, so that the next run completes one that was killed.
"""

import time
from pathlib import Path
from typing import NamedTuple

from garnish_tui.attempts import locks, receipt_code, setup
from garnish_tui.attempts.diff import Diff, diff_trees
from garnish_tui.attempts.start import Place, free_branch, start
from garnish_tui.base import paths, records
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.text import counted, listed, one_line
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.catalog import Catalog
from garnish_tui.board.exchange import pass_on_target
from garnish_tui.board.project_file import ProjectFile, parse_project_file
from garnish_tui.board.receipt import receipt_digest, receipt_of
from garnish_tui.board.workspaces import Workspace, read_project_file, read_workspace
from garnish_tui.git.checkouts import common_folder
from garnish_tui.git.history import (
    apply_difference,
    is_ancestor,
    resolve,
    tree_of,
)
from garnish_tui.git.run import git, git_line
from garnish_tui.landing import target
from garnish_tui.landing.commit import commit_as_person, sign_commit
from garnish_tui.landing.message import default_message, plain_subject
from garnish_tui.process.job import Job
from quests_store.model import Quest, Receipt
from quests_store.turn_in import without_turn_in


class Reversal(NamedTuple):
    """What reverting would do now."""

    receipt: Receipt
    landed: str  # The commit that brought the change.
    tip: str
    diff: Diff  # From the target's tip to the target without the change.


class Reverted(NamedTuple):
    quest: Quest
    commit: str
    target: str
    warnings: list[str]

    def describe(self, name: str) -> str:
        return f"Took {name} off {self.target} with {self.commit[:7]}. It is active again."


class _Journal(NamedTuple):
    receipt: str = ""  # The digest of the one that is taken back.
    source: str = ""  # The person's checkout.
    subfolder: str = ""
    target: str = ""
    commit: str = ""  # What the target is to hold.
    work: str = ""  # It brings the change back, on top of that.
    branch: str = ""  # For the new workspace.


def preview(board: Board, name: str) -> Reversal | None:
    """None if a revert that was cut off only needs completing."""
    key, quest = board.key(name), board.load(name)
    return None if _cut_off(board, key, quest) else _plan(board, key, quest)


def revert(board: Board, name: str, job: Job | None = None, message: str = "") -> Reverted:
    board.person_only("revert a landing")
    key = board.key(name)
    job = job or Job()
    job.begin("reverting", board.clock())
    with locks.turn(board.home, "quest", key, job.cancel):
        quest = board.load(key)
        journal = _cut_off(board, key, quest) or _move_target(
            board, key, quest, message.strip(), job
        )
        quest = _reopen(board, key, quest, journal)
    source = Path(journal.source)
    try:
        warnings = start(
            board, key, job=job, place=Place(source / journal.subfolder, journal.target)
        ).warnings
    except EXPECTED as error:
        warnings = [f"its change is on {journal.branch}, but it is not started: {explain(error)}"]
    read_attempt(board.home, key).with_landing(reverted_at=time.time())
    if _project(source).land == "pr":
        warnings.append(f"the revert is only on your own {journal.target}: push it")
    pass_on_target(board.home, str(common_folder(source)))
    _journal_path(board, key).unlink(missing_ok=True)
    return Reverted(quest, journal.commit, journal.target, warnings)


def _cut_off(board: Board, key: str, quest: Quest) -> _Journal | None:
    """An earlier revert of this very landing that came as far as the target."""
    journal, receipt = records.load(_journal_path(board, key), _Journal), receipt_of(quest)
    is_ours = receipt_digest(receipt) == journal.receipt if receipt else quest.status == "active"
    if not (journal.commit and is_ours):
        return None
    has_moved = is_ancestor(Path(journal.source), journal.commit, f"refs/heads/{journal.target}")
    return journal if has_moved else None


def _plan(board: Board, key: str, quest: Quest) -> Reversal:
    receipt = receipt_of(quest)
    if quest.status != "done" or not (receipt and receipt.base and receipt.target):
        raise Refusal(f"{quest.id} has no landing to take back")
    if read_workspace(board.home, key).is_started:
        raise Refusal(f"{quest.id} still has a workspace: land or abandon that first")
    if dependants := _done_dependants(board, quest):
        titles = listed([f"“{one_line(title)}”" for title in dependants.values()])
        way_out = f"revert {titles} first, or take away the dependency"
        raise Refusal(f"done work depends on {quest.id} ({listed([*dependants])}): {way_out}")
    top, base, commit = receipt_code.span_of(board, quest, receipt)
    goal = receipt.target
    if not (tip := git_line(top, "show-ref", "--verify", "--hash", f"refs/heads/{goal}")):
        raise Refusal(f"there is no branch {goal!r} here to take it off")
    if not (landed := receipt_code.landed_as(top, receipt, tip)):
        raise Refusal(f"{goal} does not have the work of {quest.id}: pull, if it landed elsewhere")
    if landed == commit and is_ancestor(top, commit, tip):
        _refuse_mixed_work(top, quest, base, commit)
    tree, is_clean, conflicts = apply_difference(top, commit, base, tip)
    if not is_clean:
        listing = ("--literal-pathspecs", "rev-list", "--oneline", f"{landed}..{tip}")
        later = listed(git_line(top, *listing, "--", *conflicts).splitlines())
        where = listed(conflicts) if conflicts else "a folder"
        way_out = "revert that first, or use `git revert` and resolve it"
        raise Refusal(f"later work conflicts in {where} ({later}): {way_out}")
    if tree == tree_of(top, tip):
        raise Refusal(f"{goal} is without its change already: `quest approve` makes it active")
    target.check_way_is_clear(top, goal, tip, tree)
    return Reversal(receipt, landed, tip, diff_trees(top, tip, tree))


def _done_dependants(board: Board, quest: Quest) -> dict[str, str]:
    """Their titles by their ids."""
    done = Catalog(board).read_all().with_status("done")
    return {row.id: row.title for row in done if quest.id in row.depends_on}


def _refuse_mixed_work(top: Path, quest: Quest, base: str, commit: str) -> None:
    """Of Garnish's landings, only a pull request that GitHub rebased is several commits."""
    trailers = "--format=%(trailers:key=Quest,valueonly,separator=%x2C)."
    options = ("--first-parent", "--no-commit-header", trailers)
    owners = git_line(top, "rev-list", *options, f"{base}..{commit}").splitlines()
    is_rebased = _project(top).land == "pr" and {*owners} <= {".", f"{one_line(quest.id)}."}
    if len(owners) > 1 and not is_rebased:
        span = f"{counted(len(owners), 'commit')}, {base[:7]}..{commit[:7]}"
        raise Refusal(
            f"its work was merged by hand, among {span}: `git revert` those that are its own"
        )


def _move_target(board: Board, key: str, quest: Quest, message: str, job: Job) -> _Journal:
    top = _plan(board, key, quest).diff.top
    common = common_folder(top)
    setup.require_trust(board.home, common, _project(top).commands)
    with locks.turn(board.home, "landing", str(common), job.cancel):
        receipt, landed, tip, diff = _plan(board, key, quest)  # The wait may have been long.
        message = message or _default_message(quest, top, landed)
        own = Workspace(source=str(top), common=str(common), project_file=read_project_file(top))
        commit = commit_as_person(board, own, diff.tree, [tip], f"{message}\n", job)
        # The old commits will not do, since git takes them for merged.
        work = sign_commit(top, tree_of(top, tip), [commit], default_message(quest, top), job)
        journal = _Journal(
            receipt=receipt_digest(receipt),
            source=str(top),
            subfolder=receipt_code.subfolder_in(receipt),
            target=receipt.target,
            commit=commit,
            work=work,
            branch=free_branch(board, quest, top, str(common)),
        )
        records.edit(_journal_path(board, key), _Journal, lambda _: journal)
        target.move_target(top, receipt.target, tip, commit)
    return journal


def _default_message(quest: Quest, top: Path, landed: str) -> str:
    subject = default_message(quest, top).partition("\n")[0]
    is_conventional = subject != plain_subject(quest)
    subject = f"revert: {subject}" if is_conventional else f'Revert "{subject}"'
    return f"{subject}\n\nThis reverts commit {landed}."


def _reopen(board: Board, key: str, quest: Quest, journal: _Journal) -> Quest:
    if quest.status != "done":
        return quest
    source = Path(journal.source)
    if resolve(source, f"refs/heads/{journal.branch}") != journal.work:
        git(source, "branch", "--no-track", journal.branch, journal.work)
    abandoned = Workspace(branch=journal.branch, common=str(common_folder(source)))
    read_attempt(board.home, key).afresh(abandoned)
    note = f"reverted on {journal.target}"
    return board.change(key, lambda stored: without_turn_in(stored, "active"), note=note).quest


def _project(top: Path) -> ProjectFile:
    return parse_project_file(read_project_file(top))


def _journal_path(board: Board, key: str) -> Path:
    return paths.workspaces(board.home) / "reverts" / f"{key}.json"
