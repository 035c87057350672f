"""Telling the files that a workspace's set-up made from the work that was done there.

The notes are kept in the worktree's own git folder, so they move and go with it.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.records import edit, load
from garnish_tui.git.folders import git_folder
from garnish_tui.git.history import resolve
from garnish_tui.git.run import git_entries, git_line

_INSTALLED_NAMES = ("node_modules", "*.egg-info")
_INSTALLED_MARKS = ("pyvenv.cfg", "CACHEDIR.TAG", ".git")


class _Notes(NamedTuple):
    before: tuple[str, ...] | None = None  # While a set-up runs: what was there when it began.
    made: Mapping[str, str] = {}  # The digest of each file.
    installed: tuple[str, ...] = ()
    doubtful: tuple[str, ...] = ()
    replaced: Mapping[str, str] = {}  # The mode and blob that each tracked file had before.


def begin(top: Path) -> list[str]:
    """Call it before a set-up. Returns the files that appeared since one that was cut off."""
    known = untouched(top, noted_files(top))
    doubtful = [name for name in finish(top) if name not in known]
    names = _candidates(top)
    before = tuple(sorted(set(names) - untouched(top, names)))
    _edit(top, lambda notes: notes._replace(before=before, doubtful=(*notes.doubtful, *doubtful)))
    return doubtful


def finish(top: Path) -> list[str]:
    """Note what has appeared since ``begin``, and return it."""
    if (before := _load(top).before) is None:
        return []
    made = sorted(set(_candidates(top)) - set(before))
    digests = {name: digest_of(top / name) for name in made if not name.endswith("/")}
    folders = [name for name in made if name not in digests]
    replaced = {name: entry for name, entry in _edited(top).items() if name in digests}
    _edit(
        top,
        lambda notes: notes._replace(
            before=None,
            made={**notes.made, **digests},
            installed=(*notes.installed, *folders),
            replaced={**notes.replaced, **replaced},
        ),
    )
    return made


def note_copies(top: Path, names: Iterable[str]) -> None:
    digests = {name: digest_of(top / name) for name in names}
    _edit(top, lambda notes: notes._replace(made={**notes.made, **digests}))


def installed_folders(top: Path) -> list[str]:
    """They belong to a package manager, whatever is added to them later."""
    return list(_load(top).installed)


def untouched(top: Path, names: Iterable[str], *, for_certain: bool = False) -> set[str]:
    """Those that are still as the set-up left them.

    After a set-up that was cut off, nobody knows ``for_certain`` who made a file.
    """
    notes = _load(top)
    known = notes.made.keys() & set(names)
    if for_certain:
        known -= set(notes.doubtful)
    return {name for name in known if notes.made[name] == digest_of(top / name)}


def withheld(top: Path, base: str, names: Sequence[str], included: Sequence[str]) -> set[str]:
    """Those of these new files that are no part of the change, even once they are committed."""
    # A folder that the base has too is vendored on purpose.
    folders = tuple(f for f in installed_folders(top) if not resolve(top, f"{base}:{f}"))
    made = untouched(top, names, for_certain=True) | {n for n in names if n.startswith(folders)}
    return (made - _claimed(top, base) if made else set()) | (set(names) & set(included))


def replaced_files(top: Path, base: str) -> dict[str, str]:
    """The earlier mode and blob of each tracked file that only the set-up has edited."""
    replaced = _load(top).replaced
    names = untouched(top, replaced, for_certain=True)
    return {name: replaced[name] for name in names - _claimed(top, base)} if names else {}


def _claimed(top: Path, base: str) -> set[str]:
    """``git add -A`` says nothing of intent, so a commit's trailer names what is meant."""
    trailers = "--format=%(trailers:key=Garnish-Keep,valueonly)"
    return set(
        git_line(top, "rev-list", trailers, "--no-commit-header", f"{base}..HEAD").split("\n")
    )


def noted_files(top: Path) -> set[str]:
    return set(_load(top).made)


def ignored_paths(top: Path) -> list[str]:
    """A folder that is ignored as a whole is one path, which ends with a slash."""
    entries = git_entries(
        top, "status", "--porcelain", "--no-renames", "-uall", "--ignored=matching"
    )
    return [os.fsdecode(entry[3:]) for entry in entries if entry.startswith(b"!! ")]


def digest_of(path: Path) -> str:
    """Content decides, since a file's stamp does not survive moving the home."""
    try:
        if path.is_symlink():
            return f"link to {path.readlink()}"
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def _candidates(top: Path) -> list[str]:
    """Untracked, ignored and edited files. An installed folder is one path, with a last slash."""
    names = [*map(os.fsdecode, git_entries(top, "ls-files", "--others", "--exclude-standard"))]
    folders = {folder for name in names for folder in Path(f"{name}_").parents[:-1]}
    installed = tuple(f"{folder}/" for folder in folders if _is_installed(top / folder))
    outermost = [a for a in installed if not any(a != b and a.startswith(b) for b in installed)]
    ignored = [name for path in ignored_paths(top) for name in _contents(top, path)]
    files = (name for name in (*names, *ignored) if not name.startswith(installed))
    return [*outermost, *_edited(top), *(name for name in files if "__pycache__/" not in name)]


def _edited(top: Path) -> dict[str, str]:
    """The staged mode and blob of tracked files that differ, or that git is told to overlook."""
    edited = {}
    for entry in git_entries(top, "ls-files", "-v", "--stage", "--cached", "--modified"):
        facts, _, name = os.fsdecode(entry).partition("\t")
        tag, mode, blob, stage = facts.split()
        differs = tag == "C" or (tag != "H" and (top / name).exists())
        if differs and stage == "0" and mode != "160000":
            edited[name] = f"{mode} {blob}"
    return edited


def _contents(top: Path, path: str) -> Iterator[str]:
    """File by file, since a folder that a set-up only made may be given data later."""
    if not path.endswith("/") or _is_installed(top / path):
        yield path
    elif os.access(top / path, os.R_OK | os.X_OK):
        for entry in list(os.scandir(top / path)):
            slash = "/" if entry.is_dir(follow_symlinks=False) else ""
            yield from _contents(top, f"{path}{entry.name}{slash}")


def _is_installed(folder: Path) -> bool:
    return any(map(folder.match, _INSTALLED_NAMES)) or any(
        (folder / mark).exists() for mark in _INSTALLED_MARKS
    )


def _load(top: Path) -> _Notes:
    return load(_notes(top), _Notes)


def _edit(top: Path, change: Callable[[_Notes], _Notes]) -> None:
    edit(_notes(top), _Notes, change)


def _notes(top: Path) -> Path:
    return git_folder(top) / "garnish-set-up.json"
