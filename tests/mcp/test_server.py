import asyncio
import json
import os
import re
import sys
import time
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters, types

from garnish_tui.agents.briefs import EXAMPLE
from garnish_tui.agents.sessions import change_session, own_sessions
from garnish_tui.board.board import Board
from garnish_tui.mcp.server import QuestServer
from tests.support.changes import commit, edit, started
from tests.support.cli import GARNISH, spawn, succeeds
from tests.support.world import auto, comment, is_alive, toggle, wait_for, write

STEPS = {"type": "list", "id": "steps", "items": ["Parse the code", "Check its expiry"]}
SLOW = auto("slow", "cmd:echo $$ > ../pid.new; mv ../pid.new ../pid; exec sleep 60")


def connect(home):
    return Client(QuestServer(home).protocol)


async def answer(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content or result.content[0].text


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content
    return result.content[0].text


def slow_pid(repo):
    wait_for((repo.parent / "pid").exists)
    return int((repo.parent / "pid").read_text())


@pytest.mark.slow
async def test_the_whole_job_over_stdio(home, repo):
    server = StdioServerParameters(
        command=GARNISH[0], args=[*GARNISH[1:], "mcp"], env=dict(os.environ), cwd=repo
    )
    gates = [auto("tests", "cmd:cat app.txt; grep -q two app.txt"), toggle("review")]
    async with Client(server, client_info=types.Implementation(name="scout", version="1")) as agent:
        drafted = await answer(agent, "draft_quest", title="Two", summary="Say two.", gates=gates)
        on = {"quest_id": drafted["quest_id"]}
        assert "approve" in await refusal(agent, "attach_quest", **on)
        succeeds("quest", "approve", on["quest_id"])
        assert "Say two." in await answer(agent, "attach_quest", **on)
        [session] = own_sessions(home)
        assert (session.agent, session.presence(time.time() + 10**6)) == ("scout", "waiting")
        red = await answer(agent, "check_quest", **on)
        assert (red["unmet"], red["results"][0]["output"].strip()) == (["tests"], "one")
        (repo / "app.txt").write_text("two\n")
        green = await answer(agent, "check_quest", **on)
        assert (green["unmet"], green["unticked"]) == ([], ["review"])
        await answer(agent, "add_comment", **on, anchor="gate:review", body="Ready.")
        seen = await answer(agent, "view_quest", **on)
        assert seen["quest"]["comments"][0]["author"] == "scout (agent)"
        [row] = (await answer(agent, "list_quests", status="active"))["quests"]
        assert (row["project"], row["gates_met"], row["sessions"]) == ("shop", 1, [session.id])
        assert await answer(agent, "list_quests", status="wip") == {"quests": []}
    assert own_sessions(home)[0].state == "stopped"


async def test_the_tools_and_their_arguments_are_kept(home):
    async with connect(home) as agent:
        tools = (await agent.list_tools()).tools
    assert {tool.name: " ".join(tool.input_schema["properties"]) for tool in tools} == {
        "list_quests": "status filter limit cursor",
        "view_quest": "quest_id",
        "get_brief": "quest_id",
        "get_authoring_brief": "",
        "draft_quest": "title summary project related gates body priority labels depends_on "
        "scope kind refactor",
        "revise_quest": "quest_id title summary related gates body priority labels depends_on "
        "scope kind refactor",
        "add_comment": "quest_id body anchor at",
        "ask_question": "quest_id body",
        "reply_to_comment": "quest_id body comment_id",
        "resolve_comment": "quest_id comment_id",
        "check_quest": "quest_id",
        "attach_quest": "quest_id",
        "start_quest": "quest_id",
        "diff_quest": "quest_id path",
        "prove_quest": "quest_id",
    }
    for tool in tools:
        assert all(part["description"] for part in tool.input_schema["properties"].values())


async def test_the_authoring_example_can_be_drafted(home):
    async with connect(home) as agent:
        assert EXAMPLE["title"] in await answer(agent, "get_authoring_brief")
        assert (await answer(agent, "draft_quest", **EXAMPLE))["status"] == "wip"


async def test_an_agent_triages_a_draft_but_not_an_approved_quest(home):
    write(home)
    triage = {"priority": "high", "labels": ["ui"], "depends_on": ["q1"], "scope": ["src/**"]}
    diagram = {"type": "rich", "format": "mermaid", "fallback": "Flow", "content": "a --> b"}
    async with connect(home) as agent:
        new = await answer(agent, "draft_quest", title="T", summary="S", body=[diagram], **triage)
        on = {"quest_id": new["quest_id"]}
        drafted = Board(home).load(new["quest_id"])
        assert (drafted.extra, drafted.body[0].to_dict()) == (triage, diagram)
        await answer(agent, "revise_quest", **on, priority="", labels=[], scope=[])
        assert Board(home).load(new["quest_id"]).extra == {"depends_on": ["q1"]}
        assert "priority: " in await refusal(agent, "revise_quest", **on, priority="urgent")
        assert "labels: must be a list" in await refusal(agent, "revise_quest", **on, labels="ui")
        assert "override: unknown key" in await refusal(agent, "revise_quest", **on, override={})
        assert "only a person" in await refusal(agent, "revise_quest", quest_id="q1", labels=["x"])


async def test_elements_are_read_as_leniently_as_in_a_file(home):
    gate = {"Name": "review", "type": "toggle", "before": None, "owner": "mika"}
    async with connect(home) as agent:
        new = await answer(
            agent, "draft_quest", title="T", summary="S", gates=[gate], related=["A title"]
        )
    quest = Board(home).load(new["quest_id"]).to_dict()
    assert quest["gates"] == [{"name": "review", "type": "toggle", "owner": "mika"}]
    assert quest["related"] == [{"title": "A title"}]


async def test_the_schemas_offer_rich_blocks_and_need_no_advanced_keywords(home):
    async with connect(home) as agent:
        schemas = {tool.name: tool.input_schema for tool in (await agent.list_tools()).tools}
    draft = schemas["draft_quest"]["properties"]
    assert "mermaid" in draft["body"]["items"]["properties"]["format"]["enum"]
    assert list(draft["gates"]["items"]["properties"]) == ["name", "type", "check", "before"]
    assert "cmd:" in draft["gates"]["items"]["properties"]["check"]["description"]
    assert not re.search(r'"(\$ref|\$defs|anyOf|allOf|if|const)":', json.dumps(schemas))


# The lines that a developer would add to the model, applied before the server is imported.
WITH_NEW_KEYS = """
import pathlib, quests_store.model as model
source = pathlib.Path(model.__file__).read_text()
for before, lines in {
    "class Block(": "    class _Extra:\\n        weight: int = key('Weight.')\\n",
    "class Override(": "    class _Extra:\\n        asks: bool = key('Asks.', mcp=True)\\n",
    "        override: ": "        areas: tuple[str, ...] = key('Areas.', mcp=True)\\n",
}.items():
    source = source.replace(before, lines + before)
exec(source, vars(model))
from garnish_tui.cli.main import main
main(["mcp"])
"""


@pytest.mark.slow
async def test_declaring_a_key_is_enough_to_offer_it_or_to_protect_it(home):
    heavy = toggle("review", weight=2)
    write(home, status="wip", gates=[heavy])
    server = StdioServerParameters(
        command=sys.executable, args=["-c", WITH_NEW_KEYS], env=dict(os.environ)
    )
    on = {"quest_id": "q1"}
    async with Client(server) as agent:
        await answer(agent, "revise_quest", **on, areas=["src"], gates=[toggle("new"), heavy])
        await answer(agent, "add_comment", **on, body="Why?", asks=True)
        light = [heavy | {"weight": 1}]
        assert "person may change weight" in await refusal(agent, "revise_quest", **on, gates=light)
    quest = Board(home).load("q1")
    assert (quest.extra, quest.comments[0].extra) == ({"areas": ["src"]}, {"asks": True})


async def test_refusals_say_how_to_do_better(home):
    write(home, body=[STEPS], comments=[comment("c1")])
    gates = [{"name": "a", "type": "auto"}, auto("b", "cdm:make")]
    async with connect(home) as agent:
        faults = await refusal(agent, "draft_quest", title="", summary="S", gates=gates)
        fields = [line.partition(":")[0] for line in faults.splitlines()]
        assert fields == ["title", "gates[0].check", "gates[1].check"]
        assert "did you mean quest_id?" in await refusal(agent, "view_quest", questid="q1")
        on = {"quest_id": "q1"}
        assert "body[0]: must be an object" in await refusal(agent, "revise_quest", **on, body=[1])
        offer = await refusal(agent, "add_comment", **on, anchor="block:plan", body="Hm.")
        assert "block:steps#item:1" in offer
        assert "comments: c1" in await refusal(agent, "resolve_comment", **on, comment_id="c9")
        assert "check_quest" in await refusal(agent, "approve_quest", **on)
    assert len(Board(home).folder.files()) == 1


async def test_comments_follow_a_revised_plan(home):
    on_steps = [comment(f"c{n}", {"kind": "block", "id": "steps", "item": n}) for n in (0, 1)]
    write(home, body=[STEPS], comments=on_steps, gates=[toggle("review")], mine="kept")
    async with connect(home) as agent:
        body = [STEPS | {"items": ["Check its expiry"]}]
        await answer(agent, "revise_quest", quest_id="q1", body=body)
    quest = Board(home).load("q1")
    assert [(str(c.anchor), c.body) for c in quest.comments] == [
        ("quest", "> Parse the code\n\nA remark."),
        ("block:steps#item:0", "A remark."),
    ]
    assert (quest.title, len(quest.gates), quest.extra["mine"]) == ("Quest q1", 1, "kept")


async def test_a_given_session_is_used_and_outlives_the_server(home, monkeypatch):
    write(home)
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    async with connect(home) as agent:
        await answer(agent, "attach_quest", quest_id="q1")
    assert [(s.id, s.quest, s.state) for s in own_sessions(home)] == [("s1", "q1", "waiting")]


async def test_long_output_keeps_both_ends(home, repo):
    write(home, gates=[auto("loud", "cmd:seq 9000; exit 1")])
    async with connect(home) as agent:
        output = (await answer(agent, "check_quest", quest_id="q1"))["results"][0]["output"]
    assert output.startswith("1\n2\n") and "\n9000" in output and len(output) < 6100


async def test_a_check_leaves_the_server_free_and_can_be_cancelled(home, repo):
    write(home, gates=[SLOW])
    async with connect(home) as agent:
        check = asyncio.create_task(agent.call_tool("check_quest", {"quest_id": "q1"}))
        pid = await asyncio.to_thread(slow_pid, repo)
        assert "## Rules" in await answer(agent, "get_brief", quest_id="q1")
        assert is_alive(pid)
        check.cancel()
        await asyncio.to_thread(wait_for, lambda: not is_alive(pid))


@pytest.mark.slow
@pytest.mark.parametrize("signalled", [True, False])
def test_no_gate_outlives_the_server_and_stdout_is_all_protocol(home, repo, signalled):
    write(home, gates=[auto("noisy", "cmd:echo noise"), SLOW])
    client = {"name": "raw", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    check = {"name": "check_quest", "arguments": {"quest_id": "q1"}}
    with spawn("mcp", stdin=-1) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        send(id=1, method="initialize", params=hello)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "garnish"
        send(method="notifications/initialized")
        send(id=2, method="tools/call", params=check)
        pid = slow_pid(repo)
        server.terminate() if signalled else server.stdin.close()
        assert server.wait(30) == (143 if signalled else 0)
        assert not is_alive(pid)
        assert all(json.loads(line)["jsonrpc"] == "2.0" for line in server.stdout)
        assert server.stderr.read() == ""


async def test_the_server_joins_the_session_that_hooks_keep_for_its_parent(home):
    write(home, labels=["ui"])
    write(home, "q2")
    change_session(home, "hooked", lambda session: session._replace(pid=os.getppid()))
    async with connect(home) as agent:
        [found] = (await answer(agent, "list_quests", filter="label:ui is:ready"))["quests"]
        await answer(agent, "attach_quest", quest_id=found["quest_id"])
    assert [(s.id, s.quest, s.state) for s in own_sessions(home)] == [("hooked", "q1", "waiting")]


async def test_an_agent_starts_a_quest_only_with_a_trusted_set_up(home, repo):
    commit(repo, {".garnish.yml": "setup: touch set-up\n"})
    write(home, project="shop", gates=[auto("tests", "cmd:true")])
    async with connect(home) as agent:
        assert "not trusted" in await refusal(agent, "start_quest", quest_id="q1")
        assert not list(home.rglob("set-up"))
        started(home, "q2")
        found = await answer(agent, "start_quest", quest_id="q1")
    assert found["branch"] == "quest/quest-q1" and Path(found["folder"], "set-up").exists()


async def test_an_agent_proves_a_quest_and_reads_its_findings(home, repo):
    folder = started(home, check="cmd:seq 9000; grep -q two app.txt", scope=["app.txt"])
    edit(folder, {"app.txt": "two\n", "stray.txt": ""})
    async with connect(home) as agent:
        found = await answer(agent, "prove_quest", quest_id="q1")
        assert not found["proven"] and len(found["results"][0]["output"]) < 6100
        assert [(f["kind"], f["paths"]) for f in found["findings"]] == [
            ("out-of-scope", ["stray.txt"])
        ]
        assert "person" in await refusal(agent, "revise_quest", quest_id="q1", scope=[])
        edit(folder, {"stray.txt": None})
        assert (await answer(agent, "prove_quest", quest_id="q1"))["proven"]


async def test_the_tools_use_the_workspace_from_the_main_checkout(home, repo):
    folder, on = started(home), {"quest_id": "q1"}
    edit(repo, {"app.txt": "two\n"})
    async with connect(home) as agent:
        assert f"Work only in {folder}" in await answer(agent, "attach_quest", **on)
        assert (await answer(agent, "check_quest", **on))["unmet"] == ["tests"]
        edit(folder, {"app.txt": "two too\n", "data/big.txt": "row\n" * 20_000})
        assert (await answer(agent, "check_quest", **on))["unmet"] == []
        whole = await answer(agent, "diff_quest", **on)
        assert [file["path"] for file in whole["files"]] == ["app.txt", "data/big.txt"]
        assert len(whole["patch"]) < 41_000 and "characters cut" in whole["patch"]
        one = await answer(agent, "diff_quest", **on, path="app.txt")
        assert one["patch"].endswith("-one\n+two too\n")
        assert "nothing in" in await refusal(agent, "diff_quest", **on, path="../x")
        await answer(agent, "add_comment", **on, at="app.txt:1", body="Is this the wording?")
        assert "on app.txt:1:\n  > 1 | two too" in await answer(agent, "get_brief", **on)


async def test_every_tool_has_all_four_hints(home):
    async with connect(home) as agent:
        tools = (await agent.list_tools()).tools
    hints = {t.name: t.annotations.model_dump(exclude={"title"}) for t in tools}
    assert all([*map(type, each.values())] == [bool] * 4 for each in hints.values())
    true = {name: {key for key in each if each[key]} for name, each in hints.items()}
    assert true["view_quest"] == {"read_only_hint", "idempotent_hint"}
    assert true["check_quest"] == {"destructive_hint", "open_world_hint"}
    assert true["revise_quest"] == {"destructive_hint", "idempotent_hint"}
    assert true["draft_quest"] == set()


async def test_pages_miss_nothing_when_the_board_changes_between_them(home):
    for number, status in enumerate(["done", "active", "wip", "active", "active"]):
        write(home, f"q{number}", status=status)

    def ids(page):
        return [quest["quest_id"] for quest in page["quests"]]

    async with connect(home) as agent:
        whole = await answer(agent, "list_quests")
        assert (list(whole), ids(whole)) == (["quests"], ["q1", "q3", "q4", "q2", "q0"])
        first = await answer(agent, "list_quests", limit=2)
        assert (ids(first), first["total"]) == (["q1", "q3"], 5)
        next(Board(home).folder.path.glob("q3.*")).unlink()
        second = await answer(agent, "list_quests", limit=2, cursor=first["next_cursor"])
        last = await answer(agent, "list_quests", limit=1, cursor=second["next_cursor"])
        assert (ids(second), ids(last), "next_cursor" in last) == (["q4", "q2"], ["q0"], False)
        assert (await answer(agent, "list_quests", status="wip", limit=9))["total"] == 1
        assert "limit: " in await refusal(agent, "list_quests", limit=-1)
        for cursor in ("2", "q1", "é", "abcd"):
            assert "next_cursor" in await refusal(agent, "list_quests", cursor=cursor)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize(
    ("tool", "words"),
    [
        ("check_quest", "running tests"),
        ("prove_quest", "proving 1 of 2: the change, running tests"),
        ("start_quest", "setting up"),
    ],
)
async def test_a_silent_command_sends_progress(home, repo, monkeypatch, mode, tool, words):
    monkeypatch.setattr("garnish_tui.mcp.server.PROGRESS_SECONDS", 0.02)
    go, heard = repo.parent / "go", []
    wait = f"until test -e {go}; do sleep 0.02; done"
    go.touch()
    if tool == "start_quest":
        commit(repo, {".garnish.yml": f"setup: {wait}\n"})
        started(home, "q2")
        write(home, project="shop")
    else:
        edit(started(home, check=f"cmd:{wait}"), {"app.txt": "two\n"})
    go.unlink()

    async def listen(progress, total, message):
        heard.append((progress, message))
        if [message for _, message in heard].count(words) == 2:
            go.touch()

    async with asyncio.timeout(20), Client(QuestServer(home).protocol, mode=mode) as agent:
        result = await agent.call_tool(tool, {"quest_id": "q1"}, progress_callback=listen)
    assert not result.is_error and go.exists()
    seconds = [progress for progress, _ in heard]
    assert seconds == sorted(set(seconds))


async def test_an_agent_asks_and_replies(home):
    write(home)
    async with connect(home) as agent:
        asked = (await answer(agent, "ask_question", quest_id="q1", body="Why?"))["comment_id"]
        await answer(agent, "reply_to_comment", quest_id="q1", comment_id=asked, body="And how?")
        brief = await answer(agent, "get_brief", quest_id="q1")
    assert brief.index("Why?") < brief.index("And how?") < brief.index("No person has answered")
