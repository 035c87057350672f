import pytest

from garnish_tui.board.board import Board
from garnish_tui.board.edit import lifecycle
from garnish_tui.tui.keymap import BadKeys, Keymap, parse_key
from tests.support.driver import using
from tests.support.world import put, toggle


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        ("ctrl+s", ["Ctrl-S", "C-s", "^S", "<C-s>", "control+s"]),
        ("escape", ["esc", "Escape"]),
        ("shift+tab", ["S-Tab", "backtab"]),
        ("pagedown", ["PgDn", "Page Down"]),
        ("A", ["A", "shift+a"]),
        ("^", ["^"]),
        ("space", [" ", "Space"]),
    ],
)
def test_spellings_of_keys(key, spellings):
    assert set(map(parse_key, spellings)) == {key}


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"quest.new": ["N"]}, "did you mean quests.new?"),
        ({"quests.new": ["entr"]}, "did you mean enter?"),
        ({"quests.new": ["C-i"]}, "as tab"),
        ({"quests.new": ["f5"], "board.help": ["F5"]}, "also given to board.help"),
    ],
)
def test_bad_keys(keys, problem):
    with pytest.raises(BadKeys) as caught:
        Keymap(keys)
    ((_, what),) = caught.value.faults
    assert problem in what


def test_keys_can_be_restated_swapped_taken_and_unbound():
    assert Keymap(Keymap().keys).keys == Keymap().keys
    keys = Keymap({"quests.new": ["?"], "board.help": ["n", "j"], "quests.delete": []}).keys
    assert (keys["quests.new"], keys["move.down"], keys["quests.delete"]) == (["?"], ["down"], [])


@pytest.mark.parametrize("key", ["?", "L", "ctrl+z"])
def test_a_setting_takes_even_the_last_key_of_another_action(key):
    keys = Keymap({"board.reload": [key]}).keys
    assert [action for action in keys if key in keys[action]] == ["board.reload"]


async def test_keys_and_theme_apply_and_the_theme_is_saved(home):
    put(home)
    (home / "config.yml").write_text("theme: light # day\nkeys: {board.theme: C-t}\n")
    async with using(home) as user:
        await user.press("T")
        assert user.app.theme == "light"
        await user.press("ctrl+t")
        await user.sees("Theme: terminal.")
    assert (home / "config.yml").read_text().startswith("theme: terminal # day\n")


@pytest.mark.parametrize("fault", ["theme: [a]", "keys: {board.quit: nokey}"])
async def test_a_bad_file_is_shown_and_the_board_still_works(home, monkeypatch, fault):
    monkeypatch.setenv("HOME", str(home))
    put(home, gates=[toggle("seen")])
    (home / "config.yml").write_text(f"bell: true\n{fault}\n")
    async with using(home) as user:
        await user.sees("config.yml:2:")
        await user.press("l", "j", "space")
        await user.until(lambda: Board(home).load("q1").gates[0].checked)


@pytest.mark.parametrize("size", [(160, 24), (60, 24)])
async def test_reopens_on_the_same_element_of_a_quest_that_moved(home, monkeypatch, size):
    for number in range(20):
        put(home, f"q{number:02}", status="wip", gates=[toggle("one"), toggle("two")])
    put(home, "q99", gates=[toggle("one"), toggle("two")])
    async with using(home, size) as user:
        await user.press("s", "l")
        await user.moves_to("two")
    Board(home).change("q99", lambda q: q.replace(status="wip", gates=q.gates[::-1]))
    monkeypatch.setattr("garnish_tui.board.catalog.index.READ_AT_ONCE", 1)
    monkeypatch.setattr("garnish_tui.board.catalog.live.LiveCatalog.start", lambda *_: None)
    async with using(home, size) as user:
        assert (user.board.tab, user.board.quests.order) == ("wip", "priority")
        assert "two" in user.cursor
        await user.press("h")
        await user.sees("▌")
        assert "Quest q99" in user.cursor and "Quest q99" in user.screen


async def test_a_quest_that_is_gone_leaves_the_list_focused(home):
    put(home, "q1")
    put(home, "q2")
    async with using(home) as user:
        await user.press("j", "l")
    lifecycle.delete(Board(home), "q2")
    async with using(home) as user:
        assert user.board.pane is user.board.list and "Quest q1" in user.cursor


@pytest.mark.parametrize("record", ['{"version": 9, "tab": "wip"}', None])
async def test_a_record_that_cannot_be_used_is_left_alone(home, record):
    put(home, "q1")
    put(home, "q2", status="wip")
    path = home / "board.json"
    path.write_text(record) if record else path.mkdir()
    async with using(home) as user:
        assert "Quest q1" in user.cursor
    assert path.is_dir() or path.read_text() == record
