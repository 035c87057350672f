"""Deciding whether two quests with one id and no shared history are the same quest."""

from typing import Any

from quests_store.align import align
from quests_store.model import Quest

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
