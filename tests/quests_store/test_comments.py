from datetime import UTC, datetime

import pytest

from quests_store import Anchor, InvalidQuest, QuestNotFound, comments
from quests_store.places import OBJECTIVE, Place, comment_places, locate
from tests.quests_store.examples import full_quest
from tests.support.world import quest

NOW = datetime.fromtimestamp(1000, UTC)


def test_the_life_of_a_comment():
    posted = comments.add(quest(), OBJECTIVE, " One\r\ntwo \n", "writer", NOW)
    assert posted.comments[0].to_dict() == {
        "id": "comment-1000",
        "anchor": {"kind": "quest"},
        "status": "open",
        "author": "writer",
        "body": "One\ntwo",
        "created_at": "1970-01-01T00:16:40Z",
    }
    assert comments.add(posted, OBJECTIVE, "Again", "", NOW).comments[1].id == "comment-1000-1"
    assert comments.edit(posted, "comment-1000", "New").comments[0].body == "New"
    resolved = comments.resolve(posted, "comment-1000", NOW)
    assert resolved.comments[0].resolved_at == "1970-01-01T00:16:40Z"
    assert comments.reopen(resolved, "comment-1000") == posted
    assert comments.delete(resolved, "comment-1000") == quest()


def test_commenting_gives_an_element_a_free_id():
    plan = quest(body=[{"type": "list", "items": ["a"]}, {"type": "rule", "id": "block-1"}])
    posted = comments.add(plan, Place("body", 0, 0), "Here", "", NOW)
    assert posted.comments[0].anchor.to_dict() == {"kind": "block", "id": "block-1-1", "item": 0}
    assert posted.body[0].id == "block-1-1"


def test_mistakes_are_named():
    with pytest.raises(InvalidQuest, match="needs some text"):
        comments.add(quest(), OBJECTIVE, " \n", "", NOW)
    with pytest.raises(QuestNotFound, match="no comment 'c9'"):
        comments.resolve(full_quest(), "c9", NOW)
    with pytest.raises(QuestNotFound, match="it has quest, gate:tests"):
        locate(full_quest(), Anchor.parse("gate:lint"))


def test_reanchoring_follows_elements_and_quotes_those_that_are_gone():
    old = full_quest()
    steps = old.body[2].replace(id="", items=["Plan", "Parse", "Check", "Apply"])
    new = old.replace(
        related=[], gates=[old.gates[0].replace(name="ci")], body=[steps, old.body[1]]
    )
    moved = comments.reanchor(new, [(old, place) for place in comment_places(old)])
    assert [(str(comment.anchor), comment.body) for comment in moved.comments] == [
        ("quest", "On the quest"),
        ("gate:ci", "On the gate"),
        ("quest", "> Design\n\nOn the link"),
        ("block:why", "On the block"),
        ("block:block-1#item:1", "On the item"),
    ]
