import time
import unicodedata
from datetime import UTC, datetime
from html import escape
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from garnish_tui.board.catalog.needs_you import Need
from garnish_tui.board.catalog.views import assemble
from garnish_tui.board.trust import Trust
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.verdict import Verdict
from garnish_tui.layout.detail import detail_sheet
from garnish_tui.layout.lines import plain, width_of
from garnish_tui.layout.next_step import NextStep
from tests.layout.texts import anything, shown
from tests.support.world import auto, comment, quest, toggle

NOW = datetime(2026, 6, 15, 14, 30, tzinfo=UTC)


def detail(width=60, runs=None, **fields):
    view = assemble(Path("q1.html"), quest(**fields), runs or {}, None, Trust())
    sheet = detail_sheet(view, width, NOW)
    return [sheet.line(number) for number in range(len(sheet))]


def detail_with_everywhere(text, width):
    table = f"<tr><th>{escape(text)}<th>b<tr><td>c<td>{escape(text)}"
    return detail(
        width,
        {text: Run(text, f"cmd:{text}", Verdict("fail", text), "2026-06-15T14:00:00Z")},
        **dict.fromkeys(("title", "summary", "project", "date", "status"), text),
        gates=[auto(text, f"cmd:{text}", before="pr"), toggle(f"{text}!", before="pr")],
        related=[{"title": text, "type": text, "url": text}],
        body=[
            {"type": "heading", "level": 2, "text": text},
            {"type": "text", "text": text},
            {"type": "list", "ordered": True, "items": [text, f"`{text}`\n   12. {text}"]},
            {"type": "code", "lang": "python", "text": text},
            {"type": "code", "lang": text, "text": "x"},
            {"type": "rich", "format": "table", "content": table, "fallback": text},
            {"type": "rich", "format": "html", "content": text, "fallback": text},
            {"type": "rich", "format": "mermaid", "content": text, "fallback": text},
            {"type": text, "text": text},
        ],
        comments=[
            comment("c1", body=text, author=text, created_at=text),
            comment("c2", {"kind": "gate", "id": text}, body=text),
        ],
    )


@settings(max_examples=150)
@given(anything, st.integers(8, 100))
def test_any_text_in_any_field_fits_the_pane(text, width):
    lines = detail_with_everywhere(text, width)
    assert [plain(line) for line in lines if width_of(line) > width] == []


@pytest.mark.slow
@settings(max_examples=150)
@given(anything, st.integers(8, 100))
def test_no_control_character_reaches_the_screen(text, width):
    drawn = "".join(map(plain, detail_with_everywhere(text, width)))
    assert [char for char in drawn if unicodedata.category(char) == "Cc" or char == "\u202e"] == []


def test_paragraph_breaks_are_kept():
    body = [{"type": "text", "text": "One.\n\nTwo.\n"}, {"type": "text", "text": "Three."}]
    assert shown(detail(body=body))[-5:] == ["One.", "", "Two.", "", "Three."]


def test_list_numbers_line_up():
    lines = shown(detail(body=[{"type": "list", "ordered": True, "items": ["step"] * 10}]))
    assert lines[-2:] == [" 9. step", "10. step"]


def test_a_block_of_an_unknown_type_shows_its_fallback():
    assert shown(detail(body=[{"type": "video", "fallback": "A tour"}]))[-1] == "▏video  A tour"


@pytest.mark.parametrize(
    ("zone", "written", "local"),
    [
        ("UTC", "2026-06-01T20:00:00Z", "1 Jun 20:00"),
        ("JST-9", "2026-06-01T20:00:00Z", "2 Jun 05:00"),
        ("JST-9", "2026-06-01T22:00:00+02:00", "2 Jun 05:00"),
        ("EST5", "2026-01-01T02:00:00Z", "31 Dec 2025 21:00"),
    ],
)
def test_times_are_local(monkeypatch, zone, written, local):
    monkeypatch.setenv("TZ", zone)
    time.tzset()
    assert f"✎ reviewer · {local}" in shown(detail(comments=[comment("c1", created_at=written)]))


