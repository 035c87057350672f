"""Running git so that it can ask nothing, and can be stopped without leaving locks behind."""

import os
import re
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event
from time import monotonic

from garnish_tui.base.errors import Refusal
from garnish_tui.campaign.packs.fetch import NO_PROMPTS, without_login

LOOK_SECONDS = 30.0
TRANSFER_SECONDS = 600.0

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsync=committed",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "gc.pruneExpire=never",  # The ledger names objects that no branch may reach any more.
)
# A caller inside another repository's hook has these set.
_OF_ANOTHER_REPOSITORY = re.compile(
    "GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|QUARANTINE_PATH|.*OBJECT_DIRECTOR.*)"
)
_UNREACHABLE = re.compile(
    "could not resolve|connection (refused|reset)|timed out|unreachable|no route to"
    "|failed to connect|couldn't connect|unable to (connect|look up)",
    re.IGNORECASE,
)


class GitFailed(Refusal):
    def __init__(self, said: str) -> None:
        self.said = said
        lines = (line.strip() for line in without_login(said).splitlines())
        causes = [line for line in lines if line and not line.startswith(("hint:", "To "))]
        super().__init__(re.sub(r"\b(fatal|error): ", "", "; ".join(causes[:2])) or "git failed")

    @property
    def is_offline(self) -> bool:
        return bool(_UNREACHABLE.search(self.said))


class Interrupted(Refusal):
    def __init__(self) -> None:
        super().__init__("the sync was stopped: the next one completes it")


class Git:
    def __init__(self, folder: Path, cancel: Event) -> None:
        self.folder, self.cancel = folder, cancel

    def local(self, *arguments: str, feed: bytes = b"") -> bytes:
        """Work on our own repository, to which none of the user's settings apply."""
        private = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        return self._run(arguments, feed, TRANSFER_SECONDS, private)

    def remote(self, *arguments: str, seconds: float = TRANSFER_SECONDS) -> bytes:
        """Reach out with the user's settings, which hold their credentials and proxies."""
        return self._run(arguments, b"", seconds, {})

    def _run(
        self, arguments: tuple[str, ...], feed: bytes, seconds: float, extra: dict[str, str]
    ) -> bytes:
        inherited = {k: v for k, v in os.environ.items() if not _OF_ANOTHER_REPOSITORY.fullmatch(k)}
        settings = (word for setting in _SETTINGS for word in ("-c", setting))
        # Files, not pipes: a git that outlives us must be able to finish what it began.
        with TemporaryFile() as given, TemporaryFile() as answer, TemporaryFile() as said:
            given.write(feed)
            given.seek(0)
            try:
                child = subprocess.Popen(
                    [
                        "git",
                        f"--git-dir={self.folder}",
                        "--literal-pathspecs",
                        *settings,
                        *arguments,
                    ],
                    cwd=self.folder.parent,
                    env=inherited | NO_PROMPTS | {"LC_ALL": "C"} | extra,
                    stdin=given,
                    stdout=answer,
                    stderr=said,
                    start_new_session=True,  # No terminal, so ssh cannot ask either.
                )
            except FileNotFoundError:
                raise Refusal("syncing needs git: install it") from None
            code = self._wait(child, seconds)
            answer.seek(0)
            said.seek(0)
            if code:
                raise GitFailed(said.read().decode(errors="replace"))
            return answer.read()

    def _wait(self, child: subprocess.Popen[bytes], seconds: float) -> int:
        deadline = monotonic() + seconds
        try:
            while not self.cancel.is_set():
                with suppress(subprocess.TimeoutExpired):
                    return child.wait(0.02)
                if monotonic() > deadline:
                    raise GitFailed(f"timed out after {seconds:g} s")
            raise Interrupted
        finally:
            if child.poll() is None:
                # Never SIGKILL: in a remote on disk, that would leave the branch locked for all.
                with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(child.pid, signal.SIGTERM)
                    child.wait(1)
