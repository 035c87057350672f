"""The course against the real Pi. Only the model is scripted."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from garnish_tui.board.board import Board
from garnish_tui.learn.campaign.packs.library import read_library
from garnish_tui.learn.campaign.packs.trust import trust_pack
from garnish_tui.learn.campaign.progress.agent_events import read_agent_events
from garnish_tui.learn.course import prompts
from garnish_tui.learn.play import record_progress
from tests.support.learner import add_short_course, new_learner
from tests.support.model import bash, call
from tests.support.pi import PI

pytestmark = pytest.mark.slow

STOCK_TOOLS = ["read", "bash", "edit", "write"]


@pytest.fixture
def newcomer(home, monkeypatch):
    with new_learner(home, monkeypatch) as learner:
        yield learner


@pytest.fixture
def learner(newcomer):
    add_short_course(newcomer.home)
    return newcomer


def unlock(learner, level=None):
    record_progress.unlock(Board(learner.home), level, reason="cheat")


def offered(request):
    return [tool["function"]["name"] for tool in request.get("tools") or []]


def completed(learner):
    return set(record_progress.read_campaign(Board(learner.home)).state.completed)


def facts(learner, name):
    return [logged.facts for logged in read_agent_events(learner.home) if logged.name == name]


def edit(old, new):
    return call("edit", path="first-file.txt", edits=[{"oldText": old, "newText": new}])


def test_the_shell_is_locked_until_it_is_earned_and_the_users_own_pi_is_left_alone(learner):
    own = Path.home() / ".pi" / "agent"
    own.mkdir(parents=True)
    (own / "APPEND_SYSTEM.md").write_text("My own rule.")
    (learner.sandbox / "AGENTS.md").write_text("A house rule.")
    learner.model.will(bash("touch ran"), "I cannot.")
    learner.run("-p", "Run it")

    first = learner.model.requests[0]
    assert (offered(first), (learner.sandbox / "ran").exists()) == ([], False)
    assert "You are also a tutor" in (system := str(first["messages"][0]))
    assert "My own rule" not in system and "A house rule" not in system
    for request in learner.model.requests:
        [payload] = [
            m["content"][0]["text"] for m in request["messages"][1:] if "[Garnish]" in str(m)
        ]
        assert "Quest: " in payload and len(payload.encode()) <= prompts.QUEST_NOTE_BYTES

    unlock(learner, "work")
    learner.model.will(bash("touch ran; garnish init; pi -p Hello"), "Done.")
    learner.run("-c", "-p", "Run it now")

    assert (learner.sandbox / "ran").exists()
    assert offered(first := learner.model.requests[0]) == STOCK_TOOLS
    assert "A house rule" in str(first["messages"][0])
    assert "only a person may set up" in learner.model.heard[1]
    assert "starting another agent is locked" in learner.model.heard[1]
    assert [start["resumed"] for start in facts(learner, "session_start")] == [False, True]
    assert facts(learner, "tool_approval_resolved") == []
    assert sorted(Path.home().rglob("*")) == [own.parent, own, own / "APPEND_SYSTEM.md"]


def test_the_two_sample_packs_can_be_finished_in_one_session(newcomer, samples):
    learner = newcomer
    shutil.copytree(samples / "garnish" / "packs", learner.home / "packs")
    packs = [pack for pack in read_library(learner.home).packs if not pack.shipped]
    for pack in packs:
        trust_pack(learner.home, pack)
    with learner.chat() as chat:
        learner.model.will("Hello.", "Hello again.")
        chat.say("Hello")
        assert "second-turn" not in completed(learner)
        chat.say("And again")
        assert offered(learner.model.requests[0]) == []

        learner.model.will(
            call("write", path="first-file.txt", content="salt\n"),
            edit("salt", "pepper"),
            bash("exit 3"),
            "I changed one line.",
        )
        chat.say("Write it, edit it and run something")
        assert offered(learner.model.requests[0]) == STOCK_TOOLS
        assert {"first-edit", "explain-diff"} <= completed(learner)
        assert completed(learner).isdisjoint({"run-command", "revert-change", "deny-once"})

        learner.model.will(bash("touch denied"), "As you wish.")
        chat.say("Make a file", agrees=False)
        assert not (learner.sandbox / "denied").exists()

        learner.model.will(bash("git checkout first-file.txt"), "Reverted.")
        chat.say("Revert it")

    quests = {quest.id for pack in packs for quest in pack.quests}
    assert len(quests) == 10 and completed(learner) == quests
    assert [result.get("exit_code") for result in facts(learner, "tool_result")][-2:] == [3, 0]
    news = "\n".join(notice["message"] for notice in chat.shown("notify"))
    assert news.count("Quest complete: Undo potion (+15 XP)") == 1
    assert "To switch on context: /quest relaunch" in news


def test_the_quest_command_and_news_from_elsewhere(learner):
    with learner.chat() as chat:
        chat.say("/quest hint")
        assert "Go and vouch." in (card := chat.shown("notify")[-1]["message"])
        assert "Hint: Just try." in card
        chat.say("/quest dance")
        assert "The usage is" in chat.shown("notify")[-1]["message"]
        chat.say("/quest confirm", agrees=False)
        assert completed(learner) == {"arrive"}
        chat.say("/quest confirm")
        assert completed(learner) == {"arrive", "vouch"}

        (
            learner.sandbox / "note.txt"
        ).touch()  # This fires no event, so the auto-checker must see it.
        chat.until(lambda record: "Quest complete: Write" in record.get("message", ""))
        chat.until(lambda record: "/quest relaunch" in str(record.get("widgetLines")))


def test_with_everything_unlocked_the_model_is_offered_what_a_stock_pi_offers(learner):
    skill = learner.agent_dir / "skills" / "greet" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: greet\ndescription: Say hello.\n---\nSay it.\n")
    (learner.agent_dir / "extensions").mkdir()
    (learner.agent_dir / "extensions" / "own.js").write_text(
        'export default (pi) => pi.registerCommand("own", { handler() {} });'
    )
    (learner.sandbox / "AGENTS.md").write_text("A house rule.")
    unlock(learner)
    learner.model.will(call("mcp__demo__roll", sides=1), bash("pi -p Scout"), "Seen.", "Done.")
    learner.run("-p", "/skill:greet")
    ours, _, scouts, _ = learner.model.requests

    assert "Seen." in learner.model.heard[3] and "[Garnish]" not in json.dumps(scouts)
    assert facts(learner, "tool_result")[0]["server"] == "demo"
    assert facts(learner, "agent_start")[0]["name"] == "greet"
    starts = facts(learner, "session_start")
    assert [(s["headless"], s["extension_loaded"], s.get("source")) for s in starts] == [
        (True, True, None),
        (True, True, "subagent"),
    ]

    learner.model.will("Hello.")
    subprocess.run(
        [shutil.which("node"), PI, "--model", "mock/m", "-p", "Hello"],
        env=os.environ | {"PI_CODING_AGENT_DIR": str(learner.agent_dir)},
        cwd=learner.sandbox,
        stdin=subprocess.DEVNULL,
        check=True,
    )
    [stock] = learner.model.requests
    assert ours["tools"] == stock["tools"]
    extra = set(ours["messages"][0]["content"].split("\n")) ^ set(
        stock["messages"][0]["content"].split("\n")
    )
    assert {line for line in extra if not line.startswith("<")} <= set(
        prompts.SYSTEM_PROMPT.split("\n")
    )


def test_compacting_is_measured_and_a_broken_garnish_does_not_break_the_chat(learner):
    (learner.agent_dir / "settings.json").write_text('{"compaction": {"keepRecentTokens": 20}}')
    with learner.chat() as chat:
        learner.model.will("Many words. " * 400, "Fine. " * 40, "A summary.", "A summary.")
        chat.say("One")
        chat.say("Two")
        chat.send("compact")
        [compaction] = facts(learner, "session_compact")
        assert compaction["size_reduced"] is True
        assert facts(learner, "session_start")[0]["extension_loaded"] is False

        (learner.home / "bin" / "garnish").write_text("#!/bin/sh\nexit 9\n")
        learner.model.will("Still here.")
        chat.say("Three")
        assert len(learner.model.requests) == 1
        assert "goes on without it" in chat.shown("notify")[-1]["message"]
