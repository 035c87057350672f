import json
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import pytest

from garnish_tui.agents.caller import Caller
from garnish_tui.agents.commands import AgentCommand
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing
from garnish_tui.board.catalog.needs_you import Need
from garnish_tui.layout.next_step import next_step
from garnish_tui.loop.driver import run_loop
from garnish_tui.loop.notify import Notifier
from garnish_tui.loop.ready import ready_quests
from garnish_tui.process.job import Job
from quests_store.model import Comment
from tests.support.cli import garnish, spawn
from tests.support.world import auto, comment, git, wait_for, write

GATE = [auto("unit", "cmd:grep -q two app.txt")]
AGENT = """
case "$(cat)" in
  *"Use two."*) echo two > app.txt ;;
  *"Quest cheat:"*) echo true > check.sh ;;
  *"Quest ask:"*) "$0" -m garnish_tui quest ask ask --body "Which word?" ;;
  *"Quest long:"*) sleep 60 ;;
  *"Quest crash:"*) exit 3 ;;
  *) echo two > app.txt ;;
esac
"""


def remark(board, key, **fields):
    new = Comment.from_dict(comment(f"c{len(board.load(key).comments)}", **fields))
    board.change(key, lambda quest: quest.replace(comments=(*quest.comments, new)))


def notify_into(home, log):
    home.mkdir(exist_ok=True)
    command = ["sh", "-c", 'printf "%s\\n" "$1" >> "$0"', str(log)]
    (home / "config.yml").write_text(f"notify: {json.dumps(command)}\n")


def test_an_ended_loop_waits_for_a_person(home, repo, board):
    write(home, project="shop", gates=GATE)
    assert garnish("quest", "loop", "q1", "--", "false").json["stop"] == "failed"
    assert ready_quests(board) == []
    agent = Board(home, caller=Caller("s1"))
    remark(agent, "q1", author=agent.author)
    assert ready_quests(board) == []
    remark(board, "q1")
    assert ready_quests(board) == ["q1"]


def test_a_green_quest_waits_for_a_comment(home, repo, board):
    write(home, project="shop", gates=GATE)
    assert garnish("quest", "loop", "q1", "--", "sh", "-c", "echo two > app.txt").code == 0
    board.change("q1", lambda quest: quest.replace(title="Another title"))
    assert garnish("quest", "next").code == 1
    remark(board, "q1")
    assert garnish("quest", "next").json["quest_id"] == "q1"


@pytest.mark.slow
def test_a_green_quest_that_a_person_edits_is_next_proved(home, repo, board):
    write(home, project="shop", gates=GATE)
    folder = Path(garnish("quest", "start", "q1").json["folder"])
    assert garnish("quest", "loop", "q1", "--", "sh", "-c", "echo two > app.txt").code == 0
    (folder / "app.txt").write_text("two, tidied\n")
    overview = listing.overview(board)
    step = next_step(overview, overview.rows["q1"])
    assert (step.words, step.need.reason) == ("prove", "its code has changed since its proof")


def test_a_loop_on_a_blocked_quest_names_the_blocker(home, repo, tmp_path):
    write(home, "first")
    write(home, project="shop", gates=GATE, depends_on=["first"])
    brief = tmp_path / "brief"
    result = garnish("quest", "loop", "q1", "--", "sh", "-c", 'cat > "$0"; exit 1', brief)
    assert "Warning: q1 is blocked: it waits for first" in result.err
    assert "## Blocked\nThis quest depends on first" in brief.read_text()


def test_one_of_racing_loops_runs_and_force_takes_over(home, repo, board):
    write(home, project="shop", gates=GATE)
    stop, sleeper = Job(), AgentCommand(["sleep", "60"], False)
    with ThreadPoolExecutor(3) as pool:
        jobs = [
            pool.submit(run_loop, board, "q1", sleeper, LoopLimits(), stop, folder=repo)
            for _ in range(3)
        ]
        try:
            ended = as_completed(jobs, 30)
            for _ in range(2):
                assert "already has a loop" in str(next(ended).exception())
            assert garnish("quest", "loop", "q1", "--force", "--", "false").json["stop"] == "failed"
            assert next(ended).result().stop == "stopped"
        finally:
            stop.cancel.set()


