import re

from garnish_tui.board.board import Board
from garnish_tui.tui.keymap import shown
from tests.support.driver import using
from tests.support.world import auto, comment, put, quest, toggle


async def test_the_footer_fits_at_80_columns_by_leaving_out_whole_hints(home, repo):
    board = Board(home)
    everything = {
        "project": "shop",
        "gates": [toggle("reviewed"), auto("tests", "cmd:true")],
        "related": [{"title": "Report", "url": "https://example.com"}],
        "comments": [comment("c1")],
    }
    board.create(lambda _: quest(**everything))

    async with using(board, (80, 24)) as user:
        for key in "gljjjjt":
            await user.press(key)
            keymap, footer = user.board.keymap, user.screen.splitlines()[-1]
            hints = [
                f"{shown(keymap.first_key(action.id))} {action.label(user.board.current_focus)}"
                for action in keymap.hinted(user.board.current_focus)
            ]
            hints.sort(key=lambda hint: hint != "L run agent")  # The next step comes first.
            *offered, last = re.split(" {2,}", footer.strip())
            assert last == "? help"
            # The quest's next step comes before them.
            assert set(hints[:3]) <= set(offered[:4])
            assert set(offered) <= set(hints)


async def test_the_footer_follows_an_entry_that_arrives_in_the_tracker(home, monkeypatch):
    for start in ("start", "start_auto_checker"):
        monkeypatch.setattr(f"garnish_tui.tui.services.Services.{start}", lambda *_: None)
    put(home)
    async with using(home, wait=False) as user:
        await user.press("t", wait=False)
        assert "go to" not in user.screen
        put(home, "q2", status="wip")
        user.board.services.catalog.refresh()
        user.board.redraw()
        assert "enter go to" in user.screen
