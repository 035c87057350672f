import pytest

from quests_store import Store
from tests.support.driver import using


@pytest.mark.slow
async def test_a_plan_is_split_approved_and_taken_back_on_the_board(home, repo):
    (repo / ".garnish.yml").write_text("gates: [make test]\n")
    (repo / "plan.md").write_text("## Task 1: Read\n## Task 2: Write\nAfter task 1\n")

    def stored():
        return [(q.status, q.gates[0].check) for q in Store(home).list()]

    async with using(home, (80, 24)) as user:
        await user.press("ctrl+n", *"plan", "enter")
        await user.sees("there is no file")
        await user.press(*".md", "enter")
        await user.sees("Drafted and marked 2 quests")
        await user.press("a")
        await user.sees("Each of them may then run")
        assert user.screen.count("cmd:make test") == 1
        await user.press("y")
        await user.sees("Task 1: Read", "◆ active")
        await user.until(lambda: stored() == [("active", "cmd:make test")] * 2)
        await user.press("u", "y", "u", "y")
        await user.until(lambda: not stored())
