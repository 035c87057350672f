"""Editing a quest's JSON in the user's editor."""

import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from garnish_tui.base.desktop import EditorDidNotWait
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.board.board import Board
from garnish_tui.board.edit import revise
from quests_store.codec import dumps, loads
from quests_store.errors import InvalidQuest
from quests_store.folder import Change
from quests_store.rules import problems
from quests_store.text_files import decode_text

_NOTE = re.compile(rb"^//.*\n?", re.MULTILINE)


def edit(board: Board, name: str, launch: Callable[[Path], None]) -> Change | None:
    """Reopen the editor until the text is accepted or left as it was. None if nothing changed."""
    base = board.load(name)
    original = text = f"{dumps(base)}\n".encode(errors="backslashreplace")
    reasons = problems(base)
    draft = Path(tempfile.mkdtemp(prefix="garnish-")) / f"{board.folder.find(name).stem}.json"
    try:
        while True:
            draft.write_bytes(_noted(reasons) + text)
            launch(draft)
            previous, text = text, _typed(draft)
            if text == original or not text.strip():
                change = None
                break
            try:
                # A syntax error reopens under two lines of notes; its line number must fit that.
                change = revise.apply(board, name, loads(b"\n\n" + text), base=base)
                break
            except EXPECTED as error:
                if text == previous:
                    raise
                reasons = [*error.problems] if isinstance(error, InvalidQuest) else [explain(error)]
    except EditorDidNotWait:
        raise
    except EXPECTED as error:
        if draft.exists() and _typed(draft) != original:
            raise Refusal(f"{explain(error)}; your text is kept in {draft}") from None
        shutil.rmtree(draft.parent)
        raise
    shutil.rmtree(draft.parent)
    return change


def _noted(reasons: list[str]) -> bytes:
    if not reasons:
        return b""
    lines = ["This cannot be saved yet. Fix it, or quit without a change to give up.", *reasons]
    return "".join(f"// {' '.join(line.split())}\n" for line in lines).encode(errors="replace")


def _typed(draft: Path) -> bytes:
    """Bytes that are not UTF-8 are kept, so that the parser can say where they are."""
    text = decode_text(draft.read_bytes(), "surrogateescape")
    return _NOTE.sub(b"", text.encode(errors="surrogateescape"))
