"""What the person is told after a recheck of the done quests."""

from garnish_tui.base.text import one_line
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.layout import marks
from garnish_tui.layout.lines import Line, Span
from garnish_tui.proof.recheck import Report

_INDENT = ("    ", "")


def report_paragraphs(report: Report, overview: Overview) -> list[Line]:
    """Nothing, if every quest held."""
    lines: list[Line] = []
    for quest, record, failures in report.regressed:
        lines += [], [marks.margin(marks.GATE["fail"]), (one_line(quest.title), "title bold")]
        lines.append([_INDENT, (one_line(record.headline), "bad")])
        lines += ([_INDENT, (one_line(f"{r.gate}: {r.verdict.summary}"), "")] for r in failures)
        lines += ([_INDENT, (one_line(line), "muted")] for line in record.history())
    lines += _by_reason(marks.GATE["error"], "Could not check again", report.errors, overview)
    lines += _by_reason(marks.GATE["unrun"], "Skipped", report.skipped, overview)
    return lines[1:]


def _by_reason(mark: Span, verb: str, reasons: dict[str, str], overview: Overview) -> list[Line]:
    groups: dict[str, list[Line]] = {}
    for quest_id, reason in reasons.items():
        row = overview.rows.named(quest_id)
        title = one_line(row.title if row else quest_id)
        groups.setdefault(reason, []).append([_INDENT, (title, "muted")])
    lines: list[Line] = []
    for reason, titles in groups.items():
        lines += [], [marks.margin(mark), (one_line(f"{verb}: {reason}."), "")], *titles
    return lines
