"""A Docker mission from the command line to the progress log."""

import pytest

from tests.support.cli import garnish, succeeds
from tests.support.docker import STOPPED

ROUTE = "docker stop relay-2\ndocker start tracker\n"


def play():
    return garnish("mission", "play", "dock-lights-out", stdin=ROUTE)


@pytest.mark.slow
def test_a_win_is_paid_once_and_leaves_nothing(engine, home):
    assert [play().code, play().code] == [0, 0] and engine.is_empty
    status = succeeds("status")
    assert (status["xpTotal"], status["career"]["commands"]) == (50, {"docker": 4})


@pytest.mark.slow
@pytest.mark.parametrize(("failures", "code", "xp"), [(1, 0, 50), (100, 1, 0)])
def test_a_win_is_paid_only_once_the_lab_is_gone(engine, home, failures, code, xp):
    engine.fail("container rm", times=failures)
    result = play()
    assert "could not be cleaned up" in result.out + result.err
    assert (result.code, engine.is_empty) == (code, bool(xp))
    assert succeeds("status")["xpTotal"] == xp


def test_a_lab_that_cannot_start_says_why_and_leaves_nothing(engine, home):
    engine.fail("container start", after=2)
    result = play()
    assert result.code == 1 and "could not be set up" in result.err and engine.is_empty
    engine.down = STOPPED
    result = play()
    assert result.code == 1 and "need an engine" in result.err
