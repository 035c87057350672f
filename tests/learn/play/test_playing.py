import json

import pytest

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.learn.labs.environment import LabError
from garnish_tui.learn.labs.linux.lab import LinuxLab
from garnish_tui.learn.play import record_progress
from garnish_tui.learn.play.missions import choose
from garnish_tui.learn.play.missions.session import Play
from tests.support.mission import ROUTE, add_chores


async def no_editor(path, text):
    return None


def sit(home, factory=LinuxLab):
    board = Board(home)
    return Play(board, choose.find(board, "tidy-up"), no_editor, factory)


def xp(home):
    return record_progress.read_campaign(Board(home)).state.xp


async def enter(play, *lines):
    return [await play.enter(line) for line in lines][-1]


@pytest.fixture(autouse=True)
def chores(home):
    add_chores(home)


async def test_hints_cost_survive_leaving_and_a_replay_earns_nothing(home):
    await (first := sit(home)).start()
    await enter(first, "hint", "quit")
    await (play := sit(home)).start()
    assert (play.briefing.hints_used, (await enter(play, *ROUTE)).topic, xp(home)) == (1, "won", 30)
    await enter(play, "restart", "hint", *ROUTE)
    assert (play.award.first, play.snapshot()["replaying"], xp(home)) == (False, True, 30)


async def test_the_order_is_close_award_publish_and_failed_clean_up_awards_nothing(home):
    steps, faults = [], [LabError("a container is left")]

    def stubborn(mission, editor):
        lab = LinuxLab(mission, editor)
        really_close = lab.close

        async def close():
            if faults:
                raise faults.pop()
            await really_close()
            steps.append(("closed", xp(home)))

        lab.close = close
        return lab

    await (play := sit(home, stubborn)).start()
    turn = await enter(play, *ROUTE)
    assert "a container is left" in turn.result.stderr and (turn.topic, xp(home)) == ("", 0)
    play.listeners.append(lambda kind, _: steps.append((kind, xp(home))))
    assert (await play.enter("")).topic == "won"
    assert steps == [("closed", 0), ("attempt_completed", 40)]


async def test_a_line_that_fails_cannot_win(home):
    await (play := sit(home)).start()
    await enter(play, ROUTE[0], f"{ROUTE[1]}; cat missing")
    assert (play.met, play.award) == ([True, True], None)
    assert (await play.enter("true")).topic == "won"


async def test_an_onlooker_learns_nothing_typed_set_up_or_expected(home):
    play, seen = sit(home), []
    play.listeners.append(lambda kind, snapshot: seen.append((kind, snapshot)))
    await play.start()
    await enter(play, "cat junk.txt # typed-words", "hint", "restart", "quit")
    kinds = ["started", "progress", "revealed", "restarted", "paused"]
    assert [kind.partition("_")[2] for kind, _ in seen] == kinds
    for hidden in ("secret-setup", "typed-words", "path_missing", "Less is more", "Then try vi"):
        assert hidden not in json.dumps(seen)


@pytest.mark.slow
async def test_moving_between_missions(home):
    await (play := sit(home)).start()
    visited = []
    for line in ("next", "world 2", "prev", "play 1", "play attic"):
        await play.enter(line)
        visited.append(play.briefing.mission.id)
    assert visited == ["tidy-again", "attic", "tidy-again", "tidy-up", "attic"]
    for line in ("next", "world 3", "play 2", "play"):
        with pytest.raises(Refusal):
            await play.enter(line)
    assert (await play.enter("pwd")).result.stdout == "/desk\n"
