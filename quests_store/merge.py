"""A three-way merge of quests by element, for edits that overlapped in time."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from quests_store.align import align, content
from quests_store.comments import quoting
from quests_store.model import Anchor, Comment, Quest
from quests_store.places import OBJECTIVE, Place, PlaceTracker, anchor_to, comment_places, repointed
from quests_store.questions import reply_to
from quests_store.timestamps import free_name
from quests_store.turn_in import turn_in_of, unproven_gates, without_turn_in

_NAMED_BY = {"related": "id", "attachments": "item_id", "gates": "name", "body": "id"}
_SETS = ("labels", "depends_on")
_ABSENT: Any = object()
_BASE, _OURS, _THEIRS = range(3)


@dataclass(frozen=True)
class Conflict:
    """Both sides changed one thing. ``dropped`` is None where that side removed it."""

    field: str
    kept: Any
    dropped: Any


@dataclass(frozen=True)
class UnprovenGates(Conflict):
    """The merged quest would be done, although nobody proved these gates."""

    gates: tuple[str, ...]


def merge(base: Quest, ours: Quest, theirs: Quest) -> tuple[Quest, list[Conflict]]:
    """Apply both sides' changes to ``base``. Ours wins a conflict, but an edit beats a removal.

    A comment stays on its element. If that is gone, it moves to the quest with a quotation.
    A quest that would be done with a gate that its turn-in never saw becomes active, in conflict.
    """
    if base in (ours, theirs) or ours == theirs:
        return (theirs if base == ours else ours), []
    merger = _Merger()
    plans = (quest.replace(comments=()).to_dict() for quest in (base, ours, theirs))
    document = merger.objects(*plans, field="", section="quest")
    for section, key in _NAMED_BY.items():
        _make_unique(document.get(section, []), key)
    merged = _with_comments(Quest.from_dict(document), merger, base, ours, theirs)
    merged, unproven = _done_only_if_proven(merged, base, ours, theirs)
    return merged, [*merger.conflicts, *unproven]


def _done_only_if_proven(merged: Quest, base: Quest, *sides: Quest) -> tuple[Quest, list[Conflict]]:
    turned_in = [side for side in sides if turn_in_of(side) not in (None, turn_in_of(base))]
    if merged.status != "done":
        return (without_turn_in(merged, merged.status) if turned_in else merged), []
    if gates := unproven_gates(merged, turned_in or [base]):
        conflict = UnprovenGates("status", "active", "done", tuple(gates))
        return without_turn_in(merged, "active"), [conflict]
    return merged, []


class _Merger:
    def __init__(self) -> None:
        self.conflicts: list[Conflict] = []
        # Where each element went: by the merged list's field, then by side and position there.
        self.moves: dict[str, dict[tuple[int, int], int]] = {}

    def objects(self, *sides: Any, field: str, section: str) -> Any:
        merged = {}
        for key in {**sides[_OURS], **sides[_THEIRS]}:
            path = f"{field}.{key}" if field else key
            if _holds_elements(section, key):
                lists = (side.get(key, []) for side in sides)
                value = self.lists(*lists, field=path, section=key) or _ABSENT
            elif section == "quest" and key in _SETS and _are_string_lists(sides, key):
                value = _merge_sets(*(side.get(key, []) for side in sides)) or _ABSENT
            else:
                values = (side.get(key, _ABSENT) for side in sides)
                value = self.values(
                    *values, field=path, quiet=key in ("id", "resolved_at", "anchor", "reply_to")
                )
            if value is not _ABSENT:
                merged[key] = value
        return merged

    def values(self, *sides: Any, field: str, quiet: bool = False) -> Any:
        base, ours, theirs = sides
        if ours in (base, theirs):
            return theirs
        if theirs == base:
            return ours
        kept, dropped = (theirs, ours) if ours is _ABSENT else (ours, theirs)
        if not quiet:
            self.conflicts.append(Conflict(field, kept, None if dropped is _ABSENT else dropped))
        return kept

    def lists(self, *sides: Any, field: str, section: str) -> list[Any]:
        positions: list[dict[Hashable, int]] = [{n: n for n in range(len(sides[_BASE]))}]
        positions += (_by_identity(sides[_BASE], side, section) for side in sides[1:])
        merged: list[Any] = []
        moves = self.moves[field] = {}
        for token in _merged_order(list(positions[_OURS]), list(positions[_THEIRS])):
            found = {side: at[token] for side, at in enumerate(positions) if token in at}
            versions = (sides[n][found[n]] if n in found else _ABSENT for n in range(3))
            element = self._element(*versions, field=f"{field}[{len(merged)}]", section=section)
            if element is not _ABSENT:
                moves |= dict.fromkeys(found.items(), len(merged))
                merged.append(element)
        return merged

    def _element(self, *sides: Any, field: str, section: str) -> Any:
        if section == "comments" and sides[_BASE] is _ABSENT and _ABSENT not in sides[1:]:
            sides = (_as_first_written(sides[_OURS]), *sides[1:])
        if not all(isinstance(side, dict) for side in sides) or _type_changed(section, *sides):
            if section in ("body", "related") and sides[_BASE] is not _ABSENT:
                sides = tuple(_ignoring_new_id(side, sides[_BASE]) for side in sides)
            return self.values(*sides, field=field)
        element = self.objects(*sides, field=field, section=section)
        if section == "body" and element["type"] == "list" and "items" not in element:
            # Each side removed the items that the other kept.
            self.moves.pop(f"{field}.items", None)
            return _ABSENT
        return element

    def follow(self, side: int, source: Quest, place: Place, merged: Quest) -> Place | None:
        """Where an element of one side is in the merged quest."""
        if place == OBJECTIVE:
            return place
        position = self.moves.get(place.section, {}).get((side, place.position))
        if position is None or place.item is None:
            return None if position is None else Place(place.section, position)
        block = merged.body[position]
        if block.type != "list":
            return None
        if moves := self.moves.get(f"body[{position}].items"):
            item = moves.get((side, place.item))
        else:  # One side's block was taken whole.
            item = align(source.body[place.position].items, block.items, "items").get(place.item)
        return None if item is None else Place("body", position, item)


def _holds_elements(section: str, key: str) -> bool:
    return key in _NAMED_BY if section == "quest" else (section, key) == ("body", "items")


def _are_string_lists(sides: tuple[Any, ...], key: str) -> bool:
    values = [side.get(key, []) for side in sides]
    return all(isinstance(v, list) and all(isinstance(name, str) for name in v) for v in values)


def _merge_sets(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    removed = set(base) - (set(ours) & set(theirs))
    return [name for name in dict.fromkeys([*theirs, *ours]) if name not in removed]


def _type_changed(section: str, *sides: Any) -> bool:
    """A gate or block whose type changed is taken whole, as mixed keys could be invalid."""
    return section in ("gates", "body") and len({side["type"] for side in sides}) > 1


def _ignoring_new_id(element: Any, original: Any) -> Any:
    """Adding a comment can give an element an id, which does not count as an edit."""
    return original if element is not _ABSENT and content(element) == content(original) else element


def _as_first_written(comment: dict[str, Any]) -> dict[str, Any]:
    """The base for a comment that both sides have and the base lacks."""
    written = {key: comment[key] for key in ("id", "anchor", "body", "created_at")}
    return written | {"status": "open"}


def _new_identity(element: Any, section: str) -> str:
    """A comment is the same one after a merge elsewhere gave it another id, or it was resolved."""
    if section != "comments":
        return repr(element)
    anchor = str(Anchor.from_dict(element["anchor"]))
    return repr((anchor, *map(element.get, ("created_at", "author", "body"))))


def _by_identity(base: list[Any], side: list[Any], section: str) -> dict[Hashable, int]:
    """A side's positions, keyed by position in the base, or by content for new elements."""
    was = {new_at: old_at for old_at, new_at in align(base, side, section).items()}
    positions: dict[Any, int] = {}
    for position, element in enumerate(side):
        if position in was:
            positions[was[position]] = position
        else:
            positions[free_name(_new_identity(element, section), positions)] = position
    return positions


