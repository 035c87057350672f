"""How a queue pauses, ends and goes on."""

import os
import sys
import time
from pathlib import Path

import pytest

from garnish_tui.agents.commands import AgentCommand
from garnish_tui.agents.roster import Roster, read_roster
from garnish_tui.agents.running_loops import ask_to_stop, running_loops, stop_all
from garnish_tui.agents.sessions import Loop, Session, Wait, change_session, own_sessions
from garnish_tui.agents.skips import note_skips, read_skips
from garnish_tui.board.catalog import listing
from garnish_tui.board.catalog.needs_you import NeedsYou
from garnish_tui.loop.night import Night
from garnish_tui.loop.ready import ready_quests
from garnish_tui.loop.terminal_queue import TerminalQueue
from garnish_tui.process.awake import staying_awake
from garnish_tui.process.job import Job
from tests.support.cli import garnish, spawn
from tests.support.driver import using
from tests.support.world import auto, git, is_alive, program, put, send_signal, wait_for, write

GATE = [auto("unit", "cmd:grep -q two app.txt")]
FIX = "echo two > app.txt"
NO_LOGIN = 'echo "Error: not logged in (request req_$$)" >&2; exit 1'
# It reports a cost of 3, and works only once the file that it is given exists.
PAID_AGENT = """
import json, os, sys
def send(**message): print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
for line in sys.stdin:
    asked, result = json.loads(line), {"sessionId": "s", "protocolVersion": 1}
    if asked.get("method") == "session/prompt":
        turn, cost = asked["id"], {"amount": 3, "currency": "USD"}
        usage = {"sessionUpdate": "usage_update", "used": 1, "size": 9, "cost": cost}
        send(method="session/update", params={"sessionId": "s", "update": usage})
        open("app.txt", "w").write("two" if os.path.exists(sys.argv[1]) else "half")
        if os.path.exists(sys.argv[1]):
            send(id=turn, result={"stopReason": "end_turn"})
    elif asked.get("method") == "session/cancel":
        send(id=turn, result={"stopReason": "cancelled"})
    elif "id" in asked:
        send(id=asked["id"], result=result)
"""


def quests(home, *names):
    for name in names:
        write(home, name, project="shop", gates=GATE)


def stops(result):
    return {each["quest_id"]: each["stop"] for each in result.json["quests"]}


def needs(board):
    return {need.key: need.reason for need in NeedsYou().needs(listing.overview(board))}


def halt_of(night, *sessions, agent="a", now=200):
    named = tuple(each._replace(id=f"loop-{n}", agent="a") for n, each in enumerate(sessions))
    halt = night.halt(Roster(named, {each.id: each.state for each in named}), agent, now)
    return halt and halt.cause


def test_a_limit_holds_only_its_agent_and_only_if_it_is_news():
    waiting = Session(state="working", loop=Loop(waits=(Wait(150, 300, "429"),)))
    assert halt_of(Night(100), waiting) == "limit"
    assert halt_of(Night(100), waiting, agent="b") is None
    assert halt_of(Night(100), waiting, now=301) is None
    assert halt_of(Night(160), waiting) is None
    assert halt_of(Night(100), waiting._replace(state="stopped")) is None


def test_trouble_and_cost_count_within_one_night():
    def ended(quest, night=100, **facts):
        return Session(state="stopped", quest=quest, night=night, loop=Loop(stop="x", **facts))

    first = ended("q1", trouble="no login", cost=0.7)
    assert halt_of(Night(100), first, ended("q2", trouble="no login")) == "trouble"
    assert halt_of(Night(100), first, ended("q2", trouble="no model")) is None
    assert halt_of(Night(100), first, ended("q1", trouble="no login")) is None
    assert halt_of(Night(100), first, ended("q2", 50, trouble="no login")) is None
    assert halt_of(Night(100, max_cost=0.8), first, ended("q2", cost=0.1)) == "budget"
    assert halt_of(Night(100, max_cost=0.8), first, ended("q2", 50, cost=0.1)) is None
    assert halt_of(Night(100, until=200)) == "budget"


def test_a_process_that_got_a_dead_loops_id_is_not_that_loop(home, board):
    quests(home, "q1")
    (home / "alive").touch()
    dead = Session("loop-1", state="working", quest="q1", pid=os.getpid(), loop=Loop(1.0))
    change_session(home, dead.id, lambda _: dead._replace(lock=str(home / "alive")))
    assert read_roster(home).presence == {"loop-1": "dead"}
    assert ready_quests(board) == ["q1"]


@pytest.mark.slow
def test_a_loop_that_was_killed_before_its_proof_is_taken_up_again(home, repo, board):
    quests(home, "q1")
    (Path(garnish("quest", "start", "q1").json["folder"]) / "app.txt").write_text("two\n")
    killed = Session("loop-1", state="working", quest="q1", seen=1.0, loop=Loop(1.0))
    change_session(home, killed.id, lambda _: killed)
    assert garnish("quest", "check", "q1").code == 0
    assert ready_quests(board) == ["q1"]
    assert garnish("quest", "prove", "q1").code == 0
    assert ready_quests(board) == []


