"""Turning the ending of an id, as someone typed it, into the whole id.

Only what is being typed comes here. A stored reference is always looked up exactly, so that it
cannot come to mean another quest.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress

from garnish_tui.base import paths
from garnish_tui.base.errors import EXPECTED, Refusal
from garnish_tui.base.text import listed
from quests_store.files import bounded
from quests_store.folder import QuestFolder, read
from quests_store.model import Quest
from quests_store.rules import id_problem
from quests_store.triage import dependencies_of, with_key

_CANDIDATES_SHOWN = 8


def whole_id(typed: str, ids: Iterable[str]) -> str:
    """The one id that ends so. With none, ``typed`` is returned for the caller to refuse."""
    candidates = sorted({each for each in ids if typed and each.endswith(typed)})
    if typed in candidates or not candidates:
        return typed
    if len(candidates) > 1:
        names = listed(candidates, _CANDIDATES_SHOWN)
        raise Refusal(f"several ids end in {typed!r}: {names}. Give more of the one you mean")
    return candidates[0]


def whole_quest_id(folder: QuestFolder, typed: str, *, or_deleted: bool = False) -> str:
    """An exact id wins even if its quest is deleted. ``or_deleted`` matches their endings too."""
    if id_problem(typed) or folder.was_used(typed):
        return typed
    ids = [*_ids_ending_in(folder, typed)]
    if or_deleted:
        present = {path.stem for path in folder.files()}
        ids += {past.name for past in paths.history(folder.home).glob("*")} - present
    return whole_id(typed, ids)


def whole_comment_id(folder: QuestFolder, name: str, typed: str) -> str:
    return whole_id(typed, (comment.id for comment in read(folder.find(name)).comments))


def with_whole_dependencies(folder: QuestFolder, stored: Quest | None, edited: Quest) -> Quest:
    """Spell out the dependencies that the edit adds, and leave those that were stored."""
    kept, names = dependencies_of(stored) if stored else [], dependencies_of(edited)
    whole = [name if name in kept else whole_quest_id(folder, name) for name in names]
    return edited if whole == names else with_key(edited, "depends_on", dict.fromkeys(whole))


def _ids_ending_in(folder: QuestFolder, ending: str) -> Iterator[str]:
    """One name for each quest: the id in its file if that ends so, and else the file's key."""
    # Parsing is the slow part, so skip files in which no string ends so.
    needle = json.dumps(ending)[1:].encode() if ending.isascii() else b""
    for path in folder.files():
        inner = ""
        with suppress(*EXPECTED):
            inner = read(path).id if needle in bounded(path).read_bytes() else ""
        if inner.endswith(ending):
            yield inner
        elif path.stem.endswith(ending):
            yield path.stem
