import shutil

import pytest

from quests_store import Store
from tests.support.driver import using
from tests.support.world import auto, comment, put, toggle

STEPS = {"type": "list", "id": "steps", "items": ["Measure it", "Fix it"]}


async def test_an_empty_board_says_how_to_start(home):
    async with using(home) as user:
        await user.sees("No quests yet.", "Press n", "garnish demo")


async def test_it_opens_on_the_first_tab_with_quests(home):
    put(home, "q1", status="done", title="Long finished")
    async with using(home) as user:
        await user.sees("Drafts 0", "Active 0", "Done 1")
        assert "Long finished" in user.cursor


async def test_rows_are_grouped_by_project_with_the_unsorted_last(home):
    put(home, "a")
    put(home, "b", project="web", gates=[toggle("x", checked=True), toggle("y")])
    put(home, "c", project="api", comments=[comment("c1"), comment("c2", status="resolved")])
    async with using(home) as user:
        assert (
            user.screen.index("api ─") < user.screen.index("web ─") < user.screen.index("Unsorted")
        )
        assert "✎ 1" in user.cursor
        await user.press("j")
        assert "▰▱ 1/2" in user.cursor


async def test_j_steps_through_every_element_in_display_order(home):
    put(
        home,
        gates=[auto("tests", "cmd:true"), toggle("review")],
        related=[{"title": "The ticket"}],
        body=[{"type": "heading", "level": 2, "text": "Approach"}, STEPS],
        comments=[
            comment("c1", body="On the whole"),
            comment("c2", {"kind": "block", "id": "steps", "item": 0}, "On step one"),
        ],
    )
    order = ["On the whole", "tests", "review", "The ticket", "Approach", "Measure it"]
    async with using(home) as user:
        await user.press("l")
        assert "Reach the goal." in user.cursor
        for text in [*order, "On step one", "Fix it"]:
            await user.press("j")
            assert text in user.cursor


async def test_escape_goes_back_and_never_quits(home):
    put(home)
    async with using(home) as user:
        await user.press("l", "escape", "escape", "escape")
        assert user.app.is_running
        assert user.board.pane is user.board.list


async def test_each_tab_remembers_its_selection(home):
    for name in "abc":
        put(home, name)
    async with using(home) as user:
        await user.press("j", "tab")
        await user.sees("Nothing is done yet")
        await user.press("shift+tab")
        assert "Quest b" in user.cursor


async def test_a_block_taller_than_the_pane_can_be_read_to_its_end(home):
    code = "\n".join(f"line {n}" for n in range(60))
    put(home, body=[{"type": "code", "text": code}, {"type": "text", "text": "After it"}])
    seen = ""
    async with using(home, (80, 24)) as user:
        await user.press("l")
        while "After it" not in user.cursor:
            await user.press("j")
            seen += user.screen
    assert all(f"line {n} " in seen for n in range(60))


@pytest.mark.parametrize("size", [(80, 24), (40, 16)])
async def test_every_pane_is_reachable_on_a_small_terminal(home, size):
    put(home, gates=[toggle("review", checked=True)])
    async with using(home, size) as user:
        await user.press("t")
        await user.sees("all gates pass", "? help")
        await user.press("enter", "l")
        await user.sees("Reach the goal.", "[x] review")


async def test_the_tracker_leads_to_what_needs_the_user(home):
    put(home, "a")
    put(home, "b", status="wip", title="Please read me")
    async with using(home) as user:
        await user.sees("draft to review")
        await user.press("t", "enter")
        assert user.board.tab == "wip"
        assert "Please read me" in user.cursor


async def test_the_mouse_selects_ticks_and_turns_tabs(home):
    put(home, "a")
    put(home, "b", gates=[toggle("review")])
    async with using(home) as user:
        await user.click("Quest b")
        await user.click("[ ] review", times=2)
        await user.sees("[x] review")
        await user.click("Done")
        assert user.board.tab == "done"


async def test_help_and_the_palette_come_from_the_actions(home):
    put(home, status="wip")
    async with using(home) as user:
        await user.press("?")
        await user.sees("a makes it active", "Enter the quest")
        await user.press("escape", "ctrl+p", *"approve", "enter")
        await user.sees("Active 1")
    assert Store(home).load("q1").status == "active"


async def test_an_action_that_cannot_run_says_why(home):
    put(home, gates=[auto("tests", "cmd:true")])
    async with using(home) as user:
        await user.press("l", "j", "space")
        await user.sees("Only a [ ] gate can be ticked")


@pytest.mark.slow
async def test_outside_text_is_inert_everywhere(home):
    text = "[/api] list[int] \x1b]0;x\x07"
    put(
        home,
        "[b]x",
        title=text,
        summary=text,
        project=text,
        gates=[toggle(text, checked=True)],
        comments=[comment("c1", body=text, author=text)],
    )
    async with using(home) as user:
        for keys in (["m"], ["escape", "x"], ["n", "l", "j", "e"], ["escape", "j", "space"]):
            await user.press(*keys)
            await user.sees("[/api] list[int] ␛]0;x␇", "[b]x")
            assert "\x1b" not in user.screen


async def test_it_shows_every_sample_quest(home, samples):
    shutil.copytree(samples / "questmaster/home", home, copy_function=shutil.copyfile)
    async with using(home) as user:
        await user.sees("Drafts 2", "Active 4", "Done 2")
        for quest in Store(home).list():
            user.board.go_to(quest.id)
            await user.sees(quest.summary[:12], quest.id)
