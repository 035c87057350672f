import pytest

from garnish_tui.base.errors import Refusal
from garnish_tui.board import comments, quests
from garnish_tui.board.undo import Journal
from quests_store import Store
from tests.support.world import put, toggle


def test_undo_and_redo_keep_what_others_did_since(board):
    put(board.home, gates=[toggle("review")])
    journal = Journal(board)
    journal.record("tick", [quests.toggle(board, "q1", "review")])
    Store(board.home).update("q1", lambda quest: quest.replace(title="Theirs"))
    for step, ticked in ((journal.undo, False), (journal.redo, True)):
        assert step().label == "tick"
        assert (board.load("q1").title, board.load("q1").gates[0].checked) == ("Theirs", ticked)


def test_undoing_a_comment_keeps_a_later_one(board):
    put(board.home)
    journal = Journal(board)
    journal.record("comment", [comments.add(board, "q1", "quest", "Mine")])
    comments.add(board, "q1", "quest", "Theirs")
    journal.undo()
    assert [comment.body for comment in board.load("q1").comments] == ["Theirs"]


def test_undo_refuses_to_overrule_a_later_change(board):
    put(board.home, status="wip")
    journal = Journal(board)
    journal.record("approve", [quests.approve(board, "q1")])
    Store(board.home).update("q1", lambda quest: quest.replace(status="done"))
    with pytest.raises(Refusal, match="someone has changed status"):
        journal.undo()
    assert board.load("q1").status == "done"
    with pytest.raises(Refusal, match="nothing to undo"):
        journal.undo()


def test_undo_reverses_deleting_and_drafting(board):
    stored, journal = put(board.home), Journal(board)
    journal.record("delete", [quests.delete(board, "q1")])
    journal.record("new", [quests.new(board)])
    journal.undo()
    journal.undo()
    assert Store(board.home).list() == [stored]
