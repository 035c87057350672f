"""The loop on a started quest: passing gates are not enough."""

import pytest

from garnish_tui.base.config_values import LoopLimits
from garnish_tui.loop import attachment, briefing, turn
from garnish_tui.process.job import Job
from garnish_tui.proof.prove import accept
from tests.support.changes import commit, edit, started

pytestmark = pytest.mark.usefixtures("repo")


def attached(board, check="cmd:sh check.sh", **fields):
    commit(board.cwd, {"check.sh": "grep -q two app.txt\n", ".gitignore": "hidden\n"})
    folder = started(board.home, check=check, **fields)
    attachment.attach(board, "q1", "s1")
    briefing.news(board, "s1")
    return folder


def judge(board, seconds=600, **limits):
    return turn.judge_turn(board, "s1", LoopLimits(**limits), Job().child(seconds))


def test_findings_are_told_once_and_then_wait_for_the_person(board):
    edit(attached(board), {"check.sh": "true\n"})
    first = judge(board)
    assert first.stop is None and "## old-tests-fail" in first.feedback
    assert "- check.sh" in first.feedback
    assert judge(board).stop == "findings"
    assert judge(board).stop == "findings"  # A new loop, as at the person's next prompt.
    for kind in ("old-tests-fail", "nothing-turned-green"):
        accept(board, "q1", kind, "The old check was wrong.")
    assert judge(board).stop == "green"


def test_an_agent_that_puts_it_right_is_proven(board):
    folder = attached(board)
    edit(folder, {"check.sh": "true\n"})
    assert judge(board).stop is None
    edit(folder, {"check.sh": "grep -q two app.txt\n", "app.txt": "two\n"})
    assert judge(board)[:3] == ("green", "proven: every auto gate passes after 2 turns", "")


def test_findings_in_the_last_turn_are_not_green(board):
    attached(board, "cmd:true")
    assert judge(board, max_iters=1).stop == "findings"


def test_a_pass_that_rests_on_an_ignored_file_is_a_failure(board):
    edit(attached(board, "cmd:test -f hidden"), {"hidden": "", "app.txt": "two\n"})
    assert "not in a clean checkout" in judge(board).feedback
    assert [judge(board).stop for _ in range(2)] == [None, "stuck"]


@pytest.mark.slow
def test_a_proof_that_misses_the_deadline_is_pending(board):
    edit(attached(board, "cmd:test -f hidden || sleep 60"), {"hidden": "", "app.txt": "two\n"})
    assert judge(board, seconds=2).stop == "pending"


def test_the_brief_says_what_is_protected_and_in_scope(board):
    commit(board.cwd, {".garnish.yml": "protect: [ci/**]\n"})
    attached(board, scope=["src/**"])
    brief = briefing.working_brief(board, "q1")
    assert "Protected files are" in brief and "`ci/**`" in brief
    assert "## Scope\nChange only files that match `src/**`" in brief
