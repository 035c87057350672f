"""The Linux lab as a session sees it: each call is passed to the lab's process."""

import asyncio
import socket
from contextlib import suppress
from typing import Any

from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.learn.campaign.missions.schema import Condition, Mission
from garnish_tui.learn.labs.child.channel import (
    Channel,
    Edit,
    Edited,
    Interrupt,
    Reply,
    Request,
    State,
)
from garnish_tui.learn.labs.child.process import LabProcess
from garnish_tui.learn.labs.environment import Editor, LabError, Result

# The shell stops a line after 10 seconds and keeps the lab. This is for a line that it cannot stop.
SECONDS_A_REQUEST = 12.0
SECONDS_TO_STOP = 3.0
_SECONDS_TO_START = 60.0


class _Ended(LabError):
    """The lab's process has ended. The message says why."""


class ChildLab:
    """Every reply carries all the mission's conditions, so they never come from two labs."""

    def __init__(self, mission: Mission, editor: Editor) -> None:
        self._mission, self._editor = mission, editor
        self._state = self._first_state = State("", ())
        self._child: tuple[LabProcess, Channel] | None = None
        self._one_at_a_time = asyncio.Lock()
        self._is_closed = False

    async def open(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            channel = await Channel.over(ours)
            try:
                self._child = process, _ = LabProcess(theirs), channel
            except OSError as error:
                channel.close()
                raise LabError(f"the lab could not start: {explain(error)}") from None
        try:
            process.allow(_SECONDS_TO_START)
            channel.send(Request("open", self._mission))
            await self._reply(process, channel)
        except BaseException as error:
            self._discard()
            if isinstance(error, _Ended):
                raise LabError(f"the lab could not start: {error}") from None
            raise
        self._first_state = self._state

    def prompt(self) -> str:
        return self._state.prompt

    async def execute(self, line: str) -> Result:
        """If the process ends, the line fails, and the lab is as it was at the mission's start.

        That holds for an interrupted line too, so that the caller judges the outcomes again.
        """
        try:
            result: Result = await self._ask(Request("execute", line))
        except _Ended as fault:
            if self._is_closed:
                raise LabError("the lab is closed") from None
            self._discard()
            self._state = self._first_state
            notice = f"The lab was restarted, because {fault}. The mission starts over.\n"
            return Result(stderr=notice, failed=True)
        return result

    async def observe(self, condition: Condition) -> bool:
        conditions = self._mission.validation.all
        if condition in conditions:
            return self._state.met[conditions.index(condition)]
        return bool(await self._ask(Request("observe", condition)))

    async def complete(self, line: str) -> list[str]:
        with suppress(_Ended):  # The next line reports it.
            return list(await self._ask(Request("complete", line)))
        return []

    async def close(self) -> None:
        self._is_closed = True
        self._discard()

    async def _ask(self, request: Request) -> Any:
        async with self._one_at_a_time:
            if not (self._child or self._is_closed):
                await self.open()
            if self._is_closed or not self._child:
                self._discard()
                raise LabError("the lab is closed")
            process, channel = self._child
            process.allow(SECONDS_A_REQUEST)
            channel.send(request)
            try:
                return await self._reply(process, channel)
            except (_Ended, GeneratorExit):
                raise
            except BaseException:
                await self._interrupt(process, channel)
                raise

    async def _reply(self, process: LabProcess, channel: Channel, may_edit: bool = True) -> Any:
        while True:
            match await channel.receive():
                case Reply(value, state):
                    process.allow(None)
                    self._state = state
                    return value
                case Edit(path, text) if may_edit:
                    process.allow(None)
                    await self._edit(channel, path, text)
                    process.allow(SECONDS_A_REQUEST)
                case Edit():
                    channel.send(Edited(None))
                case Refusal() as refusal:
                    raise refusal
                case _:
                    raise _Ended(process.fault)

    async def _edit(self, channel: Channel, path: str, text: str) -> None:
        try:
            channel.send(Edited(await self._editor(path, text)))
        except EXPECTED as error:
            channel.send(Edited(Refusal(explain(error))))
        except BaseException:
            channel.send(Interrupt())  # It goes first, so that the rest of the line does not run.
            channel.send(Edited(None))
            raise

    async def _interrupt(self, process: LabProcess, channel: Channel) -> None:
        channel.send(Interrupt())
        process.allow(SECONDS_TO_STOP)
        while True:
            try:
                await self._reply(process, channel, may_edit=False)
            except asyncio.CancelledError:
                continue  # Ctrl-C was pressed again.
            except _Ended:
                if not self._is_closed:
                    raise
            return

    def _discard(self) -> None:
        if self._child:
            (process, channel), self._child = self._child, None
            process.end()
            channel.close()
