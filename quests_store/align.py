"""Which element of an edited list is which element of the original."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from typing import Any

Identity = Callable[[Any], Hashable]

_ALIKE = 0.45
_MAX_COMPARISONS = 10_000
_COMPARED_CHARACTERS = 600
# Commenting hands these out by position, so one can pass to another element.
_GENERATED_ID = re.compile(r"(block|rel)-\d+(-\d+)?")


def _whole(element: Any) -> str:
    return json.dumps(element, sort_keys=True)


def content(element: dict[str, Any]) -> str:
    """All that an element says, apart from its id."""
    return _whole({key: value for key, value in element.items() if key != "id"})


def _by(*keys: str) -> Identity:
    """An element with none of the keys has no such identity."""
    return lambda element: any(map(element.get, keys)) and tuple(map(element.get, keys))


def _named(element: dict[str, Any]) -> Hashable:
    return bool(element.get("id")) and _whole(element)


def _chosen_id(element: dict[str, Any]) -> Hashable:
    return not _GENERATED_ID.fullmatch(element.get("id", "")) and element.get("id")


# Ways to recognise an element, surest first.
_IDENTITIES: dict[str, tuple[Identity, ...]] = {
    "gates": (_by("name"), _by("check")),
    "related": (_named, _chosen_id, content, _by("url")),
    "body": (_named, _chosen_id, content),
    "attachments": (_by("item_id"),),
    "comments": (_by("id", "created_at", "author"), _by("created_at", "author", "body")),
}


def align(old: Sequence[Any], new: Sequence[Any], section: str) -> dict[int, int]:
    """Map positions in ``old`` to positions in ``new``, both in JSON form."""
    pairs: dict[int, int] = {}
    for identity in _IDENTITIES.get(section, (_whole,)):
        _pair_same(old, new, pairs, identity)
    if section in ("gates", "related", "body", "items"):
        _pair_alike(old, new, pairs)
    if section in ("related", "body"):
        _pair_same(old, new, pairs, _by("id"))
    # Not gates: one that only stands where another stood must not inherit its tick.
    if section in ("related", "body", "items"):
        _pair_by_slot(old, new, pairs)
    return pairs


def _unpaired(elements: Sequence[Any], paired: set[int]) -> list[int]:
    return [position for position in range(len(elements)) if position not in paired]


def _pair_same(
    old: Sequence[Any], new: Sequence[Any], pairs: dict[int, int], identity: Identity
) -> None:
    gone = {n: name for n in _unpaired(old, set(pairs)) if (name := identity(old[n]))}
    added = {n: name for n in _unpaired(new, set(pairs.values())) if (name := identity(new[n]))}
    if any(len(set(names.values())) < len(names) for names in (gone, added)):
        # Only their neighbours tell twins apart.
        before = [gone.get(n, pairs.get(n, -1)) for n in range(len(old))]
        after = [added.get(n, n) for n in range(len(new))]
        for here, there, size in SequenceMatcher(None, before, after).get_matching_blocks():
            for step in range(size):
                if gone.pop(here + step, None):
                    pairs[here + step] = there + step
                    del added[there + step]
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for there, name in added.items():
        waiting[name].append(there)
    for here, name in gone.items():
        if waiting[name]:
            pairs[here] = waiting[name].popleft()


def _trigrams(element: Any) -> set[str]:
    """Runs of characters rather than words, since not every script has spaces."""
    if isinstance(element, dict):
        keys = ("name", "title", "text", "fallback", "items")
        parts = [element[key] for key in keys if key in element]
        element = " ".join(
            " ".join(map(str, part)) if isinstance(part, list) else str(part) for part in parts
        )
    text = f" {element[:_COMPARED_CHARACTERS].casefold()} "
    return {text[n : n + 3] for n in range(len(text) - 2)}


def _could_be_same(old: Any, new: Any) -> bool:
    return isinstance(old, str) or old.get("type") == new.get("type")


def _id(element: Any) -> object:
    return None if isinstance(element, str) else element.get("id")


def _pair_alike(old: Sequence[Any], new: Sequence[Any], pairs: dict[int, int]) -> None:
    gone, added = _unpaired(old, set(pairs)), _unpaired(new, set(pairs.values()))
    if not 0 < len(gone) * len(added) <= _MAX_COMPARISONS:
        return
    free = {there: _trigrams(new[there]) for there in added}
    ranked = []
    for here in gone:
        was = _trigrams(old[here])
        for there, now in free.items():
            likeness = 2 * len(was & now) / (len(was) + len(now) or 1)
            if likeness >= _ALIKE:
                same_id = bool(_id(old[here])) and _id(old[here]) == _id(new[there])
                same_type = _could_be_same(old[here], new[there])
                ranked.append((not same_id, not same_type, -likeness, here, there))
    for *_, here, there in sorted(ranked):
        if here not in pairs and there in free:
            pairs[here] = there
            del free[there]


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
