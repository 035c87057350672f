"""Copying a checkout's index, in a state in which git need not read the unchanged files.

Git cannot trust the times of files that were written in the same second as the index, so it reads
them at each command until the index is refreshed. In a new worktree they are thousands. Garnish
leaves the user's index alone, so it keeps a refreshed copy until that index changes.
"""

import base64
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from garnish_tui.attempts.locks import short_hash
from garnish_tui.base import disk_cache, paths
from garnish_tui.base.file_stamp import stamp_of
from garnish_tui.git.folders import git_folder

# A copy that is refreshed sooner than this after the index was written could trust no more.
SETTLED_SECONDS = 2.0


def copy_index(home: Path, top: Path, copy: Path, refresh: Callable[[], object]) -> None:
    """``refresh`` has git refresh the copy. A checkout with no index gets no copy."""
    index, cache = git_folder(top) / "index", index_cache(home, top)
    try:
        status = index.stat()
    except FileNotFoundError:
        return
    stamp = f"index {stamp_of(status)}"
    if kept := disk_cache.load(cache, stamp):
        copy.write_bytes(base64.b64decode(kept["content"]))
        # With a later time, git would trust files that it must read.
        os.utime(copy, ns=(kept["written"], kept["written"]))
        return
    shutil.copy2(index, copy)
    if time.time() - status.st_ctime >= SETTLED_SECONDS:
        refresh()
        content = base64.b64encode(copy.read_bytes()).decode()
        disk_cache.save(cache, stamp, {"content": content, "written": copy.stat().st_mtime_ns})


def index_cache(home: Path, top: Path) -> Path:
    return paths.cache(home, "indexes", short_hash(top))
