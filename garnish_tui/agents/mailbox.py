"""How a person reaches a running loop from any process: messages, permissions and stopping."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from garnish_tui.agents.sessions import session_file
from garnish_tui.base.records import Record, field, read_record, updating

Answer = Literal["once", "always", "refuse"]


class Request(NamedTuple):
    """Something that the agent asks to do."""

    id: str
    title: str
    detail: str = ""
    answer: str = ""


class Mail(NamedTuple):
    messages: tuple[str, ...] = ()  # Those that the agent has not been given yet.
    interrupt: bool = False
    stop: bool = False
    requests: tuple[Request, ...] = ()

    @property
    def open_requests(self) -> list[Request]:
        return [request for request in self.requests if not request.answer]


class Mailbox:
    def __init__(self, home: Path, session_id: str) -> None:
        self.path = session_file(home, session_id, ".mailbox")

    def read(self) -> Mail:
        record = read_record(self.path)
        requests = (
            Request(id, *(field(each, key, "") for key in Request._fields[1:]))
            for id, each in field(record, "requests", {}).items()
            if isinstance(each, dict)
        )
        return Mail(
            _messages(record),
            field(record, "interrupt", False),
            field(record, "stop", False),
            tuple(requests),
        )

    def send(self, text: str, *, interrupt: bool = False) -> None:
        with updating(self.path, durable=False) as record:
            record["messages"] = [*_messages(record), text]
            record["interrupt"] = interrupt or field(record, "interrupt", False)

    def interrupt(self) -> None:
        """End the agent's turn for the messages that wait, if any still do."""
        with updating(self.path, durable=False) as record:
            record["interrupt"] = bool(_messages(record))

    def take_messages(self) -> tuple[str, ...]:
        if not self.read().messages:
            return ()
        with updating(self.path, durable=False) as record:
            messages = _messages(record)
            record |= {"messages": [], "interrupt": False}
        return messages

    def ask_to_stop(self) -> None:
        with updating(self.path, durable=False) as record:
            record["stop"] = True

    def open_request(self, request: Request) -> None:
        with self._requests() as requests:
            requests[request.id] = {"title": request.title, "detail": request.detail}

    def answer(self, request_id: str, answer: Answer) -> bool:
        """False if the agent no longer waits for it."""
        with self._requests() as requests:
            if is_open := isinstance(requests.get(request_id), dict):
                requests[request_id].setdefault("answer", answer)
        return is_open

    def close_request(self, request_id: str) -> None:
        with self._requests() as requests:
            requests.pop(request_id, None)

    @contextmanager
    def _requests(self) -> Iterator[Record]:
        with updating(self.path, durable=False) as record:
            record["requests"] = field(record, "requests", {})
            yield record["requests"]


def _messages(record: Record) -> tuple[str, ...]:
    return tuple(map(str, field(record, "messages", [])))
