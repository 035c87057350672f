import subprocess
import sys
import time

import pytest

from garnish_tui.agents.sessions import Loop, change_session
from quests_store import Store
from tests.support.driver import using
from tests.support.world import auto, put, toggle, write


def session(home, state="working", activity="Edit: cart.py", **fields):
    facts = {"agent": "codex", "quest": "q1", **fields}
    change_session(home, "s1", lambda stored: stored.doing(state, activity)._replace(**facts))


def set_agent(home, script):
    (home / "agent.sh").write_text(script)
    (home / "config.yml").write_text(f"agent: sh {home / 'agent.sh'}\n")


async def test_a_session_shows_in_the_tracker_the_row_and_the_detail(home):
    put(home)
    async with using(home) as user:
        session(home, loop=Loop(iterations=2, last_verdict="fail"))
        await user.sees("AGENTS", "⚑ Quest q1", "ON IT", "Edit: cart.py", "↻ loop 2 · fail")
        assert user.screen.count("⚔") == 3


async def test_a_blocked_agent_raises_a_toast_and_rings_once(home, monkeypatch):
    put(home, "q0")
    put(home)
    (home / "config.yml").write_text("bell: true\n")
    async with using(home) as user:
        await user.until(lambda: user.board.packs.campaign)
        rings = []
        monkeypatch.setattr(user.app, "bell", lambda: rings.append(1))
        session(home, "blocked", "Bash: rm -r [/build]")
        await user.sees("Needs you", "codex is blocked", "rm -r [/build]")
        await user.press("r", "t", "enter")
        assert (rings, user.board.list.key) == ([1], "q1")


@pytest.mark.slow
async def test_a_new_need_runs_the_notify_command(home):
    put(home)
    put(home, "q0", status="wip")
    (home / "config.yml").write_text("""notify: [sh, -c, 'echo "$GARNISH_TEXT" >> told']\n""")
    told = home / "told"
    async with using(home) as user:
        await user.until(lambda: user.board.packs.campaign)
        session(home, "blocked", "Bash: make")
        await user.until(lambda: told.exists() and told.read_text())
        assert told.read_text() == "Garnish: Quest q1: codex is blocked: Bash: make\n"


async def test_the_users_own_deed_raises_no_toast(home):
    put(home, gates=[toggle("review")])
    async with using(home) as user:
        await user.press("l", "j", "space")
        await user.sees("all gates pass")
        await user.idle()
        assert not user.app._notifications


@pytest.mark.parametrize("presence", ["dead", "silent"])
async def test_a_lost_session_is_not_shown_as_working(home, presence):
    put(home)
    with subprocess.Popen([sys.executable, "-c", ""]) as gone:
        pass
    long_ago = time.time() - 3 * 3600
    session(home, seen=long_ago, since=long_ago, pid=gone.pid if presence == "dead" else 0)
    async with using(home) as user:
        await user.sees(presence, "3h")
        await user.idle()
        assert "working" not in user.screen and "⚔" not in user.screen


async def test_questmasters_sessions_are_shown(samples, monkeypatch, home):
    monkeypatch.setenv("QUESTMASTER_STATE_ROOT", str(samples / "questmaster" / "state"))
    put(home, "quest-1781000000", title="Webhooks")
    async with using(home) as user:
        await user.sees("codex", "silent", "⚑ Webhooks", "loop 2")


@pytest.mark.slow
async def test_the_board_loops_an_agent_until_the_quest_needs_the_user(home, repo):
    gates = [auto("fixed", "cmd:grep two app.txt || { echo wan''ted two; exit 1; }"), toggle("ok")]
    write(home, gates=gates, project="shop")
    set_agent(home, "if grep -q 'wanted two'; then echo two > app.txt; fi\n")
    async with using(home) as user:
        await user.press("L")
        await user.sees("proven, 1 toggle left", "green")
    assert Store(home).load("q1").status == "active"


@pytest.mark.slow
async def test_a_stuck_agent_needs_the_user(home, repo):
    write(home, gates=[auto("never", "cmd:false")], project="shop")
    set_agent(home, "true\n")
    async with using(home) as user:
        await user.press("L")
        await user.sees("is stuck")
