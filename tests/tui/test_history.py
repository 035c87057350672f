import pytest

from garnish_tui.board.board import Board
from garnish_tui.board.edit import lifecycle
from tests.support.changes import edit, started
from tests.support.driver import using
from tests.support.world import toggle, write


async def test_restore_a_revision_then_undo_and_redo_it(home):
    board = Board(home)
    write(home, gates=[toggle("review")])
    lifecycle.toggle(board, "q1", "review")
    async with using(board, (80, 24)) as user:
        await user.press("H")
        await user.sees("ticked review", "+ gate [x] review")
        await user.press("j", "enter")
        await user.sees("Restore revision 1?", "unticked review")
        for key, word, ticked in (
            ("y", "Restored", False),
            ("u", "Undone", True),
            ("U", "Redone", False),
        ):
            await user.press(key)
            await user.sees(word)
            assert board.load("q1").gates[0].checked == ticked


async def test_find_and_restore_a_deleted_quest(home):
    board = Board(home)
    for name, title in ("q1", "Mend the [b]roof"), ("q2", "Paint the door"):
        write(home, name, title=title)
        lifecycle.delete(board, name)
    async with using(board, (80, 24)) as user:
        await user.press("X", *"roof", "enter")
        await user.sees("History of “Mend the [b]roof”")
        await user.press("enter", "y")
        await user.sees("Restored revision 2")
    assert [path.stem for path in board.folder.files()] == ["q1"]


async def test_undo_on_another_quest_names_it_and_asks(home):
    board = Board(home)
    write(home, "q1", title="Paint the door")
    write(home, "q2", title="Mend the roof")
    async with using(board, (80, 24)) as user:
        user.board.go_to("q2")
        await user.press("m", *"Slates", "ctrl+s")
        user.board.go_to("q1")
        await user.press("u")
        await user.sees("Undo on another quest?", "You added a comment.", "Mend the roof")
        await user.press("escape")
        assert board.load("q2").comments
        await user.press("u", "y")
        await user.sees("Undone")
        assert not board.load("q2").comments and user.board.list.key == "q2"


@pytest.mark.slow
@pytest.mark.usefixtures("person", "repo")
async def test_undo_in_a_review_asks_about_the_quest_behind_it(home):
    edit(started(home, title="Paint the door"), {"app.txt": "two\n"})
    write(home, "q2", title="Mend the roof")
    async with using(home, (80, 24)) as user:
        user.board.go_to("q2")
        await user.press("m", *"Slates", "ctrl+s")
        user.board.go_to("q1")
        await user.press("f")
        await user.sees("Review  Paint the door", "two")
        user.board.go_to("q2")  # The board's cursor moves on like this when the quest lands.
        await user.press("u")
        await user.sees("Undo on another quest?", "Mend the roof")
    assert Board(home).load("q2").comments
