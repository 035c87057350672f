"""Matches the elements of an edited list to the elements of the original."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from typing import Any

Identity = Callable[[Any], Hashable]

_MIN_SIMILARITY = 0.45
_MAX_COMPARISONS = 10_000
_COMPARED_CHARACTERS = 600
# Adding a comment generates these ids from positions, so two elements can get the same one in turn.
_GENERATED_ID = re.compile(r"(block|rel)-\d+(-\d+)?")


def _as_json(element: Any) -> str:
    return json.dumps(element, sort_keys=True)


def content(element: dict[str, Any]) -> str:
    """The element as JSON, without its id."""
    return _as_json({key: value for key, value in element.items() if key != "id"})


def _by(*keys: str) -> Identity:
    """Identify an element by these keys. The identity is false if it has none of them."""
    return lambda element: any(map(element.get, keys)) and tuple(map(element.get, keys))


def _exact_with_id(element: dict[str, Any]) -> Hashable:
    return bool(element.get("id")) and _as_json(element)


def _explicit_id(element: dict[str, Any]) -> Hashable:
    return not _GENERATED_ID.fullmatch(element.get("id", "")) and element.get("id")


# Ways to recognise an element, most reliable first.
_IDENTITIES: dict[str, tuple[Identity, ...]] = {
    "gates": (_by("name"), _by("check")),
    "related": (_exact_with_id, _explicit_id, content, _by("url")),
    "body": (_exact_with_id, _explicit_id, content),
    "attachments": (_by("item_id"),),
    # Comments from one second can share an id, which a merge then changes. So the text comes first.
    "comments": (
        _by("id", "created_at", "author", "body"),
        _by("created_at", "author", "body"),
        _by("id", "created_at", "author"),
    ),
}


def align(old: Sequence[Any], new: Sequence[Any], section: str) -> dict[int, int]:
    """Map positions in ``old`` to positions in ``new``, both in JSON form."""
    pairs: dict[int, int] = {}
    for identity in _IDENTITIES.get(section, (_as_json,)):
        _pair_same(old, new, pairs, identity)
    if section in ("gates", "related", "body", "items"):
        _pair_similar(old, new, pairs)
    if section in ("related", "body"):
        _pair_same(old, new, pairs, _by("id"))
    # Gates are never paired by position, or a new gate could inherit the tick of a removed one.
    if section in ("related", "body", "items"):
        _pair_by_position(old, new, pairs)
    return pairs


def _unpaired(elements: Sequence[Any], paired: set[int]) -> list[int]:
    return [position for position in range(len(elements)) if position not in paired]


def _pair_same(
    old: Sequence[Any], new: Sequence[Any], pairs: dict[int, int], identity: Identity
) -> None:
    gone = {n: name for n in _unpaired(old, set(pairs)) if (name := identity(old[n]))}
    added = {n: name for n in _unpaired(new, set(pairs.values())) if (name := identity(new[n]))}
    if any(len(set(names.values())) < len(names) for names in (gone, added)):
        # Identical elements can be told apart only by their neighbours.
        before = [gone.get(n, pairs.get(n, -1)) for n in range(len(old))]
        after = [added.get(n, n) for n in range(len(new))]
        for old_at, new_at, size in SequenceMatcher(None, before, after).get_matching_blocks():
            for step in range(size):
                if gone.pop(old_at + step, None):
                    pairs[old_at + step] = new_at + step
                    del added[new_at + step]
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for new_at, name in added.items():
        waiting[name].append(new_at)
    for old_at, name in gone.items():
        if waiting[name]:
            pairs[old_at] = waiting[name].popleft()


def _trigrams(element: Any) -> set[str]:
    """Compare by characters and not by words, because not every language uses spaces."""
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


def _pair_similar(old: Sequence[Any], new: Sequence[Any], pairs: dict[int, int]) -> None:
    gone, added = _unpaired(old, set(pairs)), _unpaired(new, set(pairs.values()))
    if not 0 < len(gone) * len(added) <= _MAX_COMPARISONS:
        return
    free = {new_at: _trigrams(new[new_at]) for new_at in added}
    ranked = []
    for old_at in gone:
        was = _trigrams(old[old_at])
        for new_at, now in free.items():
            similarity = 2 * len(was & now) / (len(was) + len(now) or 1)
            if similarity >= _MIN_SIMILARITY:
                same_id = bool(_id(old[old_at])) and _id(old[old_at]) == _id(new[new_at])
                same_type = _could_be_same(old[old_at], new[new_at])
                ranked.append((not same_id, not same_type, -similarity, old_at, new_at))
    for *_, old_at, new_at in sorted(ranked):
        if old_at not in pairs and new_at in free:
            pairs[old_at] = new_at
            del free[new_at]


def _pair_by_position(old: Sequence[Any], new: Sequence[Any], pairs: dict[int, int]) -> None:
    """Pair completely rewritten elements that follow the same already paired element."""
    gone = _runs(len(old), pairs)
    added = _runs(len(new), {new_at: new_at for new_at in pairs.values()})
    for neighbour, run in gone.items():
        if len(run) == len(added[neighbour]):
            for old_at, new_at in zip(run, added[neighbour], strict=True):
                if len(run) == 1 or _could_be_same(old[old_at], new[new_at]):
                    pairs[old_at] = new_at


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
