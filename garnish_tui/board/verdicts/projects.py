"""Which repository, and which folder in it, the name of a project stands for on this machine."""

from pathlib import Path
from typing import NamedTuple

from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.records import Record, field, read_record, updating
from garnish_tui.board.board import Board
from garnish_tui.git import checkouts

# A quest with no project has a folder of its own. These are the section and the name in it.
Entry = tuple[str, str]


class Project(NamedTuple):
    """A repository is known by its common git folder or a root commit, and never by its name."""

    folder: Path
    common: str = ""  # Empty outside git.
    roots: frozenset[str] = frozenset()
    subfolder: str = "."

    @property
    def exists(self) -> bool:
        return self.folder.is_dir() or (bool(self.common) and Path(self.common).is_dir())

    def folder_in_checkout_of(self, somewhere: Path) -> Path | None:
        """The project's folder in the checkout that holds ``somewhere``, if that is one of its."""
        if not self.common:
            return self.folder if somewhere.is_relative_to(self.folder) else None
        top = checkouts.checkout_of(somewhere)
        while top and not self._owns(top):  # The caller may stand in a submodule.
            top = checkouts.checkout_of(top.parent) if top != top.parent else None
        return top / self.subfolder if top and (top / self.subfolder).is_dir() else None

    def _owns(self, top: Path) -> bool:
        if str(checkouts.common_folder(top)) == self.common:
            return True
        return bool(self.roots & checkouts.root_commits(top))


class Projects:
    """The remembered projects, as they were when this was made."""

    def __init__(self, home: Path) -> None:
        self._record = read_record(paths.project_folders(home))

    def get(self, entry: Entry) -> Project | None:
        section, name = entry
        if not (folder := field(field(self._record, section, {}), name, "")):
            return None
        if identity := field(field(self._record, "repositories", {}), folder, {}):
            roots = frozenset(map(str, field(identity, "roots", [])))
            common, subfolder = field(identity, "common", ""), field(identity, "subfolder", ".")
            return Project(Path(folder), common, roots, subfolder)
        # It has no identity on record, as outside git. It may have become a repository since.
        return _project_at(Path(folder)) if Path(folder).is_dir() else None

    def name_for(self, cwd: Path) -> str:
        """The project that a quest drafted in this folder belongs to. Empty outside git."""
        if (top := checkouts.checkout_of(cwd)) is None:
            return ""
        names: dict[str, object] = field(self._record, "projects", {})
        known = {name: self.get(("projects", name)) for name in names}
        inner = {
            folder: name
            for name, project in known.items()
            if project and project.common and project.subfolder != "."
            if (folder := project.folder_in_checkout_of(top)) and cwd.is_relative_to(folder)
        }
        if inner:
            return inner[max(inner, key=lambda folder: len(folder.parts))]
        # Where another repository has the name already, the folders above tell the two apart.
        parts = checkouts.repository_path(top).parts
        for name in ("/".join(parts[-length:]) for length in range(1, len(parts))):
            if (project := known.get(name)) is None or project.folder_in_checkout_of(cwd):
                return name
        return str(checkouts.repository_path(top))


def entry_for(project: str, quest_id: str) -> Entry:
    return ("projects", project) if project else ("quests", quest_id)


def current_project(board: Board, folder: Path | None = None) -> str:
    return Projects(board.home).name_for(folder or board.cwd)


def is_named(folder: Path, project: str) -> bool:
    """Whether a project that is not remembered yet goes by the name of this checkout or folder."""
    top = checkouts.checkout_of(folder)
    names = (
        (top.name, checkouts.repository_path(top).name)
        if top
        else (folder.name, folder.name.removesuffix(".git"))
    )
    return bool(project) and project in names


def remember(board: Board, entry: Entry, folder: Path) -> None:
    board.person_only("choose a project's folder")
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder")
    with updating(paths.project_folders(board.home)) as record:
        _note(record, entry, folder)


def remember_if_unknown(home: Path, entry: Entry, folder: Path) -> None:
    known = Projects(home).get(entry)
    if known is None or not known.exists:
        with updating(paths.project_folders(home)) as record:
            _note(record, entry, folder)


def _note(record: Record, entry: Entry, folder: Path) -> None:
    (section, name), project = entry, _project_at(folder.resolve())
    record[section] = field(record, section, {}) | {name: str(project.folder)}
    identity = {"common": project.common, "roots": sorted(project.roots)}
    record["repositories"] = field(record, "repositories", {}) | {
        str(project.folder): identity | {"subfolder": project.subfolder} if project.common else {}
    }


def _project_at(folder: Path) -> Project:
    if (top := checkouts.checkout_of(folder)) is None:
        return Project(folder)
    common, roots = checkouts.common_folder(top), checkouts.root_commits(top)
    return Project(folder, str(common), roots, checkouts.subfolder_of(folder))
