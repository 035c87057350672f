from datetime import UTC, datetime
from threading import Event

import pytest

from garnish_tui.agents.caller import Caller
from garnish_tui.agents.sessions import read_session
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.edit import comments
from garnish_tui.layout.to_markdown import quest_markdown
from garnish_tui.loop import attachment, briefing, hook_handlers, turn
from garnish_tui.process.job import Job
from quests_store import comments as stored
from quests_store.merge import merge
from quests_store.page.threads import threads
from quests_store.places import OBJECTIVE
from quests_store.questions import in_threads, open_questions
from tests.support.cli import garnish
from tests.support.driver import using
from tests.support.world import auto, write

NOW = datetime(2026, 6, 9, tzinfo=UTC)


@pytest.fixture
def agent(board, repo):
    write(board.home, project="shop", gates=[auto("unit", "cmd:touch ../ran; false")])
    attachment.attach(board, "q1", "s1")
    briefing.news(board, "s1")
    return Board(board.home, caller=Caller("s1"))


def judge(board):
    return turn.judge_turn(board, "s1", LoopLimits(), Job())


def newest(change):
    return change.quest.comments[-1].id


def bodies(quest):
    return sorted([comment.body for comment in thread] for thread in in_threads(quest.comments))


def test_an_answered_question_is_not_listed_as_open(board, agent):
    asked = newest(comments.ask(agent, "q1", "Which currency?"))
    listing = ("quest", "comment", "list", "q1")
    assert len(garnish(*listing, "--open").json["comments"]) == 1
    comments.reply(board, "q1", asked, "Euros.")
    assert garnish(*listing, "--open").json["comments"] == []
    assert f"{asked} · answered" in garnish(*listing, "--text").out


def test_a_question_stops_the_loop_until_a_person_answers(board, agent, repo):
    asked = newest(comments.ask(agent, "q1", "Which currency?"))
    comments.reply(agent, "q1", asked, "Perhaps dollars.")
    end = judge(board)
    assert end.stop == read_session(board.home, "s1").loop.stop == "asked"
    assert "Which currency?" in end.summary and not (repo.parent / "ran").exists()
    assert "No person has answered" in briefing.working_brief(board, "q1")
    comments.reply(board, "q1", asked, "Euros.")
    again = judge(board)
    assert again.stop is None
    for text in (again.feedback, briefing.working_brief(board, "q1")):
        assert text.index("Which currency?") < text.index("Euros.")
        assert "garnish quest ask q1" in text and "No person has answered" not in text


def test_a_hook_lets_an_agent_that_asked_stop(board, agent):
    comments.ask(agent, "q1", "Which currency?")
    reply = hook_handlers.end_of_turn(board.home, read_session(board.home, "s1"), False, Event())
    assert not reply.refusal and "Which currency?" in reply.notice


def test_only_a_reply_in_the_thread_counts_as_one(board, agent):
    silent, answered = (newest(comments.add(board, "q1", "quest", body)) for body in "ab")
    comments.reply(agent, "q1", answered, "Done.")
    asked = newest(comments.ask(agent, "q1", "Why?"))
    comments.reply(board, "q1", asked, "Because.")
    for name in (silent, answered, asked):
        comments.resolve(agent, "q1", name)
    seen = views.view(board, "q1")
    assert (seen.unanswered, seen.open_comments) == ({silent}, 0)


def test_markdown_and_the_page_keep_a_reply_with_its_question(board, agent):
    asked = newest(comments.ask(agent, "q1", "Why?"))
    comments.add(board, "q1", "quest", "Unrelated.")
    quest = comments.reply(board, "q1", asked, "<Because>").quest
    assert f"asks: Why?\n  - {board.author}: \\<Because\\>" in quest_markdown(
        views.view(board, "q1")
    )
    page = threads(quest)[OBJECTIVE]
    assert page.index("&lt;Because&gt;") < page.index("</aside></aside>") < page.index("Unrelated.")


def test_replies_follow_comments_that_a_merge_renames(board, agent):
    def thread(question, answer):
        quest = stored.add(base, OBJECTIVE, question, "agent", NOW, question=True)
        return stored.reply(quest, quest.comments[-1].id, answer, "ann", NOW)

    base = board.load("q1")
    ours, theirs = thread("A?", "a"), thread("B?", "b")
    merged, conflicts = merge(base, ours, theirs)
    assert (bodies(merged), conflicts) == ([["A?", "a"], ["B?", "b"]], [])
    for side in (ours, theirs):
        later = stored.reply(side, side.comments[0].id, "more", "ann", NOW)
        again, conflicts = merge(side, later, merged)
        assert [*bodies(side)[0], "more"] in bodies(again) and not conflicts


@pytest.mark.parametrize("parent", ["itself", "gone", 7, ["x"], ""])
def test_a_broken_reply_to_answers_nothing(board, agent, parent):
    quest = comments.ask(agent, "q1", "Why?").quest
    quest = stored.add(quest, OBJECTIVE, "Hm.", "ann", NOW, id="itself", reply_to=parent)
    assert bodies(quest) == [["Hm."], ["Why?"]] and len(open_questions(quest)) == 1


async def test_a_question_is_answered_from_the_tracker(board, agent):
    comments.ask(agent, "q1", "Which currency?")
    async with using(board.home, (160, 48)) as user:
        await user.sees("asks: Which currency?")
        await user.sees("waits for an answer")
        await user.press("t", "enter", "m")
        await user.sees("Reply to")
        await user.press(*"Euros", "ctrl+s")
        await user.sees("↳")
    assert bodies(board.load("q1")) == [["Which currency?", "Euros"]]
