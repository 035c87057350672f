import random
from time import time

import pytest

from garnish_tui.agents.sessions import change_session
from garnish_tui.base import paths
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.proof_record import Unheld
from garnish_tui.layout.lines import plain
from garnish_tui.proof.prove import prove
from garnish_tui.review.code_comments import add_comment
from garnish_tui.tui.dialog_actions import REVIEW
from garnish_tui.tui.features.review import open_review
from tests.support.changes import commit, edit, started
from tests.support.driver import using
from tests.support.world import git

LINES = "".join(f"line {n}\n" for n in range(1, 101))
EDITED = LINES.replace("line 10\n", "line ten\n").replace("line 80\n", "line eighty\n")


@pytest.fixture
def work(home, repo):
    commit(repo, {"long.txt": LINES})
    folder = started(home)
    edit(folder, {"long.txt": EDITED, "src/new.py": "def fresh():\n    return 1\n"})
    return folder


async def is_on(user, text):
    def under_cursor():
        pane = user.app.screen.diff
        return plain(pane.sheet.line(pane.stop.start)) if pane.stop else ""

    await user.until(lambda: text in under_cursor())


def comments(home):
    return Board(home).load("q1").comments


def places(home):
    codes = [comment.to_dict()["code"] for comment in comments(home)]
    return [(c["path"], c["first"], c["last"], c.get("removed", False)) for c in codes]


@pytest.mark.parametrize("size", [(160, 48), (80, 24)])
async def test_moving_by_hunk_fold_and_search(home, work, size):
    async with using(home, size) as user:
        await user.sees("f review")
        await user.press("f", "]")
        await is_on(user, "line 80")
        await user.press("]")
        await is_on(user, "def fresh")
        await user.press(*"/LINE TEN", "enter")
        await is_on(user, "line ten")
        await user.press("escape", "g", "enter")
        await user.sees("line 2 ")
        await user.press(*"/nowhere", "enter")
        await user.sees("Nothing in the change matches")
        await user.press("escape", "tab", "j", "enter")
        await user.sees("return 1")
        await user.press("escape")
        await user.sees("DEFINITION OF DONE" if size[0] > 80 else "Quests")


async def test_a_long_search_scrolls_to_its_cursor(home, work):
    async with using(home, (40, 20)) as user:
        await user.sees("Quest")
        await user.press("f", *"/a search that is wider than its bar, to the end")
        await user.sees("to the end")


@pytest.mark.slow
async def test_the_reader_keeps_their_place_while_the_agent_edits(home, work):
    async with using(home) as user:
        await user.press("f", "]")
        await is_on(user, "line eighty")
        edit(work, {"long.txt": "first\n" * 60 + EDITED, "a.txt": "sorts before\n"})
        await user.sees("a.txt")
        await is_on(user, "140 + line eighty")


async def test_neither_the_boards_reading_nor_a_page_read_ahead_outlives_an_edit(home, work):
    async with using(home) as user:
        await user.sees("src/new.py")
        edit(work, {"long.txt": EDITED.replace("ten", "TEN")})
        await user.press("f")
        await user.sees("line eighty")
        assert "line TEN" in user.screen
        diff = user.app.screen.diff
        await user.until(lambda: not diff._is_reading_ahead)
        edit(work, {"src/new.py": "newer = 2\n", "src/z.txt": "last\n"})
        await user.sees("z.txt")
        await user.press("J")
        assert "def fresh" not in user.screen
        await user.sees("newer = 2")


@pytest.mark.slow
async def test_comments_on_ranges_and_removed_lines_with_undo(home, work):
    async with using(home) as user:
        await user.press(*"fvjjmRange", "enter", *"gjjjjhmOld", "enter")
        await user.sees("Range", "Old", "removed line 10", "lines 10–12")
        assert places(home) == [("long.txt", 10, 12, False), ("long.txt", 10, 10, True)]
        await user.press(*"ce!", "enter", "R")
        assert (comments(home)[1].body, comments(home)[1].status) == ("Old!", "resolved")
        await user.press("D", "y")
        await user.stops_seeing("Old!")
        await user.press("u")
        await user.sees("Old!", "Undone: deleted a comment")


@pytest.mark.slow
async def test_a_comment_outlives_its_code_and_its_file(home, work):
    async with using(home) as user:
        await user.press(*"fJmWhy?", "enter")
        edit(work, {"src/new.py": None})
        await user.sees("COMMENTS ONLY", "outdated", "> def fresh():", "Why?")


async def test_read_marks_last_until_the_file_changes_and_a_second_review_shows_that(home, work):
    async with using(home) as user:
        await user.press(*"fxx")
        await user.sees("2/2 read")
        await user.press("escape")
        edit(work, {"long.txt": EDITED.replace("line 50\n", "line fifty\n")})
        await user.press("f")
        await user.sees("1/2 read", "● M long.txt", "✓ A new.py", "line ten")
        await user.press("i")
        await user.stops_seeing("line ten")
        await user.press("x")
        await user.sees("1/1 read", "line fifty")
        assert "new.py" not in user.screen


@pytest.mark.slow
async def test_sending_back_runs_the_agent_with_the_comments(home, work, tmp_path):
    heard = tmp_path / "heard"
    agent = tmp_path / "agent.sh"
    agent.write_text(f'{{ cat; echo "$@"; }} > {heard}; echo two > app.txt\n')
    paths.config(home).write_text(f"agent: sh {agent}\n")
    async with using(home) as user:
        await user.press("f", "L")
        await user.sees("no open comment")
        await user.press(*"mSpell it", "enter", "L")
        await user.until(lambda: "two" in (work / "app.txt").read_text())
        assert "Spell it" in heard.read_text()
        await user.press("f")
        await user.sees("Unreviewed 1")


