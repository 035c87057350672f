"""A quest's change in the detail pane: its branch, its state and its files."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from garnish_tui.base.text import listed, without_escapes
from garnish_tui.board.catalog.needs_you import refusal_of
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.workspaces import Workspace
from garnish_tui.layout import marks
from garnish_tui.layout.diffstat import file_line, total_line
from garnish_tui.layout.lines import Line, clip, hang, heading, spread
from garnish_tui.layout.sheet import Sheet
from garnish_tui.process.job import Job

if TYPE_CHECKING:
    from garnish_tui.attempts.diff import ChangedFile

SHOWN_FILES = 6
SHOWN_OUTPUT_LINES = 6
_INDENT = ("    ", "")


class ChangedPath(NamedTuple):
    """The stop of one file in the change."""

    path: str


def add_change(
    sheet: Sheet,
    view: QuestView,
    files: "Sequence[ChangedFile] | None",
    job: Job | None,
    width: int,
    now: datetime,
) -> None:
    """``files`` is None while they are not known."""
    workspace, is_busy = view.workspace, bool(job and job.stage)
    if not (workspace.is_started or is_busy or files or refusal_of(view)):
        return
    sheet.gap()
    sheet.add([heading("Change", width, None if files is None else total_line(files))])
    if workspace.base:
        sheet.add(_branch_lines(workspace, width))
    if job and is_busy:
        sheet.add(_stage_lines(job, width, now))
    else:
        sheet.add(_state_lines(view, width))
    for file in (files or ())[:SHOWN_FILES]:
        sheet.add([[(" ", ""), *file_line(file, width - 1)]], ChangedPath(file.path))
    if files and len(files) > SHOWN_FILES:
        sheet.add([[_INDENT, (f"and {len(files) - SHOWN_FILES:,} more", "faint")]])


def _branch_lines(workspace: Workspace, width: int) -> list[Line]:
    branch = [(workspace.branch if workspace.is_started else "in place", "muted")]
    target = [(f" → {workspace.target}", "muted")] if workspace.lands else []
    return hang([(" ↳  ", "muted")], [*branch, *target], width)


def _stage_lines(job: Job, width: int, now: datetime) -> list[Line]:
    elapsed = marks.duration((now - (job.stage_started or job.started or now)).total_seconds())
    stage = [(f" {marks.spinner(now)}  ", "info"), (job.stage, "info")]
    last_time = marks.last_time(job.took_before.get(job.stage, 0))
    said = last_time or ("" if job.gate else job.output.last_line())
    return [spread(stage, [(elapsed, "info")], width), clip([_INDENT, (said, "muted")], width)]


def _state_lines(view: QuestView, width: int) -> list[Line]:
    workspace, landing = view.workspace, view.attempt.landing

    def note(mark: str, words: str, role: str) -> list[Line]:
        first, *said = without_escapes(words).split("\n")  # Such as the words of a hook.
        lines = hang([(f" {mark}  ", f"{role} bold")], [(first, role)], width)
        return lines + [clip([_INDENT, (s, "muted")], width) for s in said[:SHOWN_OUTPUT_LINES]]

    if workspace.state == "failed":
        *said, cause = without_escapes(workspace.setup_output).strip().split("\n")
        output = (clip([_INDENT, (line, "muted")], width) for line in said[-SHOWN_OUTPUT_LINES:])
        return [*note("✗", cause, "bad"), *output]
    if workspace.state not in ("", "ready"):
        return note("…", f"its workspace is not ready ({workspace.state})", "warn")
    if workspace.worktree and view.code and not view.code.folder.startswith(workspace.worktree):
        return (
            note("⚠", "its workspace is gone: start it again", "warn") if view.code.folder else []
        )
    if workspace.conflicts and not view.standing.proof:
        return note("≠", f"its move left a conflict in {listed([*workspace.conflicts])}", "bad")
    if workspace.troubles and not view.standing.without_toggles.is_proven:
        return note("⚠", "; ".join(workspace.troubles), "warn")
    if landing.obstacle:
        return note("≠", f"cannot land: {landing.obstacle}", "bad")
    if refusal_of(view):
        return note("✗", f"refused: {refusal_of(view)}", "bad")
    if view.is_unlanded:
        return note("↧", f"done, but not landed on {workspace.target}: its dependants wait", "warn")
    return note("↗", f"waits for {landing.pull_request}", "info") if landing.pull_request else []
