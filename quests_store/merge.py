"""A three-way merge of quests by element, for edits that overlapped in time."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from quests_store.align import align
from quests_store.codec import from_dict
from quests_store.comments import reanchor
from quests_store.model import Quest
from quests_store.places import Place, comment_places
from quests_store.stamps import free_name

_SECTIONS = ("related", "attachments", "gates", "body", "comments")
_NAMED_BY = {"related": "id", "gates": "name", "body": "id", "comments": "id"}
_ABSENT: Any = object()


@dataclass(frozen=True)
class Conflict:
    """Both sides changed one thing. ``dropped`` is None where that side removed it."""

    field: str
    kept: Any
    dropped: Any


def merge(base: Quest, ours: Quest, theirs: Quest) -> tuple[Quest, list[Conflict]]:
    """Apply both sides' changes to ``base``. Ours wins a conflict, but an edit beats a removal."""
    if base in (ours, theirs) or ours == theirs:
        return (theirs if base == ours else ours), []
    merger = _Merger()
    document = merger.objects(base.to_dict(), ours.to_dict(), theirs.to_dict(), "", "quest")
    for section, key in _NAMED_BY.items():
        _make_unique(document.get(section, []), key)
    merged = from_dict(document)
    return reanchor(merged, _origins(merged, base, ours, theirs)), merger.conflicts


class _Merger:
    def __init__(self) -> None:
        self.conflicts: list[Conflict] = []

    def objects(self, base: Any, ours: Any, theirs: Any, field: str, section: str) -> Any:
        merged = {}
        for key in {**ours, **theirs}:
            path = f"{field}.{key}" if field else key
            if _holds_elements(section, key):
                sides = [side.get(key, []) for side in (base, ours, theirs)]
                value = self.lists(*sides, field=path, section=key) or _ABSENT
            else:
                sides = [side.get(key, _ABSENT) for side in (base, ours, theirs)]
                value = self.values(
                    *sides, field=path, quiet=key in ("id", "resolved_at", "anchor")
                )
            if value is not _ABSENT:
                merged[key] = value
        return merged

    def values(self, base: Any, ours: Any, theirs: Any, *, field: str, quiet: bool = False) -> Any:
        if ours in (base, theirs):
            return theirs
        if theirs == base:
            return ours
        kept, dropped = (theirs, ours) if ours is _ABSENT else (ours, theirs)
        if not quiet:
            self.conflicts.append(Conflict(field, kept, None if dropped is _ABSENT else dropped))
        return kept

    def lists(self, base: Any, ours: Any, theirs: Any, *, field: str, section: str) -> list[Any]:
        mine, yours = (_by_identity(base, side, section) for side in (ours, theirs))
        merged: list[Any] = []
        for token in _merged_order(list(mine), list(yours)):
            original = base[token] if isinstance(token, int) else _ABSENT
            sides = original, mine.get(token, _ABSENT), yours.get(token, _ABSENT)
            path = f"{field}[{len(merged)}]"
            if all(isinstance(side, dict) for side in sides) and not _reshaped(*sides):
                element = self.objects(*sides, path, section)
            else:
                element = self.values(*sides, field=path)
            if element is not _ABSENT:
                merged.append(element)
        return merged


def _holds_elements(section: str, key: str) -> bool:
    return key in _SECTIONS if section == "quest" else (section, key) == ("body", "items")


def _reshaped(base: Any, ours: Any, theirs: Any) -> bool:
    """Keys of different kinds of element do not mix into a valid one."""
    return not base.get("type") == ours.get("type") == theirs.get("type")


def _by_identity(base: list[Any], side: list[Any], section: str) -> dict[Hashable, Any]:
    """A side's elements, keyed by their position in the base, or by content if they are new."""
    was = {there: here for here, there in align(base, side, section).items()}
    elements: dict[Any, Any] = {}
    for position, element in enumerate(side):
        token = was[position] if position in was else free_name(repr(element), elements)
        elements[token] = element
    return elements


def _merged_order(ours: list[Hashable], theirs: list[Hashable]) -> list[Hashable]:
    """The order of the side that reordered, with the other's additions after their neighbours."""
    kept = [token for token in ours if isinstance(token, int)]
    order, other = (list(theirs), ours) if kept == sorted(kept) else (list(ours), theirs)
    known, cursor = set(order), 0
    for token in other:
        if token in known:
            cursor = order.index(token) + 1
            continue
        while cursor < len(order) and order[cursor] not in other:
            cursor += 1
        order.insert(cursor, token)
        cursor += 1
    return order


def _make_unique(elements: list[dict[str, Any]], key: str) -> None:
    taken = {element.get(key, "") for element in elements}
    seen = set()
    for element in elements:
        if (name := element.get(key, "")) in seen:
            name = element[key] = free_name(name, taken)
            taken.add(name)
        if name:
            seen.add(name)


def _origins(merged: Quest, *sources: Quest) -> list[tuple[Quest, Place] | None]:
    """For each merged comment, a revision in which its anchor meant what it says."""
    meanings: dict[tuple[str, ...], tuple[Quest, Place]] = {}
    for source in sources:
        for comment, place in zip(source.comments, comment_places(source), strict=True):
            if place:
                for mark in (comment.body, comment.id):
                    key = (str(comment.anchor), comment.created_at, comment.author, mark)
                    meanings.setdefault(key, (source, place))
    return [
        meanings.get((str(c.anchor), c.created_at, c.author, c.body))
        or meanings.get((str(c.anchor), c.created_at, c.author, c.id))
        for c in merged.comments
    ]
