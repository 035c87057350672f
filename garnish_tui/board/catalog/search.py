"""Finding the quests of an overview that match a query."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.query import Query, Term, normalize
from garnish_tui.board.catalog.row_queries import Listing, Rows, grouping
from garnish_tui.board.catalog.rows import SEPARATOR, Row
from garnish_tui.board.catalog.text_search import TextSearch
from quests_store.model import STATUSES

_VERDICTS = {"failing": ("fail", "error"), "stale": ("stale",)}


class Found(NamedTuple):
    """The answer to a search that stays open while the quests change."""

    source: tuple[object, Query, str, str]  # The answer holds while this stays the same.
    rows: Rows
    by_status: dict[str, Listing]
    words: list[str]  # To mark: those typed, and those that they were taken for.


def find(
    overview: Overview, query: Query, order: str = "id", now: float = 0, last: Found | None = None
) -> Found:
    """The quests that match. Whatever still holds of the ``last`` answer is reused."""
    rows = overview.rows
    # Only a state such as ``is:stale`` depends on more than the quests' own files.
    quests = overview if any(term.field == "is" for term in query.terms) else rows
    source = quests, query, order, grouping(order, now)
    if last and last.source == source:
        return last
    text = rows.text_search(last.rows if last else None)
    tabs = {status: rows.listing(status, order, now) for status in STATUSES}
    for term in query.terms:
        keys = _meeting(overview, text, term)
        tabs = {name: tab.narrowed(keys, negated=term.negated) for name, tab in tabs.items()}
    typed = [term.values[0] for term in query.terms if not term.field and not term.negated]
    words = [*typed, *(meant for word in typed for meant in text.meant(word))]
    return Found(source, rows, tabs, words)


def by_title(rows: Rows, text: str) -> Iterator[Row]:
    """For pickers: the quests whose title or id holds every word, unfinished ones first."""
    search = rows.text_search()
    holders = [
        set().union(*(search.containing("name", each) for each in (word, *search.meant(word))))
        for word in normalize(text).split()
    ]
    for status in ("active", "wip", "done"):
        for key in rows.listing(status).keys:
            if all(key in keys for keys in holders) and (row := rows.get(key)):
                yield row


def _meeting(overview: Overview, text: TextSearch, term: Term) -> Set[str]:
    *finished, last = term.values
    if term.field == "is":
        return set().union(*(_in_state(overview, text, state) for state in term.values))
    if term.field:
        keys = _with_facet(text, f"{term.field}:{last}", is_whole=not term.unfinished)
        return set(keys).union(*(_with_facet(text, f"{term.field}:{each}") for each in finished))
    keys = text.containing("words", last)
    mistyped = None if term.negated else text.mistyped(last)
    return keys | mistyped if mistyped else keys


def _with_facet(text: TextSearch, facet: str, *, is_whole: bool = True) -> Set[str]:
    return text.containing("facets", SEPARATOR + facet + SEPARATOR * is_whole)


def _in_state(overview: Overview, text: TextSearch, state: str) -> Set[str]:
    if state == "commented":
        return _with_facet(text, "is:commented")
    if state in _VERDICTS:
        return {
            row.key
            for row in overview.each(overview.rows.with_ids(overview.packed_runs))
            if any(each.state in _VERDICTS[state] for each in overview.gate_states(row))
        }
    dependent = overview.each(_with_facet(text, "is:dependent"))
    blocked = {row.key for row in dependent if overview.is_blocked(row)}
    if state == "blocked":
        return blocked
    return (_with_facet(text, "status:active") & _with_facet(text, "is:valid")) - blocked