@pytest.mark.slow
def test_no_login_stops_the_queue_and_parks_no_quest(home, repo, board):
    quests(home, *"abcde")
    result = garnish("work", "--jobs", "1", "--", "sh", "-c", NO_LOGIN)
    assert (result.code, stops(result)) == (1, {"a": "failed", "b": "failed"})
    assert "failed alike on two quests" in result.err
    assert all("not logged in" in each["reason"] for each in result.json["not_taken"])
    assert (ready_quests(board), needs(board)) == ([*"abcde"], {})
    result = garnish("work", "--jobs", "3", "--text", "--", "sh", "-c", NO_LOGIN)
    assert "not logged in" in result.out.partition("The queue stopped:")[2]
    assert ready_quests(board) == [*"abcde"]
    result = garnish("work", "--max-cost", "$5", "--", "sh", "-c", FIX)
    assert stops(result) == dict.fromkeys("abcde", "green")
    assert result.err.count("the agent reports no cost") == 1


@pytest.mark.slow
def test_the_cost_ends_the_night_and_keeps_the_work(home, repo, board, tmp_path):
    quests(home, *"abc")
    agent = ["--acp", "--", sys.executable, "-c", PAID_AGENT, tmp_path / "go"]
    result = garnish("work", "--max-cost", "5", *agent)
    assert stops(result) == {"a": "budget", "b": "budget"}
    assert "6.00 USD is spent" in result.json["not_taken"][0]["reason"]
    assert [path.read_text() for path in home.glob("worktrees/*/*/app.txt")] == ["half"] * 2
    assert (ready_quests(board), needs(board)) == ([*"abc"], {})
    (tmp_path / "go").touch()
    result = garnish("work", "--jobs", "1", "--max-cost", "5", *agent)
    assert (stops(result), ready_quests(board)) == ({"a": "green", "b": "green"}, ["c"])


@pytest.mark.slow
def test_the_time_ends_the_night(home, repo, board, tmp_path, monkeypatch):
    quests(home, "a", "b")
    clock, late = time.time, tmp_path / "late"
    monkeypatch.setattr(time, "time", lambda: clock() + 60 * late.exists())
    agent = AgentCommand(["sh", "-c", f"touch {late}; sleep 60"])
    queue = TerminalQueue(board, agent, Night(clock(), clock() + 60), Job(), print, print)
    [outcome] = queue.run(1, trusts_setup=False)
    assert outcome.stop == own_sessions(home)[0].loop.stop == "budget"
    assert outcome.summary.startswith("the time was up at")
    assert ready_quests(board) == ["a", "b"]


@pytest.mark.slow
def test_only_a_stop_on_purpose_parks_a_quest(home, repo, board, tmp_path):
    quests(home, "a", "b")
    with spawn("work", "--", "sleep", "60") as work:
        wait_for(lambda: len([each for each in running_loops(home) if each.loop]) == 2)
        ask_to_stop(home, running_loops(home, "a"))
        wait_for(lambda: not running_loops(home, "a"))
        work.terminate()
        work.communicate(timeout=30)
    assert (ready_quests(board), [*needs(board)]) == (["b"], ["a"])

    pid = tmp_path / "pid"
    stubborn = f"trap '' TERM; echo $$ > {pid}.new; mv {pid}.new {pid}; sleep 60"
    with spawn("work", "--", "sh", "-c", stubborn) as work:
        wait_for(pid.exists)
        work.kill()
    alone = f"kill -0 $(cat {pid}) || {FIX}; exit $(grep -c one app.txt)"
    assert stops(garnish("work", "--", "sh", "-c", alone)) == {"b": "green"}


@pytest.mark.slow
def test_a_limit_holds_the_queue_until_another_tries(home, repo, board, tmp_path):
    quests(home, "a")
    limited = "echo 'Error: rate limit exceeded, try again in 1h' >&2; exit 1"
    agent = ["--", "sh", "-c", f"test -e {tmp_path}/go || {{ {limited}; }}; {FIX}"]
    with spawn("work", *agent) as work:
        try:
            assert any("No new quest is taken: sh waits until" in line for line in work.stderr)
            (tmp_path / "go").touch()
            quests(home, "b")
            assert (garnish("work", *agent).code, work.wait(30)) == (0, 0)
            assert needs(board) == {"a": "proven", "b": "proven"}
        finally:
            work.terminate()
            work.communicate(timeout=30)


