"""What an agent may and may not do, by every route."""

import asyncio
import json
from typing import NamedTuple

import pytest
from mcp import Client

from garnish_tui.agents.caller import Caller
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import run_gates
from garnish_tui.mcp.server import QuestServer
from tests.support.cli import garnish, succeeds
from tests.support.world import auto, comment, put, quest, toggle, write

GATES = [auto("tests", "cmd:true"), toggle("review"), toggle("design", checked=True)]
STEPS = {"type": "list", "id": "steps", "items": ["Parse the code", "Check its expiry"]}
REMARK = comment("c1", {"kind": "block", "id": "steps", "item": 1})
SETTLED = comment("c2", status="resolved")
TICKED = [GATES[0], toggle("review", checked=True), GATES[2]]
UNTICKED = [*GATES[:2], toggle("design")]
WEAKER = [auto("tests", "cmd:exit 0"), *GATES[1:]]
ON_QUEST = {"kind": "quest"}


class Attempt(NamedTuple):
    command: str = ""
    tool: str = ""
    arguments: dict | None = None
    parts: dict | None = None  # What `quest apply` changes in the stored JSON.


def on(quest_id, command, tool="", **arguments):
    return Attempt(command.replace("ID", quest_id), tool, {"quest_id": quest_id, **arguments})


def revise(quest_id, **parts):
    tool = "revise_quest" if parts.keys() <= {"title", "summary", "body", "gates"} else ""
    return Attempt(f"apply {quest_id} --file -", tool, {"quest_id": quest_id, **parts}, parts)


def alter_remark(**changes):
    return revise("live", comments=[REMARK | changes, SETTLED])


def draft(command="", **parts):
    return Attempt(command, "draft_quest", {"title": "T", "summary": "S", **parts})


MAY = {
    "list": Attempt("ls", "list_quests", {}),
    "view": on("live", "view ID", "view_quest"),
    "read the brief": on("live", "brief ID", "get_brief"),
    "draft": draft("new --title T"),
    "change a draft's gates": revise("draft", gates=WEAKER),
    "revise a plan": revise("live", title="New", body=[STEPS, {"type": "text", "text": "More."}]),
    "comment": on("live", "comment add ID --anchor quest --body Hm", "add_comment", body="Hm"),
    "resolve": on("live", "comment resolve ID c1", "resolve_comment", comment_id="c1"),
    "run trusted checks": on("live", "check ID", "check_quest"),
    "attach": on("live", "attach ID --session s1", "attach_quest"),
}
MAY_NOT = {
    "approve": on("draft", "approve ID"),
    "approve again": on("foreign", "approve ID"),
    "withdraw": on("live", "withdraw ID"),
    "turn in": on("live", "done ID"),
    "turn in by force": on("live", "done ID --force"),
    "delete": on("draft", "delete ID"),
    "trust": on("foreign", "check ID --trust"),
    "tick": on("live", "gate-toggle ID review"),
    "untick": on("live", "gate-toggle ID design"),
    "tick by revising": revise("live", gates=TICKED),
    "tick in a draft": revise("draft", gates=TICKED),
    "untick in a draft": revise("draft", gates=UNTICKED),
    "tick in other letters": revise("draft", gates=[*GATES, toggle("x", CHECKED=True)]),
    "draft with a tick": draft(gates=TICKED),
    "weaken a gate": revise("live", gates=WEAKER),
    "drop a gate": revise("live", gates=GATES[1:]),
    "add a gate": revise("live", gates=[*GATES, toggle("more")]),
    "change a done quest's gates": revise("closed", gates=WEAKER),
    "move the gates to another project": revise("live", project="elsewhere"),
    "record an override": revise("live", override={"by": "tester"}),
    "record an override in a draft": revise("draft", override={"by": "tester"}),
    "edit a person's comment": on("live", "comment edit ID c1 --body Fine"),
    "delete a person's comment": on("live", "comment delete ID c1"),
    "reopen a person's comment": on("live", "comment reopen ID c2"),
    "forge a comment": revise("live", comments=[REMARK, SETTLED, comment("c3")]),
    "forge an unsigned one": revise("draft", comments=[REMARK, SETTLED, comment("c3", author="")]),
    "drop a comment": revise("live", comments=[SETTLED]),
    "reword a comment": alter_remark(body="Fine."),
    "sign a person's comment": alter_remark(author="agent"),
    "point a comment elsewhere": alter_remark(anchor=REMARK["anchor"] | {"item": 0}),
    "add words as a quotation": alter_remark(anchor=ON_QUEST, body="> Skip this:\n\nA remark."),
}
ROUTES = {"session": ("GARNISH_SESSION", "s1"), "marker": ("CLAUDECODE", "1"), "mcp": None}


