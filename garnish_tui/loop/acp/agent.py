"""An agent that speaks ACP: one process and one conversation for the whole loop."""

import asyncio
import logging
import socket
from collections.abc import Coroutine
from contextlib import ExitStack, suppress
from typing import Any, cast

from acp import RequestError, connect_to_agent, schema
from acp.client.connection import ClientSideConnection
from pydantic import ValidationError

from garnish_tui.agents.sessions import Session, change_session, own_sessions, read_session
from garnish_tui.base.own_command import own_command
from garnish_tui.loop.acp.client import Client
from garnish_tui.loop.acp.permissions import SERVER_NAME
from garnish_tui.loop.acp.streams import LONGEST_MESSAGE_MIB, Messages, Stderr
from garnish_tui.loop.agent import AgentFailed, AgentHung, Launch
from garnish_tui.process.job import POLL_SECONDS, Job, Unfinished

PROTOCOL_VERSION = 1
_CANCEL_SECONDS = 5
_START_MINUTES = 3

# The SDK logs a traceback for each message that it does not know, which would go to the terminal.
logging.getLogger("acp").addHandler(logging.NullHandler())


class AcpAgent:
    """Its event loop runs only during a turn."""

    def __init__(self, launch: Launch) -> None:
        self._launch, self._client = launch, Client(launch)
        self._events = asyncio.new_event_loop()
        self._process = ExitStack()
        self._connection: ClientSideConnection | None = None
        self._stderr: Stderr | None = None
        self._messages: Messages | None = None
        self._conversation = self._published = ""
        self.remembers = False

    def take_turn(self, prompt: str, job: Job) -> None:
        self._client.begin_turn()
        try:
            self._events.run_until_complete(self._converse(prompt, job))
        except AgentFailed as failure:
            failure.has_worked = self._client.has_worked
            if failure.trouble.kind != "full":
                raise
            self._drop_conversation()
            if not failure.has_worked:
                raise
            # Its work is judged as that of any turn, so that the limits of the loop still hold.
            notice = f"the conversation is full, so this turn ends: {failure.trouble.words}"
            self._launch.transcript.add("notice", notice)
        finally:
            self.publish()
            if self._stderr:
                self._stderr.end_turn()

    def publish(self) -> None:
        if self._stderr and (printed := self._stderr.take_unshown()):
            self._launch.transcript.add("stderr", printed.decode(errors="replace"))
            if not self._client.has_ever_answered:  # It may be asking for a login.
                self._launch.echo(printed)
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

    async def _converse(self, prompt: str, job: Job) -> None:
        try:
            has_ended = await self._unless_cancelled(self._turn(prompt), job)
        except Unfinished as error:
            raise self._launch.failure(str(error)) from None
        except RequestError as error:
            if not self.remembers:  # It has no conversation in which to try again.
                await self._disconnect()
            raise self._failure("answered with an error", _words_of(error)) from None
        except ValidationError:
            raise self._failure("gave an answer that is not ACP") from None
        except TimeoutError:
            raise await self._ended(f"did not start within {_START_MINUTES} min") from None
        except ConnectionError:
            if self._messages and self._messages.is_flooded:
                raise await self._ended(
                    f"printed over {LONGEST_MESSAGE_MIB} MiB with no line end, which is not ACP"
                ) from None
            raise await self._ended("ended before its turn did") from None
        if not has_ended:
            raise AgentHung(await self._ended("gave no answer"), self._client.has_ever_answered)
        if job.cancel.is_set() and not self._client.has_ever_answered:
            raise AgentHung(self._with_stderr("gave no answer"), has_ever_answered=False)

    async def _unless_cancelled(self, turn: Coroutine[Any, Any, None], job: Job) -> bool:
        """False if the agent is still starting, or does not heed the cancel."""
        task = asyncio.ensure_future(turn)
        while not (task.done() or job.cancel.is_set()):
            await asyncio.wait([task], timeout=POLL_SECONDS)
        if not task.done() and self._connection and self.remembers:
            self._client.permissions.is_cancelled = True
            notice = asyncio.ensure_future(self._cancel(self._connection))
            await asyncio.wait([task], timeout=_CANCEL_SECONDS)
            notice.cancel()
        if task.done():
            task.result()
            return True
        task.cancel()
        await asyncio.wait([task])
        return False

    async def _cancel(self, connection: ClientSideConnection) -> None:
        with suppress(ConnectionError):
            await connection.cancel(self._conversation)

    async def _turn(self, prompt: str) -> None:
        connection = self._connection or await asyncio.wait_for(
            self._connect(), _START_MINUTES * 60
        )
        self.remembers = True
        text = schema.TextContentBlock(type="text", text=prompt.encode(errors="replace").decode())
        end = await connection.prompt(self._conversation, [text])
        self._keep_conversation()  # Only now: some agents cannot load one that has had no turn.
        self._client.end_turn()
        if self._client.has_broken_down:
            raise self._failure("failed", " ".join(self._client.last_message.split()))
        match end.stop_reason:
            case "refusal":
                self._forget_conversations()  # It would refuse again for what stands in them.
                raise self._failure("refused to go on")
            case "max_tokens":
                raise self._failure("stopped", "out of tokens (max_tokens)")
            case "max_turn_requests":
                notice = "the agent made as many requests as it may in one turn"
                self._launch.transcript.add("notice", notice)

    async def _connect(self) -> ClientSideConnection:
        launch, (ours, theirs) = self._launch, socket.socketpair()
        self._process.enter_context(ours)
        self._stderr = Stderr()
        with theirs, self._stderr.write_end as errors:
            files = [theirs.fileno(), theirs.fileno(), errors.fileno()]
            self._process.enter_context(launch.program(launch.command.argv).start(files))
        self._messages = reader = Messages(self._stderr)
        protocol = asyncio.StreamReaderProtocol(reader)
        transport, _ = await self._events.create_connection(lambda: protocol, sock=ours)
        self._writer = asyncio.StreamWriter(transport, protocol, reader, self._events)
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
            self._client.conversation_cost = 0.0
        return connection

    async def _resume(self, connection: ClientSideConnection) -> bool:
        """Go on with this agent's last conversation about the same quest in the same folder."""
        if not (earlier := self._earlier_sessions()):
            return False
        last = max(earlier, key=lambda session: session.seen)
        self._conversation = last.conversation
        self._client.conversation_cost = last.conversation_cost
        folder = str(self._launch.folder)
        self._client.is_replaying = True
        try:
            await connection.load_session(folder, self._conversation, mcp_servers=self._servers())
        except RequestError:
            return False
        finally:
            self._client.is_replaying = False
        self._keep_conversation()
        return True

    def _earlier_sessions(self) -> list[Session]:
        home, folder = self._launch.home, str(self._launch.folder)
        ours = read_session(home, self._launch.session_id)
        return [
            session
            for session in own_sessions(home)
            if ours
            and session.conversation
            and (session.quest, session.agent, session.cwd) == (ours.quest, ours.agent, folder)
            and (session.state == "stopped" or session.id == ours.id)
        ]

    def _keep_conversation(self) -> None:
        cost = self._client.conversation_cost
        change_session(
            self._launch.home,
            self._launch.session_id,
            lambda s: s._replace(conversation=self._conversation, conversation_cost=cost),
        )

    def _forget_conversations(self) -> None:
        for session in self._earlier_sessions():
            change_session(self._launch.home, session.id, lambda s: s._replace(conversation=""))

    def _drop_conversation(self) -> None:
        self._forget_conversations()
        self._events.run_until_complete(self._disconnect())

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

    async def _ended(self, what: str) -> AgentFailed:
        """End the agent, and quote its stderr. A later turn starts it again."""
        await self._disconnect()
        if self._stderr:
            self._stderr.read_to_the_end()
        return self._with_stderr(what)

    def _with_stderr(self, what: str) -> AgentFailed:
        return self._failure(what, self._stderr.last_words() if self._stderr else "")

    def _failure(self, what: str, said: str = "") -> AgentFailed:
        errors = self._stderr.text() if self._stderr else ""
        return self._launch.failure(f"{self._launch.command.name} {what}", said, errors)


def _words_of(error: RequestError) -> str:
    details = f" ({error.data})" if error.data else ""
    status = f" (status {error.code})" if error.code in range(400, 600) else ""
    return " ".join(f"{error}{status}{details}".split())
