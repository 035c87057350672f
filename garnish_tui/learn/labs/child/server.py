"""The program that runs in the lab's process. Its argument is the descriptor of its socket."""

import asyncio
import fcntl
import os
import resource
import signal
import socket
import sys
from collections import deque

from garnish_tui.base.errors import Refusal
from garnish_tui.learn.campaign.missions.schema import Mission
from garnish_tui.learn.labs.child.channel import (
    Channel,
    Edit,
    Edited,
    Interrupt,
    Reply,
    Request,
    State,
)
from garnish_tui.learn.labs.linux.lab import LinuxLab


class Server:
    def __init__(self, channel: Channel, mission: Mission) -> None:
        self._channel, self._conditions = channel, mission.validation.all
        self._lab = LinuxLab(mission, self._edit)
        self._edits: deque[asyncio.Future[Edited]] = deque()

    async def run(self) -> None:
        """Open the lab, and answer requests until Garnish has gone."""
        try:
            await self._lab.open()
        except Refusal as refusal:
            self._channel.send(refusal)
            return
        self._channel.send(Reply(None, await self._state()))
        call: asyncio.Task[object] | None = None
        async with asyncio.TaskGroup() as replies:
            while (message := await self._channel.receive()) is not None:
                match message:
                    case Request(method, argument):
                        call = asyncio.create_task(getattr(self._lab, method)(argument))
                        replies.create_task(self._reply(call))
                    case Interrupt() if call:
                        call.cancel()
                    case Edited() if not (waiting := self._edits.popleft()).done():
                        waiting.set_result(message)
            os._exit(0)  # Nothing is worth waiting for: the lab is all in memory.

    async def _reply(self, call: asyncio.Task[object]) -> None:
        await asyncio.wait([call])
        if not call.cancelled() and call.exception():
            os._exit(1)  # The lab's state is in doubt, so Garnish is to start a new one.
        self._channel.send(Reply(None if call.cancelled() else call.result(), await self._state()))

    async def _state(self) -> State:
        met = [await self._lab.observe(condition) for condition in self._conditions]
        return State(self._lab.prompt(), tuple(met))

    async def _edit(self, path: str, text: str) -> str | None:
        self._edits.append(edited := asyncio.get_running_loop().create_future())
        self._channel.send(Edit(path, text))
        answer: str | Refusal | None = (await edited).answer
        if isinstance(answer, Refusal):
            raise answer
        return answer


def _end_with_garnish() -> None:
    """Have the kernel send SIGIO when standard input, a pipe that only Garnish holds, closes.

    On Linux that ends even a process that is too busy to notice that its socket has closed.
    """
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)


async def _serve(end: socket.socket) -> None:
    channel = await Channel.over(end)
    if isinstance(opening := await channel.receive(), Request):
        await Server(channel, opening.argument).run()


if __name__ == "__main__":
    _end_with_garnish()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    asyncio.run(_serve(socket.socket(fileno=int(sys.argv[1]))))
