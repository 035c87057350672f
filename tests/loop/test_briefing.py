import json
import re
import subprocess
import sys

import pytest

from garnish_tui.agents.briefs import quest_stamp
from garnish_tui.agents.caller import Caller
from garnish_tui.agents.sessions import read_session
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.edit import comments, lifecycle
from garnish_tui.gates.parse import EXAMPLES
from garnish_tui.loop import attachment, briefing
from quests_store.codec import loads
from tests.support.world import auto, comment, toggle, write

STEPS = {"type": "list", "id": "steps", "ordered": True, "items": ["Parse", "Check expiry"]}
ON_STEP = {"kind": "block", "id": "steps", "item": 1}


@pytest.fixture
def attached(board, home):
    write(
        home,
        gates=[auto("tests", "cmd:make test", before="pr"), toggle("review", checked=True)],
        body=[STEPS, {"type": "text", "text": "Background. " * 200}],
        comments=[comment("c1", ON_STEP, "Which\nzone?"), comment("c2", status="resolved")],
    )
    attachment.attach(board, "q1", "s1", "pi")


def test_the_brief_has_goal_gates_plan_open_comments_and_rules(board, attached):
    brief = briefing.working_brief(board, "q1")
    headings = re.findall("^## (.*)", brief, re.MULTILINE)
    assert headings == ["Goal", "Gates", "Plan", "Open comments", "Rules"]
    assert "- tests has not run: `cmd:make test`, before the PR\n- review is ticked" in brief
    assert "1. Parse\n2. Check expiry" in brief
    assert "- c1 by reviewer, on block:steps#item:1 (“Check expiry”):\n  Which\n  zone?" in brief
    assert "c2" not in brief


def test_a_brief_is_inert_and_warns_of_a_draft(board, home):
    write(home, "a b", status="wip", title="\x1b[2J", body=[{"type": "text", "text": "\x07{id}"}])
    brief = briefing.working_brief(board, "a b")
    assert brief.replace("\n", "").isprintable()
    assert "is a draft" in brief and "garnish quest check 'a b'" in brief


def test_the_authoring_example_is_a_valid_quest(board):
    brief = briefing.authoring_brief()
    example = loads(re.search("```json(.*?)```", brief, re.DOTALL)[1])
    seen = views.view(board, lifecycle.draft(board, example).key)
    assert (len(seen.quest.gates), seen.problems, seen.warnings) == (3, [], [])
    assert all(f"\n{kind}:" in brief for kind in EXAMPLES if kind != "yaml_path")


def test_news_is_the_brief_and_then_each_comment_once(board, attached):
    def news():
        return briefing.news(board, "s1")

    assert news() == briefing.working_brief(board, "q1")
    assert news() == ""
    comments.add(board, "q1", "gate:tests", "Run them all.")
    told = news()
    assert "Run them all." in told and "zone" not in told and news() == ""
    comments.edit(board, "q1", "c1", "Use UTC.")
    assert "Use UTC." in news()
    comments.resolve(board, "q1", "c1")
    assert news() == ""
    comments.reopen(board, "q1", "c1")
    assert "Use UTC." in news()


def test_an_agent_is_not_told_its_own_comments(board, home, attached):
    briefing.news(board, "s1")
    comments.add(Board(home, caller=Caller("s1")), "q1", "quest", "Mine.")
    comments.add(Board(home, caller=Caller("s2", "claude")), "q1", "quest", "Theirs.")
    told = briefing.news(board, "s1")
    assert "Theirs." in told and "Mine." not in told


def test_there_is_no_news_without_an_active_quest(board, home, attached):
    assert briefing.news(board, "stranger") == "" and read_session(home, "stranger") is None
    lifecycle.withdraw(board, "q1")
    assert briefing.news(board, "s1") == ""
    lifecycle.approve(board, "q1")
    assert "## Rules" in briefing.news(board, "s1")
    lifecycle.delete(board, "q1")
    assert briefing.news(board, "s1") == ""


@pytest.mark.parametrize("most", [2000, 10])
def test_only_the_plan_is_shortened(board, attached, most):
    whole, short = briefing.working_brief(board, "q1"), briefing.news(board, "s1", most)
    assert short.endswith(whole[whole.index("## Open comments") :])
    assert "cut short. Read all of it first: `garnish quest brief q1`" in short
    assert len(short) == 2000 if most == 2000 else "Background" not in short


def test_the_stamp_follows_the_file_and_is_cheap_in_any_process(board, home, attached):
    briefing.news(board, "s1")
    script = (
        "import json, pathlib, sys; from garnish_tui.agents.briefs import quest_stamp;"
        "print(json.dumps([quest_stamp(pathlib.Path(sys.argv[1]), 'q1'), [*sys.modules]]))"
    )
    stamp, modules = json.loads(subprocess.check_output([sys.executable, "-c", script, home]))
    assert stamp == read_session(home, "s1").quest_stamp and "pydantic" not in modules
    comments.add(board, "q1", "quest", "More.")
    assert quest_stamp(home, "q1") not in (0, stamp)
    assert quest_stamp(home, "gone") == 0
