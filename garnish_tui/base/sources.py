"""Reads the file that an option names, or standard input for ``-``."""

import sys
from contextlib import nullcontext
from pathlib import Path

from garnish_tui.base.errors import Refusal
from quests_store.files import MAX_BYTES, TOO_LARGE
from quests_store.text_files import decode_text


def read_text(source: str) -> str:
    name = "standard input" if source == "-" else source
    with nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise Refusal(f"{name} cannot be read: {TOO_LARGE}")
    try:
        return decode_text(content)
    except UnicodeDecodeError:
        raise Refusal(f"{name} is not UTF-8 text: save it as UTF-8") from None
