"""Comments on code, from the command that makes them to the agent that acts on them."""

import shlex

import pytest

from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.edit import comments
from garnish_tui.loop import attachment
from tests.support.changes import edit, started
from tests.support.claude import hook
from tests.support.cli import GARNISH, garnish, refused, succeeds
from tests.support.world import auto, write

pytestmark = pytest.mark.usefixtures("person")

SOURCE = "def total():\n    return sum(prices) <b>\n"


def remark(place, body="Round it."):
    return succeeds("quest", "comment", "add", "q1", "--at", place, "--body", body)


def text(*arguments):
    return garnish("quest", *arguments).out


def context():
    return hook("UserPromptSubmit").get("hookSpecificOutput", {}).get("additionalContext", "")


def test_a_comment_shows_its_place_everywhere(home):
    edit(folder := started(home), {"a b/x:y.py": SOURCE})
    assert remark("./a b/x:y.py:1-2")["anchor"] == {"kind": "quest"}
    assert remark(f"{folder}/app.txt:1")["comment"]["code"]["path"] == "app.txt"
    page = (home / "quests/q1.html").read_text()
    assert '"dim">a b/x:y.py:1-2<' in page and "sum(prices) &lt;b&gt;" in page
    assert "a b/x:y.py:1-2" in text("view", "q1", "--text")
    assert "`a b/x:y.py:1-2`: Round it." in text("view", "q1", "--markdown")

    edit(folder, {"a b/x:y.py": f"import math\n{SOURCE}", "app.txt": "two\n"})
    listed, brief = text("comment", "list", "q1", "--text"), text("brief", "q1", "--text")
    assert "a b/x:y.py:2-3 ·" in listed and "app.txt:1, outdated" in listed
    assert "on a b/x:y.py:2-3:\n  > 2 | def total():\n  > 3 |     return sum" in brief
    assert "on app.txt:1, outdated: these lines have changed or gone since:\n  > 1 | one" in brief
    read_attempt(home, "q1").forget()
    assert "a b/x:y.py:1-2, as it was" in text("brief", "q1", "--text")


def test_a_bad_place_is_refused(home, board):
    edit(started(home), {"sub/x.py": SOURCE, "blob": "a\0b", ".gitignore": ".env", ".env": "x"})
    add = ("quest", "comment", "add", "q1", "--body", "Why?")
    for place, reason in {
        "app.txt": "write PATH:LINE",
        "app.txt:0": "counted from 1",
        "app.txt:2": "has 1 line",
        "sub/x.py:2-1": "backwards",
        "sub:1": "no file sub",
        "*.txt:1": "no file *.txt",
        ".env:1": "does not ignore",
        "../x:1": "outside",
        "blob:1": "not text",
    }.items():
        assert reason in refused(*add, "--at", place)
    assert "only one" in refused(*add, "--at", "app.txt:1", "--anchor", "gate:tests")
    assert "--at" in refused(*add, code=2)
    assert not board.load("q1").comments


@pytest.mark.parametrize("code", ["E501", {"path": 1}, {"path": "x", "first": 0, "lines": ["a"]}])
def test_another_programs_code_key_is_left_alone(home, board, code):
    started(home)
    comments.add(board, "q1", "quest", "Plain.", code=code)
    assert "on quest:\n  Plain." in text("brief", "q1", "--text")


def test_a_green_quest_gives_its_agent_a_turn_for_the_comments(home, board):
    edit(folder := started(home), {"app.txt": "two\n", "x.py": SOURCE})
    assert garnish("quest", "loop", "q1", "--", "true").json["stop"] == "green"
    comment_id = remark("x.py:2")["comment_id"]
    edit(folder, {"x.py": f"import math\n{SOURCE}"})
    agent = (
        r"line=$(sed -n 's/.*, on x.py:\([0-9]*\):$/\1/p'); "
        'sed "${line}s/sum/round/" x.py > new && mv new x.py && '
        f"{shlex.join(GARNISH)} quest comment resolve q1 {comment_id}"
    )
    assert garnish("quest", "loop", "q1", "--", "sh", "-c", agent).json["stop"] == "green"
    assert (folder / "x.py").read_text() == f"import math\n{SOURCE.replace('sum', 'round')}"
    assert board.load("q1").comments[0].status == "resolved"


def test_check_and_hooks_judge_the_workspace_from_the_main_checkout(home, board, repo):
    folder = started(home)
    attachment.attach(board, "q1", "s1")
    assert f"Work only in {folder}" in context()
    edit(repo, {"app.txt": "two\n"})
    assert garnish("quest", "check", "q1").code == 1
    assert (
        f"You are in {repo}, but this quest is worked and judged in {folder}"
        in hook("Stop")["reason"]
    )
    assert "You are in" not in hook("Stop", cwd=str(folder))["reason"]

    edit(repo, {"app.txt": "one\n"})
    edit(folder, {"app.txt": "two\n"})
    assert garnish("quest", "check", "q1").code == 0
    remark("app.txt:1")
    assert "on app.txt:1:\n  > 1 | two\n  Round it." in hook("Stop")["reason"]
    assert "reason" not in hook("Stop", stop_hook_active=True)


def test_an_agent_hears_once_that_its_quest_was_started(home, board):
    write(home, project="shop", gates=[auto("tests", "cmd:true")])
    attachment.attach(board, "q1", "s1")
    assert "Work only in" not in context()
    folder = succeeds("quest", "start", "q1")["folder"]
    assert context().startswith(f"Work only in {folder}")
    remark("app.txt:1")
    assert context().startswith("New or changed comments")
