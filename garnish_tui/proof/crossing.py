"""The commits of the four runs: old and new code, crossed with old and new protected files.

Rust's source files and manifests are protected in part, so their two versions are mixed.
"""

import os
import posixpath
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from garnish_tui.attempts.diff import ChangedFile, diff_trees
from garnish_tui.base.errors import Refusal
from garnish_tui.git.history import NOBODY, make_commit
from garnish_tui.git.run import git, try_git
from garnish_tui.proof.manifests import MANIFESTS, UNREADABLE
from garnish_tui.proof.protected import Protection
from garnish_tui.proof.rust_tests import RustFile
from quests_store.text_files import decode_text

Entry = tuple[str, str, str]  # A mode, a blob and a path.


class Crossing(NamedTuple):
    """Where two of the runs would see the same files, they have the same commit."""

    base: str  # Run A.
    new_tests: str  # Run B: the old code with the new protected files.
    old_tests: str  # Run C: the new code with the old protected files.
    change: str  # Run D.
    files: list[ChangedFile]  # A rename is a deletion and an addition.
    protected: list[ChangedFile]  # Those of which a protected part changed.


def cross(repository: Path, base: str, change: str, protection: Protection) -> Crossing:
    files = diff_trees(repository, base, change, renames=False).files
    old = _Side(repository, base, [(f.old_mode, f.old_blob, f.path) for f in files], protection)
    new = _Side(repository, change, [(f.new_mode, f.new_blob, f.path) for f in files], protection)
    old.other = new
    new.other = old
    try:
        protected = [file for file in files if old.tests_differ(file.path)]
        if not protected:
            return Crossing(base, base, change, change, files, protected)
        return Crossing(base, old.crossed(base), new.crossed(base), change, files, protected)
    except RecursionError:
        raise Refusal("a changed Rust file or manifest is nested too deeply to read") from None


