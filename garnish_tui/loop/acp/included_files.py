"""Telling whether a request names a file from ``.worktreeinclude``, which may hold secrets."""

import os
import re
from collections.abc import Iterable
from fnmatch import filter as matching
from pathlib import Path

from garnish_tui.attempts.included import included_files
from garnish_tui.board.workspaces import read_workspace
from garnish_tui.git.checkouts import checkout_of

# What may be a path, in a line of shell or of any other language.
_WORD = re.compile(r"""[^\s\0'"`;|&<>(){}=,:@\\]+""")


class IncludedFiles:
    def __init__(self, home: Path, key: str, folder: Path) -> None:
        workspace = read_workspace(home, key)
        top = checkout_of(folder)
        names = included_files(Path(workspace.source or top), top) if top else []
        files = [(top or folder) / name for name in (*workspace.included, *names)]
        self._folder = folder
        self._files = {os.path.realpath(file) for file in files}
        self._names = {file.name for file in files}

    def are_named(self, paths: Iterable[str], texts: Iterable[str]) -> bool:
        if not self._files:
            return False
        text = "\n".join(texts).replace("\\ ", " ")
        if any(name in text for name in self._names if not _WORD.fullmatch(name)):
            return True
        return any(map(self._is_one, {*paths, *_WORD.findall(text)}))

    def _is_one(self, word: str) -> bool:
        path = self._folder / word
        if os.path.lexists(path):
            return os.path.realpath(path) in self._files
        # A command may change folder first, so the name is enough. `*` alone names nothing.
        return path.name in self._names or bool(
            path.name.strip("*?") and matching(self._names, path.name)
        )
