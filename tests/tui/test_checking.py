from tests.support.driver import using
from tests.support.world import auto, is_alive, put


def waiting_gate(tmp_path):
    """A gate that prints, leaves a grandchild and then waits; and the file with that one's pid."""
    pid = tmp_path / "pid"
    return auto("slow", f"cmd:sleep 300 & echo $! > {pid}; echo warming $((1+1)); wait"), pid


async def test_c_passes_one_gate_and_fails_another(home, repo):
    gates = [auto("good", "cmd:true"), auto("bad", "cmd:echo want $((2+1)), got 4; exit 1")]
    put(home, gates=gates, project="shop")
    async with using(home) as user:
        await user.press("c")
        await user.sees("✓  good", "✗  bad", "want 3, got 4", "bad fails")


async def test_keys_work_while_a_gate_runs_and_it_can_be_cancelled(home, repo, tmp_path):
    gate, pid = waiting_gate(tmp_path)
    put(home, "a", gates=[gate], project="shop")
    put(home, "b", project="shop")
    async with using(home) as user:
        await user.press("c")
        await user.sees("warming 2", "RUNNING")
        await user.press("j")
        assert "Quest b" in user.cursor
        await user.press("k", "C")
        await user.sees("cancelled")
        await user.stops_seeing("RUNNING")
        await user.until(lambda: not is_alive(int(pid.read_text())))


async def test_quitting_leaves_no_child(home, repo, tmp_path):
    gate, pid = waiting_gate(tmp_path)
    put(home, gates=[gate], project="shop")
    async with using(home) as user:
        await user.press("c")
        await user.sees("warming 2")
        await user.press("q")
    await user.until(lambda: not is_alive(int(pid.read_text())))
