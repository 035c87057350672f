"""What the review says in words: facts about a file, folds, and comments."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from garnish_tui.attempts.diff import SUBMODULE
from garnish_tui.base.text import counted
from garnish_tui.layout import marks
from garnish_tui.layout.lines import Line, clip, hang, joined, pad, spread, wrap
from garnish_tui.layout.review.code_text import visible
from garnish_tui.layout.review.rows import Fold
from garnish_tui.layout.sheet import Sheet
from garnish_tui.review import discard
from garnish_tui.review.code_comments import Located
from garnish_tui.review.file_diff import Edit, FileDiff
from garnish_tui.review.pointers import Pointer
from quests_store.questions import is_unsent, reply_to
from quests_store.timestamps import parse_time

_MODES = {
    "100644": "a plain file",
    "100755": "an executable file",
    "120000": "a symbolic link",
    SUBMODULE: "a submodule",
}
_QUOTED_LINES = 8
POINTER_MARKS = {"unheld": ("?", "warn"), "leftover": ("•", "info")}


def fact_lines(content: FileDiff, width: int, *, is_crlf: bool) -> list[Line]:
    facts = [*_facts(content), *(["Its lines end in CRLF."] if is_crlf else [])]
    return [line for fact in facts for line in hang([(" • ", "info")], [(fact, "info")], width)]


def _facts(content: FileDiff) -> Iterator[str]:
    file = content.file
    old, new = _MODES.get(file.old_mode), _MODES.get(file.new_mode)
    if file.status == "renamed":
        yield f"Renamed from {file.old_path}."
    if old and new and old != new:
        yield f"Was {old} ({file.old_mode}), and is now {new} ({file.new_mode})."
    elif file.new_mode == "120000" or (file.new_mode == "100755" and not old):
        yield f"It is {new}."
    if file.old_blob == file.new_blob:
        yield "Its content is the same."
    elif not (content.withheld or any(content.sizes)):
        yield "It is empty."
    if SUBMODULE in (file.old_mode, file.new_mode) and not content.withheld:
        commit = file.old_blob if file.old_mode == SUBMODULE else file.new_blob
        yield f"The submodule's commit is {commit[:10]}."


def summary_lines(content: FileDiff, width: int) -> list[Line]:
    file = content.file
    sides = (
        [file.old_blob[:10], file.new_blob[:10]]
        if content.withheld == "submodule"
        else [*map(_size, content.sizes)]
    )
    shown = sides[file.status == "added" : 2 - (file.status == "deleted")]
    kind = {"submodule": "Submodule", "too large": "Too large to show"}.get(
        content.withheld, f"{content.withheld.capitalize()} file"
    )
    parts = [[(kind, "bold")], [(file.status, "muted")], [(" → ".join(shown), "muted")]]
    if content.can_open:
        parts.append([("enter", "accent bold"), (" shows it", "muted")])
    return hang([(" ▸ ", "muted")], joined(parts), width)


def _size(size: int) -> str:
    if size < 1000:
        return counted(size, "byte")
    return f"{size / 1e3:.1f} kB" if size < 1e6 else f"{size / 1e6:.1f} MB"


def fold_line(fold: Fold, indent: int, width: int) -> Line:
    count = ("⋯".rjust(indent - 3) + f"   {counted(len(fold.old), 'unchanged line')}", "faint")
    heading = visible([(f"  {fold.heading}", "info")])
    return [(text, f"surface {role}") for text, role in pad([count, *heading], width)]


def pointer_lines(pointers: Sequence[Pointer], indent: int, width: int) -> list[Line]:
    """They hang from the mark in the margin."""
    lines = []
    for pointer in pointers:
        role = POINTER_MARKS[pointer.kind][1]
        lines += hang([(f"{' ' * indent}╰─ ", role)], visible([(pointer.words, role)]), width)
    return lines


def discard_sheet(content: FileDiff, edits: Sequence[Edit], width: int) -> Sheet:
    """Without ``edits``, it is about the whole file."""
    what = discard.describe(content.file, edits)
    sheet = Sheet([[], *wrap(visible([(f"This takes out {what}.", "")]), width), []])
    quoted = [*discard.quote(content, edits or content.edits)]
    for line in quoted[:_QUOTED_LINES]:
        sheet.add([clip(visible([(line, "good" if line[0] == "+" else "bad")]), width)])
    if len(quoted) > _QUOTED_LINES:
        sheet.add([[(f"and {len(quoted) - _QUOTED_LINES:,} more", "faint")]])
    sheet.gap()
    sheet.add(wrap([("A copy is kept: u undoes this, and X puts it back later.", "muted")], width))
    return sheet


def place_name(first: int, last: int, *, removed: bool) -> str:
    lines = f"line {first}" if first == last else f"lines {first}–{last}"
    return f"removed {lines}" if removed else lines


def comment_lines(
    located: Located, indent: int, width: int, now: datetime, *, quotes: bool
) -> list[Line]:
    """A box. It ``quotes`` the code where that is not just above it."""
    comment, margin = located.comment, (" " * indent, "")
    width = min(width - indent, 100)
    is_resolved = comment.status == "resolved"
    mark, role = ("✓", "faint") if is_resolved else ("✎", "warn" if located.outdated else "note")
    if reply_to(comment) and not is_resolved:
        mark = "↳"
    written = parse_time(comment.created_at)
    byline = joined(
        [
            [(f"{mark} {comment.author or 'someone'}", f"{role} bold")],
            [("resolved", "faint")] if is_resolved else [],
            [marks.UNSENT] if is_unsent(comment) and not is_resolved else [],
            [("outdated", f"{role} bold")] if located.outdated else [],
            [(place_name(located.first, located.last, removed=located.removed), "muted")],
            [(marks.local_time(written, now), "faint")] if written else [],
        ]
    )
    inner = width - 4
    quoted = located.quoted if quotes and not is_resolved else ()
    body = [clip([("> ", "faint"), *visible([(q, "muted")])], inner) for q in quoted]
    if len(body) > _QUOTED_LINES:
        body[_QUOTED_LINES - 1 :] = [[(f"> and {len(body) - _QUOTED_LINES + 1:,} more", "faint")]]
    body += wrap([(comment.body, "muted" if is_resolved else "title")], inner)
    top = spread([("╭ ", role), *byline, (" ", "")], [("╮", role)], width, ("─", role))
    return [
        [margin, *top],
        *([margin, ("│ ", role), *pad(line, inner), (" │", role)] for line in body),
        [margin, (f"╰{'─' * (width - 2)}╯", role)],
    ]
