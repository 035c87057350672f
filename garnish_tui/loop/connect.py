"""Connecting an agent to Garnish in one project, through the files that its adapter names."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from garnish_tui.agents.adapter import FileEdit, adapter_for
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import find_home
from garnish_tui.base.own_command import own_command
from garnish_tui.board.board import Board
from garnish_tui.git.checkouts import checkout_of
from garnish_tui.git.folders import git_folder, shared_folder
from garnish_tui.git.run import git_entries
from quests_store.files import write_atomically
from quests_store.text_files import decode_text, encode_like


class Rewrite(NamedTuple):
    """None stands for no file."""

    project: Path
    name: str
    before: bytes | None
    after: bytes | None

    @property
    def path(self) -> Path:
        return self.project / self.name

    @property
    def diff(self) -> str:
        sides = (self.before, self.after)
        old, new = (decode_text(side or b"").splitlines() for side in sides)
        was, will_be = (os.devnull if side is None else self.name for side in sides)
        return "\n".join(unified_diff(old, new, was, will_be, lineterm=""))


def project_of(board: Board) -> Path:
    return checkout_of(board.cwd) or board.cwd


def plan(board: Board, agent: str, *, remove: bool = False) -> list[Rewrite]:
    """What would change. One file that cannot be read refuses the whole plan."""
    board.person_only("disconnect an agent" if remove else "connect an agent")
    project, rewrites = project_of(board), []
    wiring = _wiring(board, agent)
    if checkout_of(project):
        wiring = [*wiring, _exclusion(project, agent, [wire.path for wire in wiring])]
    for wire in wiring:
        before = _content(project / wire.path)
        try:
            after = _edited(before, wire.disconnect if remove else wire.connect)
        except (Refusal, UnicodeDecodeError) as error:
            cause = error if isinstance(error, Refusal) else "it is not UTF-8; save it as that"
            raise Refusal(f"cannot edit {wire.path}, so nothing was changed: {cause}") from None
        if after != before:
            rewrites.append(Rewrite(project, wire.path, before, after))
    return rewrites


def carry_out(board: Board, rewrites: list[Rewrite]) -> None:
    board.person_only("connect an agent")
    for rewrite in rewrites:
        if _content(rewrite.path) != rewrite.before:
            raise Refusal(f"{rewrite.name} has changed since it was read: run this again")
    for rewrite in rewrites:
        if rewrite.after is not None:
            rewrite.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(rewrite.path, rewrite.after)
        else:
            _delete(rewrite)


def tracked_files(board: Board, agent: str) -> list[str]:
    """The agent's files that git cannot be made to ignore."""
    project, names = project_of(board), [wire.path for wire in _wiring(board, agent)]
    tracked = git_entries(project, "ls-files", "--", *names) if checkout_of(project) else []
    return [os.fsdecode(name) for name in tracked]


def _exclusion(project: Path, agent: str, names: list[str]) -> FileEdit:
    """Have git ignore these files, since they hold this machine's paths.

    Worktrees share ``.git/info/exclude``, so each has its own block in it.
    """
    top = checkout_of(project) or project
    own, shared = git_folder(top).resolve(), shared_folder(top)
    label = f"garnish connect {agent}" + ("" if own == shared else f", worktree {own.name!a}")
    start, end = f"# Added by {label}\n", f"# End of {label}\n"
    block = "".join([start, *(f"/{name}\n" for name in names), end])
    ours = re.compile(f"{re.escape(start)}(/.*\n)*{re.escape(end)}")

    def connect(text: str | None) -> str:
        # It goes first, so that the user's own rules win and their last line stays as it is.
        return text if text and block in text else block + ours.sub("", text or "")

    def disconnect(text: str | None) -> str | None:
        return text and ours.sub("", text)

    path = os.path.relpath(shared / "info" / "exclude", project.resolve())
    return FileEdit(path, connect, disconnect)


def _wiring(board: Board, agent: str) -> list[FileEdit]:
    return adapter_for(agent).wiring(_command_for(board.home))


def _command_for(home: Path) -> list[str]:
    command = own_command()
    named = os.environ.get("GARNISH_HOME") or os.environ.get("QUESTMASTER_HOME")
    return [*command, "--home", str(home)] if named or home != find_home() else command


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _edited(content: bytes | None, edit: Callable[[str | None], str | None]) -> bytes | None:
    """The edit sees clean text; the file keeps its byte order mark and its line endings."""
    saved = content or b""
    ending = "\r\n" if 0 < saved.count(b"\n") == saved.count(b"\r\n") else "\n"
    text = edit(None if content is None else decode_text(saved).replace(ending, "\n"))
    if text is None:
        return None
    return encode_like(saved, text.replace("\n", ending))


def _delete(rewrite: Rewrite) -> None:
    if rewrite.path.is_symlink():  # The link is the user's, so empty its target instead.
        write_atomically(rewrite.path, b"{}\n" if rewrite.path.suffix == ".json" else b"")
        return
    rewrite.path.unlink()
    with suppress(OSError):
        for folder in Path(rewrite.name).parents[:-1]:
            (rewrite.project / folder).rmdir()