class _Side:
    """The changed files as one of the two commits has them."""

    other: "_Side"

    def __init__(
        self, repository: Path, commit: str, entries: list[Entry], protection: Protection
    ) -> None:
        self._repository = repository
        self._commit = commit
        self._entries = {entry[2]: entry for entry in entries}
        self._protection = protection
        self._text = cache(self._read)
        self._rust = cache(lambda path: RustFile(path, self._text(path), self._brings_tests))

    def tests_differ(self, path: str) -> bool:
        if self._is_rust_code(path):
            return self._rust(path).tests() != self.other._rust(path).tests()
        if self._is_manifest(path):
            settings = MANIFESTS[posixpath.basename(path)].settings
            return settings(self._text(path)) != settings(self.other._text(path))
        return self._is_protected(path)

    def crossed(self, parent: str) -> str:
        """This side's code with the other's tests."""
        entries = {path: self._crossed(path) for path in self._entries}
        for side in (self, self.other):
            if entries == side._entries:
                return side._commit
        return with_entries(self._repository, parent, self._commit, [*entries.values()])

    def _crossed(self, path: str) -> Entry:
        other = self.other
        if self._is_rust_code(path):
            texts = [
                code._rust(path).with_tests_of(tests._rust(path))
                for code, tests in ((self, other), (self, self), (other, other))
            ]
        elif self._is_manifest(path):
            mix = MANIFESTS[posixpath.basename(path)].cross
            own, theirs = self._text(path), other._text(path)
            texts = [mix(own, theirs), mix(own, own), mix(theirs, theirs)]
        elif posixpath.basename(path) == "Cargo.toml" and not other._has(path):
            return self._entries[path]  # Other code may depend on a crate that only this side has.
        else:
            return (other if self._is_protected(path) else self)._entries[path]
        text, as_here, as_there = texts
        if text in (as_here, as_there):
            return (self if text == as_here else other)._entries[path]
        blob = git(self._repository, "hash-object", "-w", "--stdin", feed=text.encode())
        return (self if self._has(path) else other)._entries[path][0], blob.decode().strip(), path

    def _has(self, path: str) -> bool:
        return int(self._entries[path][0]) != 0

    def _sides_with(self, path: str) -> list["_Side"]:
        return [side for side in (self, self.other) if side._has(path)]

    def _is_plain_file(self, path: str) -> bool:
        return all(side._entries[path][0].startswith("100") for side in self._sides_with(path))

    def _read(self, path: str) -> str:
        if path in self._entries and not self._has(path):
            return ""
        content = git(self._repository, "cat-file", "blob", f"{self._commit}:{path}")
        return decode_text(content, "replace").replace("\r\n", "\n")

    def _is_protected(self, path: str) -> bool:
        if self._protection.covers(path):
            return True
        return self._is_rust(path) and all(s._is_test_module(path) for s in self._sides_with(path))

    def _is_manifest(self, path: str) -> bool:
        """One among the tests, or one that cannot be read, is protected as a whole."""
        folder, name = posixpath.split(path)
        covers = self._protection.covers
        if name not in MANIFESTS or not covers(path) or (folder and covers(f"{folder}/")):
            return False
        if len(self._sides_with(path)) < 2 or not self._is_plain_file(path):
            return False
        try:
            MANIFESTS[name].cross(self._text(path), self.other._text(path))
            MANIFESTS[name].cross(self.other._text(path), self._text(path))
        except UNREADABLE:
            return False
        return True

    def _is_rust(self, path: str) -> bool:
        is_rust = path.endswith(".rs") and self._is_plain_file(path)
        return is_rust and not self._protection.exempts(path)

    def _is_rust_code(self, path: str) -> bool:
        return self._is_rust(path) and not self._is_protected(path)

    def _is_test_module(self, path: str) -> bool:
        folders = (file.removesuffix(".rs").removesuffix("/mod") for file in self._test_modules)
        is_below = any(path.startswith(f"{folder}/") for folder in folders)
        return is_below or path in self._test_modules or self._rust(path).is_all_tests

    @cached_property
    def _test_modules(self) -> set[str]:
        """The files that are declared as in ``#[cfg(test)] mod checks;``."""
        patterns = ("-e", r"cfg *\(.*test", "-e", "mod +[[:alnum:]_#]+ *;")
        search = ("grep", "-lzE", "--no-color", "--all-match", *patterns, self._commit)
        found = try_git(self._repository, *search, "--", "*.rs").stdout
        paths = [each.partition(":")[2] for each in os.fsdecode(found).split("\0")[:-1]]
        changed = [path for path in self._entries if path.endswith(".rs")]
        near = (p for p in paths if any(c.startswith(posixpath.dirname(p)) for c in changed))
        return {file for path in near for file in self._rust(path).test_modules()}

    def _brings_tests(self, path: str) -> bool:
        """Whether only this side has the file, with tests in it or in its modules."""
        if path not in self._entries or self._sides_with(path) != [self] or not self._is_rust(path):
            return False
        folder = path.removesuffix(".rs").removesuffix("/mod")
        below = (each for each in self._entries if each.startswith(f"{folder}/"))
        return any(map(self.tests_differ, [path, *filter(self._is_rust, below)]))


def with_entries(repository: Path, parent: str, commit: str, entries: Sequence[Entry]) -> str:
    """A mode of zeros removes the file."""
    feed = b"".join(os.fsencode(f"{mode} {blob}\t{path}\0") for mode, blob, path in sorted(entries))
    with TemporaryDirectory(prefix="garnish-index-") as scratch:
        index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}

        def run(*arguments: str, feed: bytes = b"") -> bytes:
            plainly = ("-c", "core.splitIndex=false", "-c", f"core.hooksPath={os.devnull}")
            return git(repository, *plainly, *arguments, feed=feed, environment=index)

        run("read-tree", commit)
        run("update-index", "--add", "--replace", "-z", "--index-info", feed=feed)
        tree = run("write-tree").decode().strip()
    return make_commit(repository, tree, [parent], "Old and new, crossed", NOBODY)
