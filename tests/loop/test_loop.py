import pytest

from garnish_tui.agents.feedback import Failure, clipped, fingerprint
from garnish_tui.agents.sessions import read_session
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.board.edit import comments
from garnish_tui.loop import attachment, briefing, turn, verdicts
from garnish_tui.process.job import Job
from tests.support.gh import scripted_gh
from tests.support.world import auto, git, is_alive, put, toggle, wait_for, write

pytestmark = pytest.mark.usefixtures("repo")


def start(board, *gates, store=write):
    store(board.home, project="shop", gates=list(gates))
    attachment.attach(board, "q1", "s1")
    briefing.news(board, "s1")


def judge(board, seconds=600, **limits):
    return turn.judge_turn(board, "s1", LoopLimits(**limits), Job().child(seconds))


def record(board):
    return read_session(board.home, "s1").loop


def test_a_failure_and_new_comments_go_back_until_green(board, repo):
    start(board, auto("unit", "cmd:cat app.txt app.txt; grep -q two app.txt"), toggle("review"))
    comments.add(board, "q1", "quest", "Mind the tax.")
    first = judge(board)
    assert first.stop is None and "    one" in first.feedback and "Mind the tax." in first.feedback
    assert "Mind the tax." not in judge(board).feedback
    (repo / "app.txt").write_text("two\n")
    assert judge(board).stop == record(board).stop == "green"
    assert (record(board).iterations, board.load("q1").status) == (3, "active")


def test_a_comment_sends_green_work_back_once_within_the_budget(board):
    start(board, auto("unit", "cmd:true"))
    comments.add(board, "q1", "quest", "Rename it.")
    assert judge(board, max_iters=1).stop == "green"
    assert "Rename it." in judge(board).feedback
    assert judge(board).stop == "green"


def test_the_same_failure_is_stuck_whatever_its_timing(board):
    start(board, auto("unit", 'cmd:echo "1 failed in 0.$$s"; false'))
    assert [judge(board).stop for _ in range(3)] == [None, None, "stuck"]


def test_a_changing_failure_runs_out_of_turns(board):
    start(board, auto("unit", 'cmd:echo "$$ failed"; false'))
    assert [judge(board, max_iters=3).stop for _ in range(3)] == [None, None, "budget"]


def test_time_runs_out_unless_the_limits_are_lifted(board):
    start(board, auto("unit", "cmd:false"))
    turn.begin(board, "s1")
    turn.note(board, "s1", since=1.0, iterations=50)
    assert judge(board, max_iters=0, max_time=0, stuck_after=0).stop is None
    assert judge(board, max_iters=0).stop == "budget"


def test_an_untrusted_command_is_misconfigured_and_does_not_run(board, repo):
    start(board, auto("unit", "cmd:touch ran"), store=put)
    assert judge(board).stop == "misconfigured"
    assert not (repo / "ran").exists()


def test_there_is_nothing_to_judge_without_a_quest_or_an_auto_gate(board):
    assert judge(board).stop == "idle"
    start(board, toggle("review"))
    assert (judge(board).stop, record(board)) == ("idle", None)


def test_a_stale_pass_is_not_green(board):
    start(board, auto("unit", "cmd:echo $$ >> app.txt"))
    judgement = judge(board)
    assert judgement.stop is None and "stale" in judgement.feedback


def test_a_hanging_gate_is_killed_for_the_deadline(board, tmp_path):
    start(board, auto("unit", f"cmd:echo $$ > {tmp_path}/pid; exec sleep 600"))
    assert judge(board, seconds=2).stop == "pending"
    assert record(board).iterations == 0
    wait_for(lambda: not is_alive(int((tmp_path / "pid").read_text())))


def test_pending_ci_is_asked_again_alone_and_costs_no_turn(board, repo, tmp_path, monkeypatch):
    def ci(bucket):
        head, checks = git(repo, "rev-parse", "HEAD"), [{"name": "ci", "bucket": bucket}]
        scripted_gh(monkeypatch, tmp_path / "bin", checks, headRefOid=head)

    def finish_ci_while_waiting(board, session_id, **changes):
        note(board, session_id, **changes)
        if changes == {"last_verdict": "pending"}:
            ci("pass")

    note = turn.note
    ci("pending")
    start(board, auto("unit", f"cmd:echo ran >> {tmp_path}/runs"), auto("ci", "github:checks"))
    assert (judge(board, max_time=0.001).stop, record(board).iterations) == ("budget", 0)
    monkeypatch.setattr(verdicts, "CI_POLL_SECONDS", 0)
    monkeypatch.setattr(turn, "note", finish_ci_while_waiting)
    assert (judge(board).stop, record(board).iterations) == ("green", 1)
    assert (tmp_path / "runs").read_text() == "ran\n"  # A fresh pass is not run again.


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("=== 1 failed in 9.1s ===", "== 1 failed in 10.25s ==", True),
        ("12:00:01 <Cart at 0x7f00aa11>", "12:03:59 <Cart at 0x7f99bb22>", True),
        ("/tmp/pytest-of-a/pytest-3/x\nb", "b\n/tmp/pytest-of-a/pytest-4/x", True),
        ("5 failed", "3 failed", False),
        ("cart.py:10:12: bad", "cart.py:11:12: bad", False),
    ],
)
def test_noise_is_no_progress(one, other, same):
    prints = {fingerprint([Failure("unit", "", "", output)]) for output in (one, other)}
    assert len(prints) == (1 if same else 2)


def test_output_keeps_both_ends():
    lines = clipped("\n".join(map(str, range(100)))).split("\n")
    assert lines[11:14] == ["11", "… 76 lines left out …", "88"]
    assert len(clipped("x" * 50_000)) < 4100


def test_a_pass_that_a_formatter_outdated_is_run_again(board):
    formatter = "cmd:echo tidy > app.txt"
    start(board, auto("unit", "cmd:true"), auto("format", formatter))
    assert judge(board).stop == "green"


def test_a_pass_that_only_wrote_untracked_files_is_green(board):
    start(board, auto("unit", "cmd:echo $$ > unit.log"), auto("lint", "cmd:echo $$ > lint.log"))
    assert judge(board).stop == "green"
