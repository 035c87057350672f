"""The files of a workspace that no commit holds and that cannot be made again.

They are moved into the home before the workspace goes, and stay until the person clears them.
"""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from garnish_tui.attempts import made_by_setup
from garnish_tui.attempts.locks import short_hash
from garnish_tui.base import paths
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import listed
from garnish_tui.board.workspaces import Workspace
from garnish_tui.git.checkouts import is_checkout
from garnish_tui.git.run import git_entries, git_line
from quests_store.files import make_private, sync_folder
from quests_store.timestamps import candidates


class Kept(NamedTuple):
    folder: Path
    files: int
    size: int


def measure_kept(home: Path) -> Kept:
    folder = _kept_folder(home)
    sizes = []
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                sizes.append(Path(parent, name).lstat().st_size)
    return Kept(folder, len(sizes), sum(sizes))


def move_out(home: Path, workspace: Workspace, tree: str) -> list[str]:
    """``tree`` has the work that is saved in git. Returns a warning for each folder that is filled.

    A file is always in one of the two places, and the next call goes on where a kill left off.
    """
    top = Path(workspace.worktree)
    names = _irreplaceable(workspace, tree)
    partial = _kept_folder(home) / f"{top.name}.partial-{short_hash(top)}"
    warnings = []
    if any(os.path.lexists(partial / name) for name in names):
        warnings.append(_give_name(partial, top, []))
    for name in names:  # Only this takes room, so a full disk stops it before anything has moved.
        make_private((partial / name).parent)
    with ExitStack() as undo:
        # Without its .gitignore, what is left after a kill would become part of the change.
        for name in sorted(names, key=lambda name: name.endswith(".gitignore")):
            shutil.move(top / name, partial / name)
            undo.callback(shutil.move, partial / name, top / name)
        if partial.exists():
            warnings.append(_give_name(partial, top, names))
        undo.pop_all()
    return warnings


def _kept_folder(home: Path) -> Path:
    return paths.workspaces(home) / "kept"


def _give_name(partial: Path, top: Path, names: list[str]) -> str:
    folder = next(p for p in map(partial.with_name, candidates(top.name)) if not p.exists())
    partial.rename(folder)
    sync_folder(folder.parent)
    what = listed(names) if names else "some of its files"
    return f"no commit holds {what}: see {abbreviate(folder)}"


def _irreplaceable(workspace: Workspace, tree: str) -> list[str]:
    """It goes by the disk, since git does not list every kind of file."""
    top, source = Path(workspace.worktree), Path(workspace.source)
    digest = made_by_setup.digest_of
    spare = {".git", *_committed(top, tree)}
    spare |= {name.rstrip("/") for name in made_by_setup.installed_folders(top)}
    spare |= made_by_setup.untouched(top, made_by_setup.noted_files(top), for_certain=True)
    spare |= {
        name for name in workspace.included if digest(top / name) == digest(source / name) != ""
    }

    def within(folder: str) -> tuple[list[str], bool]:
        """The outermost paths to keep, and whether they are all that the folder has."""
        if not os.access(top / folder, os.R_OK | os.W_OK | os.X_OK):
            (top / folder).chmod(stat.S_IRWXU)  # Nothing can be moved out of it otherwise.
        names, is_whole = [], True
        for entry in list(os.scandir(top / folder)):
            name = folder + entry.name
            is_folder = entry.is_dir(follow_symlinks=False)
            if name in spare or _is_made_again(top / name, is_folder=is_folder):
                is_whole = False
            elif is_folder:
                inner, is_all = within(f"{name}/")
                names += [name] if inner and is_all else inner
                is_whole &= is_all
            else:
                names.append(name)
        return names, is_whole

    return sorted(within("")[0])


def _is_made_again(path: Path, *, is_folder: bool) -> bool:
    """A cache, or the data that each test run under coverage.py overwrites."""
    if not is_folder:
        return path.name == ".coverage"
    return path.name == "__pycache__" or os.path.lexists(path / "CACHEDIR.TAG")


def _committed(top: Path, tree: str) -> Iterator[str]:
    """The paths whose content the tree has, or one of its submodules."""
    marked = (os.fsdecode(entry) for entry in git_entries(top, "ls-files", "-v"))
    overlooked = {entry[2:] for entry in marked if entry[0] in "Ssh"}
    for entry in git_entries(top, "ls-tree", "-r", tree):
        facts, _, name = os.fsdecode(entry).partition("\t")
        _, kind, blob = facts.split()
        if kind == "commit":
            if is_checkout(top / name):
                yield f"{name}/.git"
                yield from (f"{name}/{inner}" for inner in _committed(top / name, "HEAD"))
            continue
        may_differ = name in overlooked and (top / name).is_file()
        if not may_differ or git_line(top, "hash-object", "--", name) == blob:
            yield name
