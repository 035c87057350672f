import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from garnish_tui.layout.lines import clip, hang, pad, plain, spread, width_of, wrap, wrap_facts
from garnish_tui.layout.sheet import paragraph_sheet
from tests.layout.texts import ACCENTED, CLUSTERS, FAMILY, FLAG, THUMB, anything, prose, shown


def wrapped(text, width):
    return shown(wrap([(text, "")], width))


@pytest.mark.parametrize(
    ("text", "width", "lines"),
    [
        ("one two three", 7, ["one two", "three"]),
        ("see abcdefghij", 6, ["see", "abcdef", "ghij"]),
        ("注文画面を日本語に", 7, ["注文画", "面を日", "本語に"]),
        ("API の応答を保存", 8, ["API の応", "答を保存"]),
        ("注文する。次へ", 8, ["注文す", "る。次へ"]),
        (FAMILY * 3, 5, [FAMILY * 2, FAMILY]),
        (THUMB * 3, 5, [THUMB * 2, THUMB]),
        (FLAG * 3, 5, [FLAG * 2, FLAG]),
        (ACCENTED * 5, 3, [ACCENTED * 3, ACCENTED * 2]),
        ("one\n\ntwo\nthree", 20, ["one", "", "two", "three"]),
        ("one\r\n\r\ntwo", 20, ["one", "", "two"]),
        ("one\n  two  three", 20, ["one", "  two  three"]),
        ("list[int] \x1b[2J", 20, ["list[int] ␛[2J"]),
    ],
)
def test_wrapping(text, width, lines):
    assert wrapped(text, width) == lines


def test_roles_follow_their_words():
    lines = wrap([("one two", "bold"), (" three", "muted")], 3)
    assert lines == [[("one", "bold")], [("two", "bold")], [("thr", "muted")], [("ee", "muted")]]


def test_hanging_text_lines_up_after_its_marker():
    assert shown(hang([("1. ", "")], [("one two", "")], 8)) == ["1. one", "   two"]


@pytest.mark.parametrize("cluster", CLUSTERS)
def test_clipping_keeps_a_character_whole(cluster):
    cells = width_of([(cluster, "")])
    assert plain(clip([(cluster * 9, "")], 3 * cells)) == f"{cluster * 2}…"


@settings(max_examples=300)
@given(anything, st.integers(2, 40))
def test_no_line_is_wider_than_asked(text, width):
    assert max(map(width_of, wrap([(text, "")], width))) <= width


@given(prose, st.integers(2, 40))
def test_wrapping_loses_nothing_and_splits_no_character(text, width):
    lines = wrapped(text, width)
    assert "".join("".join(lines).split()) == "".join(text.split())
    for cluster in CLUSTERS:
        assert sum(line.count(cluster) for line in lines) == text.count(cluster)


@settings(max_examples=200)
@given(anything, anything, st.integers(1, 40))
def test_padded_and_spread_lines_fill_the_width(left, right, width):
    assert width_of(pad([(left, "")], width)) == width
    assert width_of(spread([(left, "")], [(right, "")], width)) == width


@given(st.lists(st.text("ab-.", min_size=1, max_size=7), min_size=1), st.integers(2, 20))
def test_plain_words_wrap_as_they_do_among_other_spans(words, width):
    span = " ".join(words), "role"
    assert wrap([span], width) == wrap([span, ("", "")], width)


def test_a_line_breaks_between_facts():
    facts = [[(fact, "")] for fact in ("you", "commit 31b36d8", "base bbb683f")]
    assert shown(wrap_facts([[], *facts], 28)) == ["you · commit 31b36d8", "base bbb683f"]


def test_a_dialogs_paragraph_hangs_under_its_mark():
    paragraphs = [[(" !  ", "warn"), ("one two three", "")], [("one ", ""), ("two", "")]]
    sheet = paragraph_sheet([*paragraphs, [("one two three", "")]], 11)
    lines = shown(map(sheet.line, range(len(sheet))))
    assert lines == ["", " !  one two", "    three", "one two", "one two", "three"]
