import pytest

from garnish_tui.agents.running_loops import running_loops, stop_all
from garnish_tui.agents.sessions import own_sessions
from garnish_tui.base.config import read_config
from garnish_tui.base.errors import Refusal
from garnish_tui.board.edit.comments import reply
from tests.support.driver import using
from tests.support.world import auto, is_alive, put, send_signal, write

pytestmark = pytest.mark.slow

FIXED = [auto("fixed", "cmd:grep -q two app.txt")]


@pytest.fixture(autouse=True)
def no_agent_is_left(home):
    yield
    stop_all(home)


def set_agent(home, script, settings=""):
    (home / "agent.sh").write_text(script)
    (home / "config.yml").write_text(f"agent: sh {home / 'agent.sh'}\n{settings}")


def sleeper(home):
    write(home, gates=FIXED, project="shop")
    set_agent(home, f"echo $$ > {home}/pid; echo thinking; exec sleep 600\n")


def is_agent_alive(home):
    return is_alive(int((home / "pid").read_text()))


async def test_quitting_can_be_called_off_or_stop_the_agents(home, repo):
    sleeper(home)
    async with using(home, leaves_agents=True) as user:
        await user.press("L")
        await user.sees("thinking")
        await user.press("q")
        await user.sees("Agents are still at work")
        await user.press("escape")
        assert user.app.is_running and is_agent_alive(home)
        await user.press("q", "s")
        await user.until(lambda: user.app._exit)
    assert not is_agent_alive(home)


async def test_a_reopened_board_finds_and_stops_an_agent_that_was_left(home, repo):
    sleeper(home)
    async with using(home, leaves_agents=True) as user:
        await user.press("L")
        await user.sees("thinking")
        await user.press("q", "l")
        await user.until(lambda: user.app._exit)
    assert is_agent_alive(home)
    async with using(home) as user:
        await user.sees("thinking")
        await user.press("L")
        await user.until(lambda: not running_loops(home))
        assert not is_agent_alive(home)


async def test_a_loop_whose_process_is_killed_is_reported(home, repo):
    sleeper(home)
    async with using(home) as user:
        await user.press("L")
        await user.sees("thinking")
        send_signal(running_loops(home)[0].pid)
        await user.sees("unexpectedly")
        await user.until(lambda: not is_agent_alive(home))


async def test_a_refusal_at_start_up_is_shown(home, repo):
    write(home, gates=FIXED, project="shop")
    set_agent(home, "true\n")
    async with using(home) as user:
        await user.sees("Quest q1")
        (home / "config.yml").write_text("default_agent: nobody\n")
        with pytest.raises(Refusal, match=r"^no agent is called 'nobody'"):
            user.board.services.loops.start_loop("q1", repo).result()
    assert not own_sessions(home)


async def test_an_installed_agent_is_offered_and_remembered(home, repo, monkeypatch):
    monkeypatch.setattr("garnish_tui.agents.commands.PRESETS", {})
    monkeypatch.setenv("CLAUDECODE", "1")  # As an editor's terminal inherits it.
    write(home, gates=FIXED, project="shop")
    (home / "config.yml").write_text(
        "agents:\n  absent: {command: [no-such-program]}\n"
        "  mine: {command: [sh, -c, echo two > app.txt]}\n"
    )
    async with using(home) as user:
        await user.press("L")
        await user.sees("Which agent?", "mine")
        assert "absent" not in user.screen
        await user.press("enter")
        await user.sees("every auto gate passes")
    assert read_config(home).default_agent == "mine"


async def test_without_any_agent_the_setting_is_named(home, repo, monkeypatch):
    monkeypatch.setattr("garnish_tui.tui.features.agents.installed_agents", lambda config: {})
    write(home, gates=FIXED, project="shop")
    async with using(home) as user:
        await user.press("L")
        await user.sees("no agent is set")


async def test_the_queue_asks_about_a_projects_set_up_before_it_begins(home, repo):
    (repo / ".garnish.yml").write_text("setup: echo prepared\n")
    write(home, gates=FIXED, project="shop")
    set_agent(home, "echo thinking; exec sleep 600\n")
    async with using(home) as user:
        await user.press("Q")
        await user.sees("shop's .garnish.yml", "$ echo prepared")
        await user.press("n")
        await user.sees("queue on · 1 skipped")
        await user.press("Q", "Q")
        await user.sees("$ echo prepared")
        await user.press("y")
        await user.sees("thinking")


async def test_the_queue_keeps_to_its_jobs_and_skips_what_is_untrusted(home, repo):
    put(home, "q0", gates=[auto("theirs", f"cmd:touch {home}/ran")], project="shop")
    write(home, gates=FIXED, project="shop")
    script = f"mkdir {home}/turn || touch {home}/overlap; echo thinking\n"
    script += f"until [ -e {home}/go ]; do sleep 0.05; done; echo two > app.txt; rmdir {home}/turn"
    set_agent(home, script, "jobs: 1\n")

    def stops():
        return {each.quest: each.loop and each.loop.stop for each in own_sessions(home)}

    async with using(home) as user:
        await user.press("Q")
        await user.sees("queue on · 1 skipped", "Skipped Quest q0", "thinking")
        write(home, "q2", gates=FIXED, project="shop")
        await user.sees("Quest q2")
        await user.idle()  # The queue has seen it, and must not have started it.
        (home / "go").touch()
        await user.until(lambda: stops() == {"q1": "green", "q2": "green"})
        await user.press("Q")
        await user.stops_seeing("queue on")
    assert not (home / "ran").exists() and not (home / "overlap").exists()


async def test_a_reply_resumes_the_loop_with_the_queue_off(home, repo):
    write(home, gates=FIXED, project="shop")
    write(home, "q2", gates=FIXED, project="shop")
    ask = "garnish quest ask q1 --body 'Which word?'"
    set_agent(home, f"if grep -q 'Use two'; then echo two > app.txt; else {ask}; fi\n")
    async with using(home) as user:
        await user.press("L")
        await user.until(lambda: [s for s in own_sessions(home) if s.state == "stopped"])
        assert own_sessions(home)[0].loop.stop == "asked"
        board = user.board.board
        reply(board, "q1", board.load("q1").comments[0].id, "Use two")
        await user.sees("every auto gate passes")
    assert [each.quest for each in own_sessions(home)] == ["q1", "q1"]


async def test_the_queues_quests_take_turns_in_a_shared_folder(home, tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    for name in ("q1", "q2"):
        write(home, name, gates=[auto("unit", "cmd:true")], project="shop")
    script = f"mkdir {home}/turn || touch {home}/overlap; echo thinking\n"
    set_agent(home, f"{script}until [ -e {home}/go ]; do sleep 0.05; done; rmdir {home}/turn")
    async with using(home) as user:
        await user.press("Q")
        await user.until(lambda: (home / "turn").exists())
        await user.until(lambda: len(user.board.services.pool.running) == 1)
        assert len(running_loops(home)) == 1
        (home / "go").touch()
        await user.until(
            lambda: [s.loop and s.loop.stop for s in own_sessions(home)] == ["green"] * 2
        )
    assert not (home / "overlap").exists()
