"""The filter language of the board, ``quest ls --filter`` and MCP."""

import re
import unicodedata
from typing import NamedTuple

from garnish_tui.base.errors import Refusal
from garnish_tui.base.spelling import suggest
from quests_store.model import PRIORITIES

# None where any value will do.
FIELDS: dict[str, tuple[str, ...] | None] = {
    "project": None,
    "label": None,
    "priority": (*PRIORITIES, "none"),
    "status": ("wip", "draft", "active", "done"),
    "is": ("ready", "blocked", "failing", "stale", "commented"),
}
_TERM = re.compile(rf"""(?=\S)(-?)(?:({"|".join(FIELDS)}):)?(?:["“]([^"”]*)["”]?|(\S*))""")


class Term(NamedTuple):
    """A quest meets it by any of the values. Without a field, the one value is text to find."""

    field: str
    values: tuple[str, ...]
    negated: bool = False
    unfinished: bool = False  # The last value is still being typed.


class Query(NamedTuple):
    """A quest matches by meeting every term."""

    terms: tuple[Term, ...] = ()

    @property
    def words(self) -> frozenset[str]:
        return frozenset(term.values[0] for term in self.terms if not term.field)


def normalize(text: str) -> str:
    """The text without differences of case and width, which a search should ignore."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def parse_query(text: str, *, typing: bool = False) -> Query:
    """While ``typing``, the last term may be incomplete."""
    terms, text = [], normalize(text)
    for match in _TERM.finditer(text):
        sign, field, quoted, bare = match.groups("")
        unfinished = typing and match.end() == len(text)
        values = tuple(filter(None, bare.split(",") if field and bare else [quoted or bare]))
        if field and not values and not unfinished:
            raise Refusal(f"{field}: needs a value, with no space before it")
        if values:
            terms.append(_checked(Term(field, values, bool(sign), unfinished)))
    return Query(tuple(terms))


def _checked(term: Term) -> Term:
    if (allowed := FIELDS.get(term.field)) is None:
        return term
    values: list[str] = []
    for value in term.values:
        meant = [w for w in allowed if w == value or (term.unfinished and w.startswith(value))]
        if not meant:
            raise Refusal(f"{term.field}:{value} is unknown; {suggest(value, allowed)}")
        values += ({"draft": "wip", "none": ""}.get(word, word) for word in meant)
    return term._replace(values=tuple(values), unfinished=False)
