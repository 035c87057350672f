import pytest

from garnish_tui.board.board import Board
from garnish_tui.learn.play import record_progress
from garnish_tui.tui import action_runner
from tests.support.driver import using

PACK = """
id: week-one
title: Week one
version: 1.0.0
requires: {adapters: []}
folder: ask
levels:
  - {id: monday, title: Monday, order: 0, unlocks: [coffee]}
  - {id: tuesday, title: Tuesday, order: 1}
"""
QUESTS = {
    "notes": ("monday", "{type: file_exists, path: NOTES.md}", "hints: ['Try `touch`.']"),
    "greet": ("monday", "{type: confirm, prompt: Did you say hello}", "prereqs: [notes]"),
    "ship": ("tuesday", "{type: file_exists, path: shipped}", ""),
}


@pytest.fixture
def pack(home, repo):
    (folder := home / "packs" / "week-one").mkdir(parents=True)
    (folder / "pack.yml").write_text(PACK)
    for name, (level, check, more) in QUESTS.items():
        facts = f"id: {name}\nlevel: {level}\ntitle: The {name} quest\nxp: 10\nrequired: true"
        text = f"Do **the [{name}] deed**:\n\n1. One\n2. Two"
        (folder / f"{name}.md").write_text(f"---\n{facts}\nchecks: [{check}]\n{more}\n---\n{text}")
    return folder


async def find(user, title):
    await user.press("shift+tab", "shift+tab")
    await user.until(lambda: user.board.list.key)
    await user.press("g")
    await user.moves_to(title)


@pytest.mark.slow
async def test_a_level_is_played_from_its_folder_to_its_completion(home, repo, pack, monkeypatch):
    monkeypatch.setattr(
        action_runner, "_LONGEST_KEY_WAIT_SECONDS", 45
    )  # A key held up for nothing then fails.
    async with using(home) as user:
        await find(user, "The notes quest")
        await user.sees("Do the [notes] deed:", "2. Two", "Name the folder")
        await user.press("F", "enter")
        await user.sees("NOTES.md is missing")
        (repo / "NOTES.md").touch()
        await user.sees("Quest complete", "+10 XP", "Did you say hello")
        await user.press("space")
        await user.sees("Level complete", "M in Packs")
        await user.press("M")
        await user.sees("Level complete", "coffee", "Badges", "20 in all")
        await user.press("enter")
        await user.until(lambda: user.board.is_current and user.board.list.key == "ship")


@pytest.mark.slow
async def test_packs_reopens_on_the_next_quest_after_one_is_finished_elsewhere(home, repo, pack):
    async with using(home) as user:
        await find(user, "The notes quest")
        await user.press("F", "enter", "tab")
        (repo / "NOTES.md").touch()
        await user.sees("Quest complete")
        await user.press("shift+tab")
        assert user.board.list.key == "greet"


@pytest.mark.slow
async def test_a_hint_is_asked_for_and_recorded(home, pack):
    async with using(home) as user:
        await find(user, "The notes quest")
        assert "Try touch" not in user.screen
        await user.press("H", "y")
        await user.sees("Try  touch .")
    assert record_progress.read_campaign(Board(home)).quest_view("notes").hints == ["Try `touch`."]


async def test_a_locked_quest_leads_to_what_opens_it_and_cannot_be_ticked(home, pack):
    async with using(home) as user:
        await find(user, "The greet quest")
        await user.press("space")
        await user.sees("OPENS AFTER", "this quest is locked")
        await user.press("d")
        await user.sees("not of a pack")
        await user.press("l", "j", "enter")
        assert user.board.list.key == "notes"


async def test_the_map_shows_prerequisites_and_goes_to_a_quest(home, pack):
    async with using(home, (80, 24)) as user:
        await find(user, "The notes quest")
        await user.press("M")
        await user.sees("└─⊘ The greet quest", "⇒ coffee")
        await user.press("j", "j", "enter")
        await user.until(lambda: user.board.list.key == "ship")


@pytest.mark.slow
async def test_search_reaches_the_packs_and_the_board_reopens_there(home, pack):
    async with using(home) as user:
        await user.type("/[ship]")
        await user.sees("Packs 1")
        await user.press("enter", "tab", "tab")
        await user.sees("The ship quest")
    async with using(home) as user:
        await user.until(lambda: user.board.list.key == "ship")


@pytest.mark.parametrize(("words", "found"), [('"week one"', 3), ("tuesday", 1)])
async def test_search_knows_the_titles_of_packs_and_levels(home, pack, words, found):
    async with using(home) as user:
        await user.type(f"/{words}")
        await user.sees(f"Packs {found} ")


async def test_a_pack_that_goes_bad_says_why_and_takes_no_other_down(home, pack):
    (pack / "ship.md").write_text((pack / "ship.md").read_text().replace("xp:", "xpp:"))
    async with using(home) as user:
        await user.until(lambda: user.board.packs.campaign)
        await user.press("tab", "tab", "G")
        await user.sees("This pack did not load", "xp?")  # The path's length decides the wrapping.