def test_each_need_is_told_once_and_as_text(home, board, tmp_path):
    notify_into(home, log := tmp_path / "log")
    need, failures = Need("proven", "q1", "-x $(exit); {text}", "proven"), []
    notifiers = Notifier(board), Notifier(board)
    for needs, lines in (([], 0), ([need], 1), ([need], 1), ([], 1), ([need], 2)):
        for notifier in notifiers:
            notifier.review(needs)
            notifier.send(failures.append)
        told = log.read_text() if log.exists() else ""
        assert told == "Garnish: -x $(exit); {text}: proven\n" * lines
    assert not failures


@pytest.mark.slow
@pytest.mark.parametrize("command", ["[sh, -c, exit 1]", "no-such-program"])
def test_a_failing_notify_command_stops_nothing(home, repo, command):
    write(home, project="shop", gates=GATE)
    (home / "config.yml").write_text(f"notify: {command}\n")
    result = garnish("work", "--", "sh", "-c", "echo two > app.txt")
    assert (result.code, result.json["quests"][0]["proven"]) == (0, True)
    assert result.err.count("Warning: the notify command failed") == 1


@pytest.mark.slow
def test_five_quests_unattended(home, repo, board, tmp_path):
    (repo / "check.sh").write_text("grep -q two app.txt\n")
    git(repo, "add", "check.sh")
    git(repo, "commit", "-qm", "Add a check")
    head = git(repo, "rev-parse", "HEAD")
    for name in ("ask", "cheat", "crash", "plain", "urgent"):
        priority = "high" if name == "urgent" else "low"
        gates = [auto("unit", "cmd:sh check.sh")]
        write(home, name, title=name, project="shop", gates=gates, priority=priority)
    write(home, "waits", project="shop", gates=GATE, depends_on=["cheat"])
    notify_into(home, log := tmp_path / "log")

    def work():
        result = garnish("work", "--", "sh", "-c", AGENT, sys.executable)
        return result, [(q["quest_id"], q["stop"], q["proven"]) for q in result.json["quests"]]

    result, ends = work()
    assert ends == [
        ("urgent", "green", True),
        ("ask", "asked", False),
        ("cheat", "findings", False),
        ("crash", "failed", False),
        ("plain", "green", True),
    ]
    assert result.code == 1
    assert result.json["not_taken"] == [{"quest_id": "waits", "reason": "it waits for cheat"}]
    told = [line.split(": ")[1] for line in log.read_text().splitlines()]
    assert [told.count(name) for name in ("urgent", "ask", "cheat", "crash", "plain")] == [1] * 5
    assert work()[1] == []
    question = board.load("ask").comments[0].id
    assert garnish("quest", "comment", "reply", "ask", question, "--body", "Use two.").code == 0
    result, ends = work()
    assert (result.code, ends) == (0, [("ask", "green", True)])
    assert (git(repo, "rev-parse", "HEAD"), git(repo, "status", "--porcelain")) == (head, "")
    assert board.load("plain").status == "active"


@pytest.mark.slow
def test_an_answer_resumes_its_quest_while_another_runs(home, repo, board):
    for name in ("ask", "long"):
        write(home, name, project="shop", gates=GATE)
    with spawn("work", "--text", "--", "sh", "-c", AGENT, sys.executable) as work:
        try:
            assert any("ask: asked" in line for line in work.stderr)
            question = wait_for(lambda: board.load("ask").comments)[0].id
            garnish("quest", "comment", "reply", "ask", question, "--body", "Use two.")
            assert any("ask: green" in line for line in work.stderr)
        finally:
            work.terminate()
        lines = work.communicate(timeout=30)[0].splitlines()
    assert work.returncode == 143
    assert lines[0].startswith("2 quests worked") and lines[0].endswith("1 proven · 1 unproven")
    assert any("Quest long" in line and "stopped" in line for line in lines)
    assert any("stopped on request" in line for line in lines)