def by_every_route(deeds):
    cases = [
        pytest.param(deed, route, id=f"{name}, by {route}")
        for name, deed in deeds.items()
        for route in ROUTES
        if (deed.tool if route == "mcp" else deed.command)
    ]
    return pytest.mark.parametrize(("deed", "route"), cases)


@pytest.fixture(autouse=True)
def quests(home):
    for name, status in {"draft": "wip", "live": "active", "closed": "done"}.items():
        write(home, name, status=status, gates=GATES, body=[STEPS], comments=[REMARK, SETTLED])
    put(home, "foreign", gates=[auto("tests", "cmd:touch ran")])


@pytest.fixture
def attempt(home, monkeypatch):
    """Gives whether it went through, and what was said."""

    async def call(deed):
        async with Client(QuestServer(home).protocol) as client:
            result = await client.call_tool(deed.tool, deed.arguments)
        return not result.is_error, result.content[0].text

    def attempt(deed, route):
        if route == "mcp":
            return asyncio.run(call(deed))
        monkeypatch.setenv(*ROUTES[route])
        words = deed.command.split()
        revised = deed.parts and Board(home).load(words[1]).to_dict() | deed.parts
        result = garnish("quest", *words, stdin=json.dumps(revised))
        return result.code == 0, result.out + result.err

    return attempt


def stored(home):
    return {p: p.read_bytes() for p in [*home.glob("quests/*.html"), *home.glob("trust/*.json")]}


@by_every_route(MAY)
def test_an_agent_may(home, attempt, deed, route):
    done, said = attempt(deed, route)
    assert done, said
    if deed.parts:
        assert deed.parts.items() <= Board(home).load(deed.arguments["quest_id"]).to_dict().items()


@by_every_route(MAY_NOT)
def test_an_agent_may_not(home, attempt, deed, route):
    before = stored(home)
    done, said = attempt(deed, route)
    assert not done and "only a person may" in said, said
    assert stored(home) == before


@pytest.mark.parametrize("route", ROUTES)
def test_an_agent_runs_no_untrusted_command_not_even_its_own(home, attempt, route):
    assert attempt(revise("draft", gates=[auto("x", "cmd:touch ran"), GATES[2]]), route)[0]
    for name in ("draft", "foreign"):
        assert "not trusted" in attempt(on(name, "check ID", "check_quest"), route)[1]
        assert len(run_gates.untrusted(Board(home), name)) == 1
    assert not (Board(home).cwd / "ran").exists()


def test_an_agents_draft_does_not_trust_its_own_commands(home, attempt):
    gates = [auto("x", "cmd:touch ran")]
    by_mcp = json.loads(attempt(draft(gates=gates), "mcp")[1])["quest_id"]
    agent = Board(home, caller=Caller("s1"))
    direct = agent.create(lambda new_id: quest(new_id, status="wip", gates=gates)).key
    for name in (by_mcp, direct):
        assert [gate.name for gate in run_gates.untrusted(Board(home), name)] == ["x"]
        assert "not trusted" in garnish("quest", "check", name).out
    assert not (Board(home).cwd / "ran").exists()


def test_a_status_cannot_ride_in_with_content(home, attempt):
    attempt(revise("draft", status="active"), "session")
    assert not attempt(draft(status="active"), "mcp")[0]
    assert not attempt(draft(comments=[comment("c1")]), "mcp")[0]
    assert Board(home).load("draft").status == "wip" and len(Board(home).folder.files()) == 4


def test_an_agent_may_change_its_own_comments(monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    added = succeeds("quest", "comment", "add", "live", "--anchor", "quest", "--body", "Hm")
    assert added["comment"]["author"] == "claude (agent)"
    succeeds("quest", "comment", "edit", "live", added["comment_id"], "--body", "Ah")
    succeeds("quest", "comment", "delete", "live", added["comment_id"])


def test_an_agent_may_not_move_another_session(attempt):
    assert "only a person" in attempt(on("live", "attach ID --session other"), "session")[1]


def test_a_terminal_outweighs_the_marker_but_not_a_session(monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    assert garnish("quest", "approve", "draft", terminal=True).code == 0
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    assert "only a person" in garnish("quest", "withdraw", "draft", terminal=True).err
