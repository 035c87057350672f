"""The content of a git working tree, read without writing anything to the repository."""

import hashlib
import os
import stat
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from garnish_tui.base.errors import Refusal, explain
from garnish_tui.base.file_stamp import stamp_of
from garnish_tui.base.git import GitFailed, git

Files = dict[bytes, bytes]  # Path to "mode object-id", as git would commit it.

_SUBMODULE = b"160000"
_hashed: dict[Path, tuple[tuple[int, ...], bytes]] = {}


class UnreadableTree(Refusal):
    pass


@dataclass(frozen=True)
class Tree:
    root: Path
    files: Files
    untracked: frozenset[bytes] = frozenset()
    commit: str = ""
    dirty: bool = False

    @cached_property
    def digest(self) -> str:
        """Of content alone, so staging or committing it changes nothing."""
        listing = b"\0".join(b"%b %b" % (self.files[path], path) for path in sorted(self.files))
        return hashlib.sha256(listing).hexdigest()[:24]

    def differences(self, other: "Tree") -> set[bytes]:
        return {path for path, _ in self.files.items() ^ other.files.items()}


def worktree_of(folder: Path) -> Path | None:
    return next((top for top in (folder, *folder.parents) if _is_worktree(top)), None)


def read_tree(folder: Path, *, ignoring: Path | None = None) -> Tree | None:
    """Tracked and untracked files as they are now, ignored ones left out. None outside git."""
    if (root := worktree_of(folder)) is None:
        return None
    files: Files = {}
    unsure: dict[bytes, bytes] = {}  # Path to its mode, where git tells.
    for entry in _entries(root, "ls-files", "--stage", "-v"):
        facts, _, path = entry.partition(b"\t")
        flag, mode, object_id, _ = facts.split()
        files[path] = b"%b %b" % (mode, object_id)
        # Status is blind to files marked assume-unchanged or skip-worktree.
        if flag.islower() or (flag == b"S" and os.path.lexists(root / os.fsdecode(path))):
            unsure[path] = b""
    commit, dirty, untracked = "", False, set()
    options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-uall")
    for entry in _entries(root, "status", *options, "--ignore-submodules=none"):
        if entry.startswith(b"# branch.oid "):
            commit = entry.split()[2].decode().removeprefix("(initial)")
        elif entry.startswith(b"? "):
            untracked.add(entry[2:].rstrip(b"/"))
        elif entry.startswith(b"1 "):
            _, _, _, _, _, mode, _, _, path = entry.split(b" ", 8)
            unsure[path] = mode
        elif entry.startswith(b"u "):
            unsure[entry.split(b" ", 10)[-1]] = b""
        dirty |= not entry.startswith(b"#")
    unsure |= dict.fromkeys(untracked, b"")
    for listing in (files, unsure):
        _drop_below(listing, root, ignoring)
    for path in unsure:
        files.pop(path, None)
    return Tree(root, files | _hash(root, unsure), frozenset(untracked), commit, dirty)


def read_commit(root: Path, commit: str, *, ignoring: Path | None = None) -> Tree | None:
    """None if the repository does not have the commit."""
    try:
        entries = _entries(root, "ls-tree", "-r", "--full-tree", "--end-of-options", commit)
    except UnreadableTree:
        return None
    files = {}
    for entry in entries:
        facts, _, path = entry.partition(b"\t")
        files[path] = b"%b %b" % tuple(facts.split()[::2])
    _drop_below(files, root, ignoring)
    return Tree(root, files, commit=commit)


def _is_worktree(folder: Path) -> bool:
    return (folder / ".git").is_file() or (folder / ".git" / "HEAD").exists()


def _drop_below(files: Files, root: Path, folder: Path | None) -> None:
    if folder and (inside := folder.resolve()).is_relative_to(root.resolve()):
        prefix = os.fsencode(inside.relative_to(root.resolve())) + b"/"
        for path in [path for path in files if path.startswith(prefix)]:
            del files[path]


def _hash(root: Path, modes: dict[bytes, bytes]) -> Files:
    files: Files = {}
    regular: dict[bytes, tuple[int, ...]] = {}
    for name, mode in modes.items():
        path = root / os.fsdecode(name)
        try:
            facts = path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            continue
        if stat.S_ISLNK(facts.st_mode):
            target = os.fsencode(path.readlink())
            files[name] = b"120000 " + _git(root, "hash-object", "--stdin", feed=target).strip()
        elif stat.S_ISDIR(facts.st_mode):
            if _is_worktree(path) and (inner := read_tree(path)):
                state = inner.digest if inner.dirty else inner.commit
                files[name] = b"%b %b" % (_SUBMODULE, state.encode())
        elif stat.S_ISREG(facts.st_mode):
            by_stat = b"100755" if facts.st_mode & stat.S_IXUSR else b"100644"
            files[name] = mode if mode in (b"100644", b"100755") else by_stat
            regular[name] = stamp_of(facts)
    for name, object_id in _object_ids(root, regular).items():
        files[name] += b" " + object_id
    return files


def _object_ids(root: Path, stamps: dict[bytes, tuple[int, ...]]) -> Files:
    """Git hashes them, so that its filters apply. A large untracked file is read only once."""
    paths = {name: root / os.fsdecode(name) for name in stamps}
    known = {
        n: hit[1] for n, path in paths.items() if (hit := _hashed.get(path)) and hit[0] == stamps[n]
    }
    if new := [name for name in stamps if name not in known]:
        # A file written within the clock's last ticks could change again under the same stamp.
        settled = time.time_ns() - 2 * 10**9
        quoted = b"".join(b'"%b"\n' % b"".join(b"\\%03o" % byte for byte in name) for name in new)
        found = _git(root, "hash-object", "--stdin-paths", feed=quoted).split()
        known |= zip(new, found, strict=True)
        _hashed.update({paths[n]: (stamps[n], known[n]) for n in new if stamps[n][0] < settled})
    return known


def _entries(root: Path, command: str, *arguments: str) -> list[bytes]:
    return _git(root, command, "-z", *arguments).split(b"\0")[:-1]


def _git(root: Path, *arguments: str, feed: bytes = b"") -> bytes:
    try:
        return git(root, *arguments, feed=feed)
    except (GitFailed, OSError) as error:
        raise UnreadableTree(f"git cannot read the tree: {explain(error)}") from None
