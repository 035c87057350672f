"""Loops whose agent meets a limit, fills its conversation, hangs or floods, and what they cost."""

import json
import time

import pytest

from garnish_tui.agents.commands import AgentCommand
from garnish_tui.agents.past_loops import loops_of
from garnish_tui.agents.sessions import own_sessions
from garnish_tui.loop.acp import agent as acp
from tests.loop.test_acp import MEND, loop, running, scripted, transcript
from tests.support import acp_agent
from tests.support.cli import garnish
from tests.support.world import auto, wait_for, write

pytestmark = pytest.mark.slow

# With the file `hold`, it waits until the test lets it go on.
CHECK = "cmd:touch ../judged; while test -e ../hold; do sleep 0.02; done; grep -q two app.txt"
FULL = ["answer", {"result": {"stopReason": "max_tokens"}}]
TOOL = ["update", {"sessionUpdate": "tool_call", "toolCallId": "t", "title": "Read"}]


@pytest.fixture(autouse=True)
def quest(home, repo):
    write(home, project="shop", gates=[auto("unit", CHECK)], summary="Twice.")


def limited(words):
    return ["answer", {"error": {"code": 429, "message": words}}]


def total(amount):
    cost = {"amount": amount, "currency": "EUR"}
    return ["update", {"sessionUpdate": "usage_update", "used": 1, "size": 9, "cost": cost}]


def latest(home):
    return max(own_sessions(home), key=lambda session: session.loop.since if session.loop else 0)


def state(home):
    return latest(home).loop


def is_waiting(home):
    return state(home) and state(home).waiting(time.time())


def test_a_limit_costs_no_turn_and_the_prompt_is_sent_again(home, tmp_path):
    result = loop(tmp_path, [total(1)], [limited("Retry in 10ms")], [total(1.5), MEND])
    assert result.json["stop"] == "green" and "▲ Waits until" in result.err
    _, refused, again = acp_agent.prompts(tmp_path)
    assert refused == again and "Twice." not in again
    end = state(home)
    assert (end.iterations, end.cost, end.currency, end.trouble) == (2, 1.5, "EUR", "")
    assert [wait.reason for wait in end.waits] == ["Retry in 10ms (status 429)"]
    assert any(kind == "notice" and "Retry in" in text for kind, text, _ in transcript(home))


def test_a_wait_ends_on_request(home, repo, tmp_path):
    limit = limited("Try again in 5 hours.")
    turns = [[limit], [limit], [TOOL, limit]]
    with running(home, repo, scripted(tmp_path, *turns)) as (job, mailbox):
        wait_for(lambda: "Try again in 5 hours." in latest(home).activity)
        assert is_waiting(home).until - is_waiting(home).since == pytest.approx(5 * 3600, abs=60)
        mailbox.try_now()
        wait_for(lambda: len(state(home).waits) == 2)
        mailbox.send("Go on.", interrupt=True)
        wait_for(lambda: len(state(home).waits) == 3)
        mailbox.ask_to_stop()
        assert job.result().stop == "stopped"
    assert acp_agent.prompts(tmp_path)[2].endswith("Go on.\n")
    first, second, third = state(home).waits
    assert first.until == second.since and second.until < third.since < third.until <= time.time()


def test_a_headless_agent_waits_and_keeps_its_cost_through_a_restart(home, repo, tmp_path):
    paid = json.dumps({"type": "result", "total_cost_usd": 0.25})
    script = f"""echo '{paid}'
        test -e ../met || {{ touch ../met; echo 'Error: 429, retry in 10ms'; exit 1; }}
        echo two > app.txt; echo 'Error: 429 Too Many Requests'"""
    (tmp_path / "hold").touch()
    with running(home, repo, AgentCommand(["sh", "-c", script])) as (job, mailbox):
        wait_for((tmp_path / "judged").exists)
        mailbox.send("One more thing.")
        (tmp_path / "hold").unlink()
        assert job.result().stop == "green"
    assert (state(home).cost, len(state(home).waits)) == (0.75, 1)
    past = loops_of(home, "q1", time.time())
    assert [(each.cost, len(each.waits)) for each in past] == [(0.5, 1), (0.25, 0)]


