import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from garnish_tui.gates.probes.handshake import shake_hands
from garnish_tui.process import command, supervisor
from garnish_tui.process.command import Command
from garnish_tui.process.job import Cancel, Job, Unfinished
from tests.support.world import is_alive, send_signal, wait_for

# It forks twice, takes a session of its own, and writes its id to the file named.
DAEMON = """
import os, signal, sys, time
if os.fork(): os._exit(0)
os.setsid()
if os.fork(): os._exit(0)
if sys.argv[2:]: signal.signal(signal.SIGTERM, signal.SIG_IGN)
with open(sys.argv[1], "w") as file: file.write(str(os.getpid()))
time.sleep(60)
"""
START = shlex.join([sys.executable, "-c", DAEMON])
LEAVE_DAEMON = f"cmd:{START} old; until test -s old; do sleep 0.01; done"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux adopts orphans")


def pid_in(name):
    return int(wait_for(lambda: Path(name).exists() and Path(name).read_text()))


def cancel_once_started(judge, script):
    cancel = Event()
    with ThreadPoolExecutor() as threads:
        running = threads.submit(judge, f"cmd:{script}", job=Job(Cancel(cancel)))
        try:
            pid = pid_in("pid")
            assert is_alive(pid)
        finally:
            cancel.set()
    assert running.result().summary == "cancelled"
    return pid


@pytest.fixture(params=["adopting", "listing"])
def either_way(request, monkeypatch, tmp_path):
    """Also run the supervisor as it runs where orphans cannot be adopted."""
    if request.param == "listing":
        script = tmp_path / "supervisor.py"
        source = Path(supervisor.__file__).read_text()
        script.write_text(f"import sys; sys.platform = 'darwin'\n{source}")
        monkeypatch.setattr(supervisor, "__file__", str(script))
        monkeypatch.setattr(command, "_MOST_IDLE", 0)
        command._close_idle()


@pytest.mark.parametrize(
    "script",
    [
        pytest.param("timeout 60 sh -c 'echo $$ >pid; exec sleep 60'; true", marks=linux_only),
        f"{START} pid; sleep 60",
        f"{START} pid stubborn; sleep 60",
    ],
    ids=["own group", "daemon", "ignores SIGTERM"],
)
def test_a_cancel_ends_the_whole_tree(judge, either_way, script):
    assert not is_alive(cancel_once_started(judge, script))


@linux_only
def test_a_daemon_without_our_environment_is_ended_too(judge):
    assert not is_alive(cancel_once_started(judge, f"env -i {START} pid; sleep 60"))


def test_a_program_may_clean_up(judge):
    cancel_once_started(judge, "trap 'touch tidy; exit' TERM; sleep 60 & echo $$ >pid; wait")
    assert Path("tidy").exists()


def test_a_finished_gates_daemon_lives_through_a_later_cancel(judge, either_way):
    assert judge(LEAVE_DAEMON).status == "pass"
    cancel_once_started(judge, "echo $$ >pid; sleep 60")
    assert is_alive(pid_in("old"))
    send_signal(pid_in("old"))


def test_the_tree_ends_when_garnish_is_killed():
    code = (
        "import sys, pathlib; from garnish_tui.gates import check, parse;"
        "check.run_check(parse.parse_check(sys.argv[1]), check.CheckContext(pathlib.Path()))"
    )
    with subprocess.Popen([sys.executable, "-c", code, f"cmd:{START} pid; yes"]) as garnish:
        try:
            pid = pid_in("pid")
        finally:
            garnish.kill()
    wait_for(lambda: not is_alive(pid))


def test_a_silent_mcp_servers_tree_is_ended():
    job = Job()
    argv = ["/bin/sh", "-c", f"{START} pid; sleep 60"]
    with ThreadPoolExecutor() as threads:
        running = threads.submit(shake_hands, Command(argv, Path()), job)
        pid = pid_in("pid")
        job.cancel.set()
    assert isinstance(running.exception(), Unfinished) and not is_alive(pid)


def test_a_supervisor_is_reused_and_a_dead_one_replaced(judge):
    first = judge("cmd:echo $PPID").summary
    assert judge("cmd:echo $PPID").summary == first
    lost = judge("cmd:kill -9 $PPID")
    assert lost.status == "error" and "killed" in lost.summary
    assert judge("cmd:true").status == "pass"
