import signal
from pathlib import Path

import pytest

from tests.support.cli import garnish, spawn, succeeds
from tests.support.world import auto, is_alive, put, toggle, wait_for, write


def put_gates(home, **checks):
    write(home, gates=[auto(*gate) for gate in checks.items()])


def test_check_exits_1_unless_all_pass_and_view_remembers(home):
    put_gates(home, good="cmd:echo fine", bad="cmd:exit 3", odd="magic:x")
    result = garnish("quest", "check", "q1")
    good, _, odd = result.json["results"]
    assert result.code == 1
    assert list(good)[:4] == ["gate", "status", "output", "ran_at"]
    assert "no kind of check" in odd["output"]
    gates = succeeds("quest", "view", "q1")["runtime"]["gates"]
    assert gates == {"good": "pass", "bad": "fail", "odd": "error"}


def test_check_runs_where_it_is_told(home, tmp_path):
    put_gates(home, here="cmd:test -d desk")
    assert garnish("quest", "check", "q1").code == 1
    assert garnish("quest", "check", "q1", "--cwd", tmp_path).code == 0


def test_check_tells_people_why(home):
    put_gates(home, tests="cmd:echo 'want 1, got 2'; false")
    out = garnish("quest", "check", "q1", "--text").out
    assert out == "✗ tests  want 1, got 2\n0 of 1 gate passed.\n"


def test_no_auto_gates_is_no_failure(home):
    put(home, gates=[toggle("review")])
    assert succeeds("quest", "check", "q1") == {"quest_id": "q1", "results": [], "unmet": []}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_a_stopped_check_leaves_no_child(home, number):
    put_gates(home, slow="cmd:sleep 60 & echo $! > p; mv p pid; wait", later="cmd:touch later")
    # A test run in the background inherits ignored signals, which Garnish would respect.
    reset = None if number == signal.SIGKILL else lambda: signal.signal(number, signal.SIG_DFL)
    with spawn("quest", "check", "q1", preexec_fn=reset) as runner:
        wait_for(Path("pid").exists)
        runner.send_signal(number)
        assert runner.communicate()[1] == ""
    assert runner.returncode == (-number if number == signal.SIGKILL else 128 + number)
    wait_for(lambda: not is_alive(int(Path("pid").read_text())))
    assert not Path("later").exists()
