"""Serving the tools to one agent."""

import json
import os
import signal
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from secrets import token_hex
from threading import Event
from typing import Any

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from garnish_tui.agents.adapter import agent_for_mcp_client
from garnish_tui.agents.caller import SESSION_VARIABLE, Caller, check_own_quest
from garnish_tui.agents.sessions import change_session, own_sessions, read_session
from garnish_tui.base import schema
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.base.schema import Strict
from garnish_tui.base.text import one_line
from garnish_tui.board.board import Board
from garnish_tui.mcp.tools import TOOLS, Call, Data, Tool, with_whole_ids
from garnish_tui.process.job import Job
from quests_store.errors import InvalidQuest

PROGRESS_SECONDS = 2.0
INSTRUCTIONS = (
    "Garnish is a quest board on which done is proven. To plan work, read get_authoring_brief and "
    "call draft_quest. To do work, call attach_quest, follow the brief, and call check_quest until "
    "nothing is unmet, then prove_quest. Only a person approves a quest, ticks its toggles, "
    "accepts a finding and turns it in. To find a quest, call list_quests with a limit."
)


class QuestServer:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._session_id = f"mcp-{token_hex(4)}"  # Used if the agent has no session.
        self._calls: set[Event] = set()
        self.protocol: Server[None] = Server(
            "garnish",
            version=version("garnish-tui"),
            instructions=INSTRUCTIONS,
            lifespan=self._lifespan,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )

    async def serve(self) -> None:
        """Serve until the client closes stdin or a stop signal arrives."""
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._exit_on_signal)
            async with stdio_server() as (reader, writer):
                options = self.protocol.create_initialization_options()
                await self.protocol.run(reader, writer, options)
            tasks.cancel_scope.cancel()

    async def _exit_on_signal(self) -> None:
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
            number = await anext(signals)
            await self._close()
            os._exit(128 + number)  # The SDK's read of stdin cannot be interrupted.

    @asynccontextmanager
    async def _lifespan(self, _: Server[None]) -> AsyncIterator[None]:
        try:
            yield
        finally:
            with anyio.CancelScope(shield=True):
                await self._close()

    async def _close(self) -> None:
        """Cancel running calls, so that no gate's process outlives the server."""
        with anyio.move_on_after(10):
            while self._calls:
                for cancel in [*self._calls]:
                    cancel.set()
                await anyio.sleep(0.02)
        if read_session(self._home, self._session_id):
            change_session(self._home, self._session_id, lambda session: session.doing("stopped"))

    async def _list_tools(
        self, _: ServerRequestContext[None], __: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool_definition(*entry) for entry in TOOLS.items()])

    async def _call_tool(
        self, context: ServerRequestContext[None], request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := TOOLS.get(request.name)) is None:
            return _error([f"there is no tool {request.name!r}; there are {', '.join(TOOLS)}"])
        try:
            given = tool.takes.model_validate(request.arguments or {})
        except ValidationError as error:
            return _error(map(str, schema.problems(error, request.arguments or {})))
        client = context.session.client_params
        name = one_line(client.client_info.name).strip()[:40] if client else ""
        agent, job = agent_for_mcp_client(name), Job()
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(_report_progress, context, job)
                result = await anyio.to_thread.run_sync(
                    self._run, tool, given, agent, job, abandon_on_cancel=True
                )
                tasks.cancel_scope.cancel()
            return result
        finally:
            job.cancel.set()

    def _run(self, tool: Tool, given: Strict, agent: str, job: Job) -> types.CallToolResult:
        self._calls.add(job.cancel)
        try:
            session = self._agents_session() or self._session_id
            board = Board(self._home, caller=Caller(session, agent))
            given = with_whole_ids(board, given)
            if tool.runs_commands:
                check_own_quest(board.key(given.model_dump()["quest_id"]))
            answer = tool.run(Call(board, session, job), given)
            self._note_activity()
            return _success(answer)
        except InvalidQuest as error:
            return _error(error.problems)
        except EXPECTED as error:
            return _error([explain(error)])
        finally:
            self._calls.discard(job.cancel)

    def _agents_session(self) -> str:
        """The session named in the environment, or else the live session of the parent process."""
        parents = (s for s in own_sessions(self._home) if s.pid == os.getppid())
        live = (session.id for session in parents if session.state != "stopped")
        return os.environ.get(SESSION_VARIABLE) or next(live, "")

    def _note_activity(self) -> None:
        """Tie the server's own session to this process, because no hook reports on it."""
        if read_session(self._home, self._session_id):
            change_session(
                self._home,
                self._session_id,
                lambda session: session.doing(session.state)._replace(pid=os.getpid()),
            )


async def _report_progress(context: ServerRequestContext[None], job: Job) -> None:
    """Report even while a gate is silent, because clients give up on a call that says nothing.

    The SDK sends nothing to a client that did not ask for progress.
    """
    began = anyio.current_time()
    while True:
        await anyio.sleep(PROGRESS_SECONDS)
        parts = (job.stage, job.gate and f"running {job.gate}")
        message = one_line(", ".join(filter(None, parts))) or "waiting"
        seconds = round(anyio.current_time() - began, 3)
        await context.session.report_progress(seconds, message=_text(message).text)


def _tool_definition(name: str, tool: Tool) -> types.Tool:
    takes: dict[str, Any] = tool.takes.model_json_schema()
    for part in (takes, *takes["properties"].values()):
        part.pop("title", None)
    return types.Tool(
        name=name,
        description=takes.pop("description"),
        input_schema=takes,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.reads_only,
            destructive_hint=tool.overwrites or tool.runs_commands,
            idempotent_hint=tool.reads_only or tool.repeatable,
            open_world_hint=tool.runs_commands,
        ),
    )


def _success(answer: Data | str) -> types.CallToolResult:
    if isinstance(answer, str):
        return types.CallToolResult(content=[_text(answer)])
    text = _text(json.dumps(answer, ensure_ascii=False))
    return types.CallToolResult(content=[text], structured_content=json.loads(text.text))


def _error(reasons: Iterable[str]) -> types.CallToolResult:
    return types.CallToolResult(content=[_text("\n".join(reasons))], is_error=True)


def _text(text: str) -> types.TextContent:
    """Replace what is not valid UTF-8, such as odd bytes in a file name."""
    return types.TextContent(text=text.encode(errors="replace").decode())
