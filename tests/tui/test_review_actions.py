import pytest

from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.proof.prove import prove
from tests.support.changes import commit, edit, started
from tests.support.driver import using
from tests.support.world import auto, git
from tests.tui.test_review import EDITED, LINES, is_on

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("person")]


async def test_discarding_undoing_and_putting_back_after_the_board_has_closed(
    home, repo, tmp_path, monkeypatch
):
    editor = tmp_path / "vim"
    editor.write_text('#!/bin/sh\necho "opened at $1" >> "$2"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("VISUAL", str(editor))
    commit(repo, {"long.txt": LINES})
    work = started(home)
    edit(work, {"long.txt": EDITED})
    async with using(home, (80, 24)) as user:
        await user.press("f")
        await is_on(user, "line 10")
        await user.press("D")
        await user.sees("Discard this hunk?", "+line ten")
        await user.press("y")
        await user.sees("Discarded the edit at line 10 of long.txt")
        assert (work / "long.txt").read_text() == EDITED.replace("line ten", "line 10")
        await user.press("u")
        await user.sees("Undone: discarded the edit", "line ten")
        await user.press("U")
        await user.stops_seeing("line ten")
        await user.press("]", "D", "f")
        await user.sees("Discarded all edits to long.txt")
        assert (work / "long.txt").read_text() == LINES
    async with using(home, (80, 24)) as user:
        await user.press("f", "X", "enter")
        await user.sees("Put back all edits", "line eighty")
        await is_on(user, "line 80")
        await user.press("e")
        await user.sees("+2 −1")
    assert (work / "long.txt").read_text().endswith("line 100\nopened at +80\n")


@pytest.mark.parametrize("size", [(160, 48), (80, 24)])
async def test_proving_accepting_ticking_landing_and_going_on(home, repo, size):
    gates = [auto("tests", "cmd:grep -q two app.txt"), {"name": "wording", "type": "toggle"}]
    work = started(home, gates=gates, summary="Count further.", title="First")
    edit(work, {"app.txt": "two\n", ".garnish.yml": "# Nothing.\n"})
    edit(started(home, "q2", "cmd:test -f more.txt", title="Second"), {"more.txt": "onward\n"})
    prove(Board(home), "q2")
    async with using(home, size) as user:
        user.board.go_to("q1")
        await user.press("f")
        await user.sees("P prove")
        assert size[0] == 80 or "Count further." in user.screen
        await user.press("x", "P")
        await user.sees("Not proven", "O accept")
        await user.press("O", *"Meant", "enter")
        await user.sees("Accepted.", "o tick")
        assert read_attempt(home, "q1").proof.accepted
        await user.press("o")
        await user.sees("wording")
        await (user.press("space") if size[0] == 80 else user.click("[ ] wording"))
        await user.sees("Ticked wording", "d land")
        await user.press("escape", "d")
        await user.sees("1 unread file: app.txt")
        await user.press("y")
        await user.until(lambda: not work.exists() and not user.board.landings)
        await user.sees("t next quest")
        assert git(repo, "show", "HEAD:app.txt") == "two"
        await user.until(lambda: user.app.screen._panes.review.whole.is_final)
        await user.sees("● done")
        assert "0/2 read" not in user.screen
        await user.press("D")
        await user.sees("only for reading")
        await user.press("t")
        await user.sees("Review  Second", "onward")
        await user.press("t")
        await user.sees("No other quest needs you")
