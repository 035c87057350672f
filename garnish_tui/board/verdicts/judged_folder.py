"""Where a quest is judged: the one answer to that, for every front end."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from garnish_tui.agents.roster import Roster, read_roster
from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.board import workspaces
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import projects, run_log
from garnish_tui.board.verdicts.projects import Entry, Project, Projects
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.git.checkouts import branch_of, checkout_of
from garnish_tui.git.history import is_ancestor, resolve
from quests_store.model import Quest


class NoFolder(Refusal):
    """Garnish does not know where the quest's project is."""


class FolderFinder:
    """Answers for many quests at one moment, and looks at each project and folder only once."""

    def __init__(self, board: Board, roster: Roster | None = None) -> None:
        self._board, self._projects = board, Projects(board.home)
        self._roster = roster or read_roster(board.home)
        self._with_workspace = workspaces.keys_with_workspace(board.home)
        self._known: dict[Entry, Project | None] = {}
        self._matches: dict[tuple[Entry, Path, bool], Path | None] = {}

    def find(self, key: str, quest_id: str, project: str, checked_in: Iterable[str]) -> Path | None:
        """``checked_in`` has the folders of the quest's verdicts, newest first."""
        entry = projects.entry_for(project, quest_id)
        return next(filter(None, self._candidates(key, quest_id, entry, checked_in)), None)

    def _candidates(
        self, key: str, quest_id: str, entry: Entry, checked_in: Iterable[str]
    ) -> Iterator[Path | None]:
        if key in self._with_workspace:
            folder = workspaces.read_workspace(self._board.home, key).folder
            yield Path(folder) if folder and Path(folder).is_dir() else None
        else:  # Questmaster attaches its own sessions, which make no workspace.
            sessions = self._roster.on(key, quest_id)
            for session in sorted(sessions, key=lambda s: (self._roster.is_live(s), s.seen))[::-1]:
                if session.cwd:
                    yield self.match(entry, Path(session.cwd))
        yield from self.project_folders(entry, checked_in)

    def project_folders(self, entry: Entry, checked_in: Iterable[str]) -> Iterator[Path | None]:
        """The candidates for a quest that has no workspace."""
        yield self.match(entry, self._board.cwd, worked_there=False)
        # A landing's verdicts come from a clean checkout, which is no place to work in.
        cache = paths.cache(self._board.home).resolve()
        folders = (Path(each) for each in checked_in if each)
        yield from (self.match(entry, each) for each in folders if not each.is_relative_to(cache))
        if project := self._project(entry):
            yield project.folder if project.folder.is_dir() else None
            # The remembered folder may have been a worktree that was removed since.
            yield project.folder_in_checkout_of(Path(project.common)) if project.common else None

    def _project(self, entry: Entry) -> Project | None:
        if entry not in self._known:
            self._known[entry] = self._projects.get(entry)
        return self._known[entry]

    def match(self, entry: Entry, somewhere: Path, *, worked_there: bool = True) -> Path | None:
        """The project's folder in the checkout that holds ``somewhere``.

        A project that is not remembered is known by its name, or by having been worked there.
        """
        if (question := (entry, somewhere, worked_there)) not in self._matches:
            self._matches[question] = self._look(*question) if somewhere.is_dir() else None
        return self._matches[question]

    def _look(self, entry: Entry, somewhere: Path, worked_there: bool) -> Path | None:
        somewhere, (section, name) = somewhere.resolve(), entry
        project = self._project(entry)
        if project and (folder := project.folder_in_checkout_of(somewhere)):
            return folder
        if project and project.exists:
            return None
        if worked_there or (section == "projects" and projects.is_named(somewhere, name)):
            return checkout_of(somewhere) or somewhere
        return None


def find_folder(board: Board, key: str, quest: Quest, latest: Mapping[str, Run]) -> Path | None:
    return FolderFinder(board).find(key, quest.id, quest.project, folders_of(latest))


def folders_of(latest: Mapping[str, Run]) -> list[str]:
    """Newest first."""
    runs = sorted(latest.values(), key=lambda run: run.ran_at, reverse=True)
    return list(dict.fromkeys(run.folder for run in runs if run.folder))


def folder_for(board: Board, name: str) -> Path:
    """Raises ``NoFolder``, so that the board can ask."""
    quest = board.load(name)
    if folder := find_folder(board, board.key(name), quest, run_log.latest(board.home, quest.id)):
        return folder
    what = f"the project {quest.project!r}" if quest.project else quest.id
    raise NoFolder(f"where is {what}? Run this inside it, or name its folder once with --cwd")


def project_folder(board: Board, name: str, *, only_here: bool = False) -> Path:
    """The person's own folder for the quest's project, whatever workspace the quest has."""
    quest, finder = board.load(name), FolderFinder(board)
    entry = projects.entry_for(quest.project, quest.id)
    if only_here:
        found = finder.match(entry, board.cwd)
    else:
        checked_in = folders_of(run_log.latest(board.home, quest.id))
        found = next(filter(None, finder.project_folders(entry, checked_in)), None)
        found = found or (None if quest.project else finder.match(entry, board.cwd))
    if found is None:
        raise NoFolder(f"where is the project {quest.project!r}? Run this inside it")
    return found


def folder_or_here(board: Board, name: str) -> Path:
    """Whoever checks a quest of no project from a shell means the folder that they are in."""
    try:
        return folder_for(board, name)
    except NoFolder:
        if board.load(name).project:
            raise
        return board.cwd


def learn_project(board: Board, name: str, folder: Path) -> None:
    """A person's first check says where the project is, unless they stand in it elsewhere."""
    quest = board.load(name)
    entry = projects.entry_for(quest.project, quest.id)
    if not board.caller:
        here = FolderFinder(board).match(entry, board.cwd, worked_there=False) or folder
        projects.remember_if_unknown(
            board.home, entry, folder if folder.is_relative_to(here) else here
        )


def note_work(board: Board, name: str, somewhere: Path, *, exactly: bool = False) -> None:
    """An agent was attached or looped there, which makes it the workspace of a quest not started.

    Unless a person named the folder ``exactly``, it must be a checkout of the quest's project.
    """
    quest, key = board.load(name), board.key(name)
    entry = projects.entry_for(quest.project, quest.id)
    folder = somewhere if exactly else FolderFinder(board).match(entry, somewhere)
    workspace = workspaces.read_workspace(board.home, key)
    if (
        folder is None
        or workspace.is_started
        or (str(folder) == workspace.folder and workspace.base)
    ):
        return
    if (top := checkout_of(folder)) is None:
        workspaces.change_workspace(board.home, key, folder=str(folder), base="")
    elif workspace.base and is_ancestor(top, workspace.base, "HEAD"):
        workspaces.change_workspace(board.home, key, folder=str(folder))
    else:
        project = Projects(board.home).get(entry)
        source = (project and project.folder.is_dir() and checkout_of(project.folder)) or top
        workspaces.change_workspace(
            board.home,
            key,
            folder=str(folder),
            base=resolve(top, "HEAD"),
            target=branch_of(source) if source != top else "",
            source=str(source),
            project_file=workspaces.read_project_file(source),
        )


def choose_folder(board: Board, name: str, folder: Path) -> None:
    """A person says where the project is. That outweighs where an agent was last attached."""
    quest, key = board.load(name), board.key(name)
    projects.remember(board, projects.entry_for(quest.project, quest.id), folder)
    if folder_for(board, key) != folder.resolve():
        note_work(board, key, folder.resolve(), exactly=True)
