"""Inspecting, adding and removing packs."""

import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.spelling import suggest
from garnish_tui.board.board import Board
from garnish_tui.git.run import without_login
from garnish_tui.learn.campaign.packs import discovery, trust
from garnish_tui.learn.campaign.packs.cache import cache_path
from garnish_tui.learn.campaign.packs.fetch import fetched
from garnish_tui.learn.campaign.packs.library import Found, assemble, find_packs
from garnish_tui.learn.campaign.packs.loaded import Loaded
from garnish_tui.learn.campaign.packs.model import Pack, Rejected
from quests_store.files import locked


class BadPacks(Refusal):
    def __init__(self, problems: Sequence[str]) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class Addition(NamedTuple):
    pack: Pack
    updated: bool


def inspect(path: Path, *, called: str = "") -> list[Found]:
    """Load and validate each pack at ``path`` separately. A folder of missions counts as a pack."""
    from garnish_tui.learn.campaign.packs import mission_loader
    from garnish_tui.learn.campaign.packs.loader import load_pack

    if path.name in discovery.MANIFESTS and path.is_file():
        path = path.parent
    if path.suffix.lower() == discovery.MISSION_SUFFIX and path.is_file() and not called:
        return [
            mission_loader.load_missions(
                path.parent, None, [mission_loader.read_source(path)], path.stem
            )
        ]
    if not path.is_dir():
        raise Refusal(f"{path} is not a folder: name a pack's folder, or a folder of packs")
    if not (folders := discovery.pack_folders(path)):
        if mission_loader.mission_sources(path, (file.name for file in path.glob("[!.]*"))):
            return [load_pack(path, called=_folder_name(path, called))]
        raise Refusal(
            f"there is no pack.yml in {called or path} or directly below it: "
            "start a pack with `garnish pack new`"
        )
    return [load_pack(folder) for folder in folders]


def warnings_in(path: Path, found: Sequence[Found]) -> list[str]:
    """What is valid but may surprise, such as missions that lie beside the packs at ``path``."""
    from garnish_tui.learn.campaign.packs import mission_loader

    warnings = [warning for each in found if isinstance(each, Loaded) for warning in each.warnings]
    if path.is_dir() and all(each.folder != path for each in found):
        names = (name for name, _ in discovery.pack_files(path))
        warnings += (
            f"{source.path}:1: this mission is in no pack, so it is left out: move it into one"
            for source in mission_loader.mission_sources(path, names)
            if mission_loader.is_mission(source)
        )
    return warnings


def problems_in(found: Sequence[Found]) -> list[str]:
    return [problem for each in found if isinstance(each, Rejected) for problem in each.problems]


def add(
    board: Board, source: str, trusts: Callable[[Pack], bool]
) -> tuple[list[Addition], Sequence[str]]:
    """Add all the packs at ``source``, or none.

    Returns the additions and the library's notices. ``trusts`` is called for each pack that has
    commands that are not yet trusted.
    """
    board.person_only("add a pack")
    home, shown = board.home, without_login(source)
    with fetched(source) as root:
        found = inspect(root, called=shown)
        newcomers = [each for each in found if isinstance(each, Loaded)]
        packs = [each.as_pack() for each in newcomers]
        shipped, added = find_packs(home)
        places = {pack.id: _place(home, pack, added) for pack in packs}
        kept = [each for each in added if each.folder not in places.values()]
        library = assemble(shipped, [*kept, *found])
        ours = {each.folder for each in found}
        if problems := problems_in([each for each in library.rejected if each.folder in ours]):
            # The temporary clone will be deleted, so name the source instead.
            raise BadPacks([_relocated(problem, root, shown) for problem in problems])
        agreed = [pack for pack in packs if not trust.is_trusted(home, pack) and trusts(pack)]
        updated = {name for name, place in places.items() if place.exists()}
        with locked(paths.packs(home) / ".changes"):
            for pack in packs:
                _install(pack, places[pack.id])
    for pack in agreed:
        trust.trust_pack(home, pack)
    additions = [
        Addition(
            pack._replace(folder=places[pack.id], trusted=trust.is_trusted(home, pack)),
            pack.id in updated,
        )
        for pack in packs
    ]
    return additions, [*library.notices, *problems_in(library.rejected)]


def remove(board: Board, name: str) -> Path:
    """Remove a pack and keep its progress. A pack that does not load is named by its folder."""
    board.person_only("remove a pack")
    root = paths.packs(board.home)
    shipped, added = find_packs(board.home)
    folders = {_name(each): each.folder for each in added if each.folder != root}
    folders = {each.folder.name: each.folder for each in added if each.folder != root} | folders
    if name not in folders:
        if name in map(_name, shipped):
            raise Refusal(f"{name} comes with Garnish: only an added pack can be removed")
        advice = suggest(name, folders, "see `garnish pack ls`")
        raise Refusal(f"no added pack is called {name}: {advice}")
    with locked(root / ".changes"), TemporaryDirectory(prefix=".", dir=root) as scratch:
        folders[name].rename(Path(scratch, "old"))  # For a symlink, this removes only the link.
    cache_path(board.home, folders[name]).unlink(missing_ok=True)
    trust.forget_pack(board.home, name)
    return folders[name]


def _folder_name(path: Path, source: str) -> str:
    """For a clone, this is the name of the repository."""
    if not source or Path(source).name in ("", "..", "~"):
        return path.resolve().name
    return Path(source).name.rpartition(":")[2].removesuffix(".git")


def _relocated(problem: str, root: Path, source: str) -> str:
    within = problem.removeprefix(f"{root}/")
    return problem if within == problem else f"{source.rstrip('/')}/{within}"


def _name(found: Found) -> str:
    return str(found.graph["pack"]["id"]) if isinstance(found, Loaded) else found.folder.name


def _place(home: Path, pack: Pack, added: Sequence[Found]) -> Path:
    """Where the pack is already, or else the folder named after it."""
    root = paths.packs(home)
    for each in added:
        if _name(each) == pack.id and each.folder != root:
            return each.folder
    if (root / pack.id).exists():
        raise Refusal(f"{root / pack.id} holds something else: move it away first")
    return root / pack.id


def _install(pack: Pack, place: Path) -> None:
    """Copy to a temporary folder and rename it, so that no reader sees half a pack."""
    source = pack.folder
    if place.exists() and place.samefile(source):
        return
    files = [name for name, _ in discovery.pack_files(source)]
    with TemporaryDirectory(prefix=".", dir=place.parent) as scratch:
        new = Path(scratch, "new")
        for name in files:
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / name, new / name, follow_symlinks=False)
        if not discovery.is_pack(new):
            about = {"id": pack.id, "title": pack.title, "version": pack.version}
            (new / "pack.json").write_text(json.dumps(about, indent=2) + "\n")
        if place.exists():
            place.rename(Path(scratch, "old"))
        new.rename(place)
