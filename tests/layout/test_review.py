import random
from datetime import UTC, datetime
from difflib import SequenceMatcher

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garnish_tui.attempts.diff import ChangedFile
from garnish_tui.layout.lines import plain, width_of
from garnish_tui.layout.review.code_text import folded
from garnish_tui.layout.review.page import Page, Shape, Source
from garnish_tui.layout.review.rows import Fold
from garnish_tui.review.file_diff import Edit, FileDiff

NOW = datetime(2026, 6, 15, tzinfo=UTC)


def page_of(old, new, width=80, *shape):
    edits = [
        Edit(range(a + 1, b + 1), range(c + 1, d + 1))
        for tag, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]
    file = ChangedFile("a.py", "modified", 1, 1, "a.py", "100644", "100644", "a", "b", False)
    return Page(Source(FileDiff(file, old, new, edits, (1, 1))), [], Shape(width, *shape), NOW)


def lines_of(page):
    return [page.line(number) for number in range(len(page))]


def text_of(page):
    return "\n".join(map(plain, lines_of(page)))


def with_role(page, role):
    return [text for line in lines_of(page) for text, roles in line if role in roles.split()]


@pytest.mark.parametrize("side_by_side", [False, True])
@pytest.mark.parametrize("seed", range(15))
def test_every_line_is_shown_whole_or_folded_and_fits(seed, side_by_side):
    chance = random.Random(seed)
    pieces = ["x = 1", "\t", "日本語", "é", "\x1b[2J", "\u202e", "\r", " ", "word " * 9, "❤️"]

    def line():
        return "".join(chance.choices(pieces, k=chance.randrange(6))) + "¶\n"

    old = [line() for _ in range(60)]
    new = [*old]
    for _ in range(5):
        at = chance.randrange(len(new))
        new[at : at + chance.randrange(4)] = [line() for _ in range(chance.randrange(4))]
    width = chance.randrange(50, 140)
    page = page_of(old, new, width, side_by_side)
    keys = [stop.key for stop in page.stops]
    folds = [key for key in keys if isinstance(key, Fold)]
    rows = [key for key in keys if key not in folds]
    olds = [n for key in keys for n in (key.old if key in folds else [key.old]) if n]
    assert olds == [*range(1, len(old) + 1)]
    assert sum(len(f.old) for f in folds) + sum(bool(row.new) for row in rows) == len(new)
    assert all(old[row.old - 1] == new[row.new - 1] for row in rows if not row.is_changed)
    assert all(width_of(line) <= width and plain(line).isprintable() for line in lines_of(page))
    ends = sum(bool(row.old) + bool(row.new) if side_by_side else 1 for row in rows)
    assert text_of(page).count("¶") == ends


def test_changed_words_are_marked_in_the_line_that_was_reworded():
    page = page_of(["total = price * 2\n"], ["import os\n", "total = cost * 2\n"])
    assert with_role(page, "removed_word") == ["price"]
    assert with_role(page, "added_word") == ["cost"]


def test_what_cannot_be_seen_is_named():
    shown = text_of(page_of(["    a\n", "b\n"], ["\ta\n", "b\r\n", "\x1b\u202e\u200b\udce9"]))
    assert "→   a" in shown and "b^M" in shown
    assert "^[<U+202E><U+200B><0xE9> ⊘ no newline at the end" in shown
    shown = text_of(page_of(["a\r\n"], ["b\r\n"]))
    assert "^M" not in shown and "CRLF" in shown


def test_highlighting_knows_of_a_string_that_began_above_the_hunk_and_stops_early():
    old = ['"""\n', *(f"{n}\n" for n in range(20)), "if a\n", '"""\n', *["pass\n"] * 500]
    page = page_of(old, [line.replace("if a", "if b") for line in old])
    keys = [stop.key for stop in page.stops]
    assert with_role(page, "note") == []
    while syntax := next(page.uncoloured(keys), None):
        syntax.advance(10)
    assert with_role(page, "note") == ["pass", "pass"]
    assert not page.source.syntax[1].has_reached(100)


def test_a_long_line_is_not_cut_within_a_number():
    rows = folded([("return amount // ", ""), ("100", "warn")], 18)
    assert [plain(row) for row in rows] == ["return amount // ", "100"]


@given(st.text("ab1 .", min_size=1), st.integers(1, 30))
def test_keeping_words_whole_adds_no_row_and_loses_nothing(text, width):
    rows = [plain(row) for row in folded([(text, "")], width)]
    assert ("".join(rows), len(rows)) == (text, -(-len(text) // width))
    assert max(map(len, rows)) <= width


def test_side_by_side_is_chosen_only_where_no_line_would_wrap():
    def is_split(line, width):
        return page_of([line, "a\n"], [line, "b\n"], width, None).side_by_side

    assert is_split("x" * 53 + "\n", 120) and not is_split("x" * 54 + "\n", 120)
    assert not is_split("\t" * 13 + "xx\n", 120) and not is_split("x\n", 80)
    assert page_of(["x" * 99 + "\n"], ["b\n"], 120, True).side_by_side


def test_a_wrapped_line_keeps_its_indent():
    rows = folded([("  ", ""), ("  call(first, second)", "info")], 16)
    assert [plain(row) for row in rows] == ["    call(first, ", "    second)"]
    assert [plain(row) for row in folded([(" " * 9 + "abc", "")], 8)] == [" " * 8, "     abc"]
