import pytest

from garnish_tui.base.errors import Refusal
from garnish_tui.board.edit import comments, lifecycle
from garnish_tui.board.history.undo import UndoStack
from quests_store import Store
from tests.support.world import put, toggle


def test_undo_and_redo_keep_what_others_did_since(board):
    put(board.home, gates=[toggle("review")])
    journal = UndoStack(board)
    journal.record("tick", [lifecycle.toggle(board, "q1", "review")])
    Store(board.home).update("q1", lambda quest: quest.replace(title="Theirs"))
    for step, ticked in ((journal.undo, False), (journal.redo, True)):
        assert step().label == "tick"
        assert (board.load("q1").title, board.load("q1").gates[0].checked) == ("Theirs", ticked)


def test_undoing_a_comment_keeps_a_later_one(board):
    put(board.home)
    journal = UndoStack(board)
    journal.record("comment", [comments.add(board, "q1", "quest", "Mine")])
    comments.add(board, "q1", "quest", "Theirs")
    journal.undo()
    assert [comment.body for comment in board.load("q1").comments] == ["Theirs"]


def test_undo_refuses_to_overrule_a_later_change(board):
    put(board.home, status="wip")
    journal = UndoStack(board)
    journal.record("approve", [lifecycle.approve(board, "q1")])
    Store(board.home).update("q1", lambda quest: quest.replace(status="done"))
    with pytest.raises(Refusal, match="someone has changed status"):
        journal.undo()
    assert board.load("q1").status == "done"
    with pytest.raises(Refusal, match="nothing to undo"):
        journal.undo()


def test_undo_reverses_deleting_and_drafting(board):
    stored, journal = put(board.home), UndoStack(board)
    journal.record("delete", [lifecycle.delete(board, "q1")])
    journal.record("new", [lifecycle.new(board)])
    journal.undo()
    journal.undo()
    assert Store(board.home).list() == [stored]
