"""A gate's rows in the detail pane."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import listed
from garnish_tui.board.verdicts.freshness import Code
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.layout import marks
from garnish_tui.layout.inline_code import with_code
from garnish_tui.layout.lines import Line, Span, clip, hang, joined, pad, spread, width_of
from garnish_tui.process.job import Job
from quests_store.model import Gate

_INDENT = [("    ", "")]
_SUMMARY_ROLES = {"fail": "bad", "error": "warn", "pending": "info"}


def gate_lines(
    gate_state: GateState,
    job: Job | None,
    name_width: int,
    width: int,
    now: datetime,
    *,
    trusted: bool = True,
) -> list[Line]:
    gate = gate_state.gate
    mark, aside, remark = _state(gate_state, job, now)
    aside = aside if trusted else [("untrusted", "warn")]
    aside = joined([[("before PR", "muted")] if gate.before else [], aside])
    name: Line = with_code(gate.name, "" if gate.type == "toggle" else "bold")
    check: Line = [(gate.check.removeprefix("cmd:").strip(), "muted")] if gate.check else []
    room = width - 4 - width_of(aside) - 1
    column = pad(name, max(name_width, width_of(name)) + 2)
    if width_of(column + check) <= room and "\n" not in gate.check:
        lines = [spread([mark, (" ", ""), *column, *check], aside, width)]
    else:
        *lines, last = hang([mark, (" ", "")], name, width)
        fits = width_of(last + aside) < width
        lines += [spread(last, aside, width)] if fits else [last, *hang(_INDENT, aside, width)]
        lines += hang(_INDENT, check, width) if check else []
    if remark[0]:
        running = job is not None and job.gate == gate.name
        # Live output keeps to one line, so that the gates below it hold still.
        lines += (
            [clip([*_INDENT, remark], width)] if running else hang(_INDENT, [remark], width)[:3]
        )
    for caution in gate_state.cautions:
        lines += hang([*_INDENT, ("⚠ ", "warn")], [(caution, "warn")], width)
    return lines


def story_lines(story: str, flaky: Sequence[str], width: int) -> list[Line]:
    """How a gate went before and after the change. Only one that turned is evidence."""
    role = "good" if story.startswith("red before, green") else "muted"
    lines = hang(_INDENT, [(story, role)], width) if story else []
    return lines + (hang(_INDENT, [(f"flaky: {listed(flaky)}", "warn")], width) if flaky else [])


def _state(gate_state: GateState, job: Job | None, now: datetime) -> tuple[Span, Line, Span]:
    """The gate's mark, the note at the right edge, and the line beneath."""
    gate, run, silent = gate_state.gate, gate_state.run, ("", "")
    if job and job.gate == gate.name and job.started:
        elapsed = marks.duration((now - job.started).total_seconds())
        live = (job.output.last_line() or " ", "muted")
        return (f" {marks.spinner(now)} ", "info"), [(elapsed, "info")], live
    is_queued = job and not (job.gate or job.stage)
    if job and gate.type == "auto" and (is_queued or gate.name in job.waiting):
        return marks.GATE["unrun"], [("queued", "muted")], silent
    mark = marks.GATE[gate_state.state]
    if run is None and gate_state.state == "stale":
        return mark, [], (f"tick it again: {gate_state.caveat}", "warn")
    if run is None:
        return mark, [("not run", "muted")] if gate.type == "auto" else [], silent
    verdict, age = run.verdict, [(marks.ago(run.time, now), "muted")]
    if gate_state.state == "stale":
        was = "passed" if verdict.status == "pass" else f"{verdict.status}: {verdict.summary}"
        return mark, age, (f"stale, {gate_state.caveat} · last {was}", "warn")
    role = _SUMMARY_ROLES.get(verdict.status)
    return mark, age, (verdict.summary, role) if role else (gate_state.caveat, "faint")


def folder_line(code: Code, width: int, is_started: bool) -> Line:
    """Where the gates are judged. A long path loses its start, which says least."""
    branch = f" on {code.branch}" if code.branch and not is_started else ""
    folder, room = abbreviate(code.folder), max(width - len(branch) - 3, 12)
    folder = folder if len(folder) <= room else f"…{folder[1 - room :]}"
    return clip([(f"in {folder}{branch}", "faint")], width)


def command_paragraphs(intro: str, gates: Iterable[Gate]) -> list[Line]:
    """Commands in full, for someone deciding whether to trust them."""
    paragraphs: list[Line] = [[(intro, "")]]
    for gate in gates:
        paragraphs += [[], [(gate.name, "bold")], [(gate.check, "warn")]]
    return paragraphs


def drift_lines(drift: Iterable[str], width: int) -> list[Line]:
    lines = hang([(" ±  ", "warn bold")], [("Changed since approval:", "warn")], width)
    for change in drift:
        role = "good" if change.startswith("+") else "bad"
        lines += hang([(f"    {change[:2]}", role)], [(change[2:], role)], width)
    return lines