def _merged_order(ours: list[Hashable], theirs: list[Hashable]) -> list[Hashable]:
    """Use the order of the side that reordered, and insert the other side's additions into it."""
    kept = [token for token in ours if isinstance(token, int)]
    order, other = (list(theirs), ours) if kept == sorted(kept) else (list(ours), theirs)
    known, in_other, cursor = set(order), set(other), 0
    for token in other:
        if token in known:
            cursor = order.index(token) + 1
            continue
        while cursor < len(order) and order[cursor] not in in_other:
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


def _with_comments(merged: Quest, merger: _Merger, *sides: Quest) -> Quest:
    """Merge the comments, after translating each side's anchors to the merged quest.

    Translating first means that a moved anchor or an added quotation does not count as an edit.
    """
    base = sides[_BASE]
    drafts: list[list[dict[str, Any]]] = []
    quotations = {}  # Keyed by a placeholder anchor for each removed element.
    for side, source in enumerate(sides):
        drafts.append([])
        for comment, origin, place in _origins(base, source, side):
            anchor = comment.anchor
            if place and (moved := merger.follow(origin, sides[origin], place, merged)):
                merged, found = anchor_to(merged, moved)
                anchor = repointed(anchor, found)
            elif place and origin != _BASE:
                # The other side may have this comment too, and have moved it to the quest already.
                anchor = anchor.replace(kind="quest", id="", item=None)
                comment = comment.replace(body=quoting(source, place, comment.body))
            elif place:
                anchor = anchor.replace(kind="quest", id=f"{origin} {place}", item=None)
                quotations[str(anchor)] = quoting(sides[origin], place, "")
            drafts[side].append(comment.replace(anchor=anchor).to_dict())
    comments = merger.lists(*drafts, field="comments", section="comments")
    _make_unique(comments, "id")
    _repoint_replies(comments, sides, merger.moves["comments"])
    for draft in comments:
        anchor = Anchor.from_dict(draft["anchor"])
        if quotation := quotations.get(str(anchor)):
            draft.update(anchor=anchor.replace(id="").to_dict(), body=quotation + draft["body"])
    return merged.replace(comments=comments)


