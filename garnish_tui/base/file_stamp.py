"""Telling whether a file has changed, without reading it."""

import os
from pathlib import Path

Stamp = tuple[int, ...]


def stamp_of(status: os.stat_result) -> Stamp:
    """The change time and the inode show a replacement that keeps the size and the mtime."""
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


def file_stamp(file: Path | os.DirEntry[str]) -> Stamp:
    """Empty for a file that is missing or cannot be reached."""
    try:
        return stamp_of(file.stat())
    except (OSError, ValueError):
        return ()


def source_stamp(folder: Path) -> str:
    """Stands for the version of the code in a folder, in an editable install too."""
    return str(hash(tuple(map(file_stamp, sorted(folder.rglob("*.py"))))))
