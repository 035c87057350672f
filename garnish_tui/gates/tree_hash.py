"""The bytes and modes of a checkout's files as they are on disk. It writes nothing to git.

Git only says which files there are. Its own view of their content would hide what filters, line
end conversion, ``core.fileMode`` and sparse checkouts change.
"""

import hashlib
import os
import stat
import time
from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base import disk_cache, paths
from garnish_tui.base.errors import Refusal, explain
from garnish_tui.base.file_stamp import file_stamp, stamp_of
from garnish_tui.git.checkouts import checkout_of, is_checkout
from garnish_tui.git.folders import git_folder
from garnish_tui.git.run import GitFailed, git, git_entries, try_git

Files = dict[str, str]  # Each path's mode and hash, spelt as in ``git ls-tree``.

_CACHE_STAMP = "hashes 2"
# A file written within one tick of its file system's clock could change again under one stamp.
_FINE_TICK_NS, _COARSE_TICK_NS = 5 * 10**7, 2 * 10**9

_last_digests: dict[Path, tuple[int, str]] = {}


class UnreadableTree(Refusal):
    pass


class Writes(NamedTuple):
    """The files that were written between two readings."""

    tracked: Set[str] = frozenset()
    untracked: Set[str] = frozenset()
    restored: Set[str] = frozenset()  # Tracked, and with the same content as before.


@dataclass(frozen=True)
class Tree:
    root: Path
    files: Files
    untracked: frozenset[str] = frozenset()
    stamps: dict[str, int] = field(default_factory=dict)
    index_stamp: int = 0

    @cached_property
    def digest(self) -> str:
        """Of content alone, so staging or committing it changes nothing."""
        # The order is that of the names' bytes. For ASCII it is the order of their text too.
        names = sorted(self.files, key=None if "".join(self.files).isascii() else os.fsencode)
        listing = "\0".join([f"{self.files[name]} {name}" for name in names])
        return hashlib.sha256(os.fsencode(listing)).hexdigest()[:24]

    def writes_until(self, later: "Tree") -> Writes:
        changed = {path for path, _ in self.files.items() ^ later.files.items()}
        touched = {path for path, _ in self.stamps.items() - later.stamps.items()}
        if self.index_stamp == later.index_stamp:
            # A deleted file has its folder's stamp, which any new neighbour changes as well.
            touched &= self.files.keys()
        untracked = self.untracked | (later.untracked - self.files.keys())
        restored = (touched & later.stamps.keys()) - changed - untracked
        return Writes(changed - untracked, changed & untracked, restored)


@dataclass
class _Scan:
    root: Path
    present: dict[str, os.stat_result] = field(default_factory=dict)
    stamps: dict[str, int] = field(default_factory=dict)
    untracked: set[str] = field(default_factory=set)
    unsettled: set[str] = field(default_factory=set)  # Too new for their stamps to be relied on.
    algorithm: str = "sha1"
    started: int = field(default_factory=time.time_ns)

    def add(self, path: str, status: os.stat_result) -> None:
        self.present[path], self.stamps[path] = status, hash(stamp_of(status))
        tick = _FINE_TICK_NS if status.st_ctime_ns % 10**7 else _COARSE_TICK_NS
        if status.st_ctime_ns >= self.started - tick:
            self.unsettled.add(path)


def read_tree(folder: Path, home: Path) -> Tree | None:
    """All but ignored files, bytecode and the home. None if git does not see the folder."""
    scan = _scan(folder, home)
    return _hashed(scan, home) if scan else None


def tree_digest(folder: Path, home: Path) -> str | None:
    """The digest of ``read_tree``. While no file changes, it costs only a look at each."""
    if (scan := _scan(folder, home)) is None:
        return None
    state = hash(tuple(scan.stamps.items()))
    if (last := _last_digests.get(scan.root)) and last[0] == state:
        return last[1]
    digest = _hashed(scan, home).digest
    if not scan.unsettled:
        _last_digests[scan.root] = state, digest
    return digest


def commit_digest(root: Path, commit: str) -> str:
    """The digest that a plain checkout of the commit has. Empty if there is no such commit."""
    try:
        entries = git_entries(root, "ls-tree", "-r", "--full-tree", "--end-of-options", commit)
    except GitFailed:
        return ""
    pairs = (os.fsdecode(entry).partition("\t") for entry in entries)
    return Tree(root, {path: " ".join(facts.split()[::2]) for facts, _, path in pairs}).digest


