import pytest

from quests_store import Store
from tests.support.driver import using
from tests.support.world import auto, put, toggle


@pytest.fixture
def stocked(home):
    put(home, "a", title="Cart totals", labels=["ui", "old"])
    put(home, "b", title="Webhook retries", labels=["old"], priority="high", depends_on=["c"])
    put(home, "c", title="Webhook secrets", status="wip", gates=[auto("t", "cmd:make")])
    return home


def stored(home, key):
    return [quest.to_dict().get(key) for quest in Store(home).list()]


async def test_the_list_narrows_as_one_types_and_tabs_count_hits_elsewhere(stocked):
    async with using(stocked) as user:
        await user.type("/webhok")
        await user.sees("Drafts 1", "Active 1", "Webhook retries")
        await user.idle()
        assert "Cart totals" not in user.screen
        marked = [text for text, role in user.board.list.sheet.line(1) if "reverse" in role]
        assert marked == ["Webhook"]
        await user.type(" sec")
        await user.sees("No match here", "1 in Drafts")
        await user.press("enter", "escape")
        await user.sees("Cart totals", "Active 2")


async def test_a_search_follows_outside_changes(stocked):
    async with using(stocked) as user:
        await user.press(*"/zebra", "enter")
        put(stocked, "z", title="Stripes", summary="Like a zebra.")
        await user.sees("Stripes")


@pytest.mark.slow
async def test_a_half_typed_filter_matches_and_a_wrong_one_says_why(stocked):
    async with using(stocked) as user:
        await user.type("/is:bl")
        await user.sees("Active 1", "blocked")
        await user.press("x", "enter")
        await user.sees("is:blx is unknown")


async def test_the_palette_jumps_to_any_quest_past_a_search(stocked):
    async with using(stocked) as user:
        await user.press(*"/cart", "enter", "ctrl+p", *"secrest", "enter")
        await user.until(lambda: (user.board.tab, user.board.list.key) == ("wip", "c"))


@pytest.mark.slow
async def test_enter_follows_a_blocker(stocked):
    async with using(stocked) as user:
        await user.press("j", "l", "j")
        await user.sees("BLOCKED BY")
        await user.press("enter")
        assert user.board.list.key == "c"
        await user.press("b", *"retries", "enter")
        await user.sees("cycle: c → b → c")
        await user.press("b", *"cart", "enter")
        await user.until(lambda: stored(stocked, "depends_on")[2] == ["a"])


async def test_sorting_keeps_the_selection(stocked):
    async with using(stocked) as user:
        await user.press("s")
        await user.sees("High priority", "No priority")
        assert [stop.key for stop in user.board.list.sheet.stops] == ["b", "a"]
        assert user.board.list.key == "a"
        await user.press("p", "l", "enter", "s")
        await user.sees("Last hour", "↓ low")
        assert [stop.key for stop in user.board.list.sheet.stops] == ["a", "b"]


async def test_marked_quests_change_labels_as_one_step(stocked):
    async with using(stocked) as user:
        await user.press("space", "space")
        await user.sees("2 marked")
        await user.press("#", "ctrl+u", *"new, #next", "enter")
        await user.sees("Changed the labels of 2 quests")
        assert stored(stocked, "labels")[:2] == [["ui", "new", "next"], ["new", "next"]]
        await user.press("u", "y")
        await user.sees("Undone")
        assert stored(stocked, "labels")[:2] == [["ui", "old"], ["old"]]


@pytest.mark.slow
async def test_marked_quests_change_status_as_one_step_with_the_usual_questions(stocked):
    put(stocked, "d", gates=[toggle("review")])
    async with using(stocked) as user:
        await user.press("V", "d")
        await user.sees("Mark 3 quests done", "review is not ticked")
        await user.press("ctrl+o")
        await user.sees("Done 3")
        assert [bool(each) for each in stored(stocked, "override")] == [False, False, False, True]
        await user.press("u", "y")
        await user.sees("Active 3")
        await user.press("shift+tab", "V", "a")
        await user.sees("cmd:make")
        await user.press("n")
        assert stored(stocked, "status") == ["active", "active", "wip", "active"]
