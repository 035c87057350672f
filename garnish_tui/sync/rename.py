"""Making way: a quest takes a new id, since another was born with its id and published first."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from garnish_tui.agents.sessions import change_session, own_sessions
from garnish_tui.base.errors import EXPECTED
from garnish_tui.board import trust
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import run_log
from garnish_tui.sync.serialize import blob_of
from quests_store.files import locked
from quests_store.folder import read
from quests_store.model import Quest
from quests_store.rules import MAX_ID_BYTES
from quests_store.triage import dependencies_of, with_key

AUTHOR = "sync"


def make_way(board: Board, path: Path) -> str:
    """Returns the new id. It follows from the content, so a cut-off move ends at the same one.

    All that this home knows of the quest moves too, so that the newcomer inherits nothing.
    """
    home, folder, key = board.home, board.folder, path.stem
    with locked(path):
        quest = read(path)
        stem = key.encode()[: MAX_ID_BYTES - 7].decode(errors="ignore")
        name = f"{stem}-{blob_of(quest)[:6]}"
        target = path.with_stem(name)
        if not target.exists():
            for old in folder.history(key).newest_first():
                moved = replace(old, file=target.name, quest=old.quest.replace(id=name))
                with folder.history(name).recording(moved, durable=False):
                    pass
            note = f"renamed from {key}, which another quest has too"
            folder.write(target, lambda _: quest.replace(id=name), author=AUTHOR, note=note)
        for place, was in ((trust.trust_path, key), (run_log.sidecar, quest.id)):
            with suppress(FileNotFoundError):
                place(home, was).replace(place(home, name))
        for session in own_sessions(home):
            if session.quest == key:
                change_session(home, session.id, lambda attached: attached._replace(quest=name))
        _repoint_dependencies(board, path, quest.id, name)
        shutil.rmtree(folder.history(key).folder, ignore_errors=True)
        path.unlink()
        path.with_suffix(".html").unlink(missing_ok=True)  # A page hidden behind its JSON twin.
    return name


def _repoint_dependencies(board: Board, moved: Path, old: str, new: str) -> None:
    def repointed(quest: Quest | None) -> Quest | None:
        if quest is None or old not in (names := dependencies_of(quest)):
            return quest
        return with_key(quest, "depends_on", (new if name == old else name for name in names))

    for path in board.folder.files():
        with suppress(*EXPECTED):
            if path != moved and old in dependencies_of(read(path)):
                board.folder.write(path, repointed, author=AUTHOR, note=f"{old} is now {new}")
