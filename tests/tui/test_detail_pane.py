"""The detail pane under the mouse and the keys."""

import pytest

from garnish_tui.board.catalog import views
from tests.support.driver import using
from tests.support.world import comment, toggle, write

LONG = [{"type": "text", "text": f"Paragraph {number}."} for number in range(30)]


async def test_one_click_on_a_box_ticks_it(board):
    write(board.home, gates=[toggle("first"), toggle("second")])

    def ticks():
        return [gate.checked for gate in board.load("q1").gates]

    async with using(board.home) as user:
        await user.click("first")
        assert ticks() == [False, False]
        await user.click("[ ] second")
        await user.sees("[x] second")
        await user.click("[ ] first", times=2)
        await user.idle()
    assert ticks() == [True, True]


async def test_a_nested_bullet_takes_a_comment_that_comes_into_view_under_the_title(board):
    nested = {"type": "list", "items": ["Cart\n• sums\n• calls `round`"]}
    write(board.home, title="Round the total", body=[*LONG, nested])
    async with using(board.home, (80, 24)) as user:
        await user.press("l", "G")
        await user.sees("calls  round ", "─ Round the total ─")
        await user.press("D")
        await user.sees("nested bullet is part of")
        await user.press("m", *"Up?", "enter")
        await user.sees("│ Up?")
        user.app.theme = "terminal"
        await user.sees("calls `round`")
        await user.press("g")
        await user.sees("─ q1 ─")
    (posted,) = board.load("q1").comments
    assert (posted.anchor.item, posted.body) == (0, "> calls `round`\n\nUp?")


@pytest.mark.slow
async def test_a_question_is_answered_from_the_list_and_is_then_no_open_comment(board):
    asked = comment("c1", body="Which way?", author="agent") | {"question": True}
    write(board.home, comments=[asked])
    async with using(board.home) as user:
        await user.sees("m answers")
        assert user.board.quests.row.open_comments == 1
        await user.press("m", *"Down.", "enter")
        await user.sees("· answered")
        assert user.board.quests.row.open_comments == 0
        await user.press("m", *"Also this.", "enter")
        await user.sees("Added a comment")
    assert views.view(board, "q1").open_comments == 1
