"""Watching each folder in which a write could change a checkout's digest."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from garnish_tui.base.checkouts import common_folder, git_folder, is_checkout
from garnish_tui.base.git import git_entries, try_git
from garnish_tui.board.verdicts.folder_events import CannotWatch, FolderEvents


def watch_checkout(events: FolderEvents, top: Path, home: Path) -> Iterator[int]:
    """Ignored folders, which can be huge, are left out unless they hold a tracked file.

    Each folder is watched before it is listed, so a new one is either found or reported.
    """
    # The index and info/exclude say which files count.
    for folder in (git_folder(top), common_folder(top) / "info"):
        yield from _watch(events, str(folder))
    yield from _watch(events, str(top))
    tracked, left_out = _tracked_folders(top), os.path.relpath(home.resolve(), top.resolve())
    level = [""]
    while level:
        found = {name for folder in level for name in _subfolders(top, folder)} - {left_out}
        level = []
        for name in found - _ignored(top, found - tracked):
            path = f"{top}/{name}"
            yield from _watch(events, path)
            if os.access(f"{path}/.git", os.F_OK) and is_checkout(Path(path)):
                yield from watch_checkout(events, Path(path), home)
            else:
                level.append(f"{name}/")


def _watch(events: FolderEvents, folder: str) -> Iterator[int]:
    try:
        yield events.watch(folder)
    except CannotWatch:
        if Path(folder).is_dir():  # If it has just gone, its parent reports that.
            raise


def _subfolders(top: Path, folder: str) -> list[str]:
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(f"{top}/{folder}") as entries:
        inner = (entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
        return [folder + name for name in inner if name != ".git"]
    return []


def _tracked_folders(top: Path) -> set[str]:
    """With the tracked files themselves, since a submodule is listed like a file."""
    names = set(git_entries(top, "ls-files"))
    level = names
    while level := {name.rpartition(b"/")[0] for name in level} - names:
        names |= level
    return set(os.fsdecode(b"\0".join(names)).split("\0"))


def _ignored(top: Path, folders: set[str]) -> set[str]:
    if not folders:
        return set()
    # With ./ in front, a name that starts with a colon is still only a name.
    feed = os.fsencode("".join(f"./{name}\0" for name in folders))
    ignored = try_git(top, "check-ignore", "--no-index", "-z", "--stdin", feed=feed).stdout
    return {name.removeprefix("./") for name in os.fsdecode(ignored).split("\0")}
