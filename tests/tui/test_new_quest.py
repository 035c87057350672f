import pytest

from quests_store import Store
from tests.support.driver import using
from tests.support.world import put


async def test_a_title_gives_a_quest_with_the_projects_tests(home, repo):
    (repo / "Makefile").write_text("test:\n\ttrue\n")
    async with using(home) as user:
        await user.press("n")
        await user.sees("found in Makefile")
        await user.press("T", "enter")
        await user.sees("Drafts 1", "make test")
    assert not (repo / ".garnish.yml").exists()


@pytest.mark.slow
async def test_the_gate_is_saved_approved_and_checked_in_few_keys(home, repo):
    (repo / "Makefile").write_text("test:\n\ttrue\n")
    async with using(home) as user:
        await user.press("n", "T", "shift+tab", "right", "ctrl+g")
        await user.sees("Active 1", "Approved")
        await user.press("c")
        await user.sees("1 pass")
        await user.press("n", "U", "ctrl+g")
        await user.sees("Active 2")
    assert (repo / ".garnish.yml").read_text() == "gates:\n  - make test\n"


async def test_gates_from_someone_elses_file_need_consent(home, repo):
    (repo / ".garnish.yml").write_text("gates: [./check]\n")
    async with using(home) as user:
        await user.press("n", "T", "ctrl+g")
        await user.sees("run as you", "./check")


async def test_a_broken_project_file_is_named_and_placeholders_warn(home, repo):
    (repo / ".garnish.yml").write_text("gaets: x\n")
    async with using(home) as user:
        await user.press("n")
        await user.sees(".garnish.yml:1")
        await user.press("T", "ctrl+g")
        await user.sees("Active 1", "placeholders (gate, objective, plan)")


async def test_a_bare_command_in_the_gate_form_means_cmd(home):
    put(home)
    async with using(home) as user:
        await user.press("l", "i", *"gate", "enter", "g", "tab", *"make x", "enter")
        await user.sees("Added the gate")
    assert "cmd:make x" in [gate.check for gate in Store(home).load("q1").gates]


async def test_clearing_the_gate_gives_the_draft_that_the_tour_needs(home, repo):
    (repo / "Makefile").write_text("test:\n\ttrue\n")
    async with using(home) as user:
        await user.press("n", "T", "tab", "tab", "tab", "ctrl+u", "enter")
        await user.sees("Drafts 1", "define-real-auto-gates")


async def test_a_gate_that_needs_a_set_up_is_saved_with_it_by_default(home, repo):
    (repo / "package.json").write_text('{"scripts": {"test": "jest"}}')
    (repo / "package-lock.json").touch()
    async with using(home) as user:
        await user.press("n", "T", "enter")
        await user.sees("saved .garnish.yml")
    assert (repo / ".garnish.yml").read_text() == "setup: npm ci\ngates:\n  - npm test\n"
