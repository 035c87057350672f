"""Two quests with one id and no shared history: they are one quest, or ours gets a new id."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from garnish_tui.agents.sessions import change_session, own_sessions
from garnish_tui.base import paths
from garnish_tui.base.errors import EXPECTED
from garnish_tui.board import trust
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import run_log
from garnish_tui.board.workspaces import workspace_path
from garnish_tui.sync.serialize import blob_of
from quests_store.align import align
from quests_store.folder import read
from quests_store.model import Quest
from quests_store.rules import MAX_ID_BYTES
from quests_store.triage import dependencies_of, with_key

_SECTIONS = ("related", "attachments", "gates", "body")


def are_one_quest(ours: Quest, theirs: Quest) -> bool:
    said_here, said_there = (
        {(c.id, c.created_at, c.author, c.body) for c in quest.comments} for quest in (ours, theirs)
    )
    same_goal = (ours.title, ours.summary) == (theirs.title, theirs.summary)
    return ours.id == theirs.id and (same_goal or bool(said_here & said_there))


def common_ground(ours: Quest, theirs: Quest) -> Quest:
    """What both hold. As the base of a merge, it keeps everything that either side has.

    Comments are left out, since the merge itself recognises those that both sides have.
    """
    here, there = (quest.replace(comments=()).to_dict() for quest in (ours, theirs))
    shared = _shared(here, there)
    for section in _SECTIONS:
        one, other = here.get(section, []), there.get(section, [])
        pairs = sorted(align(one, other, section).items())
        shared[section] = [_shared(one[n], other[m]) for n, m in pairs]
    return Quest.from_dict(shared)


def _shared(one: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    shared = {key: value for key, value in one.items() if other.get(key) == value}
    if isinstance(one.get("items"), list) and isinstance(other.get("items"), list):
        shared["items"] = [item for item in one["items"] if item in other["items"]]
    return shared


def rename_local_quest(board: Board, path: Path) -> str:
    """Returns the new id. It follows from the content, so an interrupted run can be repeated.

    Its local records move too, so that the arriving quest inherits none of them.
    """
    home, key = board.home, path.stem
    stem = key.encode()[: MAX_ID_BYTES - 7].decode(errors="ignore")
    with board.renaming(path, lambda quest: f"{stem}-{blob_of(quest)[:6]}") as change:
        assert change.before is not None
        old_id, name = change.before.id, change.key
        for place, was in (
            (trust.trust_path, key),
            (workspace_path, key),
            (paths.reviews, key),
            (paths.discards, key),
            (paths.loops, key),
            (run_log.sidecar, old_id),
        ):
            with suppress(FileNotFoundError):
                place(home, was).replace(place(home, name))
        for session in own_sessions(home):
            if session.quest == key:
                change_session(home, session.id, lambda attached: attached._replace(quest=name))
        _repoint_dependencies(board, path, old_id, name)
    return name


def _repoint_dependencies(board: Board, moved: Path, old: str, new: str) -> None:
    def repointed(quest: Quest | None) -> Quest | None:
        if quest is None or old not in (names := dependencies_of(quest)):
            return quest
        return with_key(quest, "depends_on", (new if name == old else name for name in names))

    for path in board.folder.files():
        with suppress(*EXPECTED):
            if path != moved and old in dependencies_of(read(path)):
                board.receive(path, repointed, note=f"{old} is now {new}")
