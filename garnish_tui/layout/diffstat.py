"""A change in brief: its files, and how many lines each gains and loses."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from garnish_tui.base.text import counted
from garnish_tui.layout.lines import Line, Span, plain, spread, width_of

if TYPE_CHECKING:
    from garnish_tui.attempts.diff import ChangedFile

STATUS_MARKS: dict[str, Span] = {
    "added": ("A", "good"),
    "deleted": ("D", "bad"),
    "modified": ("M", "warn"),
    "renamed": ("R", "info"),
}


def line_counts(added: int, removed: int) -> Line:
    return [
        (f"+{added:,}", "good" if added else "faint"),
        (f" −{removed:,}", "bad" if removed else "faint"),
    ]


def total_line(files: "Sequence[ChangedFile]") -> Line:
    if not files:
        return [("no change yet", "muted")]
    counts = line_counts(sum(file.added for file in files), sum(file.removed for file in files))
    return [(f"{counted(len(files), 'file')}  ", "muted"), *counts]


def file_line(file: "ChangedFile", width: int) -> Line:
    """A long path loses its start, since the file's name says most."""
    counts = [("binary", "muted")] if file.is_binary else line_counts(file.added, file.removed)
    name = f"{file.old_path} → {file.path}" if file.status == "renamed" else file.path
    if len(name) > (room := max(width - width_of(counts) - 4, 8)):
        name = f"…{name[1 - room :]}"
    return spread([STATUS_MARKS[file.status], (f"  {name}", "")], counts, width)


def diffstat_text(files: "Sequence[ChangedFile]", width: int) -> str:
    return "\n".join(
        plain(line) for line in [*(file_line(f, width) for f in files), total_line(files)]
    )
