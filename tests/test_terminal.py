"""The real program in a real terminal."""

import signal

import pytest

from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import run_log
from tests.support.terminal import ENTER, Terminal
from tests.support.world import auto, is_alive, program, quest, send_signal, toggle, wait_for

FULL_SCREEN, NORMAL_SCREEN = b"\x1b[?1049h", b"\x1b[?1049l"
EDITOR = """#!/bin/sh
printf '%s ' "$1"
read -r title
sed "s/Ship coupons/$title/" "$2" > "$2.new" && mv "$2.new" "$2"
"""


def write_quest(home, *gates):
    board = Board(home)
    board.create(lambda _: quest(title="Ship coupons", project="shop", gates=gates))
    return board


def is_restored(terminal):
    left_full_screen = terminal.output.rfind(NORMAL_SCREEN) > terminal.output.rfind(FULL_SCREEN)
    return left_full_screen and terminal.is_cooked


@pytest.mark.slow
def test_a_session_from_start_to_quit(home, repo, tmp_path, monkeypatch):
    program(monkeypatch, tmp_path / "bin", "retitle", EDITOR)
    monkeypatch.setenv("EDITOR", "retitle 'New title?'")
    board = write_quest(
        home,
        toggle("reviewed"),
        auto("present", "cmd:test -f app.txt"),
        auto("counted", "cmd:echo expected two, found $(cat app.txt); exit 1"),
    )

    with Terminal() as terminal:
        terminal.sees("Ship coupons", "[ ] reviewed", "Tracker")
        terminal.send("lj ")
        terminal.sees("[x] reviewed")

        terminal.send("m")
        terminal.sees("Comment on")
        terminal.send("Read it twice, 二回", ENTER)
        terminal.sees("✎ tester", "│ Read it twice, 二回")

        terminal.send("E")
        terminal.sees("New title?")
        assert is_restored(terminal)
        terminal.send("Ship vouchers", ENTER)
        terminal.sees("Edited “Ship vouchers”")
        assert not is_restored(terminal)

        terminal.send("c")
        terminal.sees("✓  present", "✗  counted", "expected two, found one")

        terminal.resize(80, 24)
        terminal.sees("1 for you", "? help")
        assert "Tracker" not in terminal.screen

        terminal.send("q")
        assert terminal.exit_code() == 0
        assert is_restored(terminal)

    saved = board.load("q1")
    assert (saved.title, saved.gates[0].checked) == ("Ship vouchers", True)
    assert [(str(c.anchor), c.body) for c in saved.comments] == [
        ("gate:reviewed", "Read it twice, 二回")
    ]
    verdicts = {gate: run.verdict.status for gate, run in run_log.latest(home, "q1").items()}
    assert verdicts == {"present": "pass", "counted": "fail"}


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["quit", "sigterm", "closed terminal"])
def test_the_board_takes_a_running_gate_with_it(home, repo, tmp_path, ending):
    record = tmp_path / "pids"
    stubborn = f"trap '' TERM HUP; sleep 120 & echo $$ $! > {record}; echo $((6 * 7)) done; wait"
    write_quest(home, auto("slow", f"cmd:{stubborn}"))

    with Terminal() as terminal:
        terminal.sees("Ship coupons")
        terminal.send("c")
        terminal.sees("42 done")
        shell, child = map(int, record.read_text().split())
        assert is_alive(shell) and is_alive(child)
        try:
            if ending == "closed terminal":
                terminal.close()
                # Where the tests run with SIGHUP ignored, as under nohup, the board ends itself.
                assert terminal.exit_code() in (-signal.SIGHUP, 128 + signal.SIGHUP)
            else:
                terminal.send("q") if ending == "quit" else terminal.process.terminate()
                assert terminal.exit_code() == 0
                assert is_restored(terminal)
            wait_for(lambda: not is_alive(shell) and not is_alive(child))
        finally:
            for pid in filter(is_alive, (shell, child)):
                send_signal(pid)
