"""The lab's files, in memory, with Linux's rules for permissions and links."""

import itertools
import math
import os
import posixpath
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

USER = "operator"
HOME = f"/home/{USER}"
LARGEST_FILE = 10_000_000
USUAL_UMASK = 0o022
READ, WRITE, EXECUTE = 4, 2, 1
_CAPACITY = 100_000_000
_MOST_FILES = 10_000
_MOST_LEVELS = 100
_MOST_LINKS = 40
_LONGEST_NAME = 255
_BLOCK = 4096
_KINDS = {"file": stat.S_IFREG, "directory": stat.S_IFDIR, "symlink": stat.S_IFLNK}
# What reading each device gives. What is written to one is dropped.
_DEVICES: dict[str, Callable[[], bytes]] = {
    "/dev/null": bytes,
    "/dev/random": lambda: os.urandom(8192),
    "/dev/urandom": lambda: os.urandom(8192),
    "/dev/zero": lambda: bytes(LARGEST_FILE),
}
_inode_numbers = itertools.count(2)


class DiskError(Exception):
    """Its message is worded like a system error, such as ``No such file or directory``."""


class Rights(NamedTuple):
    mode: int = 0o644
    owner: str = USER
    group: str = USER


class Entry(NamedTuple):
    path: str
    kind: str
    size: int
    modified: float
    rights: Rights
    links: int = 1
    inode: int = 0
    target: str = ""  # Where a symbolic link points.

    @property
    def letters(self) -> str:
        return stat.filemode(_KINDS[self.kind] | self.rights.mode)

    @property
    def space(self) -> int:
        """The bytes that it takes on the disk, which gives out whole blocks."""
        return 0 if self.kind == "symlink" else math.ceil(self.size / _BLOCK) * _BLOCK


@dataclass
class _Inode:
    """A file apart from its names. A symbolic link's content is the path that it points to."""

    kind: str
    rights: Rights
    content: bytes = b""
    links: int = 0
    children: dict[str, "_Inode"] = field(default_factory=dict)
    modified: float = field(default_factory=time.time)
    number: int = field(default_factory=_inode_numbers.__next__)


