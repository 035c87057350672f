"""The one way to run git. It can ask nothing, and stopping it leaves no lock behind."""

import os
import re
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from threading import Event
from time import monotonic
from typing import NamedTuple

from garnish_tui.base.errors import Refusal
from garnish_tui.git.guard import guarded, outside_submodules

DEFAULT_SECONDS = 120.0

# Git sets these while it runs a hook. They would point every command at the hook's repository.
HOOK_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_NAMESPACE",
    "GIT_QUARANTINE_PATH",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
)
# Leaves out the user's settings, for repositories that are Garnish's own.
NO_USER_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

_GIT = ("git", "-c", "core.fsmonitor=")  # A repository can name any program as its file monitor.
_SETTINGS = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",  # Reading must not refresh the user's index.
    # Git runs with no terminal, and these close its other ways to ask for a password.
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_NO_ROOM = re.compile("no space left|quota exceeded|file too large|out of diskspace", re.IGNORECASE)
_LITTLE_ROOM = 2**16
_UNREACHABLE = re.compile(
    "could not resolve|connection (refused|reset)|timed out|unreachable|no route to"
    "|failed to connect|couldn't connect|unable to (connect|look up)",
    re.IGNORECASE,
)
_POLL_SECONDS = 0.02


class GitFailed(Refusal):
    """Git exited with an error, was killed, ran out of time, or could not be started."""

    def __init__(self, said: str, command: str = "") -> None:
        self.said = said
        lines = (line.strip() for line in without_login(said).splitlines())
        causes = [line for line in lines if line and not line.startswith(("hint:", "To "))]
        causes.sort(key=lambda line: not _NO_ROOM.search(line))
        cause = re.sub(r"\b(fatal|error): ", "", "; ".join(causes[:2]))
        failed = f"git {command} failed" if command else "git failed"
        super().__init__(f"{failed}: {cause}" if command and cause else cause or failed)

    @property
    def is_offline(self) -> bool:
        return bool(_UNREACHABLE.search(self.said))


class GitCancelled(Refusal):
    def __init__(self) -> None:
        super().__init__("cancelled")


class GitResult(NamedTuple):
    code: int
    stdout: bytes
    stderr: str


def git(
    folder: Path,
    *arguments: str,
    feed: bytes = b"",
    environment: Mapping[str, str] | None = None,
    seconds: float = DEFAULT_SECONDS,
    cancel: Event | None = None,
    stdin: int | None = None,
) -> bytes:
    """What git prints. Any exit code but 0 raises ``GitFailed``.

    ``stdin`` is an open file to give git in place of ``feed``. If it is a terminal, git may ask.
    """
    result = _guarded_run(folder, arguments, feed, environment, seconds, cancel, stdin)
    if result.code:
        # Git often says only that it could not write, and with no room it cannot even say that.
        places = [place for place in (folder, Path(gettempdir())) if place.is_dir()]
        is_full = any(shutil.disk_usage(place).free < _LITTLE_ROOM for place in places)
        said = f"the disk is full\n{result.stderr}" if is_full else result.stderr
        raise GitFailed(said.strip() or f"exit {result.code}", _command_in(arguments))
    return result.stdout


def git_line(folder: Path, *arguments: str) -> str:
    """A one-line answer, such as a commit or a path. Empty where git exits with an error."""
    result = try_git(folder, *arguments)
    return "" if result.code else os.fsdecode(result.stdout).removesuffix("\n")


def git_entries(folder: Path, command: str, *arguments: str) -> list[bytes]:
    """The entries of a command that takes ``-z``."""
    return git(folder, command, "-z", *arguments).split(b"\0")[:-1]


def try_git(
    folder: Path,
    *arguments: str,
    feed: bytes = b"",
    environment: Mapping[str, str] | None = None,
    seconds: float = DEFAULT_SECONDS,
    cancel: Event | None = None,
) -> GitResult:
    """For commands whose exit code is part of the answer. A git that is killed gives none."""
    return _guarded_run(folder, arguments, feed, environment, seconds, cancel, None)


