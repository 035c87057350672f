"""A gate's run: its evidence, and its output in its own colours."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from rich.ansi import AnsiDecoder
from rich.color import Color
from rich.style import Style

from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import ESCAPE
from garnish_tui.board.verdicts.run_log import KEPT_TESTS, Run
from garnish_tui.gates.cautions import pass_cautions
from garnish_tui.gates.verdict import Case
from garnish_tui.layout import marks
from garnish_tui.layout.lines import Line, hang, heading, pad

SHOWN_OTHER_TESTS = 8
_TEST_MARKS = {
    "passed": marks.GATE["pass"],
    "failed": marks.GATE["fail"],
    "unloaded": marks.GATE["error"],
}
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,64}m")
# The basic colours become roles, so that they stay readable in every theme.
_BASIC = ("muted", "bad", "good", "warn", "info", "note", "accent", "text")


def evidence_lines(run: Run, caveat: str, width: int, now: datetime) -> list[Line]:
    verdict = run.verdict
    when = marks.local_time(run.time, now) if run.time else ""
    facts = {
        "check": run.check,
        "expected": verdict.expected,
        "found": verdict.found,
        "where": abbreviate(verdict.where or run.folder) if verdict.where or run.folder else "",
        "code": marks.commit(run.commit),
        "when": f"{when}, for {verdict.seconds:.2f} s" if run.check else when,
        "note": caveat,
    }
    mark, role = marks.GATE[verdict.status]
    lines = hang(
        [(f"{mark.strip()} {verdict.status:<8}", role)], [(verdict.summary, "bold")], width
    )
    for name, fact in facts.items():
        lines += hang(pad([(name, "muted")], 10), [(fact, "")], width) if fact else []
    for caution in pass_cautions(run.check, verdict):
        lines += hang(pad([("caution", "warn")], 10), [(caution, "warn")], width)
    return lines + _test_lines(run.tests or (), width)


def _test_lines(tests: Sequence[Case], width: int) -> list[Line]:
    """Every test that failed, then a few others, so that the output stays within reach."""
    if not tests:
        return []
    failed = [test for test in tests if test.outcome in ("failed", "unloaded")]
    others = [test for test in tests if test.outcome not in ("failed", "unloaded")]
    lines: list[Line] = [[], heading("Tests", width)]
    for test in (*failed, *others[:SHOWN_OTHER_TESTS]):
        note = "" if test.outcome in ("passed", "failed") else f"  {test.outcome}"
        mark = _TEST_MARKS.get(test.outcome, marks.GATE["unrun"])
        lines += hang([mark, (" ", "")], [(test.name, ""), (note, "warn")], width)
        lines += hang([("    ", "")], [(test.message, "bad")], width) if test.message else []
    if (more := len(others) - SHOWN_OTHER_TESTS) > 0 or len(tests) >= KEPT_TESTS:
        # Only the first tests of a large run are stored, so the rest cannot be counted.
        words = "and more" if len(tests) >= KEPT_TESTS else f"and {more:,} more"
        lines += hang([("    ", "")], [(words, "faint")], width)
    return lines


def coloured(output: str) -> Iterator[Line]:
    """Each line of output with its colours. Every other escape is dropped."""
    decoder = AnsiDecoder()
    tamed = ESCAPE.sub(lambda found: found[0] if _COLOUR.fullmatch(found[0]) else "", output)
    for raw in tamed.rstrip("\n").split("\n"):
        text = decoder.decode_line(raw.rstrip("\r"))
        line, position = [], 0
        for start, end, style in text.spans:
            line += [(text.plain[position:start], ""), (text.plain[start:end], _roles(style))]
            position = end
        yield [*line, (text.plain[position:], "")]


def _roles(style: Style | str) -> str:
    if isinstance(style, str):
        return ""
    roles = [name for name in ("bold", "italic", "underline") if getattr(style, name)]
    if style.bgcolor and not style.bgcolor.is_default:
        roles += [_role(style.bgcolor), "reverse"]
    elif style.color and not style.color.is_default:
        roles.append(_role(style.color))
    elif style.dim:
        roles.append("muted")
    return " ".join(roles)


def _role(colour: Color) -> str:
    if colour.number is not None and colour.number < 16:
        return _BASIC[colour.number % 8]
    return colour.get_truecolor().hex