@pytest.mark.slow
async def test_comments_outlast_the_board_unsent_until_one_key_sends_them(home, work):
    async with using(home, (80, 24)) as user:
        await user.press("f")
        await is_on(user, "line 10")
        await user.press(*"mOne", "enter")
        await user.sees("1 unsent comment")
        await user.press("J", *"mTwo", "enter")
        await user.sees("✎ 2 unsent")
        await user.press("q")
        await user.sees("2 unsent comments: f and then L")
    assert [each.extra["unsent"] for each in comments(home)] == [True, True]
    async with using(home, (80, 24)) as user:
        await user.press("f")
        await user.sees("✎ 2 unsent", "L send back")
        change_session(home, "mine", lambda s: s._replace(quest="q1", state="working", seen=time()))
        await user.sees("agent at work")
        await user.press("L")
        await user.sees("Sent 2 comments.")
    assert not any("unsent" in each.extra for each in comments(home))


@pytest.mark.slow
async def test_the_reader_stays_with_a_file_that_leaves_the_change_or_is_renamed(home, work):
    async with using(home) as user:
        await user.press("f")
        await is_on(user, "line 10")
        await user.press("]")
        await is_on(user, "line 80")
        edit(work, {"long.txt": LINES})
        await user.sees("NO LONGER CHANGED", "no change in this file now")
        edit(work, {"long.txt": EDITED})
        await is_on(user, "line 80")
        (work / "long.txt").rename(work / "src/zed.txt")
        await user.sees("Renamed from long.txt")
        await is_on(user, "line 80")


async def test_files_that_are_not_plain_edits(home, work):
    edit(work, {"long.txt": None, "moved.txt": LINES, "logo": "\0" * 9, "uv.lock": "pinned\n"})
    (work / "app.txt").chmod(0o755)
    git(work, "update-index", "--add", "--cacheinfo", f"160000,{'ab' * 20},module")
    (work / "module").mkdir()
    async with using(home) as user:
        await user.press("f")
        for said in (
            "now an executable file",
            "Binary file · added · 9 bytes",
            "Submodule · added · ababababab",
            "Renamed from long.txt",
        ):
            await user.sees(said)
            await user.press("J")
        await user.click("Generated file")
        await user.sees("pinned")


@pytest.mark.slow
async def test_opening_at_a_file_or_a_line(home, work):
    async with using(home) as user:
        await user.sees("src/new.py")
        await user.press("l")
        await user.moves_to("src/new.py")
        await user.press("enter")
        await is_on(user, "def fresh")
        await user.press("escape")
        view = user.board.quests.view
        user.board.runner.start(open_review(user.board, view, "long.txt", 45))
        await user.sees("long.txt · 1/2")
        await is_on(user, "line 45")
        await user.click("new.py")
        await user.click("return 1", times=2)
        await user.sees("Comment on line 2 of src/new.py")


@pytest.mark.slow
@pytest.mark.parametrize("size", [(160, 48), (80, 24), (30, 8)])
async def test_random_keys_while_files_come_and_go(home, work, size, monkeypatch):
    monkeypatch.setenv("VISUAL", "true")
    leaving = ("close", "send_back", "land", "prove", "next_quest")
    chance = random.Random(size[0])
    keys = [each.keys.split()[0] for each in REVIEW if each.name not in leaving]
    texts = [None, "", "\0", EDITED, LINES[:200], "one\n", "日本" * 200]
    async with using(home, size) as user:
        await user.press("f")
        review = user.app.screen
        for _ in range(10):
            name, text = chance.choice(["long.txt", "app.txt", "b/c.py"]), chance.choice(texts)
            if text is not None or (work / name).exists():
                edit(work, {name: text})
            await user.press(*chance.choices(keys, k=8), "enter")
            while user.app.screen is not review:
                await user.press("escape")
        assert user.app.is_running and not paths.error_log(home).exists()


async def test_m_on_a_comment_replies_under_it(home, work):
    for body in ("Why ten?", "Unrelated."):
        add_comment(Board(home), "q1", body, "quest", "long.txt:10")
    async with using(home) as user:
        await user.sees("f review")
        await user.press("f")
        await user.sees("Why ten?")
        await user.press("c", "m")
        await user.sees("Reply to")
        await user.press(*"Luck", "ctrl+s")
        await user.sees("↳")
        assert user.screen.index("Luck") < user.screen.index("Unrelated.")
    first, _, reply = comments(home)
    assert reply.to_dict()["reply_to"] == first.id


@pytest.mark.parametrize("size", [(160, 48), (80, 24)])
async def test_p_goes_to_unheld_lines_while_they_are_as_proved_and_to_leftovers(home, work, size):
    edit(work, {"app.txt": "two", "z.py": "a = 1\nb = 2  # TODO: three\n"})
    prove(Board(home), "q1")
    unheld = [Unheld("long.txt", 50, "No test fails without it.")]
    read_attempt(home, "q1").with_proof(lambda proof: proof._replace(unheld=unheld))
    async with using(home, size) as user:
        await user.sees("f review")
        await user.press("f")
        await user.sees("? 1 untested")
        await user.press("p")
        await is_on(user, "50?  line 50")
        await user.sees("No test fails without it.")
        marked, note = (row for row in user.screen.split("\n") if "50?" in row or "No test" in row)
        assert note.index("╰─ No") == marked.index("50?") + 2
        await user.press("p")
        await is_on(user, "2•+ b = 2")
        await user.sees("A new TODO.")
        await user.press("b")
        await is_on(user, "line 50")
        edit(work, {"long.txt": f"first\n{EDITED}", "z.py": None})
        await user.until(lambda: "untested" not in user.screen and "No test" not in user.screen)
        await user.press("p")
        await user.sees("No line is marked")
