"""Handing a link or a file to the user's own programs."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from garnish_tui.base.errors import Refusal

_AT_ONCE_SECONDS = 2  # A launcher such as `code` needs over a second to hand the file on.
# How editors are told a line. Any other is given only the file, since it might create "+12".
_AT_A_LINE = {
    ("+{line}", "{path}"): (
        "vi vim nvim gvim mvim view vis nano pico emacs emacsclient micro kak joe jed mg ne "
        "mcedit gedit bbedit editor sensible-editor"
    ),
    ("--goto", "{path}:{line}"): "code code-insiders codium cursor windsurf",
    ("{path}:{line}",): "hx helix subl sublime_text zed zeditor",
    ("--line", "{line}", "{path}"): "idea pycharm webstorm goland clion rustrover kate mate xed",
}


class EditorDidNotWait(Refusal):
    """The editor may still have the file open in a window, so the file must be kept."""


def open_link(url: str) -> None:
    if not url.strip().lower().startswith(("http://", "https://", "mailto:")):
        raise Refusal(f"only http, https and mailto links are opened, not {url!r}")
    _browse(url.strip())


def open_page(path: Path) -> None:
    _browse(path.absolute().as_uri())


def run_editor(path: Path) -> None:
    """Blocks until the editor ends. The terminal must be free."""
    editor = _program("VISUAL", "EDITOR", otherwise="vi")
    before, started = _content(path), time.monotonic()
    if code := _edit(editor, [str(path)]):
        raise Refusal(f"{editor[0]} exited with {code}, so nothing was saved")
    if time.monotonic() - started < _AT_ONCE_SECONDS and _content(path) == before:
        raise EditorDidNotWait(
            f"{editor[0]} returned at once: if it opens a window, make it wait, "
            f"as in EDITOR='code --wait'; the file is kept in {path}"
        )


def run_editor_at(path: Path, line: int) -> None:
    """For a file that is saved in place, so an editor with a window of its own need not wait."""
    editor = _program("VISUAL", "EDITOR", otherwise="vi")
    name = Path(editor[0]).stem
    form = next((form for form, names in _AT_A_LINE.items() if name in names.split()), ["{path}"])
    if code := _edit(editor, [word.format(path=path.absolute(), line=line) for word in form]):
        raise Refusal(f"{editor[0]} exited with {code}")


def _edit(editor: list[str], arguments: list[str]) -> int:
    try:
        return subprocess.run([*editor, *arguments], check=False).returncode
    except OSError as error:
        raise Refusal(f"cannot start {editor[0]} ({error.strerror}): set $EDITOR") from None


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def run_shell(folder: Path, variables: Mapping[str, str]) -> None:
    """Blocks until the shell ends. The terminal must be free."""
    shell = _program("SHELL", otherwise="/bin/sh")
    try:
        subprocess.run(shell, cwd=folder, env={**os.environ, **variables}, check=False)
    except OSError as error:
        raise Refusal(f"cannot start {shell[0]} ({error.strerror}): set $SHELL") from None


def _browse(url: str) -> None:
    # Not webbrowser.open: it may start a text browser on top of the board.
    browser = _program("BROWSER", otherwise="open" if sys.platform == "darwin" else "xdg-open")
    silent = subprocess.DEVNULL
    try:
        subprocess.Popen(
            [*browser, url], stdin=silent, stdout=silent, stderr=silent, start_new_session=True
        )
    except OSError:
        raise Refusal(f"cannot start {browser[0]}: set $BROWSER, or visit {url}") from None


def _program(*variables: str, otherwise: str) -> list[str]:
    for variable in variables:
        try:
            if words := shlex.split(os.environ.get(variable, "")):
                return words
        except ValueError as error:
            raise Refusal(f"${variable} is not a command: {error}") from None
    return [otherwise]
