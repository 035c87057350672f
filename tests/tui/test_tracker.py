from datetime import datetime

import pytest

from garnish_tui.agents.sessions import Loop, change_session
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing
from garnish_tui.board.catalog.needs_you import Need, NeedsYou
from garnish_tui.layout.lines import plain
from garnish_tui.layout.tracker import tracker_sheet
from garnish_tui.tui.news import News
from tests.support.cli import garnish, succeeds
from tests.support.driver import using
from tests.support.world import auto, put, write


def ended(home, name, quest, stop, since=1.0, **more):
    facts = {"agent": "codex", "quest": quest, "loop": Loop(since, 3, stop=stop), **more}
    change_session(home, name, lambda stored: stored.doing("stopped")._replace(**facts))


def drawn(home, needs, height):
    overview, now = listing.overview(Board(home)), datetime.now().astimezone()
    sheet = tracker_sheet(overview, needs, {}, [], 30, now, height)
    return [plain(sheet.line(number)) for number in range(len(sheet))]


def needs_of(home):
    overview = listing.overview(Board(home))
    return NeedsYou().needs(overview), overview


def opening(home):
    news = News(home)
    news.note(*needs_of(home))
    return news.save().summary


def test_needs_are_cut_only_once_they_fill_the_pane(home):
    needs = [Need("proven", f"q{n}", f"Quest {n}", "proven") for n in range(10)]
    needs.append(Need("draft", "d", "A draft", "draft to review"))
    assert len(drawn(home, needs, 24)) == 23
    cut = drawn(home, needs, 20)
    assert len(cut) == 20 and "A draft" in cut[-3] and cut[-1].strip() == "and 2 more"


def test_a_need_is_wrapped_while_there_is_room_and_cut_before_another_is_lost(home):
    title, reason = "Move the ledger to double entry accounts", "asks: " + "which one " * 30
    needs = [Need("question", f"q{n}", title, reason) for n in range(4)]
    roomy, tight = drawn(home, needs, 40), drawn(home, needs, 10)
    assert roomy[1:3] == ["? Move the ledger to double", "  entry accounts"]
    assert len(roomy) == 25 and roomy[-1].endswith("…") and max(map(len, roomy)) <= 30
    assert len(tight) == 9 and tight[1] == "? Move the ledger to double e…"


def test_only_live_sessions_are_listed_and_needs_leave_them_room(home):
    put(home)
    ended(home, "s1", "q1", "green")
    assert "AGENTS" not in "".join(drawn(home, [], 40))
    change_session(home, "s2", lambda s: s.attached_to("q1").doing("working"))
    needs = [Need("proven", f"p{n}", f"Proven {n}", "proven") for n in range(30)]
    lines = drawn(home, needs, 22)
    assert len(lines) <= 22 and "AGENTS" in lines[-3] and lines[-1] == "  ⚑ Quest q1"


def test_a_stuck_quest_stays_listed_until_a_later_check_passes(home, repo):
    write(home, gates=[auto("fixed", "cmd:grep -q two app.txt")], project="shop")
    garnish("quest", "check", "q1")
    ended(home, "s1", "q1", "stuck", seen=1000.0)
    (repo / "app.txt").write_text("two\n")
    assert [need.kind for need in needs_of(home)[0]] == ["halted"]
    succeeds("quest", "check", "q1")
    (repo / "app.txt").write_text("two more\n")
    assert needs_of(home)[0] == []


def test_a_pass_needs_no_one_while_its_loop_is_still_proving(home, repo):
    write(home, gates=[auto("tests", "cmd:true")], project="shop")
    succeeds("quest", "check", "q1")
    change_session(home, "s1", lambda s: s.attached_to("q1")._replace(loop=Loop(1.0)))
    assert needs_of(home)[0] == []
    ended(home, "s1", "q1", "stuck")
    assert [need.kind for need in needs_of(home)[0]] == ["passing"]


def test_news_is_told_once_and_again_for_a_new_loop(home):
    put(home)
    ended(home, "s1", "q1", "stuck")
    assert [opening(home), opening(home)] == ["", ""]
    ended(home, "s2", "q1", "stuck", since=2.0)
    assert [opening(home), opening(home)] == ["Stuck: Quest q1", ""]


@pytest.mark.parametrize("width", [120, 80])
async def test_the_board_opens_with_the_news_beside_the_tracker(home, width):
    put(home)
    opening(home)
    ended(home, "s1", "q1", "stuck")
    async with using(home, size=(width, 24)) as user:
        await user.sees("Since the board was last open", "Stuck: Quest q1")
        await user.press("t")
        if width == 80:  # Only the list is beside it there, and no toast covers either.
            await user.stops_seeing("Since the board was last open")
        else:
            toast, tracker = user.board.query_one("Toast"), user.board.tracker
            await user.until(lambda: 0 < toast.region.right <= tracker.region.x)