def hash_cache(home: Path, root: Path) -> Path:
    return paths.cache(home, "hashes", hashlib.sha256(os.fsencode(root)).hexdigest()[:16])


def _scan(folder: Path, home: Path) -> _Scan | None:
    if (root := checkout_of(folder)) is None:
        return None
    scan, inside = _Scan(root), f"{folder.relative_to(root)}/"
    try:
        _add_checkout(scan, "", f"{os.path.relpath(home.resolve(), root.resolve())}/")
        is_listed = folder == root or any(path.startswith(inside) for path in scan.stamps)
        if not is_listed and try_git(root, "check-ignore", "-q", "--", f"./{inside}").code == 0:
            return None
    except (GitFailed, OSError) as error:
        raise UnreadableTree(f"git cannot read the tree: {explain(error)}") from None
    return scan


def _add_checkout(scan: _Scan, prefix: str, left_out: str) -> None:
    """Submodules and nested repositories count by their files, like any other folder."""
    top = f"{scan.root}/"
    options = ("-t", "--stage", "--others", "--exclude-standard")
    listing = os.fsdecode(git(scan.root / prefix, "ls-files", "-z", *options))
    for entry in listing.split("\0")[:-1]:
        if is_untracked := entry[0] == "?":
            path = prefix + entry[2:].rstrip("/")
        else:
            facts, _, name = entry.partition("\t")
            path = prefix + name
            if len(facts) > len("H 100644  0") + 40:
                scan.algorithm = "sha256"
        if path.startswith(left_out) or (is_untracked and "__pycache__/" in path):
            continue
        try:
            status = os.lstat(top + path)
        except (FileNotFoundError, NotADirectoryError):
            # If a deleted file comes back for a moment, only its folder shows it.
            if entry[0] != "S":
                scan.stamps[path] = hash(file_stamp((scan.root / path).parent))
            continue
        if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            scan.add(path, status)
            if is_untracked:
                scan.untracked.add(path)
        elif is_checkout(scan.root / path):
            _add_checkout(scan, f"{path}/", left_out)


def _hashed(scan: _Scan, home: Path) -> Tree:
    """A file is read again only when its stamp has changed, whichever process read it last."""
    cache, cache_stamp = hash_cache(home, scan.root), f"{_CACHE_STAMP} {scan.algorithm}"
    # Three flat lists load and save far faster than a small list for each file.
    known = disk_cache.load(cache, cache_stamp) or [[], [], []]
    known_names, known_stamps, known_entries = known
    positions = {path: position for position, path in enumerate(known_names)}
    files = {}
    for path, status in scan.present.items():
        position = positions.get(path)
        if position is not None and known_stamps[position] == scan.stamps[path]:
            files[path] = known_entries[position]
        else:
            files[path] = f"{_mode(status)} {_blob_id(scan.root / path, status, scan.algorithm)}"
    names = [path for path in files if path not in scan.unsettled]
    settled = [names, [scan.stamps[path] for path in names], [files[path] for path in names]]
    if settled != known and home.is_dir():
        disk_cache.save(cache, cache_stamp, settled)
    index_stamp = hash(file_stamp(git_folder(scan.root) / "index"))
    return Tree(scan.root, files, frozenset(scan.untracked), scan.stamps, index_stamp)


def _mode(status: os.stat_result) -> str:
    """Only the owner's bits count, since the others differ with the umask."""
    if stat.S_ISLNK(status.st_mode):
        return "120000"
    owner = status.st_mode >> 6 & 7
    return f"100{owner}{'55' if owner & 1 else '44'}"


def _blob_id(path: Path, status: os.stat_result, algorithm: str) -> str:
    """Git's hash of these bytes, so that a plain checkout can be compared with its commit."""
    hasher = hashlib.new(algorithm, b"blob %d\0" % status.st_size, usedforsecurity=False)
    try:
        if stat.S_ISLNK(status.st_mode):
            hasher.update(os.readlink(os.fsencode(path)))  # noqa: PTH115 - Path would normalise it.
        else:
            with path.open("rb", buffering=0) as file:
                while chunk := file.read(min(status.st_size + 1, 2**20)):
                    hasher.update(chunk)
    except OSError:
        return f"unread-{hash(stamp_of(status))}"
    return hasher.hexdigest()
