"""Priority, labels and dependencies: optional keys that Questmaster ignores.

Another program may use the same keys for something else, so a value of another shape is kept
and counts as absent.
"""

from collections.abc import Iterable, Iterator

from quests_store.model import PRIORITIES, Quest
from quests_store.rules import alternatives


def priority_of(quest: Quest) -> str:
    value = _extra(quest, "priority")
    word = value.strip().lower() if isinstance(value, str) else ""
    return word if word in PRIORITIES else ""


def labels_of(quest: Quest) -> list[str]:
    return _names(_extra(quest, "labels"))


def dependencies_of(quest: Quest) -> list[str]:
    """The ids of the quests that must be done first."""
    return _names(_extra(quest, "depends_on"))


def scope_of(quest: Quest) -> list[str]:
    """The patterns of the files that its change may touch. Without any, it may touch all."""
    return _names(quest.extra.get("scope"))


def with_key(quest: Quest, key: str, value: str | Iterable[str]) -> Quest:
    """Set a key in ``extra``. An empty value removes the key."""
    stored = value if isinstance(value, str) else _names(list(value))
    return quest.replace(**{key: stored}) if stored else quest.without(key)


def new_problems(before: Quest | None, after: Quest) -> Iterator[str]:
    """Check the values that a change sets. Values that were already stored are not checked."""
    for key in ("priority", "labels", "depends_on", "scope", "refactor"):
        value = _extra(after, key)
        if value in (None, "", []) or (before and value == _extra(before, key)):
            continue
        if key == "priority":
            if not priority_of(after):
                yield f"priority: must be {alternatives(PRIORITIES)}, not {value!r}"
        elif key == "refactor":
            if not isinstance(value, bool):
                yield "refactor: must be true or false"
        elif not isinstance(value, list) or not all(isinstance(name, str) for name in value):
            yield f'{key}: must be a list of strings, such as ["one", "two"]'


def _extra(quest: Quest, key: str) -> object:
    return quest.extra.get(key)


def _names(value: object) -> list[str]:
    names = value if isinstance(value, list) else []
    return list(dict.fromkeys(n.strip() for n in names if isinstance(n, str) and n.strip()))
