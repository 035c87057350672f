import pytest

from tests.support.driver import using
from tests.support.world import make_repo, put


@pytest.mark.parametrize("project", ["shop", "my shop, too"])
async def test_one_key_narrows_to_this_project_and_keeps_the_search(
    home, tmp_path, monkeypatch, project
):
    monkeypatch.chdir(make_repo(tmp_path / project))
    put(home, "a", title="Cart totals", project=project)
    put(home, "b", title="Cart icons", project="site")
    put(home, "c", title="Webhooks", project=project)
    async with using(home) as user:
        await user.press(*"/cart", "enter", ".")
        await user.sees("Active 1", "Cart totals")
        await user.press(".")
        await user.sees("Active 2", "Cart icons")
        assert user.board.search.input.text == "cart"


async def test_outside_a_repository_the_key_says_why_it_does_nothing(home):
    put(home)
    async with using(home) as user:
        await user.press(".")
        await user.sees("not opened in a repository", "Active 1")


async def test_the_tracker_shows_xp_only_once_the_packs_have_been_opened(home):
    put(home)
    async with using(home) as user:
        await user.until(lambda: user.board.packs.campaign)
        await user.idle()
        assert "★" not in user.screen
        await user.click("Packs")
        await user.sees("★", " 0 XP")
        await user.press("tab")
        await user.sees("★", " 0 XP")
