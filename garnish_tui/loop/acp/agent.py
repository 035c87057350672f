"""An agent that speaks ACP: one process and one conversation for the whole loop."""

import asyncio
import logging
import os
import socket
from collections.abc import Coroutine
from contextlib import ExitStack, suppress
from threading import Thread
from typing import Any, cast

from acp import RequestError, connect_to_agent, schema
from acp.client.connection import ClientSideConnection
from pydantic import ValidationError

from garnish_tui.agents.sessions import change_session, own_sessions, read_session
from garnish_tui.base.own_command import own_command
from garnish_tui.loop.acp.client import Client
from garnish_tui.loop.acp.permissions import SERVER_NAME
from garnish_tui.loop.agent import AgentFailed, Launch
from garnish_tui.process.command import DRAIN_SECONDS, read_chunk
from garnish_tui.process.job import POLL_SECONDS, Job, Unfinished
from garnish_tui.process.output import Output

PROTOCOL_VERSION = 1
_CANCEL_SECONDS = 5
_KEPT_BYTES = 4096

# The SDK logs a traceback for each message that it does not know, which would go to the terminal.
logging.getLogger("acp").addHandler(logging.NullHandler())


class _ErrorPipe:
    """The end of its stderr. A thread drains it, since no event loop runs between two turns."""

    def __init__(self) -> None:
        reading, writing = os.pipe()
        self.write_end = os.fdopen(writing, "wb")  # Close it once the agent has its own copy.
        self.said = Output(0, _KEPT_BYTES)
        self._reader = Thread(target=self._drain, args=[reading], name="agent stderr", daemon=True)
        self._reader.start()

    def last_line(self) -> str:
        """Call it once the agent has ended. The wait is bounded, as a daemon may hold the pipe."""
        self._reader.join(DRAIN_SECONDS)
        return self.said.last_line()

    def _drain(self, reading: int) -> None:
        while read_chunk(reading, self.said):
            pass
        os.close(reading)


class AcpAgent:
    """Its event loop runs only during a turn."""

    def __init__(self, launch: Launch) -> None:
        self._launch, self._client = launch, Client(launch)
        self._events = asyncio.new_event_loop()
        self._process = ExitStack()
        self._connection: ClientSideConnection | None = None
        self._stderr: _ErrorPipe | None = None
        self._conversation = self._published = ""
        self.remembers = False

    def take_turn(self, prompt: str, job: Job) -> None:
        self._client.permissions.is_cancelled = False
        try:
            self._events.run_until_complete(self._unless_cancelled(self._turn(prompt), job))
        except Unfinished as error:
            raise self._launch.failure(str(error), "") from None
        except RequestError as error:
            details = f" ({error.data})" if error.data else ""
            raise self._failure(f"answered with an error: {error}{details}") from None
        except ValidationError:
            raise self._failure("gave an answer that is not ACP") from None
        except ConnectionError:
            raise self._failure(f"ended before its turn did{self._last_words()}") from None

    def publish(self) -> None:
        if (activity := self._client.activity) != self._published:
            self._published = activity
            change_session(
                self._launch.home,
                self._launch.session_id,
                lambda s: s if s.state == "blocked" else s.doing(s.state, activity),
            )

    def close(self) -> None:
        try:
            self._events.run_until_complete(self._disconnect())
        finally:
            self._events.close()

    async def _unless_cancelled(self, turn: Coroutine[Any, Any, None], job: Job) -> None:
        task = asyncio.ensure_future(turn)
        while not (task.done() or job.cancel.is_set()):
            await asyncio.wait([task], timeout=POLL_SECONDS)
        if not task.done() and self._connection and self.remembers:
            self._client.permissions.is_cancelled = True
            notice = asyncio.ensure_future(self._cancel(self._connection))
            await asyncio.wait([task], timeout=_CANCEL_SECONDS)
            notice.cancel()
        if task.done():
            return task.result()
        # It is still starting, or does not heed the cancel. A later turn starts it again.
        task.cancel()
        await asyncio.wait([task])
        return await self._disconnect()

    async def _cancel(self, connection: ClientSideConnection) -> None:
        with suppress(ConnectionError):
            await connection.cancel(self._conversation)

    async def _turn(self, prompt: str) -> None:
        connection = self._connection or await self._connect()
        self.remembers = True
        text = schema.TextContentBlock(type="text", text=prompt.encode(errors="replace").decode())
        end = await connection.prompt(self._conversation, [text])
        # Only now, since some agents cannot load a conversation that has had no turn.
        change_session(
            self._launch.home,
            self._launch.session_id,
            lambda session: session._replace(conversation=self._conversation),
        )
        self._client.end_turn()
        if end.stop_reason == "refusal":
            raise self._failure("refused to go on")

    async def _connect(self) -> ClientSideConnection:
        launch, (ours, theirs) = self._launch, socket.socketpair()
        self._process.enter_context(ours)
        self._stderr = _ErrorPipe()
        with theirs, self._stderr.write_end as errors:
            files = [theirs.fileno(), theirs.fileno(), errors.fileno()]
            self._process.enter_context(launch.program(launch.command.argv).start(files))
        reader, self._writer = await asyncio.open_connection(sock=ours)
        self._connection = connection = connect_to_agent(
            cast(Any, self._client), self._writer, reader, observers=[self._client.note_tokens]
        )
        hello = await connection.initialize(PROTOCOL_VERSION, schema.ClientCapabilities())
        if hello.protocol_version != PROTOCOL_VERSION:
            raise self._failure(f"speaks version {hello.protocol_version} of ACP, and not 1")
        can_load = hello.agent_capabilities and hello.agent_capabilities.load_session
        if not (can_load and await self._resume(connection)):
            created = await connection.new_session(str(launch.folder), mcp_servers=self._servers())
            self._conversation = created.session_id
        return connection

    async def _resume(self, connection: ClientSideConnection) -> bool:
        """Go on with this agent's last conversation about the same quest in the same folder."""
        home, folder = self._launch.home, str(self._launch.folder)
        ours = read_session(home, self._launch.session_id)
        earlier = [
            session
            for session in own_sessions(home)
            if ours
            and session.conversation
            and (session.quest, session.agent, session.cwd) == (ours.quest, ours.agent, folder)
            and (session.state == "stopped" or session.id == ours.id)
        ]
        if not earlier:
            return False
        self._conversation = max(earlier, key=lambda session: session.seen).conversation
        self._client.is_replaying = True
        try:
            await connection.load_session(folder, self._conversation, mcp_servers=self._servers())
        except RequestError:
            return False
        finally:
            self._client.is_replaying = False
        return True

    def _servers(self) -> list[Any]:
        if not self._launch.has_board:
            return []
        variables = [schema.EnvVariable(name=k, value=v) for k, v in self._launch.variables.items()]
        program, *arguments = *own_command(), "mcp"
        return [
            schema.McpServerStdio(name=SERVER_NAME, command=program, args=arguments, env=variables)
        ]

    async def _disconnect(self) -> None:
        with self._process:
            if connection := self._connection:
                self._writer.transport.abort()
                with suppress(ConnectionError):
                    await connection.close()
                await asyncio.sleep(0)  # The transport closes its socket in a callback.
        self._connection, self.remembers = None, False

    def _last_words(self) -> str:
        said = self._stderr and self._stderr.last_line()
        return f": {said}" if said else ""

    def _failure(self, what: str) -> AgentFailed:
        errors = self._stderr.said.text() if self._stderr else ""
        return self._launch.failure(f"{self._launch.command.name} {what}", errors)
