from garnish_tui.board.edit import comments
from quests_store import Store
from quests_store.places import Place
from tests.support.world import put


def steps(*items):
    return [{"type": "list", "items": items}]


def comment_on_ship_after(board, *items):
    seen = put(board.home, body=steps("Build", "Ship"))
    Store(board.home).update("q1", lambda quest: quest.replace(body=steps(*items)))
    return comments.add_at(board, "q1", seen, Place("body", 0, 1), "When?").quest.comments[0]


def test_a_comment_follows_the_step_that_its_author_saw(board):
    posted = comment_on_ship_after(board, "Plan", "Build", "Ship")
    assert str(posted.anchor) == "block:block-1#item:2"


def test_a_comment_on_a_vanished_step_quotes_it(board):
    posted = comment_on_ship_after(board, "Build")
    assert (str(posted.anchor), posted.body) == ("quest", "> Ship\n\nWhen?")
