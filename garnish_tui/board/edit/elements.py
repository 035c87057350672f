"""Changing, adding, removing and moving one element of a quest.

Each use case takes the quest as the user saw it, and acts on that element wherever it is by now.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from garnish_tui.base.errors import Refusal
from garnish_tui.board import trust
from garnish_tui.board.attempt import Attempt, read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.conflicts import with_conflicts_noted
from garnish_tui.board.proof_record import Proof, claim_of
from quests_store.comments import quoting
from quests_store.folder import Change
from quests_store.merge import Conflict
from quests_store.model import Block, Gate, Quest, Related
from quests_store.places import (
    OBJECTIVE,
    ON_QUEST,
    Place,
    PlaceTracker,
    anchor_to,
    comment_places,
    element_at,
    repointed,
    with_element,
)
from quests_store.questions import open_comments
from quests_store.rules import validate
from quests_store.triage import claims_behaviour, kind_of, with_kind

Addition = Gate | Related | Block | str  # Text alone is a list item.

_SECTIONS = {Gate: "gates", Related: "related", Block: "body", str: "body"}


@dataclass(frozen=True)
class Edited(Change):
    place: Place  # Where the element is now.


def change(
    board: Board, name: str, seen: Quest, place: Place, values: Mapping[str, object]
) -> Edited:
    """Set the keys that differ from what the user saw. ``item`` is the text of a list item."""
    was = _keys(seen, place, [*values, "check"])
    changes = {key: value for key, value in values.items() if value != was[key]}

    def edit(quest: Quest) -> tuple[Quest, Place]:
        at = _find(seen, place, quest)
        now = _keys(quest, at, changes)
        lead = "" if at == OBJECTIVE else f"{at.section}[{at.position}]."
        conflicts = [
            Conflict(lead + key, value, now[key])
            for key, value in changes.items()
            if now[key] not in (was[key], value)
        ]
        edited = _with_comments(quest, _with_keys(quest, at, changes), lambda place: place)
        return with_conflicts_noted(edited, conflicts, board.author, board.clock()), at

    # Editing someone else's untrusted command does not make it trusted.
    own = trust.trust_in(board.home, board.key(name)).allows(was["check"])
    return _save(board, name, edit, written=str(changes.get("check", "")) if own else "")


def set_kind(board: Board, name: str, kind: str) -> Edited:
    """An empty kind leaves it with none."""
    return _save(board, name, lambda quest: (with_kind(quest, kind), OBJECTIVE))


def add(board: Board, name: str, seen: Quest, after: Place, element: Addition) -> Edited:
    """Add behind ``after``, or at the end if the element belongs to another section."""
    section = _SECTIONS[type(element)]

    def edit(quest: Quest) -> tuple[Quest, Place]:
        trail = PlaceTracker(seen, quest)
        if isinstance(element, str):
            at = _find(seen, after._replace(item=None), quest)
            if quest.body[at.position].type != "list":
                raise Refusal("an item needs a list to go in")
            at = trail.follow(after) or at
            at = at if at.item is not None else at._replace(item=-1)
        else:
            found = trail.follow(after._replace(item=None))
            at = found if found and found.section == section else Place(section, -1)
        order: list[int | Addition] = [*range(len(_siblings(quest, at)))]
        index = _index(at) + 1 or len(order)
        order.insert(index, element)
        return _rearranged(quest, at, order), _at_index(at, index)

    return _save(board, name, edit, written=element.check if isinstance(element, Gate) else "")


def remove(board: Board, name: str, seen: Quest, place: Place) -> Edited:
    """A list goes with its last item."""

    def edit(quest: Quest) -> tuple[Quest, Place]:
        at = _extent(quest, _find(seen, place, quest))
        order = [n for n in range(len(_siblings(quest, at))) if n != _index(at)]
        return _rearranged(quest, at, [*order]), OBJECTIVE

    return _save(board, name, edit)


def move(board: Board, name: str, seen: Quest, place: Place, step: int) -> Edited:
    """Swap with a neighbour. An item at the edge of its list takes the whole list along."""

    def edit(quest: Quest) -> tuple[Quest, Place]:
        at = _find(seen, place, quest)
        for mover in (at, at._replace(item=None)):
            order: list[int | Addition] = [*range(len(_siblings(quest, mover)))]
            here, there = _index(mover), _index(mover) + step
            if 0 <= there < len(order):
                order.insert(there, order.pop(here))
                landed = _at_index(at, there) if mover == at else at._replace(position=there)
                return _rearranged(quest, mover, order), landed
        return quest, at

    return _save(board, name, edit)


def open_comments_lost(quest: Quest, place: Place) -> int:
    """How many open comments would lose their element if this one were removed."""
    gone = _extent(quest, place)
    waiting = open_comments(quest)
    return sum(
        comment in waiting and at is not None and gone in (at, at._replace(item=None))
        for comment, at in zip(quest.comments, comment_places(quest), strict=True)
    )


def _save(
    board: Board, name: str, edit: Callable[[Quest], tuple[Quest, Place]], written: str = ""
) -> Edited:
    place = OBJECTIVE

    def placed(stored: Quest) -> Quest:
        nonlocal place
        edited, place = edit(stored)
        return edited

    saved = board.change(name, placed, written=[written])
    if saved.before and not board.caller:
        trust.amend_approval(board.home, saved.key, saved.before, saved.quest)
        _settle_proof(read_attempt(board.home, saved.key), saved.before, saved.quest)
    return Edited(saved.path, saved.before, saved.after, place)


def _settle_proof(attempt: Attempt, before: Quest, after: Quest) -> None:
    """A proof that only waited for the quest's kind holds once it has one, with no new run."""
    if not kind_of(after) or claim_of(with_kind(after, "")) != claim_of(before):
        return

    def settled(proof: Proof) -> Proof:
        if not proof.offered_kind or proof.claim != claim_of(before):
            return proof
        standing = (f for f in proof.findings if claims_behaviour(after) or not f.offered_kind)
        findings = [finding._replace(offered_kind="") for finding in standing]
        return proof._replace(claim=claim_of(after), findings=findings)

    if attempt.proof.offered_kind:
        attempt.with_proof(settled)


