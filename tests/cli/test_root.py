import os
import re
import subprocess
import sys
from importlib.metadata import version

import pytest

from garnish_tui.cli import quest
from garnish_tui.cli.root import COMMANDS
from tests.support.cli import GARNISH, garnish, refused, spawn, succeeds
from tests.support.world import put


def imported_by(*arguments):
    script = (
        "import sys; from garnish_tui.cli.main import main\n"
        "assert len(sys.argv) == 1 or main() == 0\n"
        "print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.decode().split())


def test_the_entry_point_does_not_import_click():
    assert "click" not in imported_by()


def test_help_imports_no_command():
    commands = {f"garnish_tui.cli.{module}" for module, _ in COMMANDS.values()}
    assert not imported_by("--help") & {"pydantic", "textual", "rich", *commands}


@pytest.mark.parametrize(
    "line", ["view q1", "view q1 --text", "comment add q1 --anchor quest --body Hi"]
)
def test_quest_commands_import_no_slow_library(home, line):
    put(home)
    assert not imported_by("quest", *line.split()) & {"textual", "pydantic", "ruamel.yaml"}


def test_each_quest_command_is_listed_under_its_own_name():
    assert [command.name for command in quest.command.commands.values()] == [*quest.SUBCOMMANDS]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_listed_and_has_help(name):
    assert f"\n  {name} " in garnish("--help").out
    assert garnish(name, "-h").out.startswith(f"Usage: garnish {name}")


def test_help_lists_the_working_commands_first_and_the_learning_ones_apart():
    listed = garnish("--help").out.partition("\nCommands:\n")[2]
    working, learning = (
        re.findall(r"^  (\w+)", part, re.M) for part in listed.split("Commands for learning:")
    )
    assert working[:4] == ["board", "quest", "prove", "work"]
    assert set(learning) == {"mission", "init", "learn", "status", "unlock", "cheat", "pack"}


def test_version():
    assert garnish("--version").out == f"garnish {version('garnish-tui')}\n"


@pytest.mark.parametrize("position", [0, 1, 2])
def test_home_goes_anywhere_and_beats_the_environment(home, tmp_path, position):
    put(tmp_path / "other", "elsewhere")
    line = ["quest", "ls"]
    line[position:position] = ["--home", tmp_path / "other"]
    assert succeeds(*line)["quests"][0]["id"] == "elsewhere"


@pytest.mark.parametrize("line", ["", "board", "quest board", "demo", "quest edit q1"])
def test_screens_need_a_terminal(line):
    assert "needs a terminal" in refused(*line.split())


@pytest.mark.parametrize(
    "line",
    [
        "nonsense",
        "quest view",
        "quest ls --text --json",
        "quest ls --width 0",
        "quest ls --home=",
        "quest check q1 --cwd nowhere",
        "quest comment add q1 --anchor quest",
        "quest comment add q1 --anchor quest --body a --body-file b",
    ],
)
def test_wrong_usage_is_one_line_and_exit_2(line):
    assert "--help" in refused(*line.split(), code=2)


def test_a_terminal_gets_text_and_a_pipe_json_unless_told(home):
    put(home)
    line = ("quest", "validate", "q1")
    assert garnish(*line, terminal=True).out == garnish(*line, "--text").out == "q1 is valid.\n"
    assert succeeds(*line) == succeeds(*line, "--json", terminal=True)


def test_a_closed_pipe_is_quiet(home):
    put(home)
    reader, writer = os.pipe()
    os.close(reader)
    child = spawn("quest", "ls", stdout=writer)
    os.close(writer)
    assert (child.communicate()[1], child.returncode) == ("", 0)


def test_closed_streams_are_like_empty_ones(home):
    put(home)
    line = [*GARNISH, "quest", "apply", "q1", "--file", "-"]
    done = subprocess.run(["sh", "-c", '"$@" <&- >&-', "sh", *line], capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("Error: bad JSON")
