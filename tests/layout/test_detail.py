import time
import unicodedata
from datetime import UTC, datetime
from html import escape
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from garnish_tui.board.catalog.views import assemble
from garnish_tui.board.trust import Trust
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.verdict import Verdict
from garnish_tui.layout.detail import detail_sheet
from garnish_tui.layout.lines import plain, width_of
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
            {"type": "list", "ordered": True, "items": [text]},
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
