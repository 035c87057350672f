from tests.support.changes import edit, started
from tests.support.cli import succeeds
from tests.support.driver import using


async def test_a_landed_quest_is_read_and_taken_back(home, repo, person):
    edit(started(home), {"app.txt": "two\n"})
    succeeds("quest", "land", "q1")
    async with using(home) as user:
        await user.sees("Quest q1")
        await user.press("f")
        await user.sees("Review", "app.txt", "two")
        await user.press("x")
        await user.sees("only for reading")
        await user.press("escape", "Z")
        await user.sees("Take its landing back?", "1 file: app.txt")
        await user.press("y")
        await user.sees("It is active again")
    assert (repo / "app.txt").read_text() == "one\n"
