import json
from contextlib import asynccontextmanager

import pytest
from textual.events import Paste

from tests.support.driver import using
from tests.support.mission import MISSION, ROUTE, add_chores


@asynccontextmanager
async def playing(home, size=(160, 48), **changes):
    (add_chores(home) / "tidy-up.json").write_text(json.dumps(MISSION | changes))
    async with using(home, size) as user:
        await user.until(lambda: user.board.packs.campaign)
        user.board.go_to_pack_quest("tidy-up")
        await user.press("enter")
        await user.sees("Type ? for the controls", "/desk")
        yield user


@pytest.mark.slow
@pytest.mark.parametrize("size", [(160, 48), (80, 24)])
async def test_outcomes_tick_and_the_win_reaches_the_board(home, size):
    async with playing(home, size) as user:
        await user.press(*"rm ju", "tab", "enter")
        await user.sees("rm junk.txt", " ✓ ")
        await user.press(*"hint", "enter", *ROUTE[1], "enter")
        await user.sees("Mission complete", "+30 XP")
        await user.press("enter")
        await user.sees("Again")
        await user.press("ctrl+d")
        await user.until(lambda: user.board.is_current and user.board.list.key == "tidy-again")
        assert user.board.packs.campaign.standing("tidy-up") == "done"


@pytest.mark.slow
async def test_vi_edits_a_file_of_the_lab(home):
    async with playing(home) as user:
        await user.press(*ROUTE[0], "enter", *"vi notes.txt", "enter")
        await user.sees("vi /desk/notes.txt", "untidy")
        await user.press(*"ddxxxit", "escape", *":q", "enter")
        await user.sees("there are changes")
        await user.press(*":wq", "enter")
        await user.sees("Mission complete")


@pytest.mark.slow
async def test_ctrl_c_interrupts_the_command_and_history_brings_it_back(home):
    async with playing(home) as user:
        await user.press(*"sleep 600", "enter")
        await user.until(lambda: user.app.screen._running_turn)
        await user.press("ctrl+c")
        await user.sees("^C")
        await user.press("up", "ctrl+a", *"echo [/not] ", "enter")
        await user.until(lambda: user.screen.count("[/not] sleep 600") == 2)


@pytest.mark.slow
async def test_a_paste_waits_for_enter_and_ctrl_c_drops_an_unfinished_command(home):
    async with playing(home, (80, 24)) as user:
        await user.press(*"echo 'open", "enter")
        await user.sees("│ > ")
        await user.press("ctrl+c")
        user.app.post_message(Paste("for n in 1 2\r\ndo\r\n\techo got$n\r\ndone\r\n"))
        await user.sees("> done")
        assert "got1" not in user.screen
        await user.press("enter")
        await user.sees("got1", "got2")


async def test_the_keyboard_reaches_the_last_outcome_on_a_small_screen(home):
    many = [{"type": "file_exists", "path": f"/{n}", "label": f"Part {n} is in"} for n in range(15)]
    async with playing(home, (80, 24), validation={"all": many}) as user:
        assert "Part 14 is in" not in user.screen
        await user.press(*["shift+down"] * 20)
        await user.sees("Part 14 is in")


@pytest.mark.slow
@pytest.mark.parametrize("size", [(80, 24), (100, 30)])
async def test_the_pairing_link_is_copied_and_stands_whole_on_a_line(home, size, monkeypatch):
    monkeypatch.setenv("BROWSER", "no-such-browser")
    async with playing(home, size) as user:
        await user.press("ctrl+o")
        await user.sees("is copied", "cannot start no-such-browser")
        assert "/pair?token=" in user.app.clipboard
        assert f"│ {user.app.clipboard} " in user.screen
