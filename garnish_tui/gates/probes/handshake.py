"""The official MCP client, talking to a server over stdio.

The pipes are ours, since the SDK's transport buffers without bound, logs to our terminal, and
leaves behind the children of a server that exits politely.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import anyio
from anyio.abc import ByteReceiveStream, ByteSendStream, Process
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import ClientSession, MCPError, types
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from garnish_tui.gates.check import CheckContext
from garnish_tui.gates.output import Output, telling_line
from garnish_tui.gates.probes.probe import Unmet
from garnish_tui.gates.process import Unfinished, guarded

_MAX_LINE_BYTES = 4 * 1024 * 1024
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 1.0
_HUNG_UP = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


def shake_hands(
    argv: Sequence[str],
    *,
    folder: Path,
    environment: Mapping[str, str],
    seconds: float,
    context: CheckContext,
) -> str:
    """How the server introduces itself."""

    async def visit() -> str | Exception:
        try:
            server = await anyio.open_process(
                argv, cwd=folder, env=environment, start_new_session=True
            )
        except (OSError, ValueError) as error:
            return Unfinished(f"cannot start {argv[0]}: {getattr(error, 'strerror', error)}")
        async with server:
            with guarded(server.pid):
                return await _converse(server, seconds, context)

    # Returned instead of raised, as task groups would wrap it in an exception group.
    outcome = anyio.run(visit)
    if isinstance(outcome, Unmet) and (line := telling_line(context.output.text())):
        raise Unmet(f"{outcome}: {line}")
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


async def _converse(server: Process, seconds: float, context: CheckContext) -> str | Exception:
    assert server.stdin and server.stdout and server.stderr
    heard, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, said = anyio.create_memory_object_stream[SessionMessage]()
    outcome: str | Exception = Unfinished(f"timed out after {seconds:g} s")
    async with anyio.create_task_group() as pipes:
        pipes.start_soon(_listen, server.stdout, heard, context.output)
        pipes.start_soon(_speak, said, server.stdin)
        pipes.start_soon(_log, server.stderr, context.output)
        async with ClientSession(incoming, outgoing) as session:
            with anyio.move_on_after(seconds) as waiting:
                pipes.start_soon(_watch, context, waiting)
                outcome = await _initialize(session)
        await outgoing.aclose()
        await incoming.aclose()
        if not waiting.cancelled_caught:
            with anyio.move_on_after(_GRACE_SECONDS):
                await server.wait()
        pipes.cancel_scope.cancel()
    return Unfinished("cancelled") if context.cancel.is_set() else outcome


async def _initialize(session: ClientSession) -> str | Exception:
    try:
        result = await session.initialize()
    except ValidationError:
        return Unmet("the server's answer is not an MCP handshake")
    except (MCPError, RuntimeError) as error:
        return Unmet(f"no handshake ({error})")
    name = f"{result.server_info.name} {result.server_info.version}".strip()
    return f"{name} (protocol {result.protocol_version})"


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


async def _speak(said: MemoryObjectReceiveStream[SessionMessage], stdin: ByteSendStream) -> None:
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


async def _watch(context: CheckContext, waiting: anyio.CancelScope) -> None:
    while not context.cancel.is_set():
        await anyio.sleep(_POLL_SECONDS)
    waiting.cancel()
