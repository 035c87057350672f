import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from garnish_tui.gates.check import BadCheck, CheckContext, run_check
from garnish_tui.gates.parse import parse_check
from tests.support.world import is_alive, wait_for


def run(command, site=None):
    return run_check(parse_check(f"cmd:{command}"), site or CheckContext(Path.cwd()))


@pytest.mark.parametrize(
    ("command", "status", "summary"),
    [
        ("echo one; echo two >&2", "pass", "two"),
        (
            r"printf 'test result: ok. %s passed; 0 failed; 0 ignored;\n' 2 0",
            "pass",
            "2 tests passed",
        ),
        ("echo 3 passed in 0.1s", "pass", "3 passed in 0.1s"),
        ("cat", "pass", "exit 0"),
        ("exit 3", "fail", "exit 3"),
        ("kill -9 $$", "fail", "killed by signal 9"),
        ("no-such-program", "error", "not found"),
        (f"{sys.executable} -IS -m pytest", "error", "No module named pytest"),
        ("echo 'error: Failed to spawn: `pytest`'; exit 2", "error", "Failed to spawn"),
        ("echo 'py: No module named pytest'; echo 1 failed in 0.1s; exit 1", "fail", ""),
        ("echo \0", "error", "cannot start"),
    ],
)
def test_verdicts(command, status, summary):
    verdict = run(command)
    assert verdict.status == status and summary in verdict.summary


@pytest.mark.parametrize("check", ["", "cmd:", "cmd:  ", "make test"])
def test_an_unreadable_check_is_refused(check):
    with pytest.raises(BadCheck, match="cmd:"):
        parse_check(check)


def test_a_missing_folder_is_an_error():
    verdict = run("true", CheckContext(Path("gone")))
    assert verdict.status == "error" and "gone" in verdict.summary


def test_a_time_out_is_an_error(judge):
    verdict = judge("cmd:sleep 60", seconds=0.1)
    assert (verdict.status, verdict.summary) == ("error", "timed out after 0.1 s")


def test_a_background_child_neither_holds_up_the_check_nor_outlives_it():
    verdict = run("sleep 600 & echo $!")
    assert verdict.status == "pass"
    wait_for(lambda: not is_alive(int(verdict.output)))


def test_output_is_live_and_cancel_ends_children_that_ignore_sigterm():
    site = CheckContext(Path.cwd())
    with ThreadPoolExecutor() as threads:
        running = threads.submit(run, "trap '' TERM; sleep 60 & echo $!; wait", site)
        child = int(wait_for(site.job.output.last_line))
        assert is_alive(child)
        site.job.cancel.set()
    assert running.result().summary == "cancelled"
    wait_for(lambda: not is_alive(child))


def test_a_flood_keeps_its_head_and_tail():
    output = run("echo first; yes | head -c 5000000; echo last").output
    assert output.startswith("first\n") and output.endswith("last\n")
    assert "bytes left out" in output and len(output) < 70_000
