from unittest.mock import AsyncMock

import pytest
from textual.events import Key

from garnish_tui.layout.lines import plain, width_of
from garnish_tui.tui.keyboard_layouts import by_position
from garnish_tui.tui.keymap import key_name
from garnish_tui.tui.widgets.line_editor import SearchInput
from garnish_tui.tui.widgets.search_bar import SearchBar
from quests_store import Store
from tests.support.driver import using
from tests.support.world import put, toggle


@pytest.mark.parametrize(("keys", "text"), [("доь", "дрожь"), ("λξμ", "ληξη")])
async def test_letters_act_by_position_but_are_typed_as_they_are(home, keys, text):
    put(home, gates=[toggle("review")])
    async with using(home) as user:
        await user.press(*keys)
        await user.sees("Comment on")
        await user.press(*text, "enter")
        await user.sees(f"│ {text}")
        await user.press("/", *text)
        await user.sees(f"/{text}")
    assert [(str(c.anchor), c.body) for c in Store(home).load("q1").comments] == [
        ("gate:review", text)
    ]


async def test_a_dialog_takes_letters_by_position(home):
    put(home)
    async with using(home) as user:
        await user.press("?")
        await user.sees("j/k scroll")
        await user.press("й", "ь")
        await user.sees("Comment on")


def test_ctrl_goes_by_position_and_other_keys_stay():
    assert key_name(Key("ctrl+ы", None)) == "ctrl+s"
    assert [by_position(key) for key in ("+", ";", "é", "tab")] == ["+", ";", "é", "tab"]


def test_a_search_is_edited_at_its_cursor():
    search = SearchInput(is_open=True)
    for key in (*"cupons", "home", "right", "o", "end", "left", "delete", "left"):
        assert search.process_key(key)
    assert search.text == "coupon"
    assert ("n", "reverse") in search.bar_line(60)
    assert not search.process_key("down")
    search.process_key("escape")
    assert search.text == ""


@pytest.mark.parametrize("text", ["word " * 30, "税込み表示" * 9, "is:nonsense " + "word " * 30])
async def test_a_long_search_scrolls_to_its_cursor(text):
    bar = SearchBar(AsyncMock())
    bar.input.is_open = True
    await bar.paste(f"{text}XYZ")
    for key, before, under in [("end", "XYZ", "\xa0"), ("left", "XY", "Z"), ("left", "X", "Y")]:
        await bar.process_key(key)
        line = bar.line(60)
        assert width_of(line) == 60 and plain(line).startswith(" /…")
        assert plain(line[: line.index((under, "reverse"))]).endswith(before)
    await bar.process_key("home")
    assert plain(bar.line(60)).startswith(f" /{text[:5]}")
