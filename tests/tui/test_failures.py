import pytest

from garnish_tui.base import paths
from garnish_tui.board.catalog.index import Index
from garnish_tui.layout.failures import failure_lines
from garnish_tui.layout.lines import plain
from garnish_tui.learn.play import record_progress
from tests.support.driver import using
from tests.support.world import put


def raise_key_error(*_, **__):
    raise KeyError("[/gone]")


@pytest.mark.parametrize("size", [(160, 48), (80, 24), (50, 12)])
async def test_a_failing_poll_is_shown_until_a_retry_succeeds(home, monkeypatch, size):
    monkeypatch.setenv("HOME", str(home))
    put(home)
    async with using(home, size) as user:
        with monkeypatch.context() as broken:
            broken.setattr(Index, "compare", raise_key_error)
            put(home, "q2")
            warning = "Reading quests failed: KeyError: '[/gone]'", "~/errors.log"
            await user.sees(*warning)
            await user.press("j", "l", "t", "t")
            await user.sees(*warning, "Active 1", "Quest q1", "? help")
            assert "raise_key_error" in paths.error_log(home).read_text()
        await user.sees("Quest q2")
        await user.stops_seeing("failed")
        assert "errors.log" not in user.screen


async def test_failing_pack_checks_are_shown_on_every_tab(home, monkeypatch):
    put(home)
    monkeypatch.setattr(record_progress, "read_campaign", raise_key_error)
    async with using(home, (80, 24)) as user:
        await user.sees("Checking packs failed: KeyError", "Quest q1")


def test_many_failures_leave_room_for_the_board_and_keep_the_path(tmp_path):
    log = tmp_path / "errors.log"
    lines = [plain(line) for line in failure_lines([f"job {n} failed" for n in range(7)], log, 40)]
    assert sum("failed" in line for line in lines) == 3
    assert "And 4 more." in lines[3]
    assert "".join(line.strip() for line in lines).endswith(str(log))
