"""The tour, played with the keys that its quests name."""

from garnish_tui.board.board import Board
from garnish_tui.campaign.packs.library import read_library
from garnish_tui.play import record_progress
from tests.support.driver import using
from tests.support.world import auto, comment, git, put, toggle


async def draft(user):
    await user.press("n", *"Tour practice", "enter")
    await user.sees("Drafted")


async def label(user):
    await user.press("#", *"garnish-tour", "enter")
    await user.sees("Changed the labels")
    await user.press("/", *"label:garnish-tour", "enter")
    await user.stops_seeing("Bystander")
    record_progress.confirm(user.board.board, "tour-label", 1, True)


async def gate(user):
    await user.press("i", *"gate", "enter", *"sums", "tab", *"cmd:test 1 = 2", "enter")
    await user.sees("Added the gate")
    await user.press("a")
    await user.sees("Approved")


async def red(user):
    await user.press("tab", "c")
    await user.sees("1 fail")


async def stale(user):
    await cursor_to(user, "sums")
    await user.press("e", "tab", "end", "backspace", "1", "enter")
    await user.sees("Edited the gate")


async def question(user):
    await user.press("i", *"list", "enter", *"Add up", "ctrl+j", *"Compare", "enter")
    await user.sees("Added the list")
    await user.press("m", *"Why?", "enter")
    await user.sees("Added a comment")


async def delete(user):
    await user.press("h", "x", "y")
    await user.sees("Deleted")


async def undo(user):
    await user.press("u")
    await user.sees("Undone")


async def turn_in(user):
    await user.press("d")
    await user.sees("Not proven")
    await user.press("n", "c")
    await user.sees("1 pass")
    await cursor_to(user, "define-real")
    await user.press("space")
    await user.sees("Ticked")
    await user.press("d")
    await user.sees("Turned in")


async def cursor_to(user, text):
    await user.press("h", "l", "g")
    await user.moves_to(text)


SOLUTIONS = {
    "tour-draft": draft,
    "tour-label": label,
    "tour-gate": gate,
    "tour-red": red,
    "tour-stale": stale,
    "tour-comment": question,
    "tour-delete": delete,
    "tour-undo": undo,
    "tour-turn-in": turn_in,
}


def test_every_quest_has_a_solution(home):
    assert {quest.id for quest in read_library(home).by_id["tour"].quests} == set(SOLUTIONS)


async def test_each_quest_is_unmet_before_its_solution_and_met_after(home, repo):
    board = Board(home, cwd=repo)
    put_bystanders(home)

    def standing(quest):
        return record_progress.verify(board, only={quest}).standing(quest)

    async with using(board) as user:
        for quest, solution in SOLUTIONS.items():
            assert standing(quest) == "open", quest
            await solution(user)
            assert standing(quest) == "done", quest
    assert not git(repo, "status", "--porcelain", "--ignored")


def put_bystanders(home):
    """Quests that have what the tour asks for, but are not the practice quest."""
    steps = {"type": "list", "id": "steps", "items": ["One"]}
    remark = comment("c", {"kind": "block", "id": "steps", "item": 0})
    gates = [auto("sums", "cmd:test 1 = 2")]
    title = "Bystander: tour practice"
    put(home, "quest-1", title=title, gates=gates, body=[steps], comments=[remark], labels=["tour"])
    put(home, "quest-2", title=title, status="done", gates=[toggle("cmd:test", checked=True)])