def led(need, words="", action="", runs=None, **fields):
    """The lines between the facts and the gates, for a person who has changed their keys."""
    view = assemble(Path("q1.html"), quest(**fields), runs or {}, None, Trust())
    step = NextStep(words, action, need and Need(need[0], "q1", "", need[1]))
    keys = {"changes.review": "F5", "quests.turn_in": "d", "agents.loop": "L", "comments.add": "m"}
    sheet = detail_sheet(view, 60, NOW, step=step, key_of=lambda name: keys.get(name, ""))
    lines = shown([sheet.line(number) for number in range(len(sheet))])
    end = next(n for n, line in enumerate(lines) if line.startswith("DEFINITION"))
    return [line.strip() for line in lines[lines.index("") : end] if line]


def test_it_leads_with_the_need_and_the_persons_keys():
    same = {"title": "Round down", "summary": "round down."}
    proven = led(("proven", "proven"), action="changes.review", **same)
    assert proven == ["✓✓ Proven", "F5 reviews · d marks it done"]
    skipped = led(("skipped", "skipped: no folder: set one"), action="agents.loop", **same)
    assert skipped == ["▸  Skipped", "no folder: set one", "L tries again"]
    assert led(None, "waits for Tax", title="Round down", summary="To the cent.") == [
        "Waits for Tax",
        "To the cent.",
    ]


def test_a_failing_gate_leads_and_an_action_without_a_key_is_not_offered():
    runs = {"t": Run("t", "cmd:x", Verdict("fail", "2 != 3"), "2026-06-15T14:00:00Z")}
    lines = led(("failing", ""), "", "agents.loop", runs, gates=[auto("t", "cmd:x")])
    assert lines[:3] == ["✗  t fails", "2 != 3", "L hands it to an agent"]


def test_a_question_leads_once_until_it_is_answered():
    asked = comment("c1", body="Which way?", author="agent") | {"question": True}
    lines = led(None, summary="To the cent.", comments=[asked])
    assert lines[1:] == ["│ Which way?", "m answers", "To the cent."]
    answer = comment("c2", body="Down.") | {"reply_to": "c1"}
    lines = led(None, summary="To the cent.", comments=[asked, answer])
    assert lines[0] == "To the cent." and lines[1].endswith("· answered")


def test_inline_code_is_marked_and_all_else_stays_text():
    text = "Call `f(*a)`, not [b]**g**[/b] or ``a ` b``; 5` tall"
    item = {"type": "list", "items": [f"x\n• {text}"]}
    body = [{"type": "text", "text": text}, item]
    lines = detail(80, summary=text, body=body, comments=[comment("c1", body=text)])
    assert sum(line.endswith(text) for line in shown(lines)) == 4
    code = [words for line in lines for words, role in line if "code" in role.split()]
    assert code == ["f(*a)", "a ` b"] * 4


def test_a_line_does_not_break_between_code_and_its_punctuation():
    body = [{"type": "text", "text": "Then call (`total`), twice"}]
    assert shown(detail(19, body=body))[-2:] == ["Then call", "(`total`), twice"]


def test_nested_bullets_hang_and_hold_their_comments():
    item = "Cart\n• sums\n  • test it\n• rounds to the nearest cent\n  • test it\n```\n- no\n```"
    on_item = {"kind": "block", "id": "b", "item": 0}
    remarks = [
        comment("c1", on_item, body="> sums › test it\n\nHow?"),
        comment("c2", on_item, body="> gone\n\nWhy?"),
    ]
    lines = shown(detail(24, body=[{"type": "list", "id": "b", "items": [item]}], comments=remarks))
    assert [line for line in lines[lines.index("• Cart") :] if "✎" not in line] == [
        "• Cart",
        "   │ > gone",
        "   │",
        "   │ Why?",
        "  ◦ sums",
        "    ◦ test it",
        "      │ How?",
        "  ◦ rounds to the",
        "    nearest cent",
        "    ◦ test it",
        "      ```",
        "      - no",
        "      ```",
    ]