def _find(seen: Quest, place: Place, quest: Quest) -> Place:
    if found := PlaceTracker(seen, quest).follow(place):
        return found
    raise Refusal("someone has just removed it")


def _keys(quest: Quest, place: Place, names: Iterable[str]) -> dict[str, Any]:
    element = element_at(quest, place)
    keys = {name: getattr(element, name, "") for name in names}
    if place == OBJECTIVE and "kind" in keys:
        keys["kind"] = kind_of(quest)
    if isinstance(element, Block) and place.item is not None:
        keys["item"] = element.items[place.item]
    return keys


def _with_keys(quest: Quest, place: Place, changes: Mapping[str, object]) -> Quest:
    element, keys = element_at(quest, place), dict(changes)
    if isinstance(element, Gate) and "check" in keys:
        keys |= {"type": "auto", "checked": False} if keys["check"] else {"type": "toggle"}
    if isinstance(element, Block) and place.item is not None and "item" in keys:
        items = element.items
        keys["items"] = (*items[: place.item], keys.pop("item"), *items[place.item + 1 :])
    if place == OBJECTIVE:
        kind = str(keys.pop("kind", kind_of(quest)))
        return with_kind(quest, kind).replace(**keys)
    return with_element(quest, place, element.replace(**keys))


def _extent(quest: Quest, place: Place) -> Place:
    return place._replace(item=None) if len(_siblings(quest, place)) == 1 else place


def _siblings(quest: Quest, place: Place) -> tuple[Addition, ...]:
    if place.section not in _SECTIONS.values():
        raise Refusal("only a gate, a link, a block or a list item can be moved or removed")
    return getattr(quest, place.section) if place.item is None else quest.body[place.position].items


def _index(place: Place) -> int:
    return place.position if place.item is None else place.item


def _at_index(place: Place, index: int) -> Place:
    return place._replace(position=index) if place.item is None else place._replace(item=index)


def _rearranged(quest: Quest, among: Place, order: list[int | Addition]) -> Quest:
    """Rebuild the siblings of a place from their old indexes, and from new elements."""
    old = _siblings(quest, among)
    new = [old[entry] if isinstance(entry, int) else entry for entry in order]
    moves = {entry: index for index, entry in enumerate(order) if isinstance(entry, int)}

    def follow(place: Place) -> Place | None:
        if among.item is None and place.section == among.section:
            position = moves.get(place.position)
            return None if position is None else place._replace(position=position)
        if place.item is not None and place[:2] == among[:2]:
            return place._replace(item=moves[place.item]) if place.item in moves else None
        return place

    if among.item is None:
        return _with_comments(quest, quest.replace(**{among.section: new}), follow)
    block = quest.body[among.position].replace(items=new)
    return _with_comments(quest, with_element(quest, among, block), follow)


def _with_comments(old: Quest, new: Quest, follow: Callable[[Place], Place | None]) -> Quest:
    """Move each comment with its element. ``follow`` says exactly where that went."""
    validate(new.replace(comments=()))  # Anchoring would make up a name for a gate without one.
    comments = list(old.comments)
    for n, (comment, place) in enumerate(zip(old.comments, comment_places(old), strict=True)):
        if place and (moved := follow(place)):
            new, anchor = anchor_to(new, moved)
            comments[n] = comment.replace(anchor=repointed(comment.anchor, anchor))
        elif place:
            comments[n] = comment.replace(anchor=ON_QUEST, body=quoting(old, place, comment.body))
    return new.replace(comments=comments)
