from hypothesis import given
from hypothesis import strategies as st

from garnish_tui.layout.lines import width_of
from garnish_tui.layout.tables import html_lines, table_lines
from tests.layout.texts import prose, shown

PRICES = (
    "<table><tr><th>Item</th><th>Note</th></tr>"
    "<tr><td>緑茶</td><td>hot &amp; <b>very</b> fresh</td></tr></table>"
)


def test_a_table_is_drawn_as_one():
    assert shown(html_lines(PRICES, 60)) == [
        "┌──────┬──────────────────┐",
        "│ Item │ Note             │",
        "├──────┼──────────────────┤",
        "│ 緑茶 │ hot & very fresh │",
        "└──────┴──────────────────┘",
    ]


def test_the_widest_column_wraps_first():
    assert shown(html_lines(PRICES, 21))[3:5] == ["│ 緑茶 │ hot & very │", "│      │ fresh      │"]


def test_without_room_for_columns_each_row_becomes_a_list():
    assert shown(html_lines(PRICES, 14)) == ["▪ Item: 緑茶", "  Note: hot &", "  very fresh"]


def test_short_rows_and_unclosed_tags_still_make_a_table():
    assert shown(html_lines("<tr><td>a<td>b<tr><td>c", 30))[1:3] == ["│ a │ b │", "│ c │   │"]


def test_other_html_shows_its_words_only():
    markup = "<style>p {}</style><p>One</p><script>go()</script><ul><li>Two</li></ul>"
    assert shown(html_lines(markup, 30)) == ["One", "• Two"]


cells = prose.map(lambda text: " ".join(text.split()))


@given(
    st.lists(st.lists(cells, min_size=1, max_size=4), min_size=1, max_size=3), st.integers(8, 60)
)
def test_any_table_fits_and_keeps_every_character(rows, width):
    lines = table_lines(rows, False, width)
    assert max(map(width_of, lines)) <= width
    drawn = [char for char in "".join(shown(lines)) if char not in " ▪│─┌┬┐└┴┘"]
    assert sorted(drawn) == sorted("".join(map("".join, rows)).replace(" ", ""))
