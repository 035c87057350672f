"""The messages between Garnish and the lab's process, and the socket that carries them."""

import asyncio
import pickle
import socket
from typing import Any, Literal, NamedTuple, Self

from garnish_tui.base.errors import Refusal

_HEADER_BYTES = 4

Method = Literal["open", "execute", "observe", "complete"]


class Request(NamedTuple):
    """Call a method of the lab. The argument of ``open`` is the mission."""

    method: Method
    argument: Any


class Interrupt(NamedTuple):
    """Cancel the request that is running. It still gets a reply."""


class State(NamedTuple):
    prompt: str
    met: tuple[bool, ...]  # What the lab observes for each of the mission's conditions.


class Reply(NamedTuple):
    value: Any
    state: State


class Edit(NamedTuple):
    """The lab asks for the editor. Each of these gets one ``Edited``, in order."""

    path: str
    text: str


class Edited(NamedTuple):
    answer: str | Refusal | None


Message = Request | Interrupt | Reply | Refusal | Edit | Edited


class Channel:
    """Both ends are Garnish's own code on a private socket, so messages are pickled."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._next_size = 0

    @classmethod
    async def over(cls, end: socket.socket) -> Self:
        return cls(*await asyncio.open_unix_connection(sock=end))

    def send(self, message: Message) -> None:
        content = pickle.dumps(message)
        if not self._writer.is_closing():
            self._writer.write(len(content).to_bytes(_HEADER_BYTES) + content)

    async def receive(self) -> Message | None:
        """The next message, or None if the other end has gone. Cancelling loses nothing."""
        try:
            if not self._next_size:
                self._next_size = int.from_bytes(await self._reader.readexactly(_HEADER_BYTES))
            content = await self._reader.readexactly(self._next_size)
        except (EOFError, OSError):
            return None
        self._next_size = 0
        message: Message = pickle.loads(content)
        return message

    def close(self) -> None:
        self._writer.transport.abort()
