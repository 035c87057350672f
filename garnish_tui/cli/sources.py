"""Reading what a ``PATH|-`` option names."""

import sys
from pathlib import Path

from garnish_tui.base.errors import Refusal


def read_text(source: str) -> str:
    content = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        name = "standard input" if source == "-" else source
        raise Refusal(f"{name} is not UTF-8 text: save it as UTF-8") from None
