"""What a change or its commits add, for the steps that read files and run no gate."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from garnish_tui.git.run import git

_SAMPLES = r"(__)?(fixtures?|snapshots?)(__)?|test[-_]?data"
_TESTS = r"(__)?tests?(__)?|specs?|testing|e2e"
_RAW = ("-r", "-z", "--raw", "--no-abbrev", "--no-textconv", "--no-ext-diff", "--text")


class Version(NamedTuple):
    """A file that was added or edited."""

    path: str
    mode: str
    blob: str
    old_blob: str  # Empty for a new file. A renamed file is not new.


def is_sample(path: str) -> bool:
    """Whether it lies in a folder that holds only the tests' data."""
    return bool(re.search(rf"(^|/)({_SAMPLES})/", path, re.IGNORECASE))


def is_fixture(path: str) -> bool:
    """Whether it is a test, or lies among them."""
    pattern = rf"(^|/)({_TESTS})/|(^|/)test_[^/]*\.py$|[._](test|spec)\.\w+$"
    return is_sample(path) or bool(re.search(pattern, path, re.IGNORECASE))


def is_aside(path: str) -> bool:
    """Whether it is none of the project's own product: an example, a tool or a library."""
    folders = r"docs?|examples?|fuzz|bench(es|marks?)?|vendor|third_party|node_modules"
    at_the_top = r"setup\.py|[^/]+\.config\.\w+"  # Further down, these names may be source.
    pattern = rf"(^|/)({folders})/|\.d\.[cm]?ts$|(^|/)conftest\.py$|^({at_the_top})$"
    return bool(re.search(pattern, path))


def is_generated(path: str) -> bool:
    return bool(re.search(r"(^|/)(dist|generated)/|\.(min|pb)\.\w+$|_pb2\w*\.py$", path))


def in_change(repository: Path, base: str, commit: str, *options: str) -> list[Version]:
    return _versions(git(repository, "diff-tree", *_RAW, "-M", *options, base, commit))


def in_commits(repository: Path, base: str, tips: Sequence[str], *options: str) -> list[Version]:
    """What each commit adds. A merge counts too, since a file can be slipped into one."""
    commits = git(repository, "rev-list", *tips, f"^{base}", "--")
    each = ("--stdin", "--no-commit-id", "--root", "-m", "-M")
    return _versions(git(repository, "diff-tree", *_RAW, *each, *options, feed=commits))


def content(repository: Path, blob: str) -> bytes:
    return git(repository, "cat-file", "blob", blob) if blob else b""


def _versions(raw: bytes) -> list[Version]:
    fields = iter(os.fsdecode(raw).split("\0")[:-1])
    versions = []
    for facts in fields:
        _, mode, old_blob, blob, status = facts.split()
        path = next(fields)
        if status.startswith("R"):
            path = next(fields)
        if mode not in ("000000", "160000"):
            versions.append(Version(path, mode, blob, "" if status == "A" else old_blob))
    return versions
