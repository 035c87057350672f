import pytest

from quests_store import Store
from tests.support.driver import using
from tests.support.world import auto, comment, is_alive, put, toggle, write


def waiting_gate(tmp_path):
    """A gate that prints, leaves a grandchild and then waits; and the file with that one's pid."""
    pid = tmp_path / "pid"
    return auto("slow", f"cmd:sleep 300 & echo $! > {pid}; echo warming $((1+1)); wait"), pid


async def test_c_passes_one_gate_and_fails_another(home, repo):
    gates = [auto("good", "cmd:true"), auto("bad", "cmd:echo want $((2+1)), got 4; exit 1")]
    write(home, gates=gates, project="shop")
    async with using(home) as user:
        await user.press("c")
        await user.sees("✓  good", "✗  bad", "want 3, got 4", "bad fails")


@pytest.mark.slow
async def test_keys_work_while_a_gate_runs_and_it_can_be_cancelled(home, repo, tmp_path):
    gate, pid = waiting_gate(tmp_path)
    write(home, "a", gates=[gate], project="shop")
    write(home, "b", project="shop")
    async with using(home) as user:
        await user.press("c")
        await user.sees("warming 2", "RUNNING")
        await user.press("j")
        assert "Quest b" in user.cursor
        await user.press("k", "C")
        await user.sees("cancelled")
        await user.stops_seeing("RUNNING")
        await user.until(lambda: not is_alive(int(pid.read_text())))


async def test_quitting_leaves_no_child(home, repo, tmp_path):
    gate, pid = waiting_gate(tmp_path)
    write(home, gates=[gate], project="shop")
    async with using(home) as user:
        await user.press("c")
        await user.sees("warming 2")
        await user.press("q")
    await user.until(lambda: not is_alive(int(pid.read_text())))


@pytest.mark.slow
async def test_the_board_asks_once_for_a_folder_and_for_trust(home, tmp_path):
    put(home, gates=[auto("here", "cmd:test -d desk")], project="elsewhere")
    async with using(home) as user:
        await user.press("c")
        await user.sees("Where is elsewhere?")
        await user.press("ctrl+u", *"/nowhere", "enter")
        await user.sees("/nowhere is not a folder")
        await user.press("ctrl+u", *"..", "enter")
        await user.sees("Trust these commands?", "cmd:test -d desk")
        await user.press("n")
        await user.idle()
        assert not (home / "runtime").exists()
        await user.press("c", "y")
        await user.sees("✓  here", "freshness is unknown", "1 pass")
        await user.press("c")
        await user.idle()
        assert user.app.screen is user.board


async def test_approving_shows_the_commands_that_it_trusts(home, repo):
    put(home, status="wip", gates=[auto("tests", "cmd:true")], project="shop")
    async with using(home) as user:
        await user.press("a")
        await user.sees("run as you", "cmd:true")
        await user.press("y", "c")
        await user.sees("✓  tests")


@pytest.mark.slow
async def test_a_pass_goes_stale_on_screen_when_the_code_changes(home, repo):
    write(home, gates=[auto("tests", "cmd:true")], project="shop")
    async with using(home) as user:
        await user.press("c")
        await user.sees("✓  tests", "all gates pass")
        (repo / "app.txt").write_text("two\n")
        await user.sees("~  tests", "the code changed", "0/1")
        await user.idle()
        assert not user.board.needs


async def test_the_quest_that_the_board_opens_on_is_followed(home):
    put(home)
    async with using(home) as user:
        assert user.board.services.catalog._code.first == "q1"


async def test_watching_checks_again_after_an_edit(home, repo):
    write(home, gates=[auto("tests", "cmd:grep two app.txt")], project="shop")
    async with using(home) as user:
        await user.press("W")
        await user.sees("✗  tests", "watching files")
        (repo / "app.txt").write_text("two\n")
        await user.sees("✓  tests")
        await user.press("W")
        await user.stops_seeing("watching files")


@pytest.mark.slow
async def test_enter_shows_searchable_output_and_earlier_runs(home, repo):
    write(home, gates=[auto("tests", "cmd:cat app.txt; seq 200; exit 3")], project="shop")
    async with using(home) as user:
        for text, mark in (
            ("first", "1 fail"),
            ("\x1b[31msecond\x1b[0m\x1b]0;title\x07", "1 fail"),
        ):
            (repo / "app.txt").write_text(f"{text}\n")
            await user.press("c")
            await user.sees(mark)
        await user.press("l", "j", "enter")
        await user.sees("run 2 of 2", "exit 3", "second")
        assert "title" not in user.screen and "177" not in user.screen
        await user.press("/", *"177", "enter")
        await user.sees("1 of 1", "178")
        await user.press("h")
        await user.sees("run 1 of 2", "first")


async def test_turning_in_unproven_takes_a_recorded_override(home):
    put(home, gates=[toggle("review")], comments=[comment("c1")])
    async with using(home) as user:
        await user.press("d")
        await user.sees("review is not ticked", "1 open comment", "^o override")
        await user.press("n")
        assert Store(home).load("q1").status == "active"
        await user.press("d", "y")
        await user.sees("refused: review is not ticked")
        assert Store(home).load("q1").status == "active"
        await user.press("d", "ctrl+o", "tab")
        await user.sees("tester marked this done, unproven")


async def test_gates_that_changed_after_approval_are_flagged_until_approved_again(home):
    put(home, status="wip", gates=[auto("tests", "cmd:make test")])
    async with using(home) as user:
        await user.press("a", "y")
        Store(home).update("q1", lambda quest: quest.replace(gates=[auto("tests", "cmd:true")]))
        await user.sees("changed since approval", "- tests: cmd:make test", "+ tests: cmd:true")
        await user.press("a", "y")
        await user.stops_seeing("changed since approval")
