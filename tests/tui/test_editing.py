import pytest

from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import run_gates
from tests.support.driver import using
from tests.support.world import auto, comment, is_alive, put, toggle


@pytest.mark.slow
async def test_an_empty_quest_is_filled_without_leaving_the_board(home):
    put(home)
    async with using(home, (80, 24)) as user:
        await user.press("e", "!", "enter", "i", "enter", *"review", "enter")
        await user.until(lambda: "review" in user.cursor)
        await user.press("i", *"list", "enter", *"- One", "ctrl+j", *"Two", "enter")
        await user.press("i", "enter", *"New", "enter", "J")
        await user.until(lambda: Board(home).load("q1").body[0].items == ("One", "Two", "New"))
        await user.sees("Moved the list item")
        assert "New" in user.cursor
        await user.press("D")
        await user.sees("Removed the list item")
    saved = Board(home).load("q1")
    assert (saved.title, saved.body[0].items) == ("Quest q1!", ("One", "Two"))


@pytest.mark.slow
async def test_removing_asks_about_open_comments_and_can_be_undone(home):
    stored = put(home, gates=[toggle("g")], comments=[comment("c", {"kind": "gate", "id": "g"})])
    async with using(home) as user:
        await user.press("l", "j", "D")
        await user.sees("1 open comment")
        await user.press("y")
        await user.sees("> g")
        await user.press("u")
        await user.sees("Undone")
    assert Board(home).load("q1") == stored


async def test_trying_a_strangers_command_asks_and_records_nothing(home, tmp_path):
    put(home, gates=[auto("tests", "cmd:touch ran; echo $((6*7)) broke; false")])
    board = Board(home, cwd=tmp_path)
    async with using(board) as user:
        await user.press("l", "j", "e", "ctrl+t")
        await user.sees("Trust this command?")
        await user.press("n")
        await user.sees("Not run.")
        await user.idle()
        assert run_gates.untrusted(board, "q1") and not (tmp_path / "ran").exists()
        await user.press("ctrl+t")
        await user.sees("Trust this command?")
        await user.press("y")
        await user.sees("✗ fail", "42 broke")
    assert not list(home.glob("runtime/*.json"))


async def test_closing_the_form_ends_the_trial(home, tmp_path):
    put(home)
    pid = tmp_path / "pid"
    async with using(Board(home, cwd=tmp_path)) as user:
        await user.press("i", "enter", "tab", *"cmd")
        await user.sees("needs a command")
        await user.press(*":echo $$ >pid; sleep 99")
        await user.press("ctrl+t", wait=False)
        await user.until(lambda: pid.exists() and pid.read_text())
        await user.press("escape")
        await user.until(lambda: not is_alive(int(pid.read_text())))
