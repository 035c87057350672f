"""The review's list of files, and the line above the screen."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from garnish_tui.base.text import one_line
from garnish_tui.layout import marks
from garnish_tui.layout.diffstat import STATUS_MARKS, line_counts, total_line
from garnish_tui.layout.lines import Line, heading, spread, width_of
from garnish_tui.layout.sheet import LazySheet, Sheet, Stop
from garnish_tui.review.live import Entry
from quests_store.questions import count_unsent

_MARKS = {"": ("  ", ""), "read": ("✓ ", "good bold"), "changed": ("● ", "warn")}


class FirstFiles(NamedTuple):
    """Files that come first in the list, under a heading of their own."""

    heading: str
    includes: Callable[[str], bool]  # It is given a path, on the UI thread.


Section = tuple[str, list[Entry]]


def sections_of(entries: Sequence[Entry], first: FirstFiles | None) -> list[Section]:
    leading: list[Entry] = []
    others: list[Entry] = []
    for entry in entries:
        if entry.file:
            paths = {entry.path, entry.file.old_path}
            (leading if first and any(map(first.includes, paths)) else others).append(entry)
    sections = [
        (first.heading if first else "", leading),
        ("Other files" if leading else "", others),
        ("Comments only", [entry for entry in entries if not entry.file and entry.comments]),
        ("No longer changed", [entry for entry in entries if not (entry.file or entry.comments)]),
    ]
    return [section for section in sections if section[1]]


def file_list(sections: Sequence[Section], width: int) -> Sheet:
    """Each file's stop is its path."""
    rows: list[Line | Entry] = []
    stops = []
    for title, entries in sections:
        if title:
            rows += [[], heading(title, width)] if rows else [heading(title, width)]
        shown_folder = ""
        for entry in entries:
            if (folder := entry.path.rpartition("/")[0]) != shown_folder:
                rows.append([(_ending(f"{folder}/", width), "muted")])
                shown_folder = folder
            stops.append(Stop(entry.path, len(rows), len(rows) + 1))
            rows.append(entry)

    def draw(number: int) -> Line:
        row = rows[number]
        return _entry_line(row, width) if isinstance(row, Entry) else row

    return LazySheet(len(rows), stops, draw)


def _entry_line(entry: Entry, width: int) -> Line:
    file, name = entry.file, entry.path.rpartition("/")[2]
    status = STATUS_MARKS[file.status] if file else ("·", "faint")
    left = [_MARKS[entry.mark], status, (f" {name}", "muted" if entry.mark == "read" else "")]
    waiting = sum(each.comment.status != "resolved" for each in entry.comments)
    right: Line = [(f"✎{waiting}", "note")] if waiting else []
    right += [(f" ?{len(entry.unheld)}", "warn")] if entry.unheld else []
    counts: Line = []
    if file and file.is_binary:
        counts = [(" bin", "faint")]
    elif file:
        added, removed = line_counts(file.added, file.removed)
        counts = [(" ", ""), added] * bool(file.added) + [removed] * bool(file.removed)
    # The name matters more than the counts, which the diff's title repeats.
    return spread(left, right + counts * (width_of(left + right + counts) < width), width)


def _ending(text: str, width: int) -> str:
    if cell_len(text := one_line(text)) <= width:
        return text
    text = text[-width:]
    while text and cell_len(text) >= width:
        text = text[1:]
    return f"…{text}"


def file_title(entry: Entry, position: int, count: int, width: int) -> str:
    file = entry.file
    facts = [f"{position + 1}/{count}"]
    if file and (file.added or file.removed):
        facts.append(f"+{file.added:,} −{file.removed:,}")
    facts += [file.status] if file and file.status != "modified" else []
    facts += {"read": ["✓ read"], "changed": ["● changed since read"]}.get(entry.mark, [])
    rest = "".join(f" · {fact}" for fact in facts)
    return _ending(entry.path, max(width - len(rest) - 4, 12)) + rest


def progress_line(entries: Sequence[Entry], *, roomy: bool, is_final: bool = False) -> Line:
    files = [entry.file for entry in entries if entry.file]
    read = sum(entry.mark == "read" for entry in entries if entry.file)
    waiting = [c.comment for e in entries for c in e.comments if c.comment.status != "resolved"]
    unsent = count_unsent(waiting)
    line = [*marks.comment_counts(len(waiting) - unsent, unsent), ("  ", "")] if waiting else []
    if unheld := sum(len(entry.unheld) for entry in entries):
        line.append((f"? {unheld} untested  ", "warn"))
    if not files:
        return line
    if is_final:  # What was read is forgotten with the workspace.
        return [*line, *(total_line(files) if roomy else []), ("  ● done ", "good")]
    if roomy:
        line += [*total_line(files), ("  ", ""), *marks.meter(read, len(files), 8), (" ", "")]
    return [*line, (f"{read}/{len(files)} read ", "good" if read == len(files) else "muted")]
