"""Which element of an edited list is which element of the original."""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from typing import Any

Identity = Callable[[Any], Hashable]

_ALIKE = 0.6
_MAX_COMPARISONS = 2500


def _whole(element: Any) -> str:
    return json.dumps(element, sort_keys=True)


def _content(element: dict[str, Any]) -> str:
    return _whole({key: value for key, value in element.items() if key != "id"})


def _by(*keys: str) -> Identity:
    """An element with none of the keys has no such identity."""
    return lambda element: any(map(element.get, keys)) and tuple(map(element.get, keys))


def _named(element: dict[str, Any]) -> Hashable:
    return bool(element.get("id")) and _whole(element)


# Ways to recognise an element, surest first.
_IDENTITIES: dict[str, tuple[Identity, ...]] = {
    "gates": (_by("name"), _by("check")),
    "related": (_named, _content, _by("id"), _by("url")),
    "body": (_named, _content, _by("id")),
    "attachments": (_by("item_id"),),
    "comments": (_by("id", "created_at", "author"), _by("created_at", "author", "body")),
}
_EDITED_IN_PLACE = ("gates", "related", "body", "items")


def align(old: Sequence[Any], new: Sequence[Any], section: str) -> dict[int, int]:
    """Map positions in ``old`` to positions in ``new``, both in JSON form."""
    pairs: dict[int, int] = {}
    for identity in _IDENTITIES.get(section, (_whole,)):
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for there in _unpaired(new, set(pairs.values())):
            waiting[identity(new[there])].append(there)
        for here in _unpaired(old, set(pairs)):
            if (name := identity(old[here])) and waiting[name]:
                pairs[here] = waiting[name].popleft()
    if section in _EDITED_IN_PLACE:
        _pair_alike(old, new, pairs)
        _pair_by_slot(old, new, pairs)
    return pairs


def _unpaired(elements: Sequence[Any], paired: set[int]) -> list[int]:
    return [position for position in range(len(elements)) if position not in paired]


def _words(element: Any) -> str:
    if isinstance(element, str):
        return element[:300]
    keys = ("name", "title", "text", "fallback")
    return " ".join([*(element.get(key, "") for key in keys), *element.get("items", ())])[:300]


def _could_be_same(old: Any, new: Any) -> bool:
    return isinstance(old, str) or old.get("type") == new.get("type")


def _pair_alike(old: Sequence[Any], new: Sequence[Any], pairs: dict[int, int]) -> None:
    gone, added = _unpaired(old, set(pairs)), _unpaired(new, set(pairs.values()))
    if len(gone) * len(added) > _MAX_COMPARISONS:
        return
    ranked = sorted(
        (-SequenceMatcher(None, _words(old[here]), _words(new[there])).ratio(), here, there)
        for here in gone
        for there in added
        if _could_be_same(old[here], new[there])
    )
    for score, here, there in ranked:
        if -score >= _ALIKE and here not in pairs and there in added:
            pairs[here] = there
            added.remove(there)


def _pair_by_slot(old: Sequence[Any], new: Sequence[Any], pairs: dict[int, int]) -> None:
    """What was rewritten from scratch is still known by the neighbour that it follows."""
    gone = _runs(len(old), pairs)
    added = _runs(len(new), {there: there for there in pairs.values()})
    for neighbour, run in gone.items():
        if len(run) == len(added[neighbour]):
            for here, there in zip(run, added[neighbour], strict=True):
                if len(run) == 1 or _could_be_same(old[here], new[there]):
                    pairs[here] = there


def _runs(length: int, paired: dict[int, int]) -> dict[int, list[int]]:
    """The unpaired positions, grouped by the new position of the paired element before them."""
    runs = defaultdict(list)
    neighbour = -1
    for position in range(length):
        if position in paired:
            neighbour = paired[position]
        else:
            runs[neighbour].append(position)
    return runs
