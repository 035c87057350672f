"""Everything that the command line prints. Terminal control characters are escaped."""

import json
import os
import re
import shutil
import sys
from collections.abc import Mapping
from typing import TextIO

import click

from garnish_tui.base.text import inert, one_line
from garnish_tui.cli.options import chosen_format

PIPED_WIDTH = 72
WIDEST = 100

# Characters that json.dumps does not escape, but that control a terminal or are not valid UTF-8.
_RAW = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def text_width() -> int:
    if not sys.stdout.isatty():
        return PIPED_WIDTH
    return max(20, min(shutil.get_terminal_size().columns, WIDEST))


width_option = click.option(
    "--width",
    type=click.IntRange(20, 1000),
    metavar="COLUMNS",
    default=text_width,
    help=f"Width of the text. By default the terminal's, or {PIPED_WIDTH} when piped.",
)


def wants_text() -> bool:
    chosen = chosen_format()
    return chosen == "text" if chosen else sys.stdout.isatty()


def report(data: Mapping[str, object], *lines: str) -> None:
    """Print a command's result: ``lines`` as text, or ``data`` as JSON."""
    if wants_text():
        print_text("\n".join(map(one_line, lines)))
    else:
        print_json(data)


def print_text(text: str) -> None:
    _write(sys.stdout, inert(text))


def print_patch(patch: str) -> None:
    """In a pipe it keeps its tabs and line ends, so that ``git apply`` takes it."""
    text = patch.removesuffix("\n")
    if sys.stdout.isatty():
        print_text(text)
    else:
        _write(sys.stdout, re.sub(r"[^\t\r\n\f]+", lambda part: inert(part[0]), text))


def print_json(data: Mapping[str, object]) -> None:
    text = json.dumps(data, indent=2, ensure_ascii=False)
    _write(sys.stdout, _RAW.sub(lambda raw: f"\\u{ord(raw[0]):04x}", text))


def note(text: str) -> None:
    """Print to stderr, so that the text does not mix with the command's result."""
    _write(sys.stderr, inert(text))


def warn(reason: str) -> None:
    _write(sys.stderr, f"Warning: {one_line(reason)}")


def error(reason: str) -> None:
    _write(sys.stderr, f"Error: {one_line(reason)}")


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.buffer.write(f"{text}\n".encode())
        stream.buffer.flush()
    except OSError as failure:
        # Python flushes again at exit, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # A closed pipe is not an error. The command finishes and sets the exit code.
        if not isinstance(failure, BrokenPipeError):
            raise
