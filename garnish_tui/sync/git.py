"""How sync runs git on its own bare repository."""

import os
from collections.abc import Mapping
from pathlib import Path
from threading import Event

from garnish_tui.base.errors import Refusal
from garnish_tui.base.git import NO_USER_SETTINGS, GitCancelled, git

LOOK_SECONDS = 30.0
TRANSFER_SECONDS = 600.0

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsync=committed",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "gc.pruneExpire=never",  # The sync state names objects that no branch may reach any more.
)


class Interrupted(Refusal):
    def __init__(self) -> None:
        super().__init__("the sync was stopped: the next one completes it")


class Git:
    def __init__(self, folder: Path, cancel: Event) -> None:
        self.folder, self.cancel = folder, cancel

    def local(self, *arguments: str, feed: bytes = b"") -> bytes:
        """Work on our own repository, to which none of the user's settings apply."""
        return self._run(arguments, feed, TRANSFER_SECONDS, NO_USER_SETTINGS)

    def remote(self, *arguments: str, seconds: float = TRANSFER_SECONDS) -> bytes:
        """Contact the remote with the user's settings, which hold their credentials and proxies."""
        return self._run(arguments, b"", seconds, {})

    def _run(
        self, arguments: tuple[str, ...], feed: bytes, seconds: float, variables: Mapping[str, str]
    ) -> bytes:
        settings = (word for setting in _SETTINGS for word in ("-c", setting))
        try:
            return git(
                self.folder.parent,
                *(f"--git-dir={self.folder}", "--literal-pathspecs", *settings, *arguments),
                feed=feed,
                environment=variables,
                seconds=seconds,
                cancel=self.cancel,
            )
        except GitCancelled:
            raise Interrupted from None