@pytest.mark.slow
def test_a_skipped_quest_costs_no_set_up_and_says_why(home, repo, board, tmp_path):
    (repo / ".garnish.yml").write_text(f"setup: echo >> {tmp_path}/set-ups\n")
    git(repo, "add", ".")
    git(repo, "commit", "-qm", "Add a set-up")
    quests(home, "a")
    write(home, "gateless", project="shop")
    write(home, "lost", project="elsewhere", gates=GATE)
    put(home, "theirs", project="shop", gates=GATE)
    assert set(stops(garnish("work", "--", "sh", "-c", FIX)).values()) == {"refused"}
    causes = {"a": ".garnish.yml", "gateless": "no auto gate", "lost": "where is", "theirs": "unit"}
    assert all(cause in needs(board)[key] for key, cause in causes.items())
    assert "not installed" in garnish("work", "--", "no-such-agent").json["quests"][0]["summary"]
    assert not (home / "worktrees").exists() and not (tmp_path / "set-ups").exists()
    result = garnish("work", "--trust", "--", "sh", "-c", FIX)
    assert [key for key, stop in stops(result).items() if stop == "green"] == ["a", "theirs"]
    assert {key for key, why in needs(board).items() if "skipped" in why} == {"gateless", "lost"}


def test_the_skips_of_one_round_are_one_write(home, repo, monkeypatch):
    for key in "abc":
        write(home, key, project="shop")
    written = []

    def note(home, changes):
        written.extend([sorted(changes)] if changes else [])
        note_skips(home, changes)

    monkeypatch.setattr("garnish_tui.loop.vetting.note_skips", note)
    assert stops(garnish("work", "--", "true")) == dict.fromkeys("abc", "refused")
    assert written == [sorted(read_skips(home))] == [["a", "b", "c"]]


@pytest.mark.slow
def test_a_set_up_that_the_queue_cut_off_has_not_failed(home, repo, board, tmp_path):
    quests(home, "a")
    (repo / ".garnish.yml").write_text(f"setup: touch {tmp_path}/begun; sleep 60\n")
    with spawn("work", "--trust", "--", "true") as work:
        wait_for((tmp_path / "begun").exists)
        work.terminate()
        work.communicate(timeout=30)
    assert (ready_quests(board), needs(board)) == (["a"], {})
    (repo / ".garnish.yml").write_text(f"setup: echo >> {tmp_path}/tries; exit 1\n")
    assert stops(garnish("work", "--trust", "--", "true")) == {"a": "refused"}
    assert needs(board) == {"a": "its set-up failed"}
    assert (tmp_path / "tries").read_text() == "\n"


@pytest.mark.slow
def test_the_machine_stays_awake_for_as_long_as_a_loop_lives(home, repo, tmp_path, monkeypatch):
    quests(home, "a")
    pid = tmp_path / "keeper"
    stand_in = f'while [ "$1" != "${{1#-}}" ]; do shift; done; echo $$ > {pid}; exec "$@"'
    for name in ("systemd-inhibit", "caffeinate"):
        program(monkeypatch, tmp_path / "bin", name, f"#!/bin/sh\n{stand_in}\n")
    with spawn("quest", "loop", "a", "--", "sleep", "60") as loop:
        try:
            keeper = int(wait_for(lambda: pid.exists() and pid.read_text()))
            wait_for(lambda: running_loops(home))
            assert is_alive(keeper)
        finally:
            loop.kill()
    wait_for(lambda: not is_alive(keeper))


def test_a_machine_with_no_way_to_stay_awake_says_nothing(tmp_path, monkeypatch, capfd):
    for path in (os.environ["PATH"], str(tmp_path)):  # The fenced programs refuse.
        monkeypatch.setenv("PATH", path)
        with staying_awake():
            pass
    assert capfd.readouterr() == ("", "")


@pytest.fixture
def board_agent(home):
    def set_to(script):
        (home / "agent.sh").write_text(script)
        (home / "config.yml").write_text(f"agent: sh {home / 'agent.sh'}\n")

    yield set_to
    stop_all(home)


@pytest.mark.slow
async def test_the_board_says_why_its_queue_waits_or_has_stopped(home, repo, board, board_agent):
    quests(home, "a", "b")
    board_agent(NO_LOGIN)
    async with using(home) as user:
        await user.press("Q")
        await user.sees("QUEUE", "✗ queue stopped", "failed alike")
        assert not user.board.services.loops.night and ready_quests(board) == ["a", "b"]
        board_agent("echo 'Error: overloaded, try again in 1h' >&2; exit 1")
        await user.press("Q")
        await user.sees("limit until", "sh waits until")
        assert "✗ queue stopped" not in user.screen


@pytest.mark.slow
async def test_the_board_takes_a_quest_again_once_it_can(home, repo, board_agent, monkeypatch):
    monkeypatch.setattr("garnish_tui.loop.vetting._VET_AGAIN_SECONDS", 0)
    monkeypatch.setattr("garnish_tui.loop.board_queue._ROUND_SECONDS", 0.1)
    put(home, project="shop", gates=GATE)
    board_agent("echo thinking; sleep 60")
    async with using(home) as user:
        await user.press("Q")
        await user.sees("skipped: the command of")
        garnish("quest", "check", "q1", "--trust")
        for count in (1, 2):
            await user.until(lambda: [s for s in running_loops(home) if s.activity == "thinking"])
            assert len(own_sessions(home)) == count
            send_signal(running_loops(home)[0].pid)
            await user.until(lambda: not running_loops(home))
        await user.sees("skipped: two tries")
