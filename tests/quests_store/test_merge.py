from datetime import UTC, datetime

from quests_store import comments, validate
from quests_store.merge import Conflict, merge
from quests_store.places import Place, comment_places, text_at
from tests.support.world import auto, quest, toggle

NOW = datetime.fromtimestamp(1000, UTC)


def steps(*items, **fields):
    return {"type": "list", "items": items, **fields}


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def remark(on, body, *place):
    return comments.add(on, Place(*place), body, "writer", NOW)


def remarks(merged):
    validate(merged)
    places = zip(merged.comments, comment_places(merged), strict=True)
    return {comment.body: text_at(merged, place) for comment, place in places}


def edited(old, **changes):
    new = old.replace(**changes)
    return comments.reanchor(new, [(old, place) for place in comment_places(old)])


def test_changes_to_different_things_are_both_kept():
    base = quest(gates=[toggle("review")])
    ours = quest(title="New", gates=[auto("tests", "cmd:make"), toggle("review")])
    theirs = quest(status="wip", gates=[toggle("review", checked=True)])
    both = ours.replace(status="wip", gates=[ours.gates[0], theirs.gates[0]])
    assert merge(base, ours, theirs) == (both, [])


def test_ours_wins_a_conflict_and_an_edit_beats_a_removal():
    base = quest(body=[text("Ship it")])
    theirs = quest(title="Theirs", body=[text("Ship it soon")])
    assert merge(base, quest(title="Ours"), theirs) == (
        theirs.replace(title="Ours"),
        [Conflict("title", "Ours", "Theirs"), Conflict("body[0]", text("Ship it soon"), None)],
    )


def test_a_tick_does_not_pass_to_a_gate_that_took_anothers_place():
    base, ticked = (quest(gates=[toggle("docs", checked=state)]) for state in (False, True))
    merged, _ = merge(base, quest(gates=[toggle("security")]), ticked)
    assert {gate.name: gate.checked for gate in merged.gates} == {"docs": True, "security": False}


def test_a_list_that_both_sides_emptied_between_them_goes():
    base = remark(quest(body=[steps("Parse", "Apply")]), "Why?", "body", 0)
    ours, theirs = (edited(base, body=[steps(item, id="block-1")]) for item in ("Parse", "Apply"))
    merged, _ = merge(base, ours, theirs)
    assert (merged.body, remarks(merged)) == ((), {"> Parse; Apply\n\nWhy?": "Quest q1"})


def test_anchors_left_as_they_were_in_an_editor_keep_their_meaning():
    base = remark(quest(body=[steps("Parse", "Apply")]), "Old", "body", 0, 1)
    ours = base.replace(body=[steps("Plan", "Parse", "Apply", id="block-1")])
    merged, conflicts = merge(base, ours, remark(base, "New", "body", 0, 0))
    assert (remarks(merged), conflicts) == ({"Old": "Apply", "New": "Parse"}, [])


def test_the_same_generated_ids_on_both_sides_stay_apart():
    base = quest(body=[text("First"), text("Second")])
    ours = remark(base.replace(body=base.body[::-1]), "Ours", "body", 0)
    merged, _ = merge(base, ours, remark(base, "Theirs", "body", 0))
    assert remarks(merged) == {"Ours": "Second", "Theirs": "First"}


def test_a_comment_edited_while_its_element_was_removed_keeps_the_edit():
    base = remark(quest(body=[text("Ship it")]), "When?", "body", 0)
    merged, conflicts = merge(
        base, edited(base, body=[]), comments.edit(base, "comment-1000", "Now")
    )
    assert (remarks(merged), conflicts) == ({"> Ship it\n\nNow": "Quest q1"}, [])


def test_a_shifted_anchor_does_not_bring_back_a_deleted_comment():
    base = remark(quest(body=[steps("Parse")]), "Old", "body", 0, 0)
    theirs = edited(base, body=[steps("Plan", "Parse", id="block-1")])
    assert merge(base, base.replace(comments=[]), theirs) == (theirs.replace(comments=[]), [])


def test_undoing_a_comment_keeps_a_later_one_on_the_same_block():
    before = quest(body=[text("Ship it")])
    after = remark(before, "Mine", "body", 0)
    merged, conflicts = merge(after, before, remark(after, "Later", "body", 0))
    assert (remarks(merged), conflicts) == ({"Later": "Ship it"}, [])


def test_undoing_a_removal_puts_its_comment_back():
    before = remark(quest(body=[text("Ship it")]), "When?", "body", 0)
    after = edited(before, body=[])
    assert merge(after, before, after.replace(status="done")) == (before.replace(status="done"), [])


def test_attachments_added_under_one_id_are_both_kept():
    ours, theirs = (quest(attachments=[{"item_id": "a", "type": "t", "title": t}]) for t in "xy")
    merged, _ = merge(quest(), ours, theirs)
    assert [attachment.item_id for attachment in merged.attachments] == ["a", "a-1"]
