"""What ``mission play`` does around one mission: the next one, and links to the companion."""

import json
import re
import urllib.request

import pytest

from tests.support.cli import GARNISH, garnish
from tests.support.mission import ROUTE, add_chores
from tests.support.terminal import ENTER, Terminal

OFFER = "Play the next mission"
WIN = "".join(f"{line}\n" for line in ROUTE)


@pytest.fixture(autouse=True)
def chores(home):
    add_chores(home)


@pytest.mark.parametrize(
    ("answer", "wins"), [(f"\n{WIN}n\n", 2), ("y\nquit\n", 1), ("n\n", 1), ("", 1)]
)
def test_a_win_counts_whatever_the_answer_to_the_offer(answer, wins):
    game = garnish("mission", "play", "tidy-up", stdin=WIN + answer, terminal=True)
    assert f"{OFFER}, Again?" in game.err
    assert (game.code, game.out.count("Mission complete")) == (0, wins)


@pytest.mark.parametrize(
    ("arguments", "terminal"),
    [(["tidy-up"], False), (["tidy-up", "--json"], True), (["attic"], True)],
)
def test_nothing_is_offered_to_a_script_or_after_the_last_mission(arguments, terminal):
    game = garnish("mission", "play", *arguments, stdin=f"{WIN}y\n", terminal=terminal)
    assert game.code == 0 and OFFER not in game.out + game.err


def test_web_is_listed_and_prints_a_new_link_each_time():
    game = garnish("mission", "play", "tidy-up", stdin="?\nweb\nweb\n")
    assert re.search(r"^web +a new link", game.out, re.MULTILINE)
    first, second = re.findall(r"(http://\S+)/pair\?token=(\S+)", game.err)
    assert first[0] == second[0] and first[1] != second[1]


@pytest.mark.slow
def test_one_stream_follows_a_terminal_into_the_next_mission():
    with Terminal([*GARNISH, "mission", "play", "tidy-up"]) as game:
        game.sees("Type ? for")
        game.send("web", ENTER)
        game.sees("The link works once")
        link = re.search(r"http://\S+", game.screen)[0]
        browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
        browser.open(link).close()
        with browser.open(link.partition("/pair")[0] + "/api/events", timeout=30) as stream:
            game.send("; ".join(ROUTE), ENTER)
            game.sees(OFFER)
            game.send(ENTER)
            game.sees("stage 2 of 2")
            game.send("quit", ENTER)
            assert game.exit_code() == 0
            events = [json.loads(line[6:]) for line in stream if line.startswith(b'data: {"')]
    seen = [(each["snapshot"]["mission_id"], each["snapshot"]["state"]) for each in events]
    assert (seen[0], seen[-1]) == (("tidy-up", "active"), ("tidy-again", "paused"))
