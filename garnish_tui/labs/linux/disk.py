"""The lab's files. bashkit stores their content, but has no owners and resets a mode on write."""

import math
import posixpath
import stat
from collections.abc import Iterator
from typing import NamedTuple

from bashkit import FileSystem

USER = "operator"
HOME = f"/home/{USER}"
LARGEST_FILE = 10_000_000  # bashkit's own cap.
_BLOCK = 4096
_FRESH_MODE = 0o644
_MOST_LINKS = 40
_KINDS = {"file": stat.S_IFREG, "directory": stat.S_IFDIR, "symlink": stat.S_IFLNK}


class DiskError(Exception):
    """Its message is worded like a system error, such as ``No such file or directory``."""


class Rights(NamedTuple):
    mode: int = _FRESH_MODE
    owner: str = USER
    group: str = USER


class Entry(NamedTuple):
    path: str
    kind: str
    size: int
    modified: float
    rights: Rights

    @property
    def letters(self) -> str:
        return stat.filemode(_KINDS.get(self.kind, stat.S_IFIFO) | self.rights.mode)

    @property
    def space(self) -> int:
        """The bytes that it takes on the disk, which gives out whole blocks."""
        return 0 if self.kind == "symlink" else math.ceil(self.size / _BLOCK) * _BLOCK


class Disk:
    def __init__(self) -> None:
        self.fs = FileSystem()
        # By real path. Files with the default rights have no entry.
        self._rights: dict[str, Rights] = {}

    def resolve(self, path: str, follow: bool = True) -> str:
        """An absolute path without links. With ``follow`` off, it may end in one."""
        real, parts, links = "/", path.split("/"), 0
        while parts:
            step = posixpath.normpath(posixpath.join(real, parts.pop(0)))
            entry = self._at(step) if (follow or parts) and links < _MOST_LINKS else None
            if entry and entry.kind == "symlink":
                target = self.fs.read_link(step)
                parts[:0] = target.split("/")
                step, links = "/" if target.startswith("/") else real, links + 1
            real = step
        return real

    def find(self, path: str, follow: bool = True) -> Entry | None:
        return self._at(self.resolve(path, follow))

    def entry(self, path: str, follow: bool = True) -> Entry:
        if not (found := self.find(path, follow)):
            raise DiskError("No such file or directory")
        return found

    def children(self, entry: Entry) -> list[Entry]:
        listed = self.fs.read_dir(entry.path) if entry.kind == "directory" else []
        paths = sorted(posixpath.join(entry.path, each["name"]) for each in listed)
        return [child for path in paths if (child := self._at(path))]

    def walk(self, entry: Entry) -> Iterator[Entry]:
        """The entry and all below it, parents first. Links are not followed."""
        yield entry
        for child in self.children(entry):
            yield from self.walk(child)

    def read(self, path: str) -> bytes:
        entry = self.entry(path)
        if entry.kind == "directory":
            raise DiskError("Is a directory")
        return self.fs.read_file(entry.path)

    def check_parent(self, path: str) -> None:
        if self.entry(posixpath.dirname(path)).kind != "directory":
            raise DiskError("Not a directory")

    def check_writable(self, path: str) -> None:
        self.check_parent(self.resolve(path))
        if (old := self.find(path)) and old.kind == "directory":
            raise DiskError("Is a directory")

    def write(self, path: str, content: bytes, rights: Rights | None = None) -> None:
        """Without ``rights``, a file that exists keeps its own."""
        self.check_writable(path)
        old, path = self.find(path), self.resolve(path)
        if path != "/dev/null":
            self.fs.write_file(path, content)
            self.set_rights(path, rights or (old.rights if old else Rights()))

    def make_directory(self, path: str) -> None:
        self.fs.mkdir(self.resolve(path), recursive=True)

    def remove(self, path: str) -> None:
        self.fs.remove(path, recursive=True)
        for gone in self._tracked_from(path):
            del self._rights[gone]

    def move(self, source: str, target: str) -> None:
        self.fs.rename(source, target)
        self._rights.pop(target, None)
        for path in self._tracked_from(source):
            self._rights[target + path.removeprefix(source)] = self._rights.pop(path)

    def set_rights(self, path: str, rights: Rights) -> None:
        self.fs.chmod(path, rights.mode)
        if rights == Rights():
            self._rights.pop(path, None)
        else:
            self._rights[path] = rights

    def restore_modes(self) -> None:
        """Forget the files that bashkit removed, and restore the modes that it reset."""
        for path, rights in list(self._rights.items()):
            if not (entry := self._at(path)):
                del self._rights[path]
            elif entry.rights.mode == _FRESH_MODE != rights.mode:
                self.fs.chmod(path, rights.mode)

    def _tracked_from(self, top: str) -> list[str]:
        return [path for path in self._rights if f"{path}/".startswith(f"{top}/")]

    def _at(self, path: str) -> Entry | None:
        try:
            facts = self.fs.stat(path)
        except RuntimeError:
            return None
        rights = self._rights.get(path, Rights())._replace(mode=facts["mode"] & 0o7777)
        size = _BLOCK if facts["file_type"] == "directory" else facts["size"]
        return Entry(path, facts["file_type"], size, facts["modified"], rights)
