"""Lines of text, measured in terminal cells. Clipping and wrapping replace control characters."""

import re
from collections.abc import Iterable, Iterator

from rich.cells import cell_len, split_graphemes

from garnish_tui.base.text import inert, one_line

Span = tuple[str, str]  # Text, and its roles separated by spaces. A theme gives them colours.
Line = list[Span]

_WORD = re.compile(r"\n| +|[^ \n]+")
_PLAIN = re.compile(r"[!-~]++(?: [!-~]++)*+")
_IN_A_WORD = "".join(map(chr, range(ord("!"), ord("~") + 1)))
_NEVER_FIRST = frozenset("、。，．）」』】！？：；ー…")


def width_of(line: Iterable[Span]) -> int:
    width = 0
    for text, _ in line:
        width += len(text) if text.isascii() and text.isprintable() else cell_len(text)
    return width


def plain(line: Iterable[Span]) -> str:
    return "".join([text for text, _ in line])


def clip(line: Iterable[Span], width: int) -> Line:
    """One line that fits, ending in an ellipsis if it had to be cut."""
    line = [span if span[0].isprintable() else (one_line(span[0]), span[1]) for span in line]
    if width_of(line) <= width:
        return line
    clipped: Line = []
    room = width - 1
    for text, role in line:
        if cell_len(text) > room:
            kept = ""
            for cluster in _clusters(text[: max(room, 0) * 12]):
                if (room := room - cell_len(cluster)) < 0:
                    break
                kept += cluster
            return [*clipped, (f"{kept}…", role)] if width > 0 else []
        clipped.append((text, role))
        room -= cell_len(text)
    return clipped


def pad(line: Iterable[Span], width: int, role: str = "") -> Line:
    line = [*line]
    text = plain(line)
    if not (text.isascii() and text.isprintable()) or (used := len(text)) > width:
        used = width_of(line := clip(line, width))
    return [*line, (" " * (width - used), role)]


