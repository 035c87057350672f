import pytest

from garnish_tui.sync.state import SyncState
from tests.support.driver import using
from tests.support.team import Machine, bare_repository, converge, hook


def team(home, tmp_path):
    remote = bare_repository(tmp_path / "quests.git")
    return Machine(home, remote), Machine(tmp_path / "other", remote)


@pytest.mark.slow
async def test_the_first_sync_asks_for_the_remote(home, tmp_path):
    here, there = team(home, tmp_path)
    there.make(title="From afar")
    there.sync()
    async with using(home) as user:
        await user.press("S")
        await user.sees("Share this board")
        await user.type("../quests.git")
        await user.press("enter")
        await user.sees("From afar", "Synced: 1 received")
    assert SyncState.of(home).remote == str(here.remote)


async def test_a_wrong_address_stays_in_the_form_to_be_mended(home, tmp_path):
    here, _ = team(home, tmp_path)
    async with using(home) as user:
        await user.press("S", *"../quests.gut", "enter")
        await user.sees("Share this board", "✗ ")
        await user.press("backspace", "backspace", *"it", "enter")
        await user.stops_seeing("Share this board")
    assert SyncState.of(home).remote == str(here.remote)


@pytest.mark.slow
async def test_the_tracker_says_how_the_board_stands(home, tmp_path):
    here, there = team(home, tmp_path)
    here.make()
    converge(here, there)
    there.set(title="Named there")
    there.sync()
    async with using(home) as user:
        await user.sees("1 behind")
        here.set(title="Named here")
        await user.sees("1 ahead")
        away = here.remote.rename(tmp_path / "away")
        await user.press("S")
        await user.sees("offline")
        guard = hook(away.rename(here.remote), "pre-receive", "exit 1")
        await user.press("S")
        await user.sees("failed", "cannot sync", "1 conflict to settle")
        guard.unlink()
        await user.press("S")
        await user.sees("Synced: 1 sent")
        await user.stops_seeing("1 ahead")
        await user.idle()
        assert "cannot sync" not in user.screen
        await user.press("t", "g", "enter")
        assert "Named there" in user.cursor


async def test_a_board_on_a_timer_syncs_by_itself(home, tmp_path):
    here, there = team(home, tmp_path)
    here.sync()
    there.make(title="From afar")
    there.sync()
    (home / "config.yml").write_text("sync:\n  every: 5m\n")
    async with using(home) as user:
        await user.sees("From afar")
