"""The official MCP client, talking to a server over stdio.

The pipes are ours, since the SDK's transport buffers without bound, logs to our terminal, and
leaves behind the children of a server that exits politely.
"""

import os
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress

import anyio
from anyio.abc import ByteReceiveStream, ByteStream
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import ClientSession, MCPError, types
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from garnish_tui.gates.probes.probe import Unmet
from garnish_tui.gates.verdict import telling_line
from garnish_tui.process.command import Command, Supervisor
from garnish_tui.process.job import POLL_SECONDS, Job, Unfinished
from garnish_tui.process.output import Output

_MAX_LINE_BYTES = 4 * 1024 * 1024
_GRACE_SECONDS = 1.0
_HUNG_UP = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


class _Pipe(ByteStream):
    """Our end of a pipe to or from the server."""

    def __init__(self, file: int) -> None:
        os.set_blocking(file, False)
        self._file: int | None = file

    async def receive(self, max_bytes: int = 65536) -> bytes:
        await anyio.wait_readable(self._open_file())
        if chunk := os.read(self._open_file(), max_bytes):
            return chunk
        raise anyio.EndOfStream

    async def send(self, item: bytes) -> None:
        while item:
            await anyio.wait_writable(self._open_file())
            item = item[os.write(self._open_file(), item) :]

    async def send_eof(self) -> None:
        self.close()

    async def aclose(self) -> None:
        self.close()

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)
            self._file = None

    def _open_file(self) -> int:
        if self._file is None:
            raise anyio.ClosedResourceError
        return self._file


def shake_hands(command: Command, job: Job) -> str:
    """How the server introduces itself."""
    with ExitStack() as ours:
        with ExitStack() as theirs:
            files, pipes = [], []
            for is_input in (True, False, False):
                reading, writing = os.pipe()
                our_end, their_end = (writing, reading) if is_input else (reading, writing)
                theirs.callback(os.close, their_end)
                files.append(their_end)
                pipes.append(ours.enter_context(closing(_Pipe(our_end))))
            server = ours.enter_context(command.start(files))
        # Returned instead of raised, as task groups would wrap it in an exception group.
        outcome = anyio.run(_converse, server, pipes, job)
    if isinstance(outcome, Unmet) and (line := telling_line(job.output.text())):
        raise Unmet(f"{outcome}: {line}")
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


async def _converse(server: Supervisor, streams: Sequence[_Pipe], job: Job) -> str | Exception:
    stdin, stdout, stderr = streams
    heard, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, said = anyio.create_memory_object_stream[SessionMessage]()
    outcome: str | Exception = Unmet("no handshake")
    async with anyio.create_task_group() as pipes:
        pipes.start_soon(_listen, stdout, heard, job.output)
        pipes.start_soon(_speak, said, stdin)
        pipes.start_soon(_log, stderr, job.output)
        async with ClientSession(incoming, outgoing) as session:
            with anyio.CancelScope() as waiting:
                pipes.start_soon(_watch, job, waiting)
                outcome = await _initialize(session)
        await outgoing.aclose()
        await incoming.aclose()
        if not waiting.cancelled_caught:
            with anyio.move_on_after(_GRACE_SECONDS):
                await anyio.wait_readable(server.connection)
                with suppress(Unfinished):
                    server.exit_code()
        pipes.cancel_scope.cancel()
    return job.cancel.cause() if waiting.cancelled_caught else outcome


async def _initialize(session: ClientSession) -> str | Exception:
    try:
        await _agree_on_revision(session)
    except ValidationError:
        return Unmet("the server's answer is not an MCP handshake")
    except (MCPError, RuntimeError) as error:
        return Unmet(f"no handshake ({error})")
    server = session.server_info
    name = f"{server.name} {server.version}".strip() if server else "a server with no name"
    return f"{name} (protocol {session.protocol_version})"


async def _agree_on_revision(session: ClientSession) -> None:
    """Revisions from 2026-07-28 on have ``server/discover`` in place of ``initialize``.

    The older request goes first, because an older server may exit or hang on any other.
    """
    try:
        await session.initialize()
    except MCPError as refusal:
        try:
            await session.discover()
        except MCPError:
            raise refusal from None


async def _listen(
    stdout: ByteReceiveStream,
    heard: MemoryObjectSendStream[SessionMessage | Exception],
    output: Output,
) -> None:
    lines = BufferedByteReceiveStream(stdout)
    with heard, suppress(anyio.IncompleteRead, anyio.DelimiterNotFound, *_HUNG_UP):
        while True:
            line = await lines.receive_until(b"\n", _MAX_LINE_BYTES)
            try:
                message = types.jsonrpc_message_adapter.validate_json(line)
            except ValidationError:
                output.feed(line + b"\n")
                await anyio.sleep(0)  # A flood must not hold up the time limit.
            else:
                await heard.send(SessionMessage(message))


async def _speak(said: MemoryObjectReceiveStream[SessionMessage], stdin: _Pipe) -> None:
    with said:
        async for each in said:
            line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
            with suppress(*_HUNG_UP):
                await stdin.send(f"{line}\n".encode())
    with suppress(*_HUNG_UP):
        await stdin.aclose()


async def _log(stderr: ByteReceiveStream, output: Output) -> None:
    async for chunk in stderr:
        output.feed(chunk)


async def _watch(job: Job, waiting: anyio.CancelScope) -> None:
    while not job.cancel.is_set():
        await anyio.sleep(POLL_SECONDS)
    waiting.cancel()
