"""Which folder a quest's gates run in."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.records import field, read_record, updating
from garnish_tui.board.board import Board
from garnish_tui.gates.tree_hash import worktree_of
from quests_store.model import Quest


class NoFolder(Refusal):
    """Garnish does not know where the quest's project is."""


def current_project(cwd: Path) -> str:
    top = worktree_of(cwd)
    return top.name if top else ""


def folder_for(board: Board, quest: Quest, sessions: Iterable[Path] = ()) -> Path:
    """This worktree if it is the project's, else an attached session's, else the remembered one."""
    known = remembered(board, quest)
    here = worktree_of(board.cwd) or board.cwd
    main = _main_worktree(here)
    if quest.project in (here.name, main.name.removesuffix(".git")) or (
        known and known == worktree_of(known) and _main_worktree(known) == main
    ):
        return here
    if folder := next((worktree_of(each) or each for each in sessions if each.is_dir()), known):
        return folder
    what = f"the project {quest.project!r}" if quest.project else quest.id
    raise NoFolder(f"where is {what}? Run this inside it, or name its folder once with --cwd")


def remembered(board: Board, quest: Quest) -> Path | None:
    section, name = _entry(quest)
    folder = field(field(read_record(paths.project_folders(board.home)), section, {}), name, "")
    return Path(folder) if folder and Path(folder).is_dir() else None


def remember(board: Board, quest: Quest, folder: Path) -> None:
    board.person_only("choose a project's folder")
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder")
    section, name = _entry(quest)
    with updating(paths.project_folders(board.home)) as record:
        record[section] = field(record, section, {}) | {name: str(folder.resolve())}


def _entry(quest: Quest) -> tuple[str, str]:
    return ("projects", quest.project) if quest.project else ("quests", quest.id)


def _main_worktree(top: Path) -> Path:
    """A linked worktree's ``.git`` file leads to the repository that it belongs to."""
    with suppress(OSError, ValueError):
        private = top / (top / ".git").read_text().removeprefix("gitdir:").strip()
        common = (private / (private / "commondir").read_text().strip()).resolve()
        return common.parent if common.name == ".git" else common
    return top.resolve()
