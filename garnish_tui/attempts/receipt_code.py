"""Finding the code that a receipt names. Anyone may have written the receipt."""

import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from garnish_tui.base.errors import EXPECTED, Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import projects, run_log
from garnish_tui.board.verdicts.judged_folder import FolderFinder, folders_of
from garnish_tui.git.checkouts import checkout_of
from garnish_tui.git.folders import persons_repository
from garnish_tui.git.history import is_ancestor, is_merged, resolve, tree_of
from garnish_tui.git.run import git_line
from quests_store.model import Quest, Receipt

_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class Span(NamedTuple):
    """A receipt's change, in a repository that has it."""

    top: Path
    base: str
    commit: str


def span_of(board: Board, quest: Quest, receipt: Receipt) -> Span:
    folder = own_folder(board, FolderFinder(board), quest, receipt)
    for top in filter(None, (folder and checkout_of(folder), checkout_of(board.cwd.resolve()))):
        repository = persons_repository(top)
        base = commit_with_id(repository, receipt.base)
        if base and (commit := find_commit(repository, receipt)):
            return Span(repository, base, commit)
    way_out = "run this in a clone of the project, after `git fetch`"
    raise Refusal(f"the commits that the receipt of {quest.id} names are not here: {way_out}")


def landed_as(repository: Path, receipt: Receipt, tip: str) -> str:
    """A commit with the receipt's code, if the target has had that work."""
    if commit := find_commit(repository, receipt, within=tip):
        return commit
    commit = find_commit(repository, receipt)
    with suppress(*EXPECTED):  # Git cannot merge histories that have nothing in common.
        if commit and is_merged(repository, commit, tip):
            return commit
    return ""


def commit_with_id(repository: Path, commit: str) -> str:
    """Empty unless it is a full id, since a name such as HEAD could mean any code."""
    return resolve(repository, f"{commit}^{{commit}}") if _OBJECT_ID.fullmatch(commit) else ""


def find_commit(repository: Path, receipt: Receipt, within: str = "") -> str:
    """The receipt's commit, or another with its tree, as a squash or a new message leaves.

    With ``within``, only the history of that commit is searched.
    """
    commit = commit_with_id(repository, receipt.commit)
    has_tree = commit and receipt.tree in ("", tree_of(repository, commit))
    if has_tree and (not within or is_ancestor(repository, commit, within)):
        return commit
    if not _OBJECT_ID.fullmatch(receipt.tree) or not tree_of(repository, receipt.tree):
        return ""
    history = git_line(repository, "rev-list", "--format=%T %H", within or "--all", "--")
    found = re.search(rf"^{receipt.tree} (\w+)$", history, re.MULTILINE)
    return found[1] if found else ""


def subfolder_in(receipt: Receipt) -> str:
    folder = PurePosixPath(receipt.folder)
    if folder.is_absolute() or {"..", ".git"} & {*folder.parts} or "\0" in receipt.folder:
        raise Refusal(f"the receipt's folder {receipt.folder!r} is not inside the project")
    return str(folder)


def own_folder(
    board: Board, finder: FolderFinder, quest: Quest, receipt: Receipt | None
) -> Path | None:
    """The person's folder for the project. A clone under another name is known by the code."""
    ran_in = folders_of(run_log.latest(board.home, quest.id))
    entry = projects.entry_for(quest.project, quest.id)
    if known := next(filter(None, finder.project_folders(entry, ran_in)), None):
        return known
    here = checkout_of(board.cwd.resolve())
    return here if here and receipt and find_commit(here, receipt) else None
