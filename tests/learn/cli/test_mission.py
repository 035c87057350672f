import json
import re
import urllib.request

import pytest

from garnish_tui.learn.labs.linux.lab import LinuxLab
from tests.support.cli import garnish, refused, spawn, succeeds
from tests.support.mission import MISSION, ROUTE, add_chores


def play(name, lines, *flags):
    return garnish("mission", "play", name, *flags, stdin="".join(f"{x}\n" for x in lines))


def test_a_route_saved_on_windows_wins_and_is_listed_as_solved(home):
    add_chores(home)
    won = garnish("mission", "play", "901", stdin="\ufeff" + "\r\n\r\n".join(["status", *ROUTE]))
    assert won.code == 0 and "+40 XP" in won.out and "Less is more." in won.out
    solved = [each["id"] for each in succeeds("mission", "ls")["missions"] if each["solved"]]
    assert solved == ["tidy-up"]


@pytest.mark.slow
def test_leaving_first_exits_with_1_and_output_cannot_steer_the_terminal(home, tmp_path):
    (file := tmp_path / "loose.json").write_text(json.dumps(MISSION))
    lost = play(file, [r"printf 'a\033]0;x\007b\n'", "nonsense", "?", "list", ROUTE[0]])
    assert lost.code == 1 and "\nab\n" in lost.out and "nonsense" in lost.err
    assert play(file, ROUTE[:1], "--json").json["satisfied_outcomes"] == 1
    assert "mission" in refused("mission", "play", "no-such")


@pytest.mark.slow
def test_the_linux_samples_are_won_and_lost_by_their_routes(home, samples, monkeypatch):
    monkeypatch.setattr(
        "garnish_tui.learn.labs.child.lab.ChildLab", LinuxLab
    )  # It saves 24 starts.
    routes = json.loads((samples / "opsquest" / "solutions.json").read_text())
    assert garnish("pack", "add", samples / "opsquest").code == 0
    linux = {name: ways for name, ways in routes.items() if name.startswith("linux")}
    codes = {
        name: {way: play(name, ways[way]).code for way in ways} for name, ways in linux.items()
    }
    assert list(codes.values()) == [{"solve": 0, "alternative": 0, "incomplete": 1}] * 8


@pytest.mark.slow
def test_the_web_companion_follows_the_game(home):
    add_chores(home)
    with spawn("mission", "play", "tidy-up", "--web", stdin=-1) as game:
        link = re.search(r"http://\S+", game.stderr.readline())[0]
        browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
        browser.open(link).close()
        with browser.open(link.partition("/pair")[0] + "/api/events", timeout=30) as events:
            game.stdin.write("".join(f"{line}\n" for line in ROUTE))
            game.stdin.close()
            assert any(b"attempt_completed" in line for line in events)
    assert game.returncode == 0


def test_the_list_names_each_pack_and_shows_the_numbers_that_play_takes(home):
    add_chores(home)
    listing = garnish("mission", "ls", "--text").out
    chores = listing.partition("\n\nchores (Linux)\n")[2].partition("\n\n")[0]
    rows = re.findall(r"◆ +(\d+) .* (\S+)$", chores, re.MULTILINE)
    assert rows == [("901", "tidy-up"), ("902", "tidy-again"), ("903", "attic")]


def test_a_path_that_is_no_mission_file_is_named(home, tmp_path):
    assert "there is no file" in refused("mission", "play", "absent.json")
    assert "is a folder" in refused("mission", "play", tmp_path)


def test_a_command_runs_only_once_its_last_line_is_in(home):
    add_chores(home)
    lines = ["if false; then", ROUTE[0], "fi", "cat > x <<E", "quit", "", "hint!!", "E", "cat x"]
    played = play("tidy-up", [*lines, "wc -l !$", "!! |", "tr 3 4", "status", "rm junk.txt \\"])
    assert "\n> fi\n" in played.out and "\nquit\n\nhint!!\n" in played.out
    assert "\nwc -l x\n" in played.out and "4 x\n" in played.out
    assert "✓" not in played.out and "unfinished command was not run" in played.err


def test_unmet_outcomes_come_first_and_a_failed_line_says_why_it_has_not_won(home):
    add_chores(home)
    played = play("tidy-up", [ROUTE[0], "status", f"{ROUTE[1]}; cat absent", "pwd"])
    assert played.out.index("notes.txt holds") < played.out.index("junk.txt is gone")
    assert played.code == 0 and played.out.count("Every outcome holds, but") == 1
