import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from garnish_tui.agents.commands import AgentCommand
from garnish_tui.agents.conversation import Conversation
from garnish_tui.agents.mailbox import Mailbox, Request
from garnish_tui.agents.sessions import Loop, change_session, own_sessions
from garnish_tui.agents.transcript import (
    MOST_BYTES,
    Entry,
    Transcript,
    TranscriptReader,
    transcript_file,
)
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.board.board import Board
from garnish_tui.layout import transcript as layout
from garnish_tui.layout.lines import plain
from garnish_tui.loop.driver import run_loop
from garnish_tui.process.job import Job
from tests.support import acp_agent
from tests.support.driver import using
from tests.support.world import auto, wait_for, write

SHELL = {"title": "Clean up", "kind": "execute", "rawInput": {"command": "rm -r build"}}


@pytest.fixture(autouse=True)
def quest(home, repo):
    write(home, project="shop", gates=[auto("unit", "cmd:grep -q two app.txt")])


def session(home, name="loop-1", state="working", since=1):
    fields = {"quest": "q1", "agent": "bot", "pid": os.getpid(), "loop": Loop(since)}
    change_session(home, name, lambda s: s.doing(state)._replace(**fields))
    transcript = Transcript(home, name)
    transcript.add("prompt", "The whole brief")
    return transcript, Mailbox(home, name)


@contextmanager
def looping(home, repo, tmp_path, *turns):
    stop, command = Job(), AgentCommand(acp_agent.command(tmp_path, *turns), acp=True)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(run_loop, Board(home), "q1", command, LoopLimits(), stop, folder=repo)
        try:
            yield
        finally:
            stop.cancel.set()


@pytest.mark.slow
async def test_a_request_is_answered_and_a_turn_interrupted(home, repo, tmp_path):
    first = [["ask", SHELL], ["say", "Cleaned."], ["wait for cancel", ""]]
    with looping(home, repo, tmp_path, first, [["run", "echo two > app.txt"]]):
        wait_for(lambda: acp_agent.prompts(tmp_path))  # Reading the screen would slow its start.
        async with using(home) as user:
            await user.sees("is blocked", "asks: Clean up")
            await user.press("t", "g", "enter")
            await user.sees("command: rm -r build", "Tab chooses")
            assert "waiting:" not in user.screen
            await user.press("tab", "tab", "enter")
            await user.sees("always allowed: Clean up", "✓ Clean up", "Cleaned.")
            await user.press(*"Write two", "enter")
            await user.sees("waits for the next turn")
            await user.press("ctrl+t")
            await user.sees("ENDED", "green", "1,200 tokens in", "no loop is running")
    assert acp_agent.heard(tmp_path)[0]["result"]["outcome"]["optionId"] == "id-allow_always"
    assert "Write two" in acp_agent.prompts(tmp_path)[1]


async def test_a_toast_waits_until_the_transcript_is_closed(home):
    session(home, state="blocked")
    async with using(home) as user:
        await user.until(lambda: user.board.alerts.is_board_read)
        await user.press("A")
        session(home, "loop-2", state="blocked")
        await user.until(lambda: len(user.board.needs) == 2)
        await user.idle()
        assert not user.app._notifications
        await user.press("escape")
        await user.sees("Needs you")


def test_a_sessions_activity_is_the_last_line_with_a_word(home, repo):
    command = AgentCommand(["sh", "-c", r"echo two > app.txt; printf 'Fixed it\n  ]\n}\n'"])
    run_loop(Board(home), "q1", command, LoopLimits(), Job(), folder=repo)
    assert [(s.state, s.activity) for s in own_sessions(home)] == [("stopped", "Fixed it")]


async def test_typing_never_answers_a_request(home):
    _, mailbox = session(home)
    mailbox.open_request(Request("r1", "First"))
    async with using(home) as user:
        await user.press("A")
        await user.sees("▲ First")
        await user.press("enter", "y", "tab", "a", "enter")
    assert mailbox.read().messages == ("ya",)
    assert mailbox.read().open_requests == [Request("r1", "First")]


async def test_a_choice_does_not_pass_to_the_next_request(home, monkeypatch):
    monkeypatch.setattr("garnish_tui.tui.dialogs.transcript._SURPRISE_SECONDS", 600)
    _, mailbox = session(home)
    mailbox.open_request(Request("r1", "First"))
    mailbox.open_request(Request("r2", "Second"))
    async with using(home) as user:
        await user.press("A")
        await user.sees("▲ First", "1 more after this")
        await user.press("tab")
        await user.sees("[Allow once]")
        mailbox.close_request("r1")
        await user.sees("▲ Second")
        await user.press("enter", "tab", "enter")
    assert mailbox.read().open_requests == [Request("r2", "Second")]


@pytest.mark.slow
async def test_text_is_kept_until_a_loop_runs(home):
    async with using(home) as user:
        await user.press("A", *"Hello", "enter")
        await user.sees("No loop has left a transcript", "nothing was sent", "› Hello")
        await user.press("escape", "A")
        await user.sees("› Hello")
        _, mailbox = session(home)
        await user.sees("BRIEF")
        await user.press("ctrl+t")
        assert mailbox.read()[:2] == (("Hello",), True)
        session(home, state="stopped")
        await user.sees("never reached the agent", "│ Hello")


async def test_it_follows_the_latest_loop_until_scrolled(home):
    session(home, "loop-z", "stopped")
    transcript, _ = session(home, "loop-a", "stopped", since=2)
    transcript.add("output", "".join(f"line {n}.\n" for n in range(99)))
    async with using(home, (80, 24)) as user:
        await user.press("A")
        await user.sees("line 98.")
        transcript.add("output", "\x1b]0;title\x07\x1b[31m[/red]\n")
        await user.sees(" [/red]")
        await user.press("home")
        transcript.add("output", "newest")
        await user.until(lambda: "newest" in user.app.screen._shown.entries[-1].text)
        assert "line 0." in user.screen and "whole brief" not in user.screen
        await user.press("ctrl+o")
        await user.sees("The whole brief")
        await user.press("end")
        await user.sees("newest")


def test_a_reader_keeps_up_with_half_lines_and_a_cut(home):
    transcript, _ = session(home)
    reader, path = TranscriptReader(home, "loop-1"), transcript_file(home, "loop-1")
    for half, last in (('{"kind": "message", ', "The whole brief"), ('"text": "Hi"}\n', "Hi")):
        with path.open("a") as file:
            file.write(half)
        assert reader.read()[-1].text == last
    for number in range(MOST_BYTES // 30_000 + 2):
        transcript.add("tool", "x" * 30_000, str(number))
        entries = reader.read()
    assert entries == TranscriptReader(home, "loop-1").read() and entries[0].kind == "tool"


def test_only_new_text_is_wrapped(monkeypatch):
    laid_out, old = layout.TranscriptLayout(), "".join(f"line {n}\n" for n in range(500))
    laid_out.sheet(Conversation(entries=[Entry("output", old)]), 80, shows_brief=False)
    wrapped, hang = [], layout.hang
    monkeypatch.setattr(layout, "hang", lambda *a, **k: wrapped.append(a) or hang(*a, **k))
    longer = Conversation(entries=[Entry("output", f"{old}new")])
    sheet = laid_out.sheet(longer, 80, shows_brief=False)
    assert (len(wrapped), len(sheet), plain(sheet.line(500))) == (1, 501, "new")
