"""Where a pack comes from: a folder, or a git repository that is cloned for the moment."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from garnish_tui.base.errors import Refusal
from garnish_tui.gates import process
from garnish_tui.gates.output import Output

CLONE_SECONDS = 120.0
# Git runs with no terminal, and these close its other ways to ask for a password.
NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}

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


def without_login(source: str) -> str:
    """A URL fit to print."""
    return re.sub(r"(?<=://)[^/\s]*@", "", source)


def _clone(url: str, clone: Path) -> None:
    said = Output()
    try:
        code = process.run(
            ["git", "clone", "--quiet", "--depth=1", "--", url, str(clone)],
            folder=clone.parent,
            seconds=CLONE_SECONDS,
            cancel=Event(),
            stdout=said,
            environment=NO_PROMPTS,
        )
        reason = said.text().strip().partition("\n")[0].removeprefix("fatal: ")
    except process.Unfinished as error:
        code, reason = 1, str(error)
    if code:
        advice = "check the address, or clone it yourself and add the folder"
        raise Refusal(without_login(f"cannot clone {url} ({reason}): {advice}"))
