"""The rows of all quests, and the questions about them that SQLite answers."""

import json
import sqlite3
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import filterfalse, groupby, islice
from typing import Any, NamedTuple, Self

from garnish_tui.board.catalog.database import IN_LIST, TEXT, as_list
from garnish_tui.board.catalog.index import Index, Kind
from garnish_tui.board.catalog.rows import COLUMNS, SEPARATOR, Row, summarise
from garnish_tui.board.catalog.summaries import Summaries
from garnish_tui.board.catalog.text_search import TextSearch
from quests_store.folder import SUFFIXES
from quests_store.model import STATUSES

AGES = (3600, 86400, 7 * 86400)  # The seconds that divide the groups of the order "recent".

# For each order: what its groups have in common, and how it sorts.
ORDERS = {
    "id": ("project", "project = '', project, id"),
    "priority": ("rank", "rank, id"),
    "recent": (" + ".join(f"(changed <= {{now}} - {age})" for age in AGES), "changed DESC, id"),
}
# This counts every process's writes that move a quest in the order "id" or "priority".
# The key is compared apart, or SQLite would search a whole tab at each write.
_MOVES = """
CREATE TABLE IF NOT EXISTS moves AS SELECT 0 AS total;
CREATE TRIGGER IF NOT EXISTS count_moves BEFORE INSERT ON files WHEN NOT EXISTS (
    SELECT 1 FROM files WHERE key = NEW.key AND (status, broken, project, id, rank, depends_on)
    IS (NEW.status, NEW.broken, NEW.project, NEW.id, NEW.rank, NEW.depends_on)
) BEGIN UPDATE moves SET total = total + 1; END;
"""
QUESTS = Kind(
    SUFFIXES,
    summarise,
    Row._make,
    COLUMNS,
    f"""{_MOVES}
    CREATE INDEX IF NOT EXISTS by_project
        ON files (status, broken DESC, project = '', project, id, key, rank, changed);
    CREATE INDEX IF NOT EXISTS by_id ON files (id, status, key, project);
    CREATE INDEX IF NOT EXISTS dependants
        ON files (status, key, depends_on) WHERE depends_on NOT NULL;
    CREATE INDEX IF NOT EXISTS short_texts ON files (serial, key, title, name, facets);
    CREATE INDEX IF NOT EXISTS by_snapshot ON files (snapshot, broken, changed, key);
    """,
)


