"""Where an element sits in a quest, and where it went after a change."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from quests_store.align import align
from quests_store.errors import QuestNotFound
from quests_store.model import Anchor, Block, Comment, Gate, Quest, Related
from quests_store.timestamps import free_name

# The anchor kind of each section, and the key by which its elements are named.
_ANCHORED = {"gates": ("gate", "name"), "related": ("related", "id"), "body": ("block", "id")}
_ID_STEMS = {"related": "rel", "body": "block"}
ON_QUEST = Anchor(kind="quest")


class Place(NamedTuple):
    """``section`` is ``quest``, or the key of a list in it: gates, related, body, comments."""

    section: str
    position: int = 0
    item: int | None = None


OBJECTIVE = Place("quest")


def element_at(quest: Quest, place: Place) -> Quest | Gate | Related | Block | Comment:
    return quest if place.section == "quest" else getattr(quest, place.section)[place.position]


def with_element(quest: Quest, place: Place, element: object) -> Quest:
    elements = list(getattr(quest, place.section))
    elements[place.position] = element
    return quest.replace(**{place.section: elements})


def text_at(quest: Quest, place: Place) -> str:
    """The text that identifies the element to a reader, such as a gate's name."""
    match element_at(quest, place):
        case Gate(name=text) | Related(title=text) | Comment(body=text) | Quest(title=text):
            return text
        case Block(items=items) if place.item is not None:
            return items[place.item]
        case Block(type="list", items=items):
            return "; ".join(items)
        case block:
            return block.fallback or block.text or block.type


def anchors(quest: Quest) -> Iterator[tuple[Anchor, Place]]:
    """Every anchor that the quest offers."""
    for (kind, name, item), place in _targets(quest).items():
        yield Anchor(kind=kind, id=name, item=item), place


def _targets(quest: Quest) -> dict[tuple[str, str, int | None], Place]:
    targets: dict[tuple[str, str, int | None], Place] = {("quest", "", None): OBJECTIVE}
    for section, (kind, key) in _ANCHORED.items():
        for position, element in enumerate(getattr(quest, section)):
            if name := getattr(element, key):
                items = element.items if kind == "block" and element.type == "list" else ()
                for item in (None, *range(len(items))):
                    targets.setdefault((kind, name, item), Place(section, position, item))
    return targets


def comment_places(quest: Quest) -> list[Place | None]:
    """The place of each comment, in order. It is None if the anchor points at nothing."""
    targets = _targets(quest) if quest.comments else {}
    return [targets.get((c.anchor.kind, c.anchor.id, c.anchor.item)) for c in quest.comments]


def locate(quest: Quest, anchor: Anchor) -> Place:
    if place := _targets(quest).get((anchor.kind, anchor.id, anchor.item)):
        return place
    offered = [str(anchor) for anchor, _ in anchors(quest)]
    more = ", …" if len(offered) > 20 else ""
    raise QuestNotFound(f"{quest.id} has no {anchor}; it has {', '.join(offered[:20])}{more}")


def repointed(anchor: Anchor, target: Anchor) -> Anchor:
    """Point the anchor at the target, keeping its unknown keys."""
    return anchor.replace(kind=target.kind, id=target.id, item=target.item)


def anchor_to(quest: Quest, place: Place) -> tuple[Quest, Anchor]:
    """Return the quest and an anchor for the place. An element without an id is given one."""
    if place.section not in _ANCHORED:
        return quest, ON_QUEST
    kind, key = _ANCHORED[place.section]
    element = element_at(quest, place)
    if not (name := getattr(element, key)):
        taken = {getattr(other, key) for other in getattr(quest, place.section)}
        name = free_name(f"{_ID_STEMS.get(place.section, kind)}-{place.position + 1}", taken)
        quest = with_element(quest, place, element.replace(**{key: name}))
    return quest, Anchor(kind=kind, id=name, item=place.item)


class PlaceTracker:
    """Follows places from one revision of a quest to another."""

    def __init__(self, old: Quest, new: Quest) -> None:
        self._old, self._new = old, new
        self._sections: dict[str, dict[int, int]] = {}

    @cached_property
    def _documents(self) -> tuple[dict[str, list[object]], ...]:
        return self._old.to_dict(), self._new.to_dict()

    def follow(self, place: Place) -> Place | None:
        """Where the element is now, or None if it was removed."""
        section = place.section
        if section == "quest" or getattr(self._old, section) == getattr(self._new, section):
            return place
        if section not in self._sections:
            old, new = (document.get(section, []) for document in self._documents)
            self._sections[section] = align(old, new, section)
        position = self._sections[section].get(place.position)
        if position is None or place.item is None:
            return None if position is None else Place(section, position)
        block = self._new.body[position]
        items = block.items if block.type == "list" else ()
        item = align(self._old.body[place.position].items, items, "items").get(place.item)
        return None if item is None else Place(section, position, item)
