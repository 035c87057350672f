"""What people expect of any program in a terminal, tried in a real one."""

import shlex
import shutil
import signal
import sys
from pathlib import Path

import pytest

from tests.support.cli import GARNISH
from tests.support.terminal import ENTER, Terminal
from tests.support.world import is_alive, put, send_signal, toggle

pytestmark = pytest.mark.slow
CTRL_Z = "\x1a"


def test_ctrl_z_stops_the_job_and_fg_redraws(home, tmp_path, monkeypatch):
    put(home, title="Ship coupons")
    monkeypatch.setenv("PS1", "ready> ")
    record, launcher = tmp_path / "pid", tmp_path / "launcher"
    board = shlex.quote(f"echo $$ > {record}; exec {shlex.join(GARNISH)}")
    launcher.write_text(f"sh -c {board}\necho ended with $?\n")

    with Terminal(["bash", "--norc", "-b"]) as terminal:

        def stopped_then(command):
            terminal.sees("Stopped")
            terminal.send("clear", ENTER)
            terminal.stops_seeing("Stopped")
            terminal.send(command, ENTER)

        terminal.send(f"sh {launcher}", ENTER)
        terminal.sees("Ship coupons")
        pid = int(record.read_text())
        terminal.send(CTRL_Z)
        stopped_then("bg")
        stopped_then("fg")
        terminal.sees("Ship coupons", "Tracker")

        terminal.send("?")
        terminal.sees("j/k scroll")
        terminal.send(CTRL_Z)
        stopped_then("fg")
        terminal.sees("j/k scroll")
        terminal.send("q")
        terminal.stops_seeing("j/k scroll")

        terminal.send(CTRL_Z)
        stopped_then("kill %1")
        terminal.until(lambda: not is_alive(pid))


def test_fg_redraws_after_a_signal_from_elsewhere(home, tmp_path):
    put(home, title="Ship coupons")
    record = tmp_path / "pid"
    with Terminal(["bash", "--norc"]) as terminal:
        terminal.send(f"sh -c 'echo $$ > {record}; exec garnish'", ENTER)
        terminal.sees("Ship coupons", "Tracker")
        send_signal(int(record.read_text()), signal.SIGTSTP)
        terminal.sees("Stopped")
        terminal.send("clear", ENTER)
        terminal.stops_seeing("Tracker")
        terminal.send("fg", ENTER)
        terminal.sees("Ship coupons", "Tracker")


def test_ctrl_z_without_a_shell_leaves_the_board_running(home):
    put(home, title="Ship coupons")
    with Terminal() as terminal:
        terminal.sees("Ship coupons")
        terminal.send(CTRL_Z)
        terminal.until(
            lambda: terminal.output.count(b"\x1b[?1049h") == 2 and not terminal.is_cooked
        )
        terminal.send("q")
        assert terminal.exit_code() == 0


def test_the_board_ends_with_its_terminal_without_sighup(home):
    put(home, title="Ship coupons")
    with Terminal(["sh", "-c", f"trap '' HUP; exec {shlex.join(GARNISH)}"]) as terminal:
        terminal.sees("Ship coupons")
        terminal.close()
        assert terminal.exit_code() == 128 + signal.SIGHUP


def test_sixteen_colours_leave_the_selected_row_in_the_terminals_own(home, monkeypatch):
    put(home, title="Ship coupons")
    monkeypatch.setenv("TERM", "xterm")
    with Terminal() as terminal:
        terminal.sees("Ship coupons", "▌")
        terminal.send("T")
        terminal.sees("only 16 colours")
        rows = enumerate(terminal.screen.splitlines())
        y, row = next((y, row) for y, row in rows if "▌" in row and "Ship coupons" in row)
        cell = terminal.cell(row.index("Ship coupons"), y)
        assert (cell.fg, cell.bg, cell.bold) == ("default", "default", True)


def test_an_editor_that_returns_at_once_keeps_its_file(home, tmp_path, monkeypatch):
    put(home, title="Ship coupons")
    monkeypatch.setenv("EDITOR", "true")
    with Terminal([*GARNISH, "quest", "edit", "q1"]) as terminal:
        assert terminal.exit_code() == 0
        terminal.sees("--wait", "q1 is unchanged")
    with Terminal() as terminal:
        terminal.sees("Ship coupons")
        terminal.send("E")
        terminal.sees("returned at once")
    kept = ["Ship coupons" in draft.read_text() for draft in tmp_path.glob("garnish-*/q1.json")]
    assert kept == [True, True]


SHELLS = {
    "zsh": (
        ["zsh", "-f"],
        'autoload compinit; compinit -u -D; eval "$(_GARNISH_COMPLETE=zsh_source garnish)"',
    ),
    "fish": (
        ["fish", "--no-config", "-C", "set fish_autosuggestion_enabled 0"],
        "_GARNISH_COMPLETE=fish_source garnish | source",
    ),
}
COMPLETIONS = [
    ("quest comment add q1 --anchor=gate:r", "--anchor=gate:review"),
    ("quest comment add q1 --anchor gate:r", "gate:review"),
    ("quest comment add q1 --anchor=gate:fa", "--anchor=gate:fast, small"),
    ("quest gate-toggle q1 fa", "fast, small"),
    (r"quest gate-toggle q1 fast,\ s", "fast, small"),
    ("quest gate-toggle q1 'fa", "fast, small"),
    ("quest gate-toggle q1 o", r"odd\one $(x)"),
    ("quest gate-tog", "gate-toggle"),
    ("quest view --home=els", "--home=elsewhere"),
    ("quest view --home els", "elsewhere"),
]


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_in_a_real_shell(home, tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    put(home, gates=[toggle("review"), toggle("fast, small"), toggle(r"odd\one $(x)")])
    Path("elsewhere").mkdir()
    command, set_up = SHELLS[shell]
    with Terminal(command) as terminal:
        terminal.send(set_up, "; expr 4200 + 42", ENTER)
        terminal.sees("4242")
        for number, (typed, word) in enumerate(COMPLETIONS):
            # Ctrl-A goes back to put printf first, which shows the words as the shell reads them.
            words = tmp_path / f"words{number}"
            terminal.send(f"garnish {typed}\t\x01printf '%s\\n' >{words} ", ENTER)
            terminal.until(lambda words=words: words.exists() and words.read_text())
            assert words.read_text().splitlines()[-1].rstrip("/") == word


def test_bytes_that_are_not_utf8_are_no_keys(home):
    put(home, title="Ship coupons")
    with Terminal() as terminal:
        terminal.sees("Ship coupons")
        far_right, like_a_letter = "\x1b[MC\udc8eq", "\x1b[M é"
        terminal.send(far_right, "/", "co", like_a_letter, "\udcff", "up", "\udce9", "ons é")
        terminal.sees("/coupons é")


def test_a_crash_while_reading_keys_is_a_failure(home):
    put(home, title="Ship coupons")
    script = (
        "from garnish_tui.tui import launch; launch.InputDecoder.decode = None\n"
        "from garnish_tui.cli.root import garnish; garnish(['board'])"
    )
    with Terminal([sys.executable, "-c", script]) as terminal:
        terminal.sees("Ship coupons")
        terminal.send("j")
        assert terminal.exit_code() == 1
        assert b"TypeError" in terminal.output and terminal.is_cooked