def test_an_empty_balance_is_no_wait(home, tmp_path):
    assert loop(tmp_path, [limited("Insufficient balance")]).json["stop"] == "failed"
    assert "Insufficient balance" in state(home).trouble
    assert (state(home).waits, state(home).cost) == ((), None)


def test_codex_fails_in_text_only_when_it_says_that_it_broke_down(home, tmp_path):
    meta = {"codex": {"threadStatus": {"type": "systemError"}}}
    broke = ["update", {"sessionUpdate": "session_info_update", "_meta": meta}]
    words = ["say", "last status: 429 Too Many Requests, retry in 10ms\n\n"]
    end = loop(tmp_path, [words], [broke, words], [broke, ["say", "No such model.\n\n"]]).json
    assert end["stop"] == "failed" and end["summary"].endswith("failed: No such model.")
    assert (state(home).iterations, len(state(home).waits)) == (1, 1)


def test_a_resumed_conversation_costs_only_what_is_new(home, tmp_path):
    costs = []
    for amounts in ([1, 2], [2.5], [0.25, 1]):  # The last process counts from zero again.
        loop(tmp_path, [*map(total, amounts)], options=["--max-iters", "1"])
        costs.append(state(home).cost)
    assert costs == [2, 0.5, 1]


def test_a_full_conversation_is_replaced_by_one_with_the_brief(home, tmp_path):
    end = loop(tmp_path, [total(1)], [FULL], options=["--max-iters", "2"]).json
    assert (end["stop"], state(home).cost) == ("budget", 2)
    _, feedback, anew = acp_agent.prompts(tmp_path)
    assert "Twice." not in feedback and "Twice." in anew and anew.endswith(feedback)

    end = loop(tmp_path, [FULL]).json
    assert end["stop"] == "failed" and "a new conversation was full at once" in end["summary"]
    assert len(acp_agent.heard(tmp_path, "session/load")) == 1
    assert loop(tmp_path, [TOOL, MEND, FULL]).json["stop"] == "green"
    assert len(acp_agent.heard(tmp_path, "session/load")) == 1


def test_an_agent_that_waits_for_a_login_is_quoted(home, monkeypatch):
    command = ["--acp", "--", "sh", "-c", "echo Visit the page; echo Enter PLUM >&2; sleep 600"]
    late = garnish("quest", "loop", "q1", "--max-time", "3s", *command)
    assert late.json["stop"] == "budget" and "│ Visit the page" in late.err
    assert "sh gave no answer" in state(home).trouble
    assert "Enter PLUM" in "".join(text for kind, text, _ in transcript(home) if kind == "stderr")
    monkeypatch.setattr(acp, "_START_MINUTES", 0.02)
    command[-1] = "echo Enter PLUM >&2; sleep 600"
    end = garnish("quest", "loop", "q1", *command).json
    assert end["stop"] == "failed" and end["summary"].endswith("min: Enter PLUM")


def test_escapes_before_an_answer_are_dropped(tmp_path):
    steps = [MEND, ["print", "\x1b]0;title\x07\x1b[?25l"]]
    assert loop(tmp_path, steps, options=["--max-time", "30s"]).json["stop"] == "green"


def test_a_flood_with_no_line_end_is_named():
    end = garnish("quest", "loop", "q1", "--acp", "--", "cat", "/dev/zero").json
    assert end["stop"] == "failed" and "32 MiB with no line end" in end["summary"]


def test_a_brief_too_long_for_an_argument_is_named(home):
    body = [{"type": "text", "text": "word " * 3000}] * 80
    write(home, "q2", project="shop", gates=[auto("unit", "cmd:false")], body=body)
    end = garnish("quest", "loop", "q2", "--", "true", "{prompt}").json
    assert end["stop"] == "failed" and "leave out {prompt}" in end["summary"]
