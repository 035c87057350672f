"""Comments that a person has yet to send reach no agent."""

import json
from time import time

import pytest

from garnish_tui.agents.caller import Caller
from garnish_tui.agents.sessions import Loop, Session, change_session
from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.listing import overview
from garnish_tui.board.catalog.needs_you import NeedsYou
from garnish_tui.board.edit import comments
from garnish_tui.loop import attachment, briefing
from garnish_tui.loop.ready import ready_quests
from quests_store.questions import count_unsent, open_questions
from tests.support.cli import garnish, refused, succeeds
from tests.support.world import auto, comment, toggle, write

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


@pytest.mark.parametrize("stop", ["green", "stuck"])
def test_the_queue_waits_for_them_and_the_person_is_reminded(board, home, stop):
    gate = toggle("seen", checked=True) if stop == "green" else auto("tests", "cmd:false")
    write(home, gates=[gate])
    sent = comments.add(board, "q1", "quest", "Heard already").quest.comments[0]
    ended = Session("loop-1", state="stopped", quest="q1", seen=time(), loop=Loop(1.0, stop=stop))
    change_session(home, ended.id, lambda _: ended)

    def write_until_it_counts(body):
        """A file's time is coarser than the clock."""
        while board.folder.find("q1").stat().st_mtime <= ended.seen:
            draft = comments.add(board, "q1", "quest", body, unsent=True).quest.comments[-1]
            comments.delete(board, "q1", draft.id)

    write_until_it_counts("On second thoughts")
    assert not ready_quests(board)
    comments.add(board, "q1", "quest", HELD, unsent=True)
    comments.edit(board, "q1", sent.id, "Reworded", unsent=True)
    assert not ready_quests(board)
    assert [need.reason for need in NeedsYou().needs(overview(board))] == ["2 unsent comments"]
    comments.send(board, "q1")
    assert ready_quests(board) == ["q1"]