class Disk:
    """Every method acts with the learner's permissions, except within ``as_root``."""

    def __init__(self) -> None:
        self.umask = USUAL_UMASK
        self.root_sessions = 0
        self._top = _Inode("directory", Rights(0o755), links=2)
        self._bytes = self._names = 0
        for path in ("/tmp", "/home", "/dev/fd"):
            self.make_directory(path)
        self.set_rights("/tmp", Rights(0o1777))
        for path in _DEVICES:
            self._add(path, _Inode("file", Rights(0o666, "root", "root")))

    @contextmanager
    def as_root(self) -> Iterator[None]:
        self.root_sessions += 1
        try:
            yield
        finally:
            self.root_sessions -= 1

    def allows(self, rights: Rights, access: int) -> bool:
        shift = 6 if rights.owner == USER else 3 if rights.group == USER else 0
        return self.root_sessions > 0 or rights.mode >> shift & access == access

    def resolve(self, path: str, follow: bool = True) -> str:
        """An absolute path without links. With ``follow`` off, it may end in one."""
        real, parts, links = "/", path.split("/"), 0
        while parts:
            step = posixpath.normpath(posixpath.join(real, parts.pop(0)))
            node = self._peek(step) if (follow or parts) and links < _MOST_LINKS else None
            if node and node.kind == "symlink":
                target = node.content.decode()
                parts[:0] = target.split("/")
                step, links = "/" if target.startswith("/") else real, links + 1
            real = step
        return real

    def find(self, path: str, follow: bool = True) -> Entry | None:
        """None if it is missing or out of reach."""
        try:
            return self.entry(path, follow)
        except DiskError:
            return None

    def entry(self, path: str, follow: bool = True) -> Entry:
        path = self.resolve(path, follow)
        return _entry(path, self._node(path))

    def children(self, entry: Entry) -> list[Entry]:
        if entry.kind != "directory":
            return []
        node = self._node(entry.path, READ)
        named = sorted(node.children.copy().items())
        return [_entry(posixpath.join(entry.path, name), child) for name, child in named]

    def walk(self, entry: Entry, refused: Callable[[Entry], None] | None = None) -> Iterator[Entry]:
        """The entry and all below it, parents first. Links are not followed.

        With ``refused``, a directory that cannot be read is passed to it, and the walk goes on.
        """
        yield entry
        if refused and entry.kind == "directory" and not self.allows(entry.rights, READ | EXECUTE):
            refused(entry)
            return
        for child in self.children(entry):
            yield from self.walk(child, refused)

    def read(self, path: str) -> bytes:
        path = self.resolve(path)
        node = self._node(path, READ)
        _check_file(node)
        return _DEVICES[path]() if path in _DEVICES else node.content

    def read_link(self, path: str) -> str:
        node = self._node(self.resolve(path, follow=False))
        if node.kind != "symlink":
            raise DiskError("Invalid argument")
        return node.content.decode()

    def check_directory(self, path: str) -> None:
        if self.entry(path).kind != "directory":
            raise DiskError("Not a directory")

    def check_parent(self, path: str) -> None:
        self.check_directory(posixpath.dirname(path))

    def check_writable(self, path: str) -> None:
        path = self.resolve(path)
        if self._peek(path):
            _check_file(self._node(path))
            self._node(path, WRITE)
        else:
            self._parent(path)

    def write(self, path: str, content: bytes, rights: Rights | None = None) -> None:
        """Without ``rights``, a file that exists keeps its own."""
        self.check_writable(path)
        path = self.resolve(path)
        if path in _DEVICES:
            return
        old = self._peek(path)
        growth = len(content) - len(old.content if old else b"")
        if len(content) > LARGEST_FILE:
            raise DiskError("File too large")
        if self._bytes + growth > _CAPACITY:
            raise DiskError("No space left on device")
        node = old or self._add(path, _Inode("file", Rights(0o666 & ~self.umask)))
        node.content, node.rights, node.modified = content, rights or node.rights, time.time()
        self._bytes += growth

    def append(self, path: str, content: bytes) -> None:
        old = self._peek(self.resolve(path))
        self.write(path, (old.content if old else b"") + content)

    def make_directory(self, path: str, parents: bool = True) -> None:
        path = self.resolve(path)
        if parents and (old := self._peek(path)) and old.kind == "directory":
            return
        _check_path(path)
        if parents and not self._peek(posixpath.dirname(path)):
            self.make_directory(posixpath.dirname(path))
        self._add(path, _Inode("directory", Rights(0o777 & ~self.umask), links=1))

    def make_symlink(self, text: str, path: str) -> None:
        if len(text) > _BLOCK:
            raise DiskError("File name too long")
        self._add(self.resolve(path, follow=False), _Inode("symlink", Rights(0o777), text.encode()))

    def make_hard_link(self, source: str, path: str) -> None:
        node = self._node(self.resolve(source, follow=False))
        if node.kind == "directory":
            raise DiskError("hard link not allowed for directory")
        self._add(self.resolve(path, follow=False), node)

    def remove(self, path: str, recursive: bool = True) -> None:
        entry = self.entry(path, follow=False)
        node = self._node(entry.path)
        if node.children and not recursive:
            raise DiskError("Directory not empty")
        for child in self.children(entry) if node.children else []:
            self.remove(child.path)
        self._drop(entry.path)
        if node.kind == "file" and not node.links:
            self._bytes -= len(node.content)

    def move(self, source: str, target: str) -> None:
        source, target = self.resolve(source, follow=False), self.resolve(target, follow=False)
        node = self._node(source)
        if source == target:
            return
        if target.startswith(source.rstrip("/") + "/"):
            raise DiskError("Invalid argument")
        _check_path(target + "/x" * _levels_below(node))
        self._parent(source)
        if self._peek(target):
            self.remove(target, recursive=False)
        self._parent(target)
        self._drop(source)
        self._add(target, node)

    def set_rights(self, path: str, rights: Rights) -> None:
        self._node(path).rights = rights

    def set_modified(self, path: str, when: float) -> None:
        self._node(path).modified = when

    def _peek(self, path: str) -> _Inode | None:
        """What is at a resolved path, whatever the permissions."""
        node: _Inode | None = self._top
        for name in filter(None, path.split("/")):
            node = node.children.get(name) if node else None
        return node

    def _node(self, path: str, access: int = 0) -> _Inode:
        node = self._top
        for name in filter(None, path.split("/")):
            self._check_open(node, EXECUTE)
            if not (child := node.children.get(name)):
                raise DiskError("No such file or directory")
            node = child
        if not self.allows(node.rights, access):
            raise DiskError("Permission denied")
        return node

    def _parent(self, path: str) -> _Inode:
        """The directory above, if names may be added to it and taken from it."""
        parent = self._node(posixpath.dirname(path))
        self._check_open(parent, WRITE | EXECUTE)
        return parent

    def _check_open(self, directory: _Inode, access: int) -> None:
        if directory.kind != "directory":
            raise DiskError("Not a directory")
        if not self.allows(directory.rights, access):
            raise DiskError("Permission denied")

    def _add(self, path: str, node: _Inode) -> _Inode:
        if self._peek(path):
            raise DiskError("File exists")
        _check_path(path)
        parent = self._parent(path)
        if self._names >= _MOST_FILES:
            raise DiskError("No space left on device")
        parent.children[posixpath.basename(path)] = node
        self._count_name(parent, node, 1)
        return node

    def _drop(self, path: str) -> None:
        parent = self._parent(path)
        self._count_name(parent, parent.children.pop(posixpath.basename(path)), -1)

    def _count_name(self, parent: _Inode, node: _Inode, change: int) -> None:
        self._names += change
        node.links += change
        parent.links += change * (node.kind == "directory")  # Its ".." names the parent.
        parent.modified = time.time()


def _entry(path: str, node: _Inode) -> Entry:
    size = _BLOCK if node.kind == "directory" else len(node.content)
    target = node.content.decode() if node.kind == "symlink" else ""
    return Entry(path, node.kind, size, node.modified, node.rights, node.links, node.number, target)


def _levels_below(node: _Inode) -> int:
    return max((1 + _levels_below(child) for child in [*node.children.values()]), default=0)


def _check_file(node: _Inode) -> None:
    if node.kind != "file":
        looped = node.kind == "symlink"
        raise DiskError("Too many levels of symbolic links" if looped else "Is a directory")


def _check_path(path: str) -> None:
    if path.count("/") > _MOST_LEVELS:
        raise DiskError("path too deep")
    if any(len(name.encode()) > _LONGEST_NAME for name in path.split("/")):
        raise DiskError("File name too long")
