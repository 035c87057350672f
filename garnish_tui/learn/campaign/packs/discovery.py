"""Finding packs and their files. Dot names and symbolic links inside a pack do not count."""

import os
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from garnish_tui.base.file_stamp import file_stamp

MANIFESTS = ("pack.yml", "pack.yaml", "pack.json")
QUEST_SUFFIX = ".md"
MISSION_SUFFIX = ".json"


def shipped_root() -> Path:
    package = Path(__file__).parents[3]
    in_wheel = package / "_data" / "packs"
    return in_wheel if in_wheel.is_dir() else package.parent / "packs"


def is_pack(folder: Path | str) -> bool:
    return any(os.path.lexists(f"{folder}/{name}") for name in MANIFESTS)


def pack_folders(root: Path, *, plain: bool = False) -> list[Path]:
    """The packs among the root and its direct subfolders.

    With ``plain``, a subfolder that has JSON files counts too, since they may be missions.
    """
    try:
        inside = sorted(name for name in os.listdir(root) if not name.startswith("."))  # noqa: PTH208
    except (FileNotFoundError, NotADirectoryError):
        return []
    plain = plain and not is_pack(root)
    return [
        folder
        for folder in (root, *(root / name for name in inside))
        if is_pack(folder) or (plain and folder != root and any(folder.glob(f"*{MISSION_SUFFIX}")))
    ]


def pack_files(folder: Path) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each regular file, with its path within the pack. Nested packs are skipped."""
    waiting = [("", str(folder))]
    while waiting:
        prefix, path = waiting.pop()
        for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
            if entry.name.startswith("."):
                continue
            if entry.is_file(follow_symlinks=False):
                yield prefix + entry.name, entry
            elif entry.is_dir(follow_symlinks=False) and not is_pack(entry.path):
                waiting.append((f"{prefix}{entry.name}/", entry.path))


def folder_stamp(folder: Path) -> str:
    """Changes when any file does, without reading one."""
    try:
        facts = [(name, str(file_stamp(entry))) for name, entry in pack_files(folder)]
    except OSError as error:
        facts = [("", str(error))]
    return sha256(repr((str(folder), facts)).encode()).hexdigest()
