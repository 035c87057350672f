"""How a person reaches a running loop from any process: messages, permissions and stopping."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from garnish_tui.agents.sessions import session_file
from garnish_tui.base.records import decode, edit, load, updating

Answer = Literal["once", "always", "refuse"]


class Request(NamedTuple):
    """Something that the agent asks to do."""

    id: str = ""
    title: str = ""
    detail: str = ""
    answer: str = ""
    always: str = ""  # The agent's own name for the option that "always" would pick.


class Mail(NamedTuple):
    messages: tuple[str, ...] = ()  # Those that the agent has not been given yet.
    interrupt: bool = False
    stop: bool = False
    try_now: float = 0.0  # When the loop was last asked to cut a wait short.
    requests: Mapping[str, Request] = {}  # By id, which the stored request may lack.

    @property
    def open_requests(self) -> list[Request]:
        return [each._replace(id=id) for id, each in self.requests.items() if not each.answer]


class Mailbox:
    def __init__(self, home: Path, session_id: str) -> None:
        self.path = session_file(home, session_id, ".mailbox")

    def read(self) -> Mail:
        return load(self.path, Mail)

    def send(self, text: str, *, interrupt: bool = False) -> None:
        self._edit(
            lambda mail: mail._replace(
                messages=(*mail.messages, text), interrupt=interrupt or mail.interrupt
            )
        )

    def interrupt(self) -> None:
        """End the agent's turn for the messages that wait, if any still do."""
        self._edit(lambda mail: mail._replace(interrupt=bool(mail.messages)))

    def take_messages(self) -> tuple[str, ...]:
        if not self.read().messages:
            return ()
        with updating(self.path, durable=False) as record:
            messages = decode(Mail, record).messages
            record |= {"messages": [], "interrupt": False}
        return messages

    def ask_to_stop(self) -> None:
        self._edit(lambda mail: mail._replace(stop=True))

    def try_now(self) -> None:
        """End the wait at a limit that the loop is in. A wait that begins later is not touched."""
        self._edit(lambda mail: mail._replace(try_now=time.time()))

    def open_request(self, request: Request) -> None:
        self._edit(lambda mail: mail._replace(requests={**mail.requests, request.id: request}))

    def answer(self, request_id: str, answer: Answer) -> bool:
        """False if the agent no longer waits for it. The first answer stands."""

        def answered(mail: Mail) -> Mail:
            request = mail.requests.get(request_id)
            if request is None or request.answer:
                return mail
            return mail._replace(
                requests={**mail.requests, request_id: request._replace(answer=answer)}
            )

        return request_id in self._edit(answered).requests

    def close_request(self, request_id: str) -> None:
        def closed(mail: Mail) -> Mail:
            others = {id: each for id, each in mail.requests.items() if id != request_id}
            return mail._replace(requests=others)

        self._edit(closed)

    def _edit(self, change: Callable[[Mail], Mail]) -> Mail:
        return edit(self.path, Mail, change, durable=False)
