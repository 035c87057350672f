from tests.support.changes import commit
from tests.support.driver import using
from tests.support.world import auto, write


async def test_r_rechecks_the_done_quests(home, repo):
    write(home, project="shop", status="done", gates=[auto("tests", "cmd:grep -q one app.txt")])
    write(home, "q2", project="shop", status="done")
    async with using(home) as user:
        await user.sees("Quest q1")
        await user.press("R")
        await user.sees("1 done quest passed, 1 skipped. R shows why.")
        await user.press("R", "escape")
        commit(repo, {"app.txt": "two\n"}, "Break [it]")
        await user.press("R")
        await user.sees("1 regressed", "R shows why.")
        await user.press("R")
        await user.sees("1 regressed", "tests fails on main", "1 commit since", "Break [it]")
        await user.sees("✗  Quest q1", "Skipped: no gate of it passed", "    Quest q2")
        await user.press("escape")
        await user.sees("✗ regressed")
        await user.sees("regressed: tests fails", "Regressed: tests fails on main.", "Break [it]")
