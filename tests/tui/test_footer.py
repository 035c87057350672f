"""The footer at 80 columns, where few hints fit."""

from garnish_tui.board.board import Board
from garnish_tui.layout import next_step
from garnish_tui.tui.actions import ACTIONS
from tests.support.driver import using
from tests.support.world import auto, comment, toggle, write


def footer(user):
    return user.screen.split("\n")[-1].strip()


def test_every_next_step_names_an_action():
    steps = [*vars(next_step).values(), *next_step._FOR_NEED.values()]
    named = {step.action for step in steps if isinstance(step, next_step.NextStep)}
    assert "agents.loop" in named and named <= {"", *ACTIONS}


async def test_the_next_step_comes_first(home):
    write(home, "ready", gates=[auto("tests", "cmd:true")])
    write(home, "tick", gates=[toggle("review")], comments=[comment("c1")])
    write(home, "draft", status="wip")
    async with using(Board(home), (80, 24)) as user:
        user.board.go_to("draft")
        await user.press()
        assert footer(user).startswith("a approve") and "queue" not in footer(user)
        user.board.go_to("ready")
        await user.press()
        assert footer(user).startswith("L run agent  Q queue  c check")
        assert footer(user).endswith("? help") and "mark done" not in footer(user)
        await user.press("V")
        assert "d land or mark done" in footer(user) and "approve" not in footer(user)
        await user.press("escape")
        user.board.go_to("tick")
        await user.press()
        assert footer(user).startswith("l open to tick") and "run agent" not in footer(user)
        await user.press("l")
        await user.moves_to("A remark.")
        assert "m reply" in footer(user) and "m comment" not in footer(user)
        await user.press("g")
        await user.moves_to("[ ] review")
        assert footer(user).startswith("space tick")
        await user.press("space", "h")
        assert footer(user).startswith("d mark done")
