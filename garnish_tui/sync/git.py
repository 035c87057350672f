"""How sync runs git on its own bare repository."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from threading import Event

from garnish_tui.base.errors import Refusal
from garnish_tui.git.run import NO_USER_SETTINGS, GitCancelled, git, try_git

LOOK_SECONDS = 30.0
TRANSFER_SECONDS = 600.0

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsync=committed",
    "core.fsyncMethod=fsync",  # On macOS this is F_FULLFSYNC, and the default is weaker.
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "gc.pruneExpire=never",  # The sync state names objects that no branch may reach any more.
)


class Interrupted(Refusal):
    def __init__(self) -> None:
        super().__init__("the sync was stopped: the next one completes it")


class Git:
    def __init__(self, folder: Path, cancel: Event, url: str, linked_from: str) -> None:
        self.folder, self.cancel = folder, cancel
        # A named remote is what `includeIf "hasconfig:remote.*.url:…"` looks for.
        self._named_remote = ("-c", f"remote.garnish.url={url}")
        self._linked_from = linked_from

    def local(self, *arguments: str, feed: bytes = b"") -> bytes:
        """Work on our own repository, to which none of the user's settings apply."""
        return self._run(arguments, feed, TRANSFER_SECONDS, NO_USER_SETTINGS)

    def remote(self, *arguments: str, seconds: float = TRANSFER_SECONDS) -> bytes:
        """Contact the remote with the user's settings, which hold their credentials and proxies."""
        return self._run(arguments, b"", seconds, {}, (*self._named_remote, *self._includes))

    @cached_property
    def _includes(self) -> list[str]:
        """Options that add the files which ``includeIf`` picks in the folder of the link."""
        if not self._linked_from or not os.path.isdir(self._linked_from):  # noqa: PTH112
            return []
        there = _settings_files(Path(self._linked_from))
        here = _settings_files(self.folder.parent, f"--git-dir={self.folder}") if there else []
        files = (file for file in there if file not in here)
        return [word for file in files for word in ("-c", f"include.path={file}")]

    def _run(
        self,
        arguments: tuple[str, ...],
        feed: bytes,
        seconds: float,
        variables: Mapping[str, str],
        options: tuple[str, ...] = (),
    ) -> bytes:
        settings = (*options, *(word for setting in _SETTINGS for word in ("-c", setting)))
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


def _settings_files(folder: Path, *options: str) -> list[str]:
    """The user's own files of git settings that apply in a folder. A project's are left out."""
    listing = ("config", "--list", "--name-only", "--show-scope", "--show-origin", "-z")
    words = os.fsdecode(try_git(folder, *options, *listing).stdout).split("\0")
    origins = zip(words[0::3], words[1::3], strict=False)
    own = (origin for scope, origin in origins if scope in ("system", "global"))
    return [*dict.fromkeys(o.removeprefix("file:") for o in own if o.startswith("file:/"))]
