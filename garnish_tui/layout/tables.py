"""Tables, and the readable part of other HTML."""

from collections.abc import Sequence
from functools import lru_cache
from html.parser import HTMLParser
from itertools import zip_longest

from garnish_tui.layout.lines import Line, hang, pad, width_of, wrap

_UNSEEN = ("script", "style", "svg", "template", "title")
_BREAKING = ("br", "p", "div", "li", "tr", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6")
_NARROWEST_COLUMN = 4


class Html(HTMLParser):
    """The words of a fragment, and the cells of its tables."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self.rows: list[list[str]] = []
        self.has_header = False
        self._paragraphs = [""]
        self._unseen = 0
        self._in_cell = False
        try:
            self.feed(markup)
            self.close()
        except AssertionError:  # How HTMLParser reports a malformed declaration.
            pass
        self.rows = [[" ".join(cell.split()) for cell in row] for row in self.rows if row]

    @property
    def text(self) -> str:
        return "\n".join(" ".join(words.split()) for words in self._paragraphs if words.strip())

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._unseen += tag in _UNSEEN
        if tag == "tr" or (tag in ("td", "th") and not self.rows):
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")
            self.has_header |= tag == "th" and len(self.rows) == 1
        if tag in ("td", "th", "tr"):
            self._in_cell = tag != "tr"
        elif tag in _BREAKING and self._in_cell:
            self.rows[-1][-1] += " "
        elif tag in _BREAKING:
            self._paragraphs.append("• " if tag == "li" else "")

    def handle_endtag(self, tag: str) -> None:
        self._unseen -= tag in _UNSEEN and self._unseen > 0
        self._in_cell &= tag not in ("td", "th", "tr", "table")
        if tag in _BREAKING and not self._in_cell:
            self._paragraphs.append("")

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            (self.rows[-1] if self._in_cell else self._paragraphs)[-1] += data


@lru_cache(maxsize=1024)
def html_lines(markup: str, width: int) -> list[Line]:
    html = Html(markup)
    words = wrap([(html.text, "")], width) if html.text else []
    return words + table_lines(html.rows, html.has_header, width)


def table_lines(rows: Sequence[Sequence[str]], has_header: bool, width: int) -> list[Line]:
    if not rows:
        return []
    columns = list(zip_longest(*rows, fillvalue=""))
    room = width - 3 * len(columns) - 1
    if room < _NARROWEST_COLUMN * len(columns):
        return _records(rows, has_header, width)
    natural = [max(width_of(wrap([(cell, "")], 999)[0]) for cell in column) for column in columns]
    natural = [max(1, size) for size in natural]  # An empty column takes a cell too.
    widest = next(n for n in range(room, 0, -1) if sum(min(w, n) for w in natural) <= room)
    widths = [min(size, widest) for size in natural]

    def rule(left: str, middle: str, right: str) -> Line:
        return [(left + middle.join("─" * (size + 2) for size in widths) + right, "faint")]

    lines = [rule("┌", "┬", "┐")]
    for number, row in enumerate(zip(*columns, strict=True)):
        role = "bold" if has_header and number == 0 else ""
        cells = [wrap([(cell, role)], size) for cell, size in zip(row, widths, strict=True)]
        for parts in zip_longest(*cells):
            line = [("│", "faint")]
            for part, size in zip(parts, widths, strict=True):
                line += [(" ", ""), *pad(part or [], size), (" │", "faint")]
            lines.append(line)
        if role and len(rows) > 1:
            lines.append(rule("├", "┼", "┤"))
    return [*lines, rule("└", "┴", "┘")]


def _records(rows: Sequence[Sequence[str]], has_header: bool, width: int) -> list[Line]:
    """Too many columns for the pane: each row becomes a short list."""
    names, body = (rows[0], rows[1:]) if has_header and len(rows) > 1 else ((), rows)
    lines = []
    for row in body:
        for n, (name, cell) in enumerate(zip_longest(names, row, fillvalue="")):
            label = [(f"{name}: ", "muted")] if name else []
            lines += hang([("  " if n else "▪ ", "faint")], [*label, (cell, "")], width)
    return lines
