import pytest

from garnish_tui.base.errors import Refusal
from garnish_tui.board.catalog import views
from garnish_tui.board.edit import elements, lifecycle, revise
from garnish_tui.board.history.undo import UndoStack
from garnish_tui.board.verdicts import dry_run, run_gates
from garnish_tui.gates.check import CheckContext
from quests_store import Store
from quests_store.errors import InvalidQuest
from quests_store.model import Gate
from quests_store.places import Place
from tests.support.world import auto, comment, put, toggle, write

FIRST_GATE = Place("gates", 0)
ON_GATE = {"kind": "gate", "id": "review"}


def steps(*items):
    return {"type": "list", "id": "steps", "items": items}


def on_item(item):
    return comment(f"c{item}", {"kind": "block", "id": "steps", "item": item})


def anchors(quest):
    return [str(each.anchor) for each in quest.comments]


def meanwhile(board, **parts):
    Store(board.home).update("q1", lambda stored: stored.replace(**parts))


def drift(board):
    return views.view(board, "q1").drift


def test_a_gate_rewritten_entirely_keeps_its_comment_and_unknown_keys(board):
    gate = toggle("review", checked=True, owner="ops")
    seen = put(board.home, gates=[gate], comments=[comment("c", ON_GATE)])
    saved = elements.change(board, "q1", seen, FIRST_GATE, {"name": "x", "check": "cmd:true"}).quest
    assert saved.gates[0].to_dict() == auto("x", "cmd:true", owner="ops")
    assert anchors(saved) == ["gate:x"] and not run_gates.untrusted(board, "q1")


def test_comments_follow_twin_items_exactly(board):
    seen = put(board.home, body=[steps("Same", "Same", "Last")], comments=[on_item(0), on_item(1)])
    moved = elements.move(board, "q1", seen, Place("body", 0, 0), 1)
    assert [c.anchor.item for c in moved.quest.comments] == [1, 0]
    saved = elements.remove(board, "q1", moved.quest, Place("body", 0, 0)).quest
    assert anchors(saved) == ["block:steps#item:0", "quest"]
    assert saved.comments[1].body == "> Same\n\nA remark."


def test_the_only_item_moves_and_removes_its_list(board):
    seen = put(
        board.home, body=[steps("One"), {"type": "text", "text": "T"}], comments=[on_item(0)]
    )
    moved = elements.move(board, "q1", seen, Place("body", 0, 0), 1)
    assert moved.place == Place("body", 1, 0)
    assert elements.open_comments_lost(moved.quest, moved.place) == 1
    saved = elements.remove(board, "q1", moved.quest, moved.place).quest
    assert [block.type for block in saved.body] == ["text"] and anchors(saved) == ["quest"]


def test_an_edit_finds_its_element_and_keeps_the_loser_of_a_conflict(board):
    seen = put(board.home, body=[steps("Parse the code", "Ship")])
    meanwhile(board, body=[steps("Begin", "Parse the codes", "Ship")])
    saved = elements.change(board, "q1", seen, Place("body", 0, 0), {"item": "Mine"}).quest
    assert saved.body[0].items == ("Begin", "Mine", "Ship")
    assert "Parse the codes" in saved.comments[0].body
    meanwhile(board, body=[])
    with pytest.raises(Refusal, match="removed"):
        elements.remove(board, "q1", seen, Place("body", 0, 1))


def test_an_untrusted_command_stays_so_however_it_is_edited(board, tmp_path):
    put(board.home, gates=[auto("a", "cmd:touch ran ")])
    for keys in ({"name": "b"}, {"check": "cmd:touch ran"}, {"check": "cmd:touch ran too"}):
        seen = elements.change(board, "q1", board.load("q1"), FIRST_GATE, keys).quest
        assert run_gates.untrusted(board, "q1")
    for check, start in ((seen.gates[0].check, ""), ("cmd:touch ran more", seen.gates[0].check)):
        with pytest.raises(Refusal, match="not trusted"):
            dry_run.try_check(board, "q1", check, start, CheckContext(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_a_merge_that_brings_back_an_untrusted_command_does_not_trust_it(board):
    seen = put(board.home, gates=[auto("a", "cmd:touch ran")])
    meanwhile(board, gates=[])
    revise.apply(board, "q1", seen.replace(gates=[auto("b", "cmd:touch ran")]), base=seen)
    assert [gate.name for gate in run_gates.untrusted(board, "q1")] == ["b"]


def test_an_own_edit_is_approved_but_covers_for_no_other(board):
    write(board.home, gates=[toggle("review")])
    seen = lifecycle.approve(board, "q1").quest
    seen = elements.add(board, "q1", seen, FIRST_GATE, Gate(**toggle("mine"))).quest
    assert drift(board) == []
    meanwhile(board, gates=seen.gates[1:])
    elements.change(board, "q1", seen, Place("gates", 1), {"before": "pr"})
    assert "- review: toggle" in drift(board)


def test_apply_carries_anchors_that_were_valid_and_refuses_others(board):
    remarks = [comment("c", ON_GATE), on_item(0), on_item(1)]
    seen = put(
        board.home, gates=[toggle("review")], body=[steps("Parse", "Ship")], comments=remarks
    )
    revised = seen.replace(gates=[toggle("reviews")], body=[steps("Ship")])
    stray = comment("new", {"kind": "gate", "id": "never"})
    with pytest.raises(InvalidQuest, match="no gate 'never'"):
        revise.apply(board, "q1", revised.replace(comments=[*remarks, stray]))
    saved = revise.apply(board, "q1", revised).quest
    assert anchors(saved) == ["gate:reviews", "quest", "block:steps#item:0"]
    assert saved.comments[1].body.startswith("> Parse\n")


def test_undo_moves_the_approval_only_where_the_edit_had(board):
    write(board.home, gates=[toggle("review")])
    seen, journal = lifecycle.approve(board, "q1").quest, UndoStack(board)
    journal.record("add", [elements.add(board, "q1", seen, FIRST_GATE, Gate(**toggle("mine")))])
    journal.undo()
    assert drift(board) == []
    journal.redo()
    assert drift(board) == []
    approved = board.load("q1").gates
    meanwhile(board, gates=[])
    journal.record("mend", [revise.apply(board, "q1", seen.replace(gates=approved))])
    journal.undo()
    assert "- review: toggle" in drift(board)
