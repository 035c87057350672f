"""The one shell tokeniser: words and operators, as a POSIX shell would split them.

``shlex`` knows neither here-documents nor ``$(…)``. Nothing is expanded here, and no text is an
error: a word that is not finished says so in ``unclosed``.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

_DEEPEST_NESTING = 50  # Deeper brackets are read as plain text, to stay within Python's stack.

_SKIPPED = re.compile(r"(?:[ \t\r]|\\\n|#[^\n]*)*")
_OPERATOR = re.compile(
    r"(?P<redirection>\d*(?:<<[<-]?|[<>]+[&|]?)|&>>?)|(?P<operator>&&|\|[|&]?|[;&\n)])"
)
_EXPANSION = r"""(?P<text>\$\(\([^()]*\)\)|\$\{[^{}()`'"]*\})"""
_WORD_PART = re.compile(
    _EXPANSION
    + r"""| (?P<nested>\$?\(|`)
      | \$'(?P<ansi>(?:\\.|[^'\\])*)'
      | '(?P<quoted>[^']*)'
      | '(?P<unclosed>.*)
      | (?P<continuation>)\\\n
      | \\(?P<escaped>.)
      | (?P<plain>[\w/.-]+|[^ \t\r\n;&|<>)])""",
    re.VERBOSE | re.DOTALL,
)
_DOUBLE_QUOTED_PART = re.compile(
    _EXPANSION
    + r"""| (?P<nested>\$\(|`)
      | (?P<continuation>)\\\n
      | \\(?P<escaped>["$`\\])
      | (?P<plain>[^"$`\\]+|.)""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    """An operator is ``|``, ``|&``, ``||``, ``&&``, ``;``, ``&``, a newline or a stray ``)``.

    A redirection, such as ``2>``, is followed by the word that is its target. ``$(…)``, a pair of
    backticks and a subshell in brackets are part of a word, whose ``nested`` holds their tokens.
    """

    kind: Literal["word", "operator", "redirection"]
    text: str  # A word has its quotes and escapes removed.
    start: int
    end: int
    nested: Sequence[Sequence["Token"]] = ()
    unclosed: str = ""  # The quote, bracket, backtick or backslash that the script ends inside.


def tokenize(script: str) -> list[Token]:
    """The top level's tokens. Comments and the bodies of here-documents are left out."""
    return _Tokenizer(script).read_tokens()[0]


def all_levels(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """These tokens, and then those of each subshell and substitution, at any depth."""
    yield tokens
    for token in tokens:
        for inner in token.nested:
            yield from all_levels(inner)


def simple_commands(script: str) -> Iterator[list[str]]:
    """The words of each command at any depth, without its redirections."""
    for tokens in all_levels(tokenize(script)):
        words: list[str] = []
        previous = ""
        for token in tokens:
            if token.kind == "word" and previous != "redirection":
                words.append(token.text)
            elif token.kind == "operator" and words:
                yield words
                words = []
            previous = token.kind
        if words:
            yield words


class _Tokenizer:
    def __init__(self, script: str) -> None:
        self._script, self._at = script, 0
        self._heredoc_markers: list[str] = []

    def read_tokens(self, closer: str = "", depth: int = 0) -> tuple[list[Token], bool]:
        """The tokens up to ``closer``, and whether it was found."""
        tokens: list[Token] = []
        while self._take(_SKIPPED) and self._at < len(self._script):
            if self._script[self._at] == closer:
                self._at += 1
                return tokens, True
            if found := self._take(_OPERATOR):
                is_operator = found.lastgroup == "operator"
                token = Token("operator" if is_operator else "redirection", found[0], *found.span())
                if token.text == "\n":
                    self._skip_heredocs()
            else:
                token = self._read_word(closer, depth)
                if tokens and _opens_heredoc(tokens[-1]):
                    self._heredoc_markers.append(token.text)
            tokens.append(token)
        return tokens, False

    def _read_word(self, closer: str, depth: int) -> Token:
        start, parts, nested = self._at, [], []
        in_quotes, unclosed = False, ""
        while in_quotes or self._script[self._at : self._at + 1] != closer:
            if not (part := self._take(_DOUBLE_QUOTED_PART if in_quotes else _WORD_PART)):
                break
            if part[0] == '"':
                in_quotes = not in_quotes
            elif part.lastgroup == "nested" and depth < _DEEPEST_NESTING:
                opener = part[0][-1]
                tokens, closed = self.read_tokens("`" if opener == "`" else ")", depth + 1)
                nested.append(tokens)
                parts.append(self._script[part.start() : self._at])
                unclosed = "" if closed else opener
            else:
                parts.append(part[part.lastgroup or 0])
                if part.lastgroup == "unclosed":
                    unclosed = "'"
                elif part[0] == "\\" and self._at == len(self._script):
                    unclosed = "\\"
        unclosed = unclosed or ('"' if in_quotes else "")
        return Token("word", "".join(parts), start, self._at, tuple(nested), unclosed)

    def _skip_heredocs(self) -> None:
        for marker in self._heredoc_markers:
            last_line = re.compile(rf"^\t*{re.escape(marker)}\r?$", re.MULTILINE)
            found = last_line.search(self._script, self._at)
            self._at = found.end() if found else len(self._script)
        self._heredoc_markers.clear()

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._script, self._at):
            self._at = found.end()
        return found


def _opens_heredoc(token: Token) -> bool:
    return token.kind == "redirection" and token.text.lstrip("0123456789") in ("<<", "<<-")
