"""The shared history: one branch, with a JSON file for each quest. It has no working tree."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from io import BytesIO
from pathlib import Path
from threading import Event

from garnish_tui.base.errors import Refusal
from garnish_tui.git.run import GitFailed
from garnish_tui.sync.git import LOOK_SECONDS, Git
from quests_store.files import make_private
from quests_store.rules import id_problem

VERSION = 1
BRANCH = "refs/heads/quests"
MARKER = "garnish.json"

Blobs = dict[str, str]  # The git id of each quest's content, by key.

_OUTGOING = "refs/garnish/outgoing"
_SHA256_DIGITS = 64
_OTHER_HASH = re.compile("does not support this repository's hash|unexpected capabilities")
_RACED = re.compile("fetch first|non-fast-forward|cannot lock|failed to (update|lock)|old value")


class Repository:
    """The caller must hold the sync lock."""

    def __init__(
        self, folder: Path, url: str, cancel: Event, algorithm: str, linked_from: str
    ) -> None:
        """``algorithm`` is a guess at the remote's hash. It changes if the remote has the other."""
        self.url, self.linked_from = url, linked_from
        self._folder, self._cancel = folder, cancel
        self._open(algorithm)

    def _open(self, algorithm: str) -> None:
        """Git cannot mix hashes in one repository, so each has its own."""
        folder = self._folder if algorithm == "sha1" else self._folder / algorithm
        self.algorithm = algorithm
        self._git = Git(folder, self._cancel, self.url, self.linked_from)
        for stale in (*folder.glob("*.lock"), *folder.glob("refs/**/*.lock")):
            stale.unlink(missing_ok=True)
        make_private(folder.parent)
        self._git.local("init", "--quiet", "--bare", "--template=", f"--object-format={algorithm}")

    def branches(self) -> dict[str, str]:
        """The remote's, each with its last commit."""
        listed = self._git.remote("ls-remote", "--heads", "--", self.url, seconds=LOOK_SECONDS)
        pairs = (line.partition("\t") for line in os.fsdecode(listed).splitlines())
        branches = {branch: commit for commit, _, branch in pairs}
        if commit := next(iter(branches.values()), ""):
            algorithm = "sha256" if len(commit) == _SHA256_DIGITS else "sha1"
            if algorithm != self.algorithm:
                self._open(algorithm)
        return branches

    def fetch(self) -> str:
        """The remote's last commit, or nothing if it has no board yet."""
        if not (tip := self.branches().get(BRANCH, "")):
            return ""
        if not self.descends(BRANCH, tip):
            self.fetch_branch(BRANCH)
            tip = self._git.local("rev-parse", BRANCH).decode().strip()
        self._check_marker(tip)
        return tip

    def fetch_branch(self, branch: str, *options: str) -> None:
        plainly = ("--quiet", "--no-tags", "--no-recurse-submodules", *options)
        self._git.remote("fetch", *plainly, "--", self.url, f"+{branch}:{branch}")

    def push(self, commit: str) -> bool:
        """False if someone else pushed first, or the commit has to be made with the other hash."""
        plainly = ("--quiet", "--no-verify", "--no-signed", "--no-follow-tags")
        try:
            self._git.remote(
                "push", *plainly, "--recurse-submodules=no", "--", self.url, f"{commit}:{BRANCH}"
            )
        except GitFailed as failure:
            if _OTHER_HASH.search(failure.said):  # An empty remote shows its hash in no other way.
                self._open("sha256" if self.algorithm == "sha1" else "sha1")
                return False
            if _RACED.search(failure.said):
                return False
            raise
        self._git.local("update-ref", BRANCH, commit)
        return True

    def descends(self, commit: str, ancestor: str) -> bool:
        with suppress(GitFailed):
            self._git.local("merge-base", "--is-ancestor", ancestor, commit)
            return True
        return False

    def files(self, commit: str) -> dict[str, str]:
        """Each file's git id, by path."""
        listed = self._git.local("ls-tree", "-r", "-z", commit) if commit else b""
        entries = (os.fsdecode(entry).partition("\t") for entry in listed.split(b"\0"))
        return {path: facts.split()[2] for facts, _, path in entries if facts.startswith("100")}

    def quests(self, commit: str) -> Blobs:
        named = (
            (path[len("quests/") : -len(".json")], blob)
            for path, blob in self.files(commit).items()
            if path.startswith("quests/") and path.endswith(".json")
        )
        return {key: blob for key, blob in named if not id_problem(key)}

    def versions(self, commit: str, key: str) -> list[str]:
        """Every content that a quest has had, newest first."""
        options = ("--format=", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=AM")
        log = self._git.local("log", *options, commit, "--", _path(key)) if commit else b""
        return [line.split()[3].decode() for line in log.splitlines() if line.startswith(b":")]

    def read(self, names: Iterable[str]) -> dict[str, bytes]:
        """Leaves out what the repository does not have."""
        if not (wanted := [*dict.fromkeys(names)]):
            return {}
        feed = "".join(f"{name}\n" for name in wanted).encode()
        answer, found = BytesIO(self._git.local("cat-file", "--batch", feed=feed)), {}
        for name in wanted:
            if (size := answer.readline().split()[-1]).isdigit():
                found[name] = answer.read(int(size) + 1)[:-1]
        return found

    def commit(
        self, parent: str, contents: Mapping[str, bytes | None], message: str, by: str, at: datetime
    ) -> str:
        """None removes a quest."""
        name = re.sub(r"[<>\x00-\x1f]", "", by)
        header = f"reset {_OUTGOING}\ncommit {_OUTGOING}\nmark :1\n"
        header += f"committer {name} <> {int(at.timestamp())} +0000\n"
        script = [header.encode(errors="replace"), _data(message.encode(errors="replace"))]
        marker = json.dumps({"version": VERSION}).encode() + b"\n"
        script.append(f"from {parent}\n".encode() if parent else _change(MARKER, marker))
        script += (_change(_path(key), content) for key, content in contents.items())
        feed = b"".join([*script, b"\nget-mark :1\ndone\n"])
        made = self._git.local("fast-import", "--quiet", "--force", "--done", feed=feed)
        return made.decode().strip()

    def _check_marker(self, tip: str) -> None:
        try:
            [marker] = self.read([f"{tip}:{MARKER}"]).values()
            is_newer = json.loads(marker)["version"] > VERSION
        except (ValueError, LookupError, TypeError):
            cause = f"the remote's quests branch has no valid {MARKER}, so it is not a board"
            raise Refusal(f"{cause}: restore that file, or use an empty repository") from None
        if is_newer:
            raise Refusal("the remote was written by a newer Garnish: upgrade to sync with it")


def _path(key: str) -> str:
    return f"quests/{key}.json"


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)


def _change(path: str, content: bytes | None) -> bytes:
    quoted = b'"%b"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path))
    if content is None:
        return b"D %b\n" % quoted
    return b"M 100644 inline %b\n%b" % (quoted, _data(content))