def centred(line: Line, width: int) -> Line:
    return [(" " * ((width - width_of(line)) // 2), ""), *line]


def spread(left: Line, right: Line, width: int, filler: Span = (" ", "")) -> Line:
    """Align left and right. The left part is clipped first, down to a third of the width."""
    right = clip(right, max(width * 2 // 3, width - width_of(left) - 1))
    left = clip(left, width - width_of(right) - bool(right))
    return [*left, (filler[0] * (width - width_of(left) - width_of(right)), filler[1]), *right]


def joined(parts: Iterable[Line], separator: Span = (" · ", "faint")) -> Line:
    return [span for part in parts if part for span in (separator, *part)][1:]


def wrap(spans: Iterable[Span], width: int) -> list[Line]:
    """Break at spaces or between wide characters, and anywhere if a word is too long."""
    spans, width = list(spans), max(width, 2)
    return (len(spans) == 1 and _wrap_plain(*spans[0], width)) or _wrap_any(spans, width)


def _wrap_plain(text: str, role: str, width: int) -> list[Line] | None:
    """Most text is short ASCII words between single spaces, which need no measuring."""
    if not _PLAIN.fullmatch(text):
        return None
    lines, start = [], 0
    while len(text) - start > width:
        if (end := text.rfind(" ", start, start + width + 1)) < 0:
            return None
        lines.append([(text[start:end], role)])
        start = end + 1
    return [*lines, [(text[start:], role)]]


def _wrap_any(spans: Line, width: int) -> list[Line]:
    lines: list[Line] = [[]]
    used, gap = 0, ("", "")
    for (text, role), tail in zip(spans, _tails(spans), strict=True):
        pieces = [*_pieces(inert(text), width)]
        for count, piece in enumerate(pieces, 1):
            if piece == "\n":
                lines.append([])
                used, gap = 0, ("", "")
            elif piece[0] == " ":
                gap = (gap[0] + piece, role)
            else:
                size, room = cell_len(piece), width - len(gap[0])
                if not used and size > room >= 2 and gap[0]:
                    # Indentation means something in code, so keep it and split the word.
                    head = next(_pieces(piece, room))
                    lines[-1] += gap, (head, role)
                    piece, size, used = piece[len(head) :], size - cell_len(head), width
                attached = tail if count == len(pieces) and gap[0] and size + tail <= room else 0
                if used + len(gap[0]) + size + attached > width:
                    lines += [[]] if used else []
                    used, gap = 0, ("", "")
                _extend(lines[-1], *gap)
                _extend(lines[-1], piece, role)
                used, gap = used + len(gap[0]) + size, ("", "")
    return lines


def _tails(spans: Line) -> list[int]:
    """For each span, how far its last word runs on in the next ones, as in "`code`,"."""
    tails = [0]
    for text, _ in reversed(spans[1:]):
        size = len(text) - len(text.lstrip(_IN_A_WORD))
        tails.append(size + tails[-1] if size == len(text) else size)
    return tails[::-1] if spans else []


def wrap_within(spans: Iterable[Span], width: int, most: int) -> list[Line]:
    """At ``most`` so many lines. The last is filled, and ends in an ellipsis if text is left."""
    spans = [(one_line(text), role) for text, role in spans]
    if most == 1:
        return [clip(spans, width)]
    lines = wrap(spans, width)
    if len(lines) > most:
        lines[most - 1 :] = [clip([*lines[most - 1], (" ", ""), *lines[most], ("…", "")], width)]
    return lines


def hang(prefix: Line, spans: Iterable[Span], width: int, under: Line | None = None) -> list[Line]:
    """Wrapped text after a marker, with ``under`` or spaces beneath the marker."""
    indent = width_of(prefix)
    first, *rest = wrap(spans, width - indent)
    return [prefix + first, *((under or [(" " * indent, "")]) + line for line in rest)]


def wrap_facts(facts: Iterable[Line], width: int) -> list[Line]:
    """Facts between dots. A line breaks within a fact only if that is too long by itself."""
    lines: list[Line] = []
    for fact in filter(None, facts):
        if lines and width_of(longer := joined([lines[-1], fact])) <= width:
            lines[-1] = clip(longer, width)
        else:
            lines += wrap(fact, width)
    return lines


def indented(lines: Iterable[Line], first: Span = ("    ", "")) -> list[Line]:
    """Lines after a margin, which is blank from the second on."""
    blank = (" " * width_of([first]), "")
    return [[blank if number else first, *line] for number, line in enumerate(lines)]


def highlighted(line: Line, words: Iterable[str]) -> Line:
    """The line with every occurrence of the words marked, in any case."""
    if not (
        pattern := "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True)))
    ):
        return line
    found = re.finditer(pattern, plain(line), re.IGNORECASE)
    marked = {position for match in found for position in range(*match.span())}
    if not marked:
        return line
    result: Line = []
    characters = ((character, role) for text, role in line for character in text)
    for position, (character, role) in enumerate(characters):
        _extend(result, character, f"{role} warn reverse" if position in marked else role)
    return result


def heading(title: str, width: int, aside: Line | None = None) -> Line:
    right = [(" ", ""), *aside] if aside else []
    return spread([(f"{title.upper()} ", "muted bold")], right, width, ("─", "rule"))


def _extend(line: Line, text: str, role: str) -> None:
    if line and line[-1][1] == role:
        line[-1] = (line[-1][0] + text, role)
    elif text:
        line.append((text, role))


def _pieces(text: str, width: int) -> Iterator[str]:
    """The parts of a text that stay together."""
    for word in _WORD.findall(text):
        if word[0] in " \n" or (word.isascii() and len(word) <= width):
            yield word
            continue
        piece, size, was_wide = "", 0, False
        for cluster in _clusters(word):
            cells = cell_len(cluster)
            may_break = (was_wide or cells > 1) and cluster not in _NEVER_FIRST
            if piece and (may_break or size + cells > width):
                yield piece
                piece, size = "", 0
            piece, size, was_wide = piece + cluster, size + cells, cells > 1
        yield piece


def _clusters(text: str) -> Iterable[str]:
    if text.isascii():
        return text
    clusters: list[str] = []
    for start, end, _ in split_graphemes(text)[0]:
        # Rich leaves the two letters of a flag apart.
        if clusters and _is_flag_letter(clusters[-1]) and _is_flag_letter(text[start:end]):
            clusters[-1] += text[start:end]
        else:
            clusters.append(text[start:end])
    return clusters


def _is_flag_letter(cluster: str) -> bool:
    return len(cluster) == 1 and "\U0001f1e6" <= cluster <= "\U0001f1ff"
