"""An index as a mapping, which reads a summary when it is first asked for."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Self

from garnish_tui.board.catalog.database import IN_LIST, as_list
from garnish_tui.board.catalog.index import Index, Summary

KEPT = 1000  # Summaries held in memory.


class Summaries(Mapping[str, Summary]):
    """There is a new one after each change, so what is derived from one can be kept with it.

    An older one gives the newer summary of a file that it had not read yet.
    """

    def __init__(self, index: Index[Summary]) -> None:
        self._index = index
        self._serial = index.query("SELECT coalesce(max(serial), 0) FROM files", read=int)
        self._start = index.database.starts
        self._known: dict[str, Summary | None] = {}

    def __getitem__(self, key: str) -> Summary:
        known = self._known
        if (summary := known[key] if key in known else self.load([key])[key]) is None:
            raise KeyError(key)
        return summary

    def __iter__(self) -> Iterator[str]:
        return iter(self._index.select("0", "stamp NOT NULL ORDER BY key"))

    def __len__(self) -> int:
        return self._count

    def __eq__(self, other: object) -> bool:
        """Comparing the contents would read them all."""
        return self is other

    __hash__ = object.__hash__

    def load(self, keys: Iterable[str]) -> dict[str, Summary | None]:
        """Read many at once, which is much faster than one by one."""

        def revive(found: dict[str, Any]) -> dict[str, Summary]:
            return {key: self._index.kind.revive(each) for key, each in found.items()}

        loaded: dict[str, Summary | None] = dict.fromkeys(keys)
        sql = "SELECT json_group_object(key, json(summary)) FROM files WHERE stamp NOT NULL"
        loaded |= self._index.query(f"{sql} AND key {IN_LIST}", as_list(loaded), read=revive)
        if len(self._known) > KEPT:
            self._known = {}
        self._known.update(loaded)
        return loaded

    def latest(self) -> Self:
        """The same object if nothing has changed."""
        newer = type(self)(self._index)
        if (newer._start, newer._serial) == (self._start, self._serial):
            return self
        known = self._known.copy()
        if (changed := newer.changed_since(self)) is not None:
            newer._known = {key: each for key, each in known.items() if key not in changed}
        return newer

    def changed_since(self, earlier: Self) -> set[str] | None:
        """The keys of the files that came, changed or went. None if that cannot be told."""
        if earlier is self:
            return set()
        changed = self._index.select("0", "serial > ?", earlier._serial)
        is_comparable = (earlier._index, earlier._start) == (
            self._index,
            self._index.database.starts,
        )
        return set(changed) if is_comparable else None

    @cached_property
    def _count(self) -> int:
        return self._index.query("SELECT count(stamp) FROM files", read=int)
