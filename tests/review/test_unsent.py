"""Comments that a person has yet to send reach no agent."""

import json

import pytest

from garnish_tui.agents.caller import Caller
from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.edit import comments
from garnish_tui.loop import attachment, briefing
from quests_store.questions import count_unsent, open_questions
from tests.support.cli import garnish, refused, succeeds
from tests.support.world import auto, comment, write

HELD = "Zebra"


@pytest.fixture
def held(board, home):
    """The id of an unsent reply, which is older than a comment that was sent."""
    write(home, gates=[auto("tests", "cmd:true")], comments=[comment("c1")])
    reply = comments.reply(board, "q1", "c1", HELD, unsent=True).quest.comments[-1]
    comments.add(board, "q1", "quest", "From a shell")
    return reply.id


def test_a_session_hears_of_them_once_they_are_sent(board, held):
    attachment.attach(board, "q1", "s1", "pi")
    brief = briefing.news(board, "s1")
    assert "From a shell" in brief and HELD not in brief + briefing.working_brief(board, "q1")
    comments.edit(board, "q1", "c1", "Reworded", unsent=True)
    assert not briefing.has_new_comments(board, "s1") and not briefing.news(board, "s1")
    comments.send(board, "q1")
    news = briefing.news(board, "s1")
    assert HELD in news and "Reworded" in news
    assert "unsent" not in json.dumps(board.load("q1").to_dict())


@pytest.mark.parametrize(
    "command",
    ["view q1", "view q1 --text", "ls", "comment list q1", "comment list q1 --text", "history q1"],
)
def test_a_command_shows_them_to_a_person_only(held, monkeypatch, command):
    assert HELD in garnish("quest", *command.split()).out
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    shown = garnish("quest", *command.split()).out
    assert "From a shell" in shown and HELD not in shown


def test_an_agent_cannot_lose_resolve_or_send_them(board, home, held, monkeypatch):
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    exported = succeeds("quest", "view", "q1")["quest"] | {"title": "Revised"}
    succeeds("quest", "apply", "q1", "--file", "-", stdin=json.dumps(exported))
    succeeds("quest", "comment", "resolve", "q1", "c1")
    assert "has no comment" in refused("quest", "comment", "resolve", "q1", held)
    with pytest.raises(Refusal, match="only a person"):
        comments.send(Board(home, caller=Caller("s1")), "q1")
    quest = board.load("q1")
    assert (quest.title, count_unsent(quest.comments)) == ("Revised", 1)


def test_a_reply_waits_with_its_comment(board, held):
    assert count_unsent(comments.reply(board, "q1", held, "And more").quest.comments) == 2


def test_an_unsent_reply_is_no_answer_yet(board, home):
    write(home)
    asked = comments.ask(Board(home, caller=Caller("s1")), "q1", "Which?").quest.comments[0]
    assert open_questions(comments.reply(board, "q1", asked.id, "This", unsent=True).quest)
    assert not open_questions(comments.send(board, "q1").quest)