def grouping(order: str, now: float) -> str:
    """The SQL that names a quest's group. For the order "recent" it changes once a minute."""
    return ORDERS[order][0].format(now=now // 60 * 60)


class Listing(NamedTuple):
    """The keys of one tab, in order."""

    keys: Sequence[str]
    groups: Sequence[tuple[Any, int]]  # What each run of keys has in common, and its length.
    under: Mapping[str, str] = {}  # The blocker under which each dependant is listed.

    def stacked(self, blockers: Mapping[str, Sequence[str]]) -> "Listing":
        """Each dependant moves under the last of its ``blockers`` in its group."""
        keys: list[str] = []
        under: dict[str, str] = {}
        rest = iter(self.keys)
        for _, size in self.groups:
            group = dict.fromkeys(islice(rest, size))
            waiting: dict[str, set[str]] = {}
            dependants: dict[str, list[str]] = {}
            for key in filter(blockers.__contains__, group):
                for blocker in group.keys() & blockers[key]:
                    waiting.setdefault(key, set()).add(blocker)
                    dependants.setdefault(blocker, []).append(key)
            pending = [*filterfalse(waiting.__contains__, reversed(group))]
            while pending:
                key = pending.pop()
                keys.append(key)
                for dependant in reversed(dependants.get(key, ())):
                    waiting[dependant].remove(key)
                    if not waiting[dependant]:
                        under[dependant] = key
                        pending.append(dependant)
            keys += filter(waiting.__getitem__, waiting)  # They wait for a cycle.
        return Listing(keys, self.groups, under)

    def narrowed(self, to: Container[str], *, negated: bool = False) -> "Listing":
        keys: list[str] = []
        groups, rest, keep = [], iter(self.keys), filterfalse if negated else filter
        for group, size in self.groups:
            if found := [*keep(to.__contains__, islice(rest, size))]:
                keys += found
                groups.append((group, len(found)))
        shown = {*keys} if self.under else set()
        return Listing(
            keys, groups, {k: above for k, above in self.under.items() if shown >= {k, above}}
        )


class Rows(Summaries[Row]):
    """By key."""

    def __init__(self, index: Index[Row]) -> None:
        super().__init__(index)
        self._moves = index.query("SELECT total FROM moves", read=int)
        self._listings: dict[tuple[str, str], tuple[str, Listing]] = {}
        self._by_id: dict[str, Sequence[str]] = {}
        self._unfinished: tuple[object, Sequence[Sequence[str]]] = None, ()
        self._last_search: TextSearch | None = None

    def latest(self) -> Self:
        """Most changes move no quest, and then the tabs need not be sorted again."""
        newer = super().latest()
        if newer is not self and (newer._start, newer._moves) == (self._start, self._moves):
            newer._listings = self._listings.copy()
            for status in STATUSES:
                newer._listings.pop((status, "recent"), None)
        return newer

    def listing(self, status: str, order: str = "id", now: float = 0) -> Listing:
        """Broken files come first, in the group None. ``now`` matters to the order "recent"."""
        group, sorting = grouping(order, now), ORDERS[order][1]
        known = self._listings.get((status, order))
        if known is None or known[0] != group:
            clause = f"status = {TEXT} ORDER BY broken DESC, {sorting}, key"
            found = self._index.select(f"iif(broken, NULL, {group})", clause, status)
            groups = [(name, len([*run])) for name, run in groupby(found.values())]
            listing = Listing([*found], groups)
            if order == "id" and status != "done" and (blockers := self._blockers(status)):
                listing = listing.stacked(blockers)
            known = self._listings[status, order] = group, listing
        return known[1]

    def _blockers(self, status: str) -> dict[str, list[str]]:
        """The keys of the quests that each dependant of this status names."""
        packed = self._index.select(
            "depends_on", f"status = {TEXT} AND depends_on NOT NULL", status
        )
        named = {key: json.loads(names) for key, names in packed.items()}
        wanted = as_list({name for names in named.values() for name in names})
        keys = {
            name: key for key, name in self._index.select("id", f"id {IN_LIST}", wanted).items()
        }
        return {key: [keys.get(name, name) for name in names] for key, names in named.items()}

    @cached_property
    def counts(self) -> Mapping[str, int]:
        """By status, for those that have any."""
        counted = "SELECT status, count(*) AS n FROM files WHERE status NOT NULL GROUP BY status"
        return self._index.query(f"SELECT json_group_object(status, n) FROM ({counted})", read=dict)

    def named(self, name: str) -> Row | None:
        """By key or, failing that, by id."""
        if row := self.get(name):
            return row
        if name not in self._by_id:
            self._by_id[name] = [*self.with_ids([name])]
        return next(map(self.get, self._by_id[name]), None)

    def with_ids(self, ids: Iterable[str]) -> Collection[str]:
        return self._index.select("0", f"id {IN_LIST}", as_list(ids))

    def starting_with(self, start: str) -> Collection[str]:
        """In its key or its id."""
        clause = f"id NOT NULL AND 1 IN (instr(key, {TEXT}), instr(id, {TEXT})) ORDER BY key"
        return self._index.select("0", clause, start, start)

    def unfinished_among(self, ids: Collection[str]) -> Sequence[Sequence[str]]:
        """The key, id and project of each. It is kept while the collection is the same object."""
        if (known := self._unfinished)[0] is not ids:
            names = "SELECT json_group_array(json_array(key, id, project)) FROM files"
            sql = f"{names} WHERE id {IN_LIST} AND status != 'done'"
            found = self._index.query(sql, as_list(ids), read=list)
            known = self._unfinished = ids, found
        return known[1]

    @cached_property
    def unfinished_projects(self) -> list[tuple[str, str]]:
        """Each project with an empty id, and the id of each quest that has no project."""
        distinct = "SELECT DISTINCT project, iif(project = '', id, '') AS id FROM files"
        unfinished = f"{distinct} WHERE status IN ('wip', 'active')"
        sql = f"SELECT json_group_array(json_array(project, id)) FROM ({unfinished})"
        return self._index.query(sql, read=list)

    @property
    def labels(self) -> list[str]:
        """One for each use."""
        keys = TextSearch(self._index, len(self)).containing("facets", f"{SEPARATOR}label:")
        return [label for row in self.load(keys).values() if row for label in row.labels]

    def text_search(self, earlier: Self | None = None) -> TextSearch:
        """Start a search. It builds on the last one of these rows, or else of ``earlier`` rows."""
        searched = self if self._last_search or earlier is None else earlier
        search, last = TextSearch(self._index, len(self)), searched._last_search
        if last and (changed := self.changed_since(searched)) is not None:
            search.resume(last, changed)
        self._last_search = search
        return search

    # Which files an open board has a snapshot of. A file that changes loses its mark.

    def without_snapshot(self, most: int) -> list[Row]:
        """The most recently changed come first, since they are the likeliest to change again."""
        clause = "snapshot IS NULL AND broken = 0 ORDER BY changed DESC LIMIT ?"
        return [*filter(None, self.load(self._index.select("0", clause, most)).values())]

    def note_snapshots(self, tried: Iterable[tuple[Row, bool]]) -> None:
        """Each row comes with whether its snapshot succeeded."""
        sql = f"UPDATE files SET snapshot = ? WHERE key = {TEXT} AND changed = ?"
        marks = [(succeeded, row.key, row.changed) for row, succeeded in tried]
        self._mark({sql: marks})

    def retry_snapshots(self, with_history: Iterable[str]) -> None:
        """Take the mark off those that failed, and those whose history is gone."""
        lost = f"snapshot = 0 OR (snapshot = 1 AND key NOT {IN_LIST})"
        self._mark({f"UPDATE files SET snapshot = NULL WHERE {lost}": [(as_list(with_history),)]})

    def _mark(self, statements: Mapping[str, Iterable[Sequence[object]]]) -> None:
        try:
            self._index.database.write(statements)
        except sqlite3.Error as error:
            self._index.rebuild(error)
