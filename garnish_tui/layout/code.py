"""Highlighted code."""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from garnish_tui.base.text import inert, one_line
from garnish_tui.layout.lines import Line, Span, pad, width_of, wrap

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_MAX_HIGHLIGHTED = 50_000
_ROLES = {
    "Comment": "muted italic",
    "Keyword": "note",
    "Operator.Word": "note",
    "Literal.String": "good",
    "Literal.Number": "warn",
    "Name.Builtin": "info",
    "Name.Class": "info",
    "Name.Decorator": "info",
    "Name.Function": "info",
    "Name.Tag": "info",
    "Name.Variable": "warn",
    "Generic.Heading": "info bold",
    "Generic.Subheading": "info bold",
    "Generic.Inserted": "good",
    "Generic.Deleted": "bad",
}


@lru_cache(maxsize=1024)
def code_lines(code: str, language: str, width: int, colours: bool = True) -> list[Line]:
    """Code on a shaded background. Long lines wrap, since the pane does not scroll sideways."""
    spans = _highlight(inert(code).strip("\n"), language if colours else "")
    lines = wrap(((text, f"{role} surface") for text, role in spans), width - 2)
    shaded = [pad([("▏", "faint surface"), *line], width, "surface") for line in lines]
    label = [(f"{one_line(language)} ", "faint surface")]
    if language and width_of(lines[0] + label) + 3 < width:
        shaded[0] = (
            pad([("▏", "faint surface"), *lines[0]], width - width_of(label), "surface") + label
        )
    return shaded


def file_spans(path: str, code: str) -> Iterator[Span]:
    """A file's text, highlighted as it is asked for. It ends early if the lexer fails."""
    with suppress(Exception):  # Lexers are other people's code, and colour is not worth a crash.
        for _, token, text in _lexer(_language_of(path)).get_tokens_unprocessed(code):
            role = _role(token)
            yield text, "string" if role == "good" else role  # In a diff, green means added.


def _language_of(path: str) -> str:
    from pygments.lexers import get_all_lexers

    name = path.rpartition("/")[2]
    languages = [
        aliases[0]
        for _, aliases, patterns, _ in get_all_lexers(plugins=False)
        if aliases and any(fnmatchcase(name, pattern) for pattern in patterns)
    ]
    # Dialects share a suffix with their language, and have longer names: sql and tsql.
    return min(languages, key=len, default="text")


def _highlight(code: str, language: str) -> Iterator[Span]:
    if not language or len(code) > _MAX_HIGHLIGHTED:
        yield code, ""
        return
    for token, text in _lexer(language.lower()).get_tokens(code):
        yield text, _role(token)


@lru_cache(maxsize=64)
def _lexer(language: str) -> "Lexer":
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # Asking for an unknown name would search every installed package for plugins.
    known = any(language in aliases for _, aliases, *_ in get_all_lexers(plugins=False))
    return get_lexer_by_name(language if known else "text", stripnl=False, ensurenl=False)


@cache
def _role(token: tuple[str, ...]) -> str:
    return _ROLES.get(".".join(token[:2])) or _ROLES.get(".".join(token[:1]), "")
