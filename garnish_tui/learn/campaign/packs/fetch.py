"""Fetches a pack's source: a folder, or a temporary clone of a git repository."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from garnish_tui.base.errors import Refusal
from garnish_tui.git.run import GitFailed, git, without_login

CLONE_SECONDS = 120.0
_URL = re.compile(r"(?:https?|ssh|git|file)://|\w[\w.-]*@[\w.-]+:")


@contextmanager
def fetched(source: str) -> Iterator[Path]:
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises for an unknown ~user)
    is_bare = (path / "HEAD").is_file() and (path / "objects").is_dir()
    if not is_bare and not _URL.match(source):
        yield path
        return
    with TemporaryDirectory(prefix="garnish-pack-") as scratch:
        clone = Path(scratch, "clone")
        _clone(path.absolute().as_uri() if is_bare else source, clone)
        yield clone


def _clone(url: str, clone: Path) -> None:
    try:
        git(
            clone.parent,
            "clone",
            "--quiet",
            "--depth=1",
            "--",
            url,
            str(clone),
            seconds=CLONE_SECONDS,
        )
    except GitFailed as error:
        reason = error.said.strip().partition("\n")[0].removeprefix("fatal: ")
        advice = "check the address, or clone it yourself and add the folder"
        raise Refusal(without_login(f"cannot clone {url} ({reason}): {advice}")) from None
