from quests_store import Store
from tests.support.driver import using
from tests.support.world import put


def paragraphs(*texts):
    return [{"type": "text", "text": text} for text in texts]


def prepend(home, *texts):
    Store(home).update("q1", lambda quest: quest.replace(body=[*paragraphs(*texts), *quest.body]))


async def test_the_selection_stays_when_quests_appear_above_it(home):
    put(home, "m")
    put(home, "n")
    async with using(home) as user:
        await user.press("j")
        put(home, "a")
        await user.sees("Quest a")
        assert "Quest n" in user.cursor


async def test_focus_and_scroll_stay_on_their_element(home):
    put(home, body=paragraphs(*(f"Paragraph {n}." for n in range(40))))
    async with using(home, (80, 24)) as user:
        await user.press("l", *"j" * 25)

        def row_of_cursor():
            return user.screen[: user.screen.index("Paragraph 24.")].count("\n")

        before, stops = row_of_cursor(), len(user.board.detail.sheet.stops)
        prepend(home, "New one.", "New two.")
        await user.until(lambda: len(user.board.detail.sheet.stops) == stops + 2)
        await user.idle()
        assert (user.cursor, row_of_cursor()) == ("Paragraph 24.", before)


async def test_a_half_typed_comment_stays_with_its_element(home):
    put(home, body=paragraphs("Aim here."))
    async with using(home) as user:
        await user.press("l", "j", "m", *"Half ")
        prepend(home, "Not here.")
        await user.sees("Not here.")
        await user.press(*"done", "enter")
    quest = Store(home).load("q1")
    assert (quest.comments[0].body, quest.comments[0].anchor.id) == ("Half done", quest.body[1].id)


async def test_a_comment_outlives_the_element_it_was_meant_for(home):
    put(home, body=paragraphs("Soon gone."))
    async with using(home) as user:
        await user.press("l", "j", "m", *"Why?")
        Store(home).update("q1", lambda quest: quest.replace(body=[]))
        await user.press("enter")
    assert Store(home).load("q1").comments[0].body == "> Soon gone.\n\nWhy?"


async def test_a_broken_file_is_named_and_left_alone(home):
    put(home, "fine")
    broken = home / "quests/torn.html"
    async with using(home) as user:
        broken.write_text('<script id="quest">{"id": </script>')
        await user.sees("torn.html", "Quest fine")
        await user.press("t", "enter")
        await user.sees("This file is broken", "bad JSON at line 1")
        await user.press("d", "x", "m")
        await user.sees("repair it first")
    assert broken.read_text() == '<script id="quest">{"id": </script>'


async def test_a_large_board_opens_from_memory_and_catches_up_without_alarm(home, monkeypatch):
    monkeypatch.setattr("garnish_tui.board.catalog.live.SMALL_BOARD", 2)
    for name in "abc":
        put(home, name)
    async with using(home) as user:
        await user.sees("Quest c")
    (home / "quests" / "c.html").unlink()
    put(home, "d", status="wip")
    async with using(home) as user:
        await user.sees("Drafts 1", "Active 2", "draft to review")
        await user.idle()
        assert "Needs you" not in user.screen


async def test_the_cursor_stays_in_view_when_the_terminal_shrinks(home):
    for number in range(15):
        put(home, f"q{number:02}")
    async with using(home) as user:
        await user.press("G")
        await user.pilot.resize_terminal(160, 16)
        await user.until(lambda: user.board.list.size.height < 16)
        await user.sees("▌Quest q14")
