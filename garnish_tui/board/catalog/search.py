"""Finding the quests of an overview that match a query."""

import re
from collections.abc import Iterator, Sequence, Set

from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.query import Query, Term, normalize
from garnish_tui.board.catalog.row_queries import Listing, Rows
from garnish_tui.board.catalog.rows import SEPARATOR, Row
from quests_store.model import STATUSES

_FORGIVEN_FROM = 4  # Letters. Shorter words are one typo away from too much.
_TWICE_FORGIVEN_FROM = 9
_VERDICTS = {"failing": ("fail", "error"), "stale": ("stale",)}


def matching(
    overview: Overview, query: Query, order: str = "id", now: float = 0
) -> dict[str, Listing]:
    """By status."""
    tabs = {status: overview.rows.listing(status, order, now) for status in STATUSES}
    for term in query.terms:
        keys = _meeting(overview, term)
        tabs = {name: tab.narrowed(keys, negated=term.negated) for name, tab in tabs.items()}
    return tabs


def highlights(rows: Rows, query: Query) -> list[str]:
    """The words to mark: those typed, and those that they were taken for."""
    typed = [term.values[0] for term in query.terms if not term.field and not term.negated]
    return [*typed, *(meant for word in typed for meant in _meant(rows, word))]


def by_title(rows: Rows, text: str) -> Iterator[Row]:
    """For pickers: the quests whose title or id holds every word, unfinished ones first."""
    holders = [
        set().union(*(rows.containing("name", each) for each in (word, *_meant(rows, word))))
        for word in normalize(text).split()
    ]
    for status in ("active", "wip", "done"):
        for key in rows.listing(status).keys:
            if all(key in keys for keys in holders) and (row := rows.get(key)):
                yield row


def _meeting(overview: Overview, term: Term) -> Set[str]:
    rows, (*finished, last) = overview.rows, term.values
    if term.field == "is":
        return set().union(*(_in_state(overview, state) for state in term.values))
    if term.field:
        keys = _with_facet(rows, f"{term.field}:{last}", is_whole=not term.unfinished)
        return set(keys).union(*(_with_facet(rows, f"{term.field}:{each}") for each in finished))
    keys = rows.containing("words", last)
    if meant := () if term.negated else _meant(rows, last):
        mistyped = re.compile(rf"\b({'|'.join(meant)})\b").search
        return keys | {key for key, title in rows.titles.items() if mistyped(title)}
    return keys


def _with_facet(rows: Rows, facet: str, *, is_whole: bool = True) -> Set[str]:
    return rows.containing("facets", SEPARATOR + facet + SEPARATOR * is_whole)


def _in_state(overview: Overview, state: str) -> Set[str]:
    rows = overview.rows
    if state == "commented":
        return _with_facet(rows, "is:commented")
    if state in _VERDICTS:
        return {
            row.key
            for row in overview.each(rows.with_ids(overview.packed_runs))
            if any(each.state in _VERDICTS[state] for each in overview.gate_states(row))
        }
    dependent = overview.each(_with_facet(rows, "is:dependent"))
    blocked = {row.key for row in dependent if overview.is_blocked(row)}
    if state == "blocked":
        return blocked
    return (_with_facet(rows, "status:active") & _with_facet(rows, "is:valid")) - blocked


def _meant(rows: Rows, word: str) -> Sequence[str]:
    """The words of titles that a typo may stand for. None if a title has it as typed."""
    if len(word) < _FORGIVEN_FROM or not word.isalpha():
        return ()
    if word not in rows.meanings:
        rows.meanings[word] = _near(rows, word)
    return rows.meanings[word]


def _near(rows: Rows, word: str) -> Sequence[str]:
    if rows.containing("title", word):
        return ()
    from rapidfuzz.distance.OSA import distance

    most = 1 if len(word) < _TWICE_FORGIVEN_FROM else 2
    # The start of a longer word counts too, since the typing may not be over.
    lengths = range(max(len(word) - 1, _FORGIVEN_FROM), len(word) + 2)
    return [
        known
        for known in rows.title_words
        if len(known) >= lengths.start
        and any(distance(word, known[:n], score_cutoff=most) <= most for n in lengths)
    ]
