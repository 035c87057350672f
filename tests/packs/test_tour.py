"""The tour, played with the keys that its quests name."""

import shlex
import subprocess
from pathlib import Path

import pytest

from garnish_tui.board.board import Board
from garnish_tui.campaign.packs.library import read_library
from garnish_tui.play import record_progress
from tests.support.cli import GARNISH
from tests.support.driver import using
from tests.support.world import auto, comment, git, program, put, toggle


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
    await user.press("c")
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


def shell_block(name):
    text = (Path(__file__).parents[2] / "packs/tour/3-change" / name).read_text()
    return text.partition("```sh\n")[2].partition("```")[0]


async def start(user):
    subprocess.run(["sh", "-ec", shell_block("1-start.md")], check=True, capture_output=True)
    await user.press("escape")
    await user.sees("Drafts 1")
    key = user.board.quests.overview.by_status["wip"][0].key
    user.board.go_to(key)
    await user.press("a")
    await user.sees("Approve “Tour change”?")
    await user.press("y")
    await user.sees("Approved")
    user.board.go_to(key)
    await user.press("B")
    await user.sees("Started on quest/tour-change")
    await user.press("c")
    await user.sees("1 pass", "1 fail")


async def work(user):
    await user.press("!", "c")
    await user.sees("2 pass", "A  hi.txt")


async def review(user):
    await user.press("f")
    await user.sees("m comment", "x read")
    await user.press("m", *"Why?", "enter")
    await user.sees("Why?")
    await user.press("escape")
    await user.sees("hi.txt:1")


async def land(user):
    await user.press("d")
    await user.sees("Land “Tour change”?")
    await user.press("y")
    await user.sees("Landed")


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
    "tour-start": start,
    "tour-work": work,
    "tour-review": review,
    "tour-land": land,
}


def test_every_quest_has_a_solution(home):
    assert {quest.id for quest in read_library(home).by_id["tour"].quests} == set(SOLUTIONS)


@pytest.mark.slow
async def test_each_quest_is_unmet_before_its_solution_and_met_after(
    home, repo, tmp_path, monkeypatch
):
    programs = tmp_path / "bin"
    program(monkeypatch, programs, "garnish", f'#!/bin/sh\nexec {shlex.join(GARNISH)} "$@"\n')
    shell = program(monkeypatch, programs, "shell", f"#!/bin/sh\n{shell_block('2-work.md')}")
    monkeypatch.setenv("SHELL", str(shell))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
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
