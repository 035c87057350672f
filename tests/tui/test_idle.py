"""The board says that it is busy for as long as anything that it started is under way."""

import asyncio
from threading import Event

from garnish_tui.base.background import Worker, busy_workers
from tests.support.driver import using
from tests.support.world import auto, put, wait_for, write


def test_work_that_passes_between_workers_stays_busy_until_it_ends(home):
    is_asked, is_reached, is_released = Event(), Event(), Event()

    def hand_over():
        if is_asked.is_set():
            second.wake()

    def hold():
        is_reached.set()
        is_released.wait(30)

    first, second = Worker("first", hand_over), Worker("second", hold)
    try:
        second.start(home, lambda: None)
        assert is_reached.wait(30) and not busy_workers(home)  # Nobody asked for this step.
        first.start(home, lambda: None)
        is_asked.set()
        first.wake()
        assert busy_workers(home)
        wait_for(lambda: busy_workers(home) == ["second"])
        is_released.set()
        wait_for(lambda: not busy_workers(home))
    finally:
        is_released.set()
        first.stop()
        second.stop()


async def test_idle_waits_for_a_check_and_for_its_verdict_on_the_screen(home, repo):
    gate = auto(
        "held", f"cmd:until [ -e {home}/go ]; do sleep 0.01; done; echo nope-$((6*7)); false"
    )
    write(home, gates=[gate], project="shop")
    async with using(home) as user:
        await user.press("c")
        assert "a job of q1" in user.board.busy_with
        (home / "go").touch()
        await user.idle()
        assert "nope-42" in user.screen


async def test_an_action_is_busy_unless_it_waits_for_an_answer(home):
    put(home)
    async with using(home) as user:
        await user.press("?")
        assert user.app.screen is not user.board and not user.board.runner.is_busy
        may_end = asyncio.Event()
        user.board.runner.background(may_end.wait())
        assert "an action" in user.board.busy_with
        may_end.set()
        await user.idle()
        assert not user.board.runner.is_busy