def read_without_room(folder: Path, *arguments: str) -> bytes:
    """For a command that writes nothing. It prints to pipes, so it works on a full disk."""
    with guarded(folder) as guard:
        command = [*_GIT, *(outside_submodules(arguments) if guard else arguments)]
        environment = {**_inherited(), **_SETTINGS, **guard}
        done = subprocess.run(
            command, cwd=folder, env=environment, input=b"", capture_output=True, check=False
        )
    if done.returncode:
        raise GitFailed(done.stderr.decode(errors="replace"), _command_in(arguments))
    return done.stdout


def _inherited() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in HOOK_VARIABLES}


def _guarded_run(
    folder: Path,
    arguments: Sequence[str],
    feed: bytes,
    environment: Mapping[str, str] | None,
    seconds: float,
    cancel: Event | None,
    stdin: int | None,
) -> GitResult:
    given = {**(environment or {})}
    if "GIT_DIR" in given:
        return _run(folder, arguments, feed, given, seconds, cancel, stdin)
    with guarded(folder) as guard:
        command = outside_submodules(arguments) if guard else arguments
        return _run(folder, command, feed, given | guard, seconds, cancel, stdin)


def _run(
    folder: Path,
    arguments: Sequence[str],
    feed: bytes,
    environment: Mapping[str, str],
    seconds: float,
    cancel: Event | None,
    stdin: int | None,
) -> GitResult:
    terminal = os.ttyname(stdin) if stdin is not None and os.isatty(stdin) else ""
    # Left alone, gpg would draw over the board. Given /dev/null itself, it would wait for ever.
    settings = {**_SETTINGS, "GPG_TTY": terminal or f"{os.devnull}/no-terminal"}
    # These are files and not pipes, so that a git that outlives us can finish what it began.
    with TemporaryFile() as fed, TemporaryFile() as stdout, TemporaryFile() as stderr:
        fed.write(feed)
        fed.seek(0)
        try:
            child = subprocess.Popen(
                [*_GIT, *arguments],
                cwd=folder,
                env={**_inherited(), **settings, **environment},
                stdin=fed if stdin is None else stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=not terminal,  # With no terminal, ssh cannot ask either.
            )
        except OSError as error:
            missing = error.filename == "git" and isinstance(error, FileNotFoundError)
            cause = f"cannot run git in {folder}: {error.strerror}"
            raise GitFailed("this needs git: install it" if missing else cause) from None
        code = _wait(child, _command_in(arguments), seconds, cancel or Event())
        stdout.seek(0)
        stderr.seek(0)
        return GitResult(code, stdout.read(), stderr.read().decode(errors="replace"))


def _command_in(arguments: Sequence[str]) -> str:
    """Such as ``merge``. Options, and the settings that follow ``-c``, come before it."""
    return next((word for word in arguments if not word.startswith("-") and "=" not in word), "")


def without_login(text: str) -> str:
    """The text with the user name and password taken out of each URL."""
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def _wait(child: subprocess.Popen[bytes], command: str, seconds: float, cancel: Event) -> int:
    deadline = monotonic() + seconds
    try:
        while not cancel.is_set():
            with suppress(subprocess.TimeoutExpired):
                if (code := child.wait(_POLL_SECONDS)) >= 0:
                    return code
                raise GitFailed(f"killed by signal {-code} ({signal.strsignal(-code)})", command)
            if monotonic() > deadline:
                raise GitFailed(f"timed out after {seconds:g} s", command)
        raise GitCancelled
    finally:
        if child.poll() is None:
            # SIGKILL would leave git's lock files behind.
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                leads_group = os.getpgid(child.pid) == child.pid
                (os.killpg if leads_group else os.kill)(child.pid, signal.SIGTERM)
                child.wait(1)
