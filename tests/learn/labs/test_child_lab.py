"""The Linux lab in its own process: what passes through, and what a restart leaves."""

import asyncio
import signal
import socket
import subprocess
import sys

import pytest

from garnish_tui.base.errors import Refusal
from garnish_tui.learn.campaign.missions.schema import Condition, Mission
from garnish_tui.learn.labs.attempt import Attempt
from garnish_tui.learn.labs.child import lab as child_lab
from garnish_tui.learn.labs.child import process
from garnish_tui.learn.labs.environment import LabError
from tests.support.linux import said
from tests.support.mission import MISSION, ROUTE
from tests.support.world import is_alive, send_signal, wait_for


def pid_of(lab):
    return lab._child[0]._process.pid


@pytest.fixture
def edits():
    """What the editor does each time that it is opened."""
    return []


@pytest.fixture
async def attempt(edits):
    attempt = Attempt(Mission.model_validate(MISSION), lambda *file: edits.pop(0)(*file))
    await attempt.open()
    await attempt.enter("rm junk.txt; cd /")
    assert attempt.met == [True, False]
    yield attempt
    await attempt.lab.close()


def assert_started_over(attempt, result, why):
    assert result.failed and f"restarted, because {why}" in result.stderr
    assert (attempt.met, attempt.won) == ([False, False], False)
    assert attempt.lab.prompt().endswith(":/desk$ ")


async def test_lines_completion_and_observing_pass_through_until_it_is_closed(attempt):
    lab, pid = attempt.lab, pid_of(attempt.lab)
    assert lab.prompt().endswith(":/$ ")
    assert len(await said(lab, "seq 100000")) > 500_000
    assert await lab.complete("cat /desk/no") == ["cat /desk/notes.txt"]
    assert await lab.observe(Condition(type="cwd_equals", value="/"))
    assert not await lab.observe(Condition(type="cwd_equals", value="/desk"))
    await lab.close()
    assert not is_alive(pid)
    with pytest.raises(LabError, match="closed"):
        await lab.execute("pwd")


@pytest.mark.slow
async def test_the_editor_can_refuse_be_interrupted_and_take_its_time(attempt, edits, monkeypatch):
    opened = asyncio.Event()

    async def refuse(path, text):
        raise Refusal("no editor")

    async def stay(path, text):
        opened.set()
        await asyncio.Future()

    async def dawdle(path, text):
        await asyncio.sleep(1.2)
        return text.removeprefix("old line\nun")

    edits += [refuse, stay, dawdle]
    assert "no editor" in (await attempt.enter("vi /desk/notes.txt")).stderr
    line = asyncio.create_task(attempt.enter("vi /desk/notes.txt; rm /desk/notes.txt"))
    await opened.wait()
    line.cancel()
    with pytest.raises(asyncio.CancelledError):
        await line
    monkeypatch.setattr(child_lab, "SECONDS_A_REQUEST", 1)
    await attempt.enter("vi /desk/notes.txt")
    assert attempt.won


async def test_an_interrupted_line_keeps_the_lab(attempt):
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(attempt.enter("sleep 9"), 0.1)
    assert await said(attempt.lab, "ls /desk") == "notes.txt"


@pytest.mark.slow
async def test_leaving_during_a_line_is_no_restart(attempt):
    line = asyncio.create_task(attempt.enter("sleep 9"))
    await asyncio.sleep(0)
    line.cancel()
    await attempt.lab.close()
    with pytest.raises(asyncio.CancelledError):
        await line


async def test_a_crash_undoes_the_outcomes_and_the_mission_can_still_be_won(attempt):
    send_signal(pid_of(attempt.lab))
    assert await attempt.lab.complete("ca") == []
    assert_started_over(attempt, await attempt.enter("echo tidy > /desk/notes.txt"), "it crashed")
    for line in ROUTE:
        assert not attempt.won
        await attempt.enter(line)
    assert attempt.won


@pytest.mark.slow
async def test_a_line_that_takes_too_much_memory_restarts_the_lab(attempt, monkeypatch):
    await attempt.enter("cd /desk; head -c 1000000 /dev/zero | tr '\\0' a > m")
    used = process._resident_bytes(pid_of(attempt.lab))
    monkeypatch.setattr(process, "MOST_BYTES", used + 20 * 2**20)
    result = await attempt.enter("for n in $(seq 60); do cat m > m$n; done; sleep 9")
    assert_started_over(attempt, result, "it ran out of memory")


@pytest.mark.slow
@pytest.mark.parametrize("limit", ["SECONDS_A_REQUEST", "SECONDS_TO_STOP"])
async def test_a_lab_that_does_not_answer_is_restarted(attempt, monkeypatch, limit):
    monkeypatch.setattr(child_lab, limit, 0.1)
    pid = pid_of(attempt.lab)
    send_signal(pid, signal.SIGSTOP)
    line = asyncio.create_task(attempt.enter("pwd"))
    for _ in range(2 if limit == "SECONDS_TO_STOP" else 0):
        await asyncio.sleep(0)
        line.cancel()
    assert_started_over(attempt, await line, "a command would not stop")
    assert not is_alive(pid)


async def test_a_set_up_that_fails_says_why():
    attempt = Attempt(Mission.model_validate(MISSION | {"start_dir": "/absent"}), None)
    with pytest.raises(LabError, match="starts in a directory that it does not set up"):
        await attempt.open()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere SIGIO does not end a process")
def test_the_process_ends_with_garnish_even_if_it_never_sees_its_socket_close():
    script = f"""
import asyncio, os, socket
from garnish_tui.learn.campaign.missions.schema import Mission
from garnish_tui.learn.labs.child.lab import ChildLab
async def main():
    await (lab := ChildLab(Mission.model_validate({MISSION!r}), None)).open()
    process, channel = lab._child
    kept = channel._writer.get_extra_info("socket").fileno()
    socket.send_fds(socket.socket(fileno=0), [b"%d" % process._process.pid], [kept])
    os.kill(os.getpid(), 9)
asyncio.run(main())
"""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        assert subprocess.run([sys.executable, "-c", script], stdin=theirs).returncode == -9
        pid, [kept], *_ = socket.recv_fds(ours, 20, 1)
    with socket.socket(fileno=kept):
        wait_for(lambda: not is_alive(int(pid)))
