import pytest

from garnish_tui.board.catalog import listing
from garnish_tui.layout.next_step import next_step
from tests.support.world import auto, comment, put, toggle

UNIT = auto("unit", "cmd:true")


def step_of(board, key="q1"):
    overview = listing.overview(board)
    return next_step(overview, overview.rows[key])


@pytest.mark.parametrize(
    ("fields", "words", "action", "is_yours"),
    [
        ({"status": "wip"}, "approve", "quests.approve", True),
        ({"status": "done"}, "", "", False),
        ({"gates": [UNIT]}, "ready for an agent", "agents.loop", False),
        ({"gates": [toggle("seen")]}, "tick", "gates.toggle", False),
        ({"gates": [toggle("seen", checked=True)]}, "mark done", "quests.turn_in", True),
        ({"depends_on": ["first"]}, "waits for Quest first", "", False),
        ({"depends_on": ["gone"]}, "change its blockers", "triage.depend", True),
        (
            {"comments": [comment("c1", author="agent", question=True)]},
            "answer",
            "comments.reply",
            True,
        ),
    ],
)
def test_the_next_step(board, fields, words, action, is_yours):
    put(board.home, "first")
    put(board.home, **fields)
    step = step_of(board)
    assert (step.words, step.action, bool(step.need)) == (words, action, is_yours)
