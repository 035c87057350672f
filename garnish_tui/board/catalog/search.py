"""Finding the quests of an overview that match a query."""

import re
from collections.abc import Callable, Iterable, Sequence

from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.query import Query, Term, normalize
from garnish_tui.board.catalog.rows import Row, Rows

_FORGIVEN_FROM = 4  # Letters. Shorter words are one typo away from too much.
_TWICE_FORGIVEN_FROM = 9

_STATES: dict[str, Callable[[Overview, Row], bool]] = {
    "ready": Overview.is_ready,
    "blocked": Overview.is_blocked,
    "commented": lambda _, row: row.open_comments > 0,
    "failing": lambda overview, row: bool(_verdicts(overview, row) & {"fail", "error"}),
    "stale": lambda overview, row: "stale" in _verdicts(overview, row),
}


def matching(overview: Overview, rows: list[Row], query: Query) -> list[Row]:
    """The overview must have been made with the query's words sought."""
    for term in query.terms:
        meets = _test(overview, term)
        rows = [row for row in rows if meets(row) != term.negated]
    return rows


def highlights(rows: Rows, query: Query) -> list[str]:
    """The words to mark: those typed, and those that they were taken for."""
    typed = [term.values[0] for term in query.terms if not term.field and not term.negated]
    return [*typed, *(meant for word in typed for meant in _meant(rows, word))]


def by_title(rows: Rows, text: str) -> Iterable[Row]:
    """For pickers: the quests whose title or id holds every word, unfinished ones first."""
    words = [(word, *_meant(rows, word)) for word in normalize(text).split()]
    for status in ("active", "wip", "done"):
        for row in rows.by_status("id")[status]:
            name = normalize(f"{row.title} {row.id}")
            if all(any(spelling in name for spelling in word) for word in words):
                yield row


def _test(overview: Overview, term: Term) -> Callable[[Row], bool]:
    def named(names: Iterable[str]) -> bool:
        return any(
            name in term.values or (term.unfinished and name.startswith(term.values[-1]))
            for name in map(normalize, names)
        )

    match term.field:
        case "is":
            return lambda row: any(_STATES[state](overview, row) for state in term.values)
        case "label":
            return lambda row: named(row.labels)
        case "project" | "priority" | "status":
            return lambda row: named([getattr(row, term.field)])
    word, rows = term.values[0], overview.rows
    keys = overview.hits.get(word, ())
    if meant := () if term.negated else _meant(rows, word):
        mistyped = re.compile(rf"\b({'|'.join(meant)})\b").search
        return lambda row: row.key in keys or bool(mistyped(normalize(row.title)))
    return lambda row: row.key in keys


def _meant(rows: Rows, word: str) -> Sequence[str]:
    """The words of titles that a typo may stand for. None if a title has it as typed."""
    if len(word) < _FORGIVEN_FROM or not word.isalpha():
        return ()
    if word not in rows.meanings:
        rows.meanings[word] = _near(rows, word)
    return rows.meanings[word]


def _near(rows: Rows, word: str) -> Sequence[str]:
    if word in rows.titles:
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


def _verdicts(overview: Overview, row: Row) -> set[str]:
    has_run = row.id in overview.packed_runs
    return {gate_state.state for gate_state in overview.gate_states(row)} if has_run else set()
