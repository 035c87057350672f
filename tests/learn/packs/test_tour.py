"""The tour, played by reading its texts.

In a numbered step, each code span is typed and each named key is pressed. "Select *title* on the
Name tab" and "Move to *text*" move the cursor with Tab and j. Nothing else is pressed.
"""

import asyncio
import re
import shlex
import subprocess
import textwrap
from dataclasses import replace

import pytest

from garnish_tui.board.board import Board
from garnish_tui.learn.campaign.packs.library import read_library
from garnish_tui.learn.play import record_progress
from garnish_tui.tui.tabs.quests import TITLES
from tests.support.cli import GARNISH
from tests.support.driver import using
from tests.support.world import auto, comment, git, program, put, toggle

# What the screen shows after each numbered step of each quest.
SHOWN = {
    "tour-draft": ["make test", "New quest", "Drafted"],
    "tour-label": ["Changed the labels", "Active 0", "Active 1", "Quest complete"],
    "tour-gate": ["New gate", "Added the gate", "Approved"],
    "tour-red": ["1 fail", "esc close", "enter output"],
    "tour-stale": ["Edit the gate", "Edited the gate"],
    "tour-comment": ["New list", "Added the list", "Added a comment"],
    "tour-delete": ["Delete this quest?", "Deleted"],
    "tour-undo": ["Undone"],
    "tour-turn-in": ["Not proven", "1 pass", "Ticked", "Marked “"],
    "tour-start": ["Approve “Tour change”?", "Approved", "Started on quest/", "1 pass"],
    "tour-work": ["A  hi.txt", "2 pass", "Proven"],
    "tour-review": ["x read", "Why hello?", "hi.txt:1"],
    "tour-land": ["Land “Tour change”?", "Landed"],
}
TABS = {title: tab for tab, title in TITLES.items()} | {"Packs": "packs"}
INSTRUCTION = re.compile(
    r"Select \*(?P<title>[^*]+)\* on the (?P<tab>\w+) tab"
    r"|Move to \*(?P<element>[^*]+)\*"
    r"|`(?P<typed>[^`]+)`"
    r"|\b(?P<key>Enter|Tab|Esc|Space|Ctrl-[A-Z])\b(?P<thrice> three times)?"
)


def tour_texts(home):
    return {quest.id: quest.description for quest in read_library(home).by_id["tour"].quests}


def steps(text):
    return re.findall(r"^\d+\. (.*)", text, re.MULTILINE)


def shell_block(text):
    return textwrap.dedent(text.partition("```sh\n")[2].partition("```")[0])


async def open_tab(user, title):
    for _ in TABS:
        if user.board.tab != TABS[title]:
            await user.press("tab")
    assert user.board.tab == TABS[title], user.screen


async def follow(user, step):
    for found in INSTRUCTION.finditer(step):
        if found["title"]:
            await open_tab(user, found["tab"])
            await user.sees(found["title"])
            await user.press("g")
            await user.moves_to(found["title"])
        elif found["element"]:
            await user.moves_to(found["element"])
        elif found["typed"]:
            await user.type(found["typed"])
        else:
            key = found["key"].lower().replace("esc", "escape").replace("-", "+")
            await user.press(*[key] * (3 if found["thrice"] else 1))


def test_every_step_of_every_quest_is_played(home):
    written = {quest: len(steps(text)) for quest, text in tour_texts(home).items()}
    assert written == {quest: len(shown) for quest, shown in SHOWN.items()}


@pytest.mark.slow
async def test_each_quest_is_won_by_the_keys_that_its_text_names(home, repo, tmp_path, monkeypatch):
    texts, programs = tour_texts(home), tmp_path / "bin"
    program(monkeypatch, programs, "garnish", f'#!/bin/sh\nexec {shlex.join(GARNISH)} "$@"\n')
    shell = program(monkeypatch, programs, "shell", f"#!/bin/sh\n{shell_block(texts['tour-work'])}")
    monkeypatch.setenv("SHELL", str(shell))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (repo / "Makefile").write_text("test:\n\tfalse\n")  # The form offers this as a gate.
    git(repo, "add", "Makefile")
    git(repo, "commit", "-m", "Add tests")
    board = Board(home, cwd=repo)
    put_bystanders(home)

    def standing(quest):
        return record_progress.verify(board, only={quest}).standing(quest)

    async def play(user, quest):
        await open_tab(user, "Packs")  # The learner comes back here to read each quest.
        await user.until(lambda: user.board.list.key == quest)
        assert standing(quest) == "open", quest
        if quest == "tour-start":
            script = shell_block(texts[quest])
            subprocess.run(["sh", "-ec", script], check=True, capture_output=True)
        for step, shown in zip(steps(texts[quest]), SHOWN[quest], strict=True):
            user.app.clear_notifications()
            await follow(user, step)
            await user.sees(shown)
        assert standing(quest) == "done", quest
        await asyncio.to_thread(user.board.services.auto_checker.refresh)
        user.board.redraw()
        assert user.board.packs.campaign.standing(quest) == "done"

    async with using(board) as user:
        for quest in SHOWN:
            await play(user, quest)
        await open_tab(user, "Packs")
        assert user.board.packs.pack_view.quest.pack == "linux-missions"
    assert not git(repo, "status", "--porcelain", "--ignored")


@pytest.mark.parametrize(
    ("last_pack", "has_agent", "next_pack"),
    [
        ("tour", False, "linux-missions"),
        ("tour", True, "agent-course"),
        ("agent-course", False, "agent-course"),
    ],
)
def test_after_the_tour_the_course_is_next_only_for_someone_who_chose_it(
    home, last_pack, has_agent, next_pack
):
    campaign = record_progress.read_campaign(Board(home))
    last = campaign.library.by_id[last_pack].quests[0].id
    state = replace(campaign.state, completed=dict.fromkeys(SHOWN), last_played=last)
    paused = {} if has_agent else campaign.paused
    assert replace(campaign, state=state, paused=paused).next.pack == next_pack


def put_bystanders(home):
    """Quests that have what the tour asks for, but are not the practice quest."""
    steps = {"type": "list", "id": "steps", "items": ["One"]}
    remark = comment("c", {"kind": "block", "id": "steps", "item": 0})
    gates = [auto("sums", "cmd:test 1 = 2")]
    title = "Bystander: tour practice"
    put(home, "quest-1", title=title, gates=gates, body=[steps], comments=[remark], labels=["tour"])
    put(home, "quest-2", title=title, status="done", gates=[toggle("cmd:test", checked=True)])
