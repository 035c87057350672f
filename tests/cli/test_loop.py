import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from garnish_tui.agents.questmaster.sessions import state_root
from garnish_tui.agents.sessions import own_sessions, read_session
from tests.support.cli import garnish, refused, spawn
from tests.support.world import auto, is_alive, put, wait_for, write

GATE = auto("unit", "cmd:grep -q two app.txt || { echo 'wanted two'; false; }")
MENDER = 'case "$prompt" in *"Unmet gates"*) echo two > app.txt;; esac; printf "\\033[31mDone"'


@pytest.fixture(autouse=True)
def quest(home, repo):
    write(home, project="shop", gates=[GATE], summary="Say $(touch hacked) twice.")


@pytest.mark.parametrize(("read", "rest"), [("$(cat)", []), ("$0", ["{prompt}"])])
def test_an_agent_is_sent_back_until_green(home, repo, tmp_path, read, rest):
    script = f'prompt="{read}"; echo "$GARNISH_SESSION $GARNISH_LOOP $prompt" > ../last; {MENDER}'
    result = garnish("quest", "loop", "q1", "--", "sh", "-c", script, *rest)
    assert (result.code, result.json["stop"]) == (0, "green")
    assert result.err == "│ Done\n↻ Sent back: unit fails\n│ Done\n"
    (session,) = own_sessions(home)
    assert (session.state, session.loop.stop, session.loop.iterations) == ("stopped", "green", 2)
    assert "Done" in session.activity
    assert "Done" in (home / "sessions" / f"{session.id}.log").read_text()
    prompt = (tmp_path / "last").read_text()
    assert prompt.startswith(f"{session.id} 1 ") and "$(touch hacked)" in prompt
    assert not (repo / "hacked").exists()


@pytest.mark.parametrize(
    ("arguments", "stop", "reason"),
    [
        (["--", "no-such-agent"], "failed", "cannot start no-such-agent"),
        (["--", "sh", "-c", "echo no key; exit 3"], "failed", "(exit 3): no key"),
        (["--max-iters", "1", "--", "true"], "budget", "out of turns"),
        (["--max-time", "100ms", "--", "sleep", "600"], "budget", "out of time"),
    ],
)
def test_any_other_end_exits_with_1(arguments, stop, reason):
    result = garnish("quest", "loop", "q1", *arguments)
    assert (result.code, result.json["stop"]) == (1, stop)
    assert reason in result.json["summary"]


def test_what_cannot_work_is_refused_before_any_agent_runs(home, monkeypatch):
    put(home, "q2", project="shop", gates=[auto("unit", "cmd:true")])
    assert "set `agent`" in refused("quest", "loop", "q1")
    assert "20m" in refused("quest", "loop", "q1", "--max-time", "20", code=2)
    assert "--trust" in refused("quest", "loop", "q2", "--", "true")
    assert "no Questmaster session" in refused("quest", "loop", "qm-9")
    assert own_sessions(home) == []
    (home / "config.yml").write_text("agent: sh -c true\n")
    assert garnish("quest", "loop", "q2", "--trust").code == 0
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    assert "only a person" in refused("quest", "loop", "q1", "--", "true")


def test_a_signal_ends_the_agent_and_its_children(home):
    with spawn("quest", "loop", "q1", "--", "sh", "-c", "sleep 600 & echo $!; wait") as looping:
        child = int(wait_for(lambda: "".join(s.activity for s in own_sessions(home))))
        looping.terminate()
        assert json.loads(looping.communicate()[0])["stop"] == "stopped"
    assert looping.returncode == 143
    wait_for(lambda: not is_alive(child))


@pytest.fixture
def typed(repo, tmp_path, monkeypatch):
    """The Questmaster session qm-1 in a private tmux. Gives the file of what its agent is told."""
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    (state_root() / "qm-1").mkdir(parents=True)
    (state_root() / "qm-1.json").write_text(json.dumps({"cwd": str(repo)}))
    report("done", 1)
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        monkeypatch.setenv("TMUX", f"{folder}/socket,0,0")
        tmux = ["tmux", "-S", f"{folder}/socket", "-f", "/dev/null"]
        subprocess.run([*tmux, "new-session", "-d", "-s", "qm-1", "cat"], check=True)
        try:
            subprocess.run([*tmux, "split-window", f"cat > {tmp_path}/typed"], check=True)
            subprocess.run([*tmux, "set", "-p", "@party_role", "primary"], check=True)
            subprocess.run([*tmux, "last-pane"], check=True)
            wait_for((tmp_path / "typed").exists)
            yield tmp_path / "typed"
        finally:
            subprocess.run([*tmux, "kill-server"], check=True)


def report(state, seq, **more):
    record = {"quest_id": "q1", "panes": {"primary": {"state": state, "seq": seq}}, **more}
    (state_root() / "qm-1" / "state.json").write_text(json.dumps(record))


def test_a_questmaster_session_is_told_through_tmux(home, repo, typed):
    with spawn("quest", "loop", "qm-1", "--max-time", "40s") as looping:
        wait_for(lambda: read_session(home, "qm-1"))
        assert "--force" in refused("quest", "loop", "qm-1")
        report("done", 2)
        pointer = wait_for(typed.read_text)
        assert "wanted two" in Path(pointer.split()[1]).read_text()
        (repo / "app.txt").write_text("two\n")
        report("done", 3)
        assert json.loads(looping.communicate()[0])["stop"] == "green"
    assert (looping.returncode, read_session(home, "qm-1").loop.iterations) == (0, 2)
    assert {path.name for path in state_root().rglob("*")} == {"qm-1", "qm-1.json", "state.json"}


def test_force_overrides_questmasters_loop_and_a_blocked_agent_ends_ours(typed):
    report("blocked", 2, quest_loop={"iterations": 1})
    assert "--force" in refused("quest", "loop", "qm-1")
    result = garnish("quest", "loop", "qm-1", "--force", "--blocked-timeout", "100ms")
    assert (result.code, result.json["stop"]) == (1, "blocked")