def _repoint_replies(
    comments: list[dict[str, Any]], sides: tuple[Quest, ...], moves: dict[tuple[int, int], int]
) -> None:
    """A reply follows its comment to a new id, and never passes to one that took the old id."""
    names = {comment["id"] for comment in comments}
    for side in (_THEIRS, _OURS):
        earlier: dict[str, int | None] = {}  # By its id on this side, where each comment went.
        for position, comment in enumerate(sides[side].comments):
            moved, parent = moves.get((side, position)), reply_to(comment)
            if moved is not None and parent in earlier:
                if (target := earlier[parent]) is not None:
                    comments[moved]["reply_to"] = comments[target]["id"]
                elif parent in names:
                    comments[moved].pop("reply_to", None)
            earlier[comment.id] = moved


def _origins(base: Quest, source: Quest, side: int) -> list[tuple[Comment, int, Place | None]]:
    """Each comment of a side, with the side and place of the element that it was written on."""
    origins = [(c, side, at) for c, at in zip(source.comments, comment_places(source), strict=True)]
    old, new = ([comment.to_dict() for comment in quest.comments] for quest in (base, source))
    places, trail = comment_places(base), PlaceTracker(base, source)
    for old_at, new_at in align(old, new, "comments").items():
        was, now, place = base.comments[old_at], source.comments[new_at], places[old_at]
        if place is None:
            continue
        if str(now.anchor) == str(was.anchor):
            # Someone who edits the JSON leaves the anchors as they were.
            origins[new_at] = now, _BASE, place
        elif now.anchor.kind == "quest" and not trail.follow(place):
            quotation, gap, body = now.body.partition("\n\n")
            is_quoted = quotation.startswith("> ") and body == was.body
            if is_quoted or quotation + gap == quoting(base, place, ""):
                origins[new_at] = now.replace(body=body), _BASE, place
    return origins
