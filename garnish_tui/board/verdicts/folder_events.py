"""Asking Linux which folders were written to. Elsewhere, no folder can be watched.

This calls inotify directly, because ``watchfiles`` passes events on from a thread, some time
later. Here the answer covers every write that came before the question.
"""

import os
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

# IN_MODIFY, IN_ATTRIB, IN_CLOSE_WRITE, IN_MOVED_FROM, IN_MOVED_TO, IN_CREATE, IN_DELETE,
# IN_DELETE_SELF and IN_MOVE_SELF. Reading a file is no event.
_WRITES = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x800
_EVENT = struct.Struct("iIII")  # The watch, the mask, a cookie, and the length of the name.
_OVERFLOW = -1
# Network and shared file systems do not report what another machine writes.
_LOCAL_FILE_SYSTEMS = {
    0xEF53: "ext4",
    0x58465342: "xfs",
    0x9123683E: "btrfs",
    0x2FC12FC1: "zfs",
    0xF2F52010: "f2fs",
    0x01021994: "tmpfs",
    0x794C7630: "overlay",
}
_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")
_SHARE_OF_LIMIT = 0.25  # The user's editor and other tools need watches too.


class CannotWatch(Exception):
    pass


class FolderEvents:
    """Each watch has a number, and covers one folder without those below it."""

    def __init__(self) -> None:
        self._watches: set[int] = set()
        self._file, self._most = -1, 0
        if sys.platform == "linux":
            with suppress(ImportError, OSError, AttributeError, ValueError):
                import ctypes

                self._libc, self._facts = ctypes.CDLL(None), (ctypes.c_uint32 * 64)()
                self._most = int(int(_LIMIT.read_text()) * _SHARE_OF_LIMIT)
                self._file = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)

    def watch(self, folder: str) -> int:
        """A folder that is watched already keeps its number."""
        path = os.fsencode(folder)
        if self._file < 0 or not self._is_local(path):
            raise CannotWatch
        if (number := int(self._libc.inotify_add_watch(self._file, path, _WRITES))) < 0:
            raise CannotWatch
        self._watches.add(number)
        if len(self._watches) > self._most:
            raise CannotWatch
        return number

    def written(self) -> set[int]:
        """The watches with an event since the last call. All of them, if events were lost."""
        numbers = set()
        with suppress(BlockingIOError):
            while self._file >= 0:
                events, position = os.read(self._file, 1 << 16), 0
                while position < len(events):
                    number, _, _, length = _EVENT.unpack_from(events, position)
                    numbers.add(number)
                    position += _EVENT.size + length
        return numbers | self._watches if _OVERFLOW in numbers else numbers

    def keep_only(self, wanted: Iterable[int]) -> None:
        for number in self._watches.difference(wanted):
            self._libc.inotify_rm_watch(self._file, number)
            self._watches.remove(number)

    def close(self) -> None:
        if self._file >= 0:
            os.close(self._file)
        self._file, self._watches = -1, set()

    def _is_local(self, path: bytes) -> bool:
        """The type of the file system is the first field of ``struct statfs``."""
        return self._libc.statfs(path, self._facts) == 0 and self._facts[0] in _LOCAL_FILE_SYSTEMS
