"""The files that decide what a set-up installs, and so which commits can share one."""

import json
import os
import re
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from garnish_tui.attempts.locks import short_hash
from garnish_tui.gates.runners.known import MANIFEST
from garnish_tui.git.run import git, git_entries

_INSTALL_SETTINGS = re.compile(r"(^|/)(patches/.*\.patch|\.npmrc|\.python-version|uv\.toml)$")
_OWN_TABLE = rb"^(\[(?:project|package|tool\.poetry|workspace\.package)\]\s*\n(?:(?!\[).*\n)*?)"
# In each, all but the first group is the project's own version.
_OWN_VERSION = {
    "pyproject.toml": _OWN_TABLE + rb"version *=.*",
    "Cargo.toml": _OWN_TABLE + rb"version *=.*",
    "uv.lock": rb"^version = .*\n(source = \{ (?:editable|virtual) )",
    "Cargo.lock": rb"^(name = .*\n)version = .*\n(?!source)",
}
_JSON = ("package.json", "package-lock.json")


class Fingerprint(NamedTuple):
    exact: str
    dependencies: str  # The same for any version number of the project itself.


@lru_cache(maxsize=16)
def fingerprint(repository: Path, commit: str, script: str) -> Fingerprint:
    """It covers the command, the project's manifests, and any file that the command names."""
    entries = git_entries(repository, "ls-tree", "-r", "--full-tree", commit) if script else []
    named = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", script)}
    inputs = {
        path: facts.split()[-1]
        for facts, _, path in (os.fsdecode(entry).partition("\t") for entry in entries)
        if path in named or MANIFEST.search(path) or _INSTALL_SETTINGS.search(path)
    }
    versioned = [path for path in inputs if Path(path).name in (*_OWN_VERSION, *_JSON)]
    contents = _read_blobs(repository, [inputs[path] for path in versioned])
    plain = {
        path: short_hash(_without_version(Path(path).name, content))
        for path, content in zip(versioned, contents, strict=True)
    }
    return Fingerprint(short_hash((script, inputs)), short_hash((script, inputs | plain)))


def _read_blobs(repository: Path, blobs: list[str]) -> list[bytes]:
    if not blobs:
        return []
    feed = "\n".join(blobs).encode()
    stream = BytesIO(git(repository, "cat-file", "--batch=%(objectsize)", feed=feed))
    sizes = (stream.readline().strip() for _ in blobs)
    return [stream.read(int(size) + 1) if size.isdigit() else size for size in sizes]


def _without_version(name: str, content: bytes) -> object:
    if name in _OWN_VERSION:
        return re.sub(_OWN_VERSION[name], rb"\1", content, flags=re.MULTILINE)
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        manifest = json.loads(content)
        manifest.pop("version", None)
        manifest.get("packages", {}).get("", {}).pop("version", None)
        return manifest
    return content
